//! Iterative deepening with aspiration windows.
//!
//! Several threads search as in Lazy SMP: each runs the whole search, and finds the others' results in the table.

use std::sync::Arc;

use anygame_engine::random::Random;
use anygame_engine::{Machine, Role, State};
use rand_core::RngCore;

use super::node::{Memory, Node, Searcher, Window};
use super::score::{INFINITE, MAX_PLY, plies_to_end};
use super::table::SharedTable;
use crate::evaluator::{Evaluator, LOGIT_ONE, mover};
use crate::limits::Limits;
use crate::math::exp2;
use crate::search::{MoveStats, Search, SearchResult};

/// From this depth on, an iteration first looks only this far from the last score.
const ASPIRATION_DEPTH: i32 = 6;
const ASPIRATION: i32 = LOGIT_ONE / 4;
/// A limit on work stops new iterations. One that is under way may go on to this many times the limit.
const OVERRUN: usize = 4;

pub struct Negamax<E> {
    pub evaluator: E,
    table: Arc<SharedTable>,
    memory: Memory,
    /// That of the last iteration that was finished.
    depth: i32,
    /// At the last root.
    mover: Option<Role>,
    /// Fixed at the first search, since the table keeps scores that depend on it.
    seed: Option<u64>,
}

impl<E> Negamax<E> {
    pub fn new(evaluator: E, table: Arc<SharedTable>) -> Self {
        Self { evaluator, table, memory: Memory::default(), depth: 0, mover: None, seed: None }
    }
}

/// Widens the window until the score lies within it.
fn aspire(
    searcher: &mut Searcher<'_, impl Evaluator>,
    root: Node<'_>,
    depth: i32,
    guess: i32,
) -> SearchResult<i32> {
    let mut below = if depth < ASPIRATION_DEPTH { 2 * INFINITE } else { ASPIRATION };
    let mut above = below;
    loop {
        let window = Window { alpha: (guess - below).max(-INFINITE), beta: (guess + above).min(INFINITE) };
        match searcher.search(root, depth, window)? {
            score if score <= window.alpha => below = (guess - score) + 2 * below,
            score if score >= window.beta => above = (score - guess) + 2 * above,
            score => return Ok(score),
        }
    }
}

impl<E: Evaluator> Search for Negamax<E> {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        self.memory.begin_search();
        self.depth = 0;
        let turn = machine.turn(state)?;
        self.mover = turn.ending.is_none().then(|| mover(&turn));
        let Some(mover) = self.mover else { return Ok(()) };
        self.evaluator.announce(0, std::slice::from_ref(state), std::slice::from_ref(&turn))?;
        let root = Node { state, turn: &turn, mover, ply: 0, place: 0 };
        let mut searcher = Searcher {
            steps_singly: machine.game().steps_singly() && !self.evaluator.prefers_batches(),
            machine,
            limits: Limits { playouts: limits.playouts.saturating_mul(OVERRUN), ..limits },
            evaluator: &mut self.evaluator,
            table: &self.table,
            memory: &mut self.memory,
            seed: *self.seed.get_or_insert_with(|| random.next_u64()),
        };
        let mut score = 0;
        while self.depth < MAX_PLY && searcher.memory.node_count < limits.playouts {
            score = aspire(&mut searcher, root, self.depth + 1, score)?;
            self.depth += 1;
            // Reductions may hide a shorter win at first.
            if plies_to_end(score).is_some_and(|plies| self.depth >= 2 * plies - 1) {
                break;
            }
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.memory.node_count
    }

    /// Its visits are such that the deepest of several threads outvotes the others.
    fn move_stats(&self, role: Role) -> Vec<MoveStats> {
        let best = self.memory.best.filter(|_| self.mover == Some(role));
        let visits = exp2(self.depth.into());
        let value = |score| self.evaluator.goal_range().goal(score).into();
        Vec::from_iter(best.map(|(action, score)| MoveStats {
            action,
            visits,
            value: value(score),
            proof: None,
        }))
    }

    fn root_goals(&self) -> Option<Vec<f64>> {
        let (_, score) = self.memory.best?;
        let mover = self.mover?.index();
        let goal = |role| self.evaluator.goal_range().goal(if role == mover { score } else { -score }).into();
        Some(vec![goal(0), goal(1)])
    }
}
