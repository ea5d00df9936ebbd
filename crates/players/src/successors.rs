//! Makes many positions at once, which on a circuit costs little more than making one.

use anygame_engine::{JointMove, Machine, State, Turn};
use smallvec::SmallVec;

use crate::search::SearchResult;

/// How many states the engine steps together.
pub const BATCH: usize = 64;

/// A joint move, and the state in which it is made.
pub struct Step<'a> {
    pub state: &'a State,
    pub moves: JointMove,
}

/// Reusable space for positions and what is known of them.
#[derive(Default)]
pub struct Successors {
    states: Vec<State>,
    turns: Vec<Turn>,
    count: usize,
}

impl Successors {
    /// All those of one state, by the number of the joint move.
    pub fn of(machine: &mut Machine, state: &State, turn: &Turn) -> SearchResult<Self> {
        let steps: Vec<_> =
            (0..turn.joint_count()).map(|joint| Step { state, moves: turn.joint(joint) }).collect();
        let mut successors = Self::default();
        successors.make(machine, &steps)?;
        Ok(successors)
    }

    /// Replaces the positions by those that these steps lead to. Their turns are not yet known.
    pub fn advance(&mut self, machine: &mut Machine, steps: &[Step<'_>]) -> SearchResult {
        self.count = steps.len();
        if self.states.len() < self.count {
            self.states.resize_with(self.count, State::default);
            self.turns.resize_with(self.count, Turn::default);
        }
        for (steps, states) in steps.chunks(BATCH).zip(self.states.chunks_mut(BATCH)) {
            let steps: SmallVec<[_; BATCH]> =
                steps.iter().map(|step| (step.state, &step.moves[..])).collect();
            machine.advance_all(&steps, states)?;
        }
        Ok(())
    }

    /// Finds the turns, with goals even before the end if `wants_goals`.
    pub fn inspect(&mut self, machine: &mut Machine, wants_goals: bool) -> SearchResult {
        for (states, turns) in self.states[..self.count].chunks(BATCH).zip(self.turns.chunks_mut(BATCH)) {
            machine.inspect_all(&states.iter().collect::<SmallVec<[_; BATCH]>>(), turns, wants_goals)?;
        }
        Ok(())
    }

    /// Like `make`, but the turns may have moves that a repetition rule bans.
    pub fn make_leniently(&mut self, machine: &mut Machine, steps: &[Step<'_>]) -> SearchResult {
        self.advance(machine, steps)?;
        for (states, turns) in self.states[..self.count].chunks(BATCH).zip(self.turns.chunks_mut(BATCH)) {
            machine.inspect_leniently(&states.iter().collect::<SmallVec<[_; BATCH]>>(), turns)?;
        }
        Ok(())
    }

    pub fn make(&mut self, machine: &mut Machine, steps: &[Step<'_>]) -> SearchResult {
        self.advance(machine, steps)?;
        self.inspect(machine, false)
    }

    /// Between `advance` and `inspect`, drops the positions that `is_kept` refuses, asked in order.
    pub fn retain(&mut self, mut is_kept: impl FnMut(usize, &State) -> bool) {
        for place in 0..std::mem::take(&mut self.count) {
            if is_kept(place, &self.states[place]) {
                self.states.swap(self.count, place);
                self.count += 1;
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&State, &Turn)> {
        self.states().iter().zip(self.turns())
    }

    pub fn states(&self) -> &[State] {
        &self.states[..self.count]
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns[..self.count]
    }
}
