//! Backward induction, depth first. It assumes nothing about the goals, but gives up at a cycle.

use anygame_engine::{Machine, State, Turn};

use super::decision::{Choosers, Decision, MAX_JOINT_MOVES, Value};
use super::unsolved::Unsolved;
use crate::limits::Limits;
use crate::lottery::Lottery;
use crate::state_set::StateSet;
use crate::successors::Successors;

/// The part of a state's decision whose size does not depend on the game.
#[derive(Clone, Copy)]
struct Solved {
    joint: u32,
    steps: u16,
}

pub struct Induction<'a> {
    seen: StateSet,
    /// By state; `None` while its successors are being solved.
    solved: Vec<Option<Solved>>,
    /// By state and role.
    goals: Vec<f64>,
    limits: Limits<'a>,
    memory: usize,
}

impl<'a> Induction<'a> {
    pub fn new(limits: Limits<'a>, memory: usize) -> Self {
        Self { seen: StateSet::default(), solved: Vec::new(), goals: Vec::new(), limits, memory }
    }

    /// The number of the joint move that best play makes in a state that has been solved.
    pub fn best_joint(&self, state: &State) -> Option<u32> {
        Some(self.solved[self.seen.find(state.words())? as usize]?.joint)
    }

    pub fn value(&mut self, machine: &mut Machine, state: &State, turn: &Turn) -> Result<Value, Unsolved> {
        // 1. An ending or a transposition needs no search.
        let roles = machine.game().roles().len();
        if turn.ending.is_some() {
            return Ok(Value::of_ending(turn));
        } else if let Some(id) = self.seen.find(state.words()) {
            let Solved { steps, .. } = self.solved[id as usize].ok_or(Unsolved::Repeats)?;
            return Ok(Value { goals: self.goals[id as usize * roles..][..roles].into(), steps });
        }

        // 2. Check the limits, and mark the state so that a cycle is noticed.
        if self.limits.is_out_of_time() {
            return Err(Unsolved::OutOfTime);
        } else if turn.joint_count() > MAX_JOINT_MOVES
            || self.seen.bytes() + 12 * self.goals.len() > self.memory / 2
        {
            return Err(Unsolved::TooLarge);
        }
        let id = self.seen.add(state.words()) as usize;
        self.solved.push(None);
        self.goals.resize((id + 1) * roles, 0.0);

        // 3. Solve the successors. A player who chooses alone need not look beyond its highest goal.
        let choosers = Choosers::of(machine.game(), turn);
        let lottery = Lottery::of(machine, state, turn)?;
        let mut values = Vec::new();
        for (state, turn) in Successors::of(machine, state, turn)?.iter() {
            let value = anygame_engine::deep(|| self.value(machine, state, turn))?;
            let is_ideal = choosers.is_ideal(machine.game(), &lottery, &value);
            values.push(value);
            if is_ideal {
                break;
            }
        }

        // 4. Choose among them.
        let Decision { value, joint } = choosers.decide(machine.game(), &lottery, &values)?;
        self.solved[id] = Some(Solved { joint, steps: value.steps });
        self.goals[id * roles..][..roles].copy_from_slice(&value.goals);
        Ok(value)
    }
}
