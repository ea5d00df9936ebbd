//! Many games that are played in step, for learning: a caller chooses an action in each, and reads arrays.
//!
//! The games stay bit-sliced between steps, in groups of 512 lanes. A game that ends starts again at once.

mod actions;
mod chance;
mod group;
mod knowledge;
mod loose;
mod plane;
mod positions;
mod program;
mod work;

use std::sync::Arc;

use anygame_rules::Diagnostic;
use rand_core::SeedableRng;

use group::Group;
use plane::LANES;
use program::Program;
use work::{Job, Work};

use crate::encoding::Encoding;
use crate::game::{Game, State};
use crate::random::Random;

/// Is asked now and then in slow steps, from any thread, and breaks them off by giving `false`.
pub type MayGoOn<'a> = &'a (dyn Fn() -> bool + Sync);

#[derive(Clone, Debug, thiserror::Error)]
pub enum BatchError {
    /// Nothing has changed.
    #[error("action {action} is not legal in lane {lane}")]
    Illegal { lane: usize, action: i64 },
    #[error(transparent)]
    Rules(#[from] Diagnostic),
    #[error("its games end before any player is asked for a move")]
    NobodyIsAsked,
    #[error("the step was broken off")]
    Interrupted,
    #[error("a step of this batch was left half done, so the batch must be reset")]
    HalfStepped,
}

/// A goal as learning has it: from 0 to 1, for goals from 0 to 100.
#[inline(always)]
pub fn reward(goal: f64) -> f32 {
    (goal / 100.0) as f32
}

fn check(may_go_on: MayGoOn<'_>) -> Result<(), BatchError> {
    if may_go_on() { Ok(()) } else { Err(BatchError::Interrupted) }
}

/// Something that holds in a lane or not.
#[derive(Clone, Copy, Debug)]
pub enum Flag {
    /// The last step ended its game.
    Done,
    /// And the rules did not: it was too long, or no legal move had a number.
    CutShort,
    /// Its present game has met a fact, move or percept that has no number.
    Overflow,
}

/// All arrays have a row for each lane. A seed gives the same games on every kernel, with any number of threads.
pub struct Batch {
    program: Program,
    groups: Vec<Group>,
    size: usize,
    threads: usize,
    is_half_stepped: bool,
}

impl Batch {
    /// `game` is the encoding's, or that on the interpreter.
    pub fn new(
        game: &Game,
        encoding: Arc<Encoding>,
        size: usize,
        threads: usize,
        seed: u64,
        may_go_on: MayGoOn<'_>,
    ) -> Result<Self, BatchError> {
        if game.random_call().is_none() && game.machine().is_over(&game.initial_state())? {
            return Err(BatchError::NobodyIsAsked);
        }
        let program = Program::new(game, encoding);
        let mut batch = Self { program, groups: Vec::new(), size, threads, is_half_stepped: true };
        batch.reset(seed, may_go_on)?;
        Ok(batch)
    }

    /// Begins every game anew.
    pub fn reset(&mut self, seed: u64, may_go_on: MayGoOn<'_>) -> Result<(), BatchError> {
        let mut seeds = Random::seed_from_u64(seed);
        let group = |first: usize| Group::new(&self.program, LANES.min(self.size - first), &mut seeds);
        self.groups = (0..self.size).step_by(LANES).map(group).collect();
        self.advance(std::iter::repeat_with(|| work::Step { rewards: None, may_go_on }))
    }

    /// Takes an action in each lane. `rewards` are by lane and role, and are 0 unless a game ends.
    pub fn step(
        &mut self,
        actions: &[i64],
        rewards: &mut [f32],
        may_go_on: MayGoOn<'_>,
    ) -> Result<(), BatchError> {
        assert_eq!(actions.len(), self.size);
        self.ensure_whole()?;
        let groups = actions.chunks(LANES).zip((0..).step_by(LANES));
        self.run(1, groups.map(|(actions, first_lane)| work::Read { actions, first_lane }))?;
        let rewards = self.rows(rewards, self.program.game.roles().len());
        self.advance(rewards.map(|rewards| work::Step { rewards: Some(rewards), may_go_on }))
    }

