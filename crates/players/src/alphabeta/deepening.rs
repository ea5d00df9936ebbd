//! Iterative deepening: a move is ready at any time, and each iteration orders the moves of the next.

use std::sync::Arc;

use anygame_engine::random::Random;
use anygame_engine::{JointMove, Machine, Role, State};
use rand_core::RngCore;

use super::evaluation::Evaluator;
use super::history::HistoryTable;
use super::node::Node;
use super::pvs::{Progress, Pvs, RootMove};
use super::score::{BoundedScore, Window};
use super::transposition::TranspositionTable;
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::{MoveStats, Search, SearchResult};
use crate::successors::Successors;

const MAX_DEPTH: usize = 1000;

pub struct AlphaBeta {
    role: Role,
    /// By role.
    is_chance: Vec<bool>,
    evaluator: Evaluator,
    table: TranspositionTable,
    history: HistoryTable,
    buffers: Vec<Successors>,
    progress: Progress,
    root_seed: u64,
}

impl AlphaBeta {
    pub fn new(profile: Arc<GameProfile>, role: Role, memory: usize) -> Self {
        Self {
            role,
            is_chance: profile.game.roles().map(|role| profile.game.is_chance(role)).collect(),
            evaluator: Evaluator::new(profile, role),
            table: TranspositionTable::new(memory),
            history: HistoryTable::default(),
            buffers: Vec::new(),
            progress: Progress::default(),
            root_seed: 0,
        }
    }

    /// The same search, with near ties between positions broken by the seed.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.evaluator.model.jitter(seed);
        self
    }

    /// Whether all that it has met fits a sequential zero-sum game.
    /// If not, its proofs are not the game's value.
    pub fn seems_sequential_zero_sum(&self) -> bool {
        !self.evaluator.has_seen_other_sum && !self.progress.has_seen_joint_choice
    }

    /// Deepens until the score is exact or the limits are reached.
    pub fn deepen(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
    ) -> SearchResult<BoundedScore> {
        self.progress.node_count = 0;
        self.progress.best = None;
        self.history.age();
        let turn = machine.turn(state)?;
        let root = Node { is_root: true, ..Node::new(state, &turn, self.role) };
        let mut score = self.evaluator.evaluate(state, &turn);
        for depth in 1..=MAX_DEPTH {
            if score.is_exact() {
                break;
            }
            self.table.next_generation();
            let window = self.evaluator.unknown.window();
            let outcome = self.pvs(machine, limits).search(root, depth, window);
            if self.evaluator.drop_refuted_floor() {
                self.table.clear();
                score = outcome.map(|score| BoundedScore { value: score.value, ..self.evaluator.unknown })?;
            } else {
                score = outcome?;
            }
        }
        Ok(if score.is_exact() { BoundedScore::exactly(score.low) } else { score })
    }

    /// In a sequential zero-sum game, a step that keeps a state's value, if that can be proved.
    pub fn proved_step(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
    ) -> SearchResult<Option<JointMove>> {
        let turn = machine.turn(state)?;
        let target = self.deepen(machine, state, limits)?;
        if !target.is_exact() || turn.ending.is_some() {
            return Ok(None);
        }
        let successors = Successors::of(machine, state, &turn)?;
        let is_min = Node::new(state, &turn, self.role).is_min();
        let window = if is_min { Window::just_above(target.value) } else { Window::just_below(target.value) };
        for depth in 0..MAX_DEPTH {
            for (joint, (child, child_turn)) in successors.iter().enumerate() {
                let score = if depth > 0 && child_turn.ending.is_none() {
                    self.pvs(machine, limits).search_state(child, child_turn, depth, window)?
                } else {
                    self.evaluator.evaluate(child, child_turn)
                };
                if score.negated_if(is_min).low >= target.negated_if(is_min).value {
                    return Ok(Some(turn.joint(joint)));
                }
            }
        }
        Ok(None)
    }

    fn pvs<'a>(&'a mut self, machine: &'a mut Machine, limits: Limits<'a>) -> Pvs<'a> {
        let Self { role, is_chance, evaluator, table, history, buffers, progress, root_seed } = self;
        Pvs {
            machine,
            limits,
            role: *role,
            is_chance,
            evaluator,
            table,
            history,
            buffers,
            progress,
            root_seed: *root_seed,
        }
    }
}

impl Search for AlphaBeta {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        self.root_seed = random.next_u64();
        self.deepen(machine, state, limits).map(drop)
    }

    fn node_count(&self) -> usize {
        self.progress.node_count
    }

    fn move_stats(&self, _: Role) -> Vec<MoveStats> {
        let stats = |RootMove { action, score }| MoveStats {
            action,
            visits: self.progress.node_count as f64,
            value: score.value.into(),
            is_proved: score.is_exact(),
        };
        self.progress.best.map(stats).into_iter().collect()
    }
}
