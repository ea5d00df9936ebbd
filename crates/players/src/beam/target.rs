//! A state with the highest goal, for the beam to head for. A solver finds it in the circuit's own logic.
//!
//! That solves puzzles such as Sudoku, in which no playout ever scores. Whether play can reach the state is for the
//! search to find out.

use anygame_engine::{Machine, Role, State};
use rustc_hash::FxHashMap;

use super::invariants::Invariants;
use super::lookahead_solver::Solver;
use crate::bits::has_bit;
use crate::limits::Limits;
use crate::search::{SearchResult, unless_interrupted};

/// A bit for each fact, in both.
#[derive(Clone)]
pub struct Target {
    wanted: Vec<u64>,
    /// The facts that the ending and the goal depend on.
    relevant: Vec<u64>,
}

impl Target {
    /// `None` if the game's logic is not known, or no such state was found that seems to follow from `root`.
    pub fn find(
        machine: &mut Machine,
        role: Role,
        root: &State,
        limits: Limits<'_>,
    ) -> SearchResult<Option<Self>> {
        let Some((test, facts)) = machine.game().ground_logic().and_then(|logic| logic.goal_test(role))
        else {
            return Ok(None);
        };
        let Some(Invariants { latches, mutexes }) = unless_interrupted(Invariants::guess(machine, limits))?
        else {
            return Ok(None);
        };
        let holds = |&fact: &usize| has_bit(root.words(), fact);
        let variables: FxHashMap<_, _> = facts.iter().copied().zip(0..).collect();
        let variable = |fact: usize| variables.get(&fact).copied();
        let mutexes =
            mutexes.into_iter().map(|facts| facts.into_iter().filter_map(variable).collect()).collect();
        let latched = latches.into_iter().filter(holds).filter_map(variable);
        let Some(values) = Solver::new(facts.len(), mutexes, limits).solve(test, latched) else {
            return Ok(None);
        };
        let words = facts.iter().max().map_or(0, |last| last / 64 + 1);
        let mut target = Self { wanted: vec![0; words], relevant: vec![0; words] };
        for (fact, value) in facts.into_iter().zip(values) {
            target.relevant[fact / 64] |= 1 << (fact % 64);
            target.wanted[fact / 64] |= u64::from(value) << (fact % 64);
        }
        Ok(Some(target))
    }

    /// The Hamming distance, over the facts that matter.
    pub fn distance(&self, state: &State) -> u32 {
        let words = state.words().iter().zip(&self.wanted).zip(&self.relevant);
        words.map(|((own, wanted), relevant)| ((own ^ wanted) & relevant).count_ones()).sum()
    }
}
