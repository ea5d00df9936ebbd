//! Matches between two searches, which decide whether a network is kept and how it is searched with.

use std::ops::Range;
use std::time::{Duration, Instant};

use anygame_engine::random::{Random, chain};
use anygame_engine::{Machine, Role};
use rand_core::SeedableRng;

use super::workers::share_out;
use crate::choice::{chosen_move, deciding_seats};
use crate::limits::Limits;
use crate::search::{PLAYOUT_LIMIT, Search, SearchResult, unless_interrupted};

/// Each opening has this many random choices.
const OPENING_STEPS: usize = 4;
const MIN_OPENINGS: usize = 6;
/// Contestants that so many openings cannot tell apart are as good as equal.
const MAX_OPENINGS: usize = 200;
/// In bytes. A table is cleared for each match, while a tree grows only as it needs to.
pub const TABLE_MEMORY: usize = 256 << 10;
pub const TREE_MEMORY: usize = 64 << 20;

/// Makes its search for one match. In a duel that need serve only the role that it is given.
pub type Contestant<'a> = &'a (dyn Fn(Role) -> Box<dyn Search> + Sync);

/// What a move gets.
#[derive(Clone, Copy)]
pub enum Effort {
    Work(usize),
    Time(Duration),
}

/// The challenger's results. The matches from one opening depend on each other, so each opening is one sample.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub openings: usize,
    pub matches: usize,
    sum: f64,
    squares: f64,
}

impl Score {
    /// Of the match points.
    pub fn share(&self) -> f64 {
        if self.openings == 0 { 0.5 } else { self.sum / self.openings as f64 }
    }

    /// Half the width of the share's 95% interval. One won and one lost opening are added, which keeps it from
    /// being narrow only because a few openings agree.
    pub fn margin(&self) -> f64 {
        let count = self.openings as f64 + 2.0;
        let mean = (self.sum + 1.0) / count;
        (1.96 * (((self.squares + 1.0) / count - mean * mean) / count).sqrt()).min(0.5)
    }

    pub fn add(&mut self, other: Self) {
        self.openings += other.openings;
        self.matches += other.matches;
        self.sum += other.sum;
        self.squares += other.squares;
    }
}

pub struct Arena<'a> {
    pub challenger: Contestant<'a>,
    pub holder: Contestant<'a>,
    pub effort: Effort,
    /// Whether two roles take turns with opposed goals.
    pub is_duel: bool,
    pub seed: u64,
    pub limits: Limits<'a>,
}

impl Arena<'_> {
    /// From each opening, the challenger takes each role in turn and the holder the others. In a duel it gets a point
    /// for the higher goal. Elsewhere roles need not be rivals, so it gets one for doing better than the holder does
    /// in that role.
    pub fn play(&self, machines: &mut [Machine], openings: Range<usize>) -> SearchResult<Score> {
        let scores = share_out(machines, openings.len(), self.limits, |machine, number| {
            let seed = chain(self.seed, (openings.start + number) as u64);
            let roles = machine.game().player_roles();
            let usual = if self.is_duel { None } else { Some(self.play_match(machine, None, seed)?) };
            let mut points = 0.0;
            for role in &roles {
                let goals = self.play_match(machine, Some(*role), seed)?;
                let to_beat =
                    usual.as_ref().map_or_else(|| goals[1 - role.index()], |usual| usual[role.index()]);
                points += 0.5 + 0.5 * f64::from(goals[role.index()].total_cmp(&to_beat) as i8);
            }
            let share = points / roles.len() as f64;
            Ok(Score { openings: 1, matches: roles.len(), sum: share, squares: share * share })
        })?;
        let mut total = Score::default();
        scores.into_iter().for_each(|score| total.add(score));
        Ok(total)
    }

    /// Plays until the result is clear, or the limits end it.
    pub fn play_until_clear(&self, machines: &mut [Machine]) -> SearchResult<Score> {
        let mut score = Score::default();
        let mut next = 0;
        while (score.share() - 0.5).abs() <= score.margin()
            && next < MAX_OPENINGS
            && !self.limits.is_out_of_time()
        {
            let openings =
                next..next + (next / 4).max(2 * machines.len()).max(MIN_OPENINGS.saturating_sub(next));
            next = openings.end;
            score.add(self.play(machines, openings)?);
        }
        Ok(score)
    }

    /// Gives the goals. The seed fixes the opening and chance's moves.
    fn play_match(
        &self,
        machine: &mut Machine,
        challenger: Option<Role>,
        seed: u64,
    ) -> SearchResult<Vec<f64>> {
        let holder = machine.game().roles().find(|&role| Some(role) != challenger);
        let mut searches = [holder.map(self.holder), challenger.map(self.challenger)];
        let mut dice = Random::seed_from_u64(seed);
        let mut random = Random::seed_from_u64(!seed);
        let mut random_steps = OPENING_STEPS;
        let mut state = machine.initial_state();
        for _ in 0..PLAYOUT_LIMIT {
            let turn = machine.turn(&state)?;
            if turn.ending.is_some() {
                break;
            }
            let mut moves = machine.random_joint(&state, &turn, &mut dice)?;
            let choosers = deciding_seats(machine.game(), &turn);
            for &seat in choosers.iter().filter(|_| random_steps == 0) {
                let (role, legal) = turn.seat(seat);
                let Some(search) = searches[usize::from(Some(role) == challenger)].as_deref_mut() else {
                    continue;
                };
                unless_interrupted(search.search(machine, &state, self.move_limits(), &mut random))?;
                if self.limits.is_out_of_time() {
                    return Err(machine.interrupted());
                }
                moves[seat] = chosen_move(search, role, legal, &mut random);
            }
            random_steps = random_steps.saturating_sub(choosers.len().min(1));
            state = machine.advance(&state, &moves)?;
        }
        machine.goals(&state)
    }

    fn move_limits(&self) -> Limits<'_> {
        match self.effort {
            Effort::Work(playouts) => Limits { playouts, ..self.limits },
            Effort::Time(time) => {
                Limits { stop_at: self.limits.stop_at.min(Instant::now() + time), ..self.limits }
            }
        }
    }
}