    /// Draws one of each lane's legal actions, uniformly.
    pub fn sample(&mut self, actions: &mut [i64]) -> Result<(), BatchError> {
        self.write(1, self.rows(actions, 1).map(work::Sample))
    }

    /// What the role that is asked knows, as 0 or 1 for each of the encoding's columns.
    pub fn write_observations(&mut self, observations: &mut [u8]) -> Result<(), BatchError> {
        let rows = self.rows(observations, self.program.encoding.columns().len());
        self.write(self.threads, rows.map(work::Observations))
    }

    /// 0 or 1 for each action.
    pub fn write_legal(&mut self, legal: &mut [u8]) -> Result<(), BatchError> {
        self.write(self.threads, self.rows(legal, self.program.encoding.actions().len()).map(work::Legal))
    }

    /// The place of the role that is asked.
    pub fn write_roles(&mut self, roles: &mut [i64]) -> Result<(), BatchError> {
        self.write(1, self.rows(roles, 1).map(work::Roles))
    }

    pub fn write_flags(&mut self, flag: Flag, flags: &mut [u8]) -> Result<(), BatchError> {
        self.write(1, self.rows(flags, 1).map(|flags| work::Flags(flag, flags)))
    }

    /// Whether any lane has met something that has no number, even in the game that it has just ended.
    pub fn has_overflowed(&self) -> bool {
        self.groups.iter().any(|group| group.has_overflowed)
    }

    /// The true state of a lane, which has none of the moves that are chosen for the step under way.
    pub fn state(&self, lane: usize) -> Result<State, BatchError> {
        self.ensure_whole()?;
        Ok(self.groups[lane / LANES].positions.state(lane % LANES))
    }

    fn ensure_whole(&self) -> Result<(), BatchError> {
        if self.is_half_stepped { Err(BatchError::HalfStepped) } else { Ok(()) }
    }

    /// Each group's part of an array.
    fn rows<'a, T>(&self, array: &'a mut [T], width: usize) -> std::slice::ChunksMut<'a, T> {
        assert_eq!(array.len(), self.size * width);
        array.chunks_mut(LANES * width.max(1))
    }

    fn advance(&mut self, work: impl Iterator<Item: Work>) -> Result<(), BatchError> {
        self.is_half_stepped = true;
        self.run(self.threads, work)?;
        self.is_half_stepped = false;
        Ok(())
    }

    fn write(&mut self, threads: usize, work: impl Iterator<Item: Work>) -> Result<(), BatchError> {
        self.ensure_whole()?;
        self.run(threads, work)
    }

    /// The threads last only for the call, so a process that has a batch may fork.
    fn run(&mut self, threads: usize, work: impl Iterator<Item: Work>) -> Result<(), BatchError> {
        let program = &self.program;
        let share = self.groups.len().div_ceil(threads.max(1));
        let is_shared = share < self.groups.len();
        let mut jobs = self.groups.iter_mut().zip(work).map(|(group, work)| Job { program, group, work });
        if !is_shared {
            return jobs.try_for_each(Job::run);
        }
        let mut next_share =
            || Some(jobs.by_ref().take(share).collect::<Vec<_>>()).filter(|jobs| !jobs.is_empty());
        let run_all = |jobs: Vec<Job<'_, _>>| jobs.into_iter().try_for_each(Job::run);
        let own = next_share().unwrap_or_default();
        std::thread::scope(|scope| {
            let others = std::iter::from_fn(next_share);
            let helpers: Vec<_> = others.map(|jobs| scope.spawn(move || run_all(jobs))).collect();
            helpers.into_iter().fold(run_all(own), |all, helper| {
                all.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }
}
