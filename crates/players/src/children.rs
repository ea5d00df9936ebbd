//! Makes many positions at once, which on a circuit costs little more than making one.

use anygame_engine::{JointMove, Machine, State, Turn};
use smallvec::SmallVec;

use crate::search::Answer;

/// How many states the engine steps together.
pub const BATCH: usize = 64;

/// Reusable space for positions and what is known of them.
#[derive(Default)]
pub struct Children {
    states: Vec<State>,
    turns: Vec<Turn>,
    count: usize,
}

impl Children {
    /// Replaces the positions by those that these steps lead to. Their turns are not yet known.
    pub fn advance(&mut self, machine: &mut Machine, steps: &[(&State, JointMove)]) -> Answer {
        self.count = steps.len();
        if self.states.len() < self.count {
            self.states.resize_with(self.count, State::default);
            self.turns.resize_with(self.count, Turn::default);
        }
        for (steps, states) in steps.chunks(BATCH).zip(self.states.chunks_mut(BATCH)) {
            let steps: SmallVec<[_; BATCH]> =
                steps.iter().map(|(state, moves)| (*state, &moves[..])).collect();
            machine.advance_all(&steps, states)?;
        }
        Ok(())
    }

    /// Finds the turns, with goals even before the end if `wants_goals`.
    pub fn inspect(&mut self, machine: &mut Machine, wants_goals: bool) -> Answer {
        for (states, turns) in self.states[..self.count].chunks(BATCH).zip(self.turns.chunks_mut(BATCH)) {
            machine.inspect_all(&states.iter().collect::<SmallVec<[_; BATCH]>>(), turns, wants_goals)?;
        }
        Ok(())
    }

    pub fn make(&mut self, machine: &mut Machine, steps: &[(&State, JointMove)]) -> Answer {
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

    pub fn states(&self) -> &[State] {
        &self.states[..self.count]
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns[..self.count]
    }
}
