//! Iterative deepening: a move is ready at any time, and each iteration orders the moves of the next.

use std::sync::Arc;

use anygame_engine::random::Random;
use anygame_engine::{JointMove, Machine, Role, State};
use rand_core::{RngCore, SeedableRng};

use super::evaluation::Evaluator;
use super::history::HistoryTable;
use super::node::Node;
use super::pvs::{Progress, Pvs, RootMove};
use super::score::BoundedScore;
use super::transposition::{TranspositionTable, key_of};
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::{MoveStats, Search, SearchResult};
use crate::shuffle::shuffle;
use crate::successors::Successors;

const MAX_DEPTH: usize = 1000;

struct ProvedChoice {
    choice: usize,
    score: BoundedScore,
}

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
        Ok(if score.is_exact() { BoundedScore { value: score.low, high: score.low, ..score } } else { score })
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
        let root = Node::new(state, &turn, self.role);
        let choice = match self.preferred_choice(machine, root, target.value)? {
            Some(preferred) => Some(preferred.choice),
            None => self.table.probe(key_of(root)).map(|entry| entry.best_choice as usize),
        };
        Ok(choice.map(|choice| root.choices(self.role, &self.is_chance).steps.swap_remove(choice).moves))
    }

    /// Of the choices that the table proves to keep a node's exact value, the shortest win or longest loss.
    /// The search itself stops at the first proof that it finds there, which may lead round in a circle.
    fn preferred_choice(
        &mut self,
        machine: &mut Machine,
        node: Node<'_>,
        value: f32,
    ) -> SearchResult<Option<ProvedChoice>> {
        let is_min = node.is_min();
        let chooser_value = if is_min { -value } else { value };
        let scores = self.known_scores(machine, node)?;
        let keep_value = scores.into_iter().enumerate().filter_map(|(choice, score)| {
            let score = score.filter(|score| score.negated_if(is_min).low >= chooser_value)?;
            Some(ProvedChoice { choice, score: BoundedScore { value, low: value, high: value, ..score } })
        });
        let mut candidates: Vec<_> = keep_value.collect();
        shuffle(&mut candidates, &mut Random::seed_from_u64(self.root_seed));
        Ok(candidates
            .into_iter()
            .max_by_key(|proved| self.evaluator.proof(proved.score, is_min).preference()))
    }

    /// By choice, what the rules or the table say without any search.
    fn known_scores(
        &mut self,
        machine: &mut Machine,
        node: Node<'_>,
    ) -> SearchResult<Vec<Option<BoundedScore>>> {
        let choices = node.choices(self.role, &self.is_chance);
        let stored = |node: Node<'_>| self.table.probe(key_of(node)).map(|entry| entry.score);
        if !choices.ends_step {
            return Ok((0..choices.count()).map(|choice| stored(node.after_own_move(choice))).collect());
        }
        let mut successors = Successors::default();
        successors.make(machine, &choices.steps)?;
        let known = successors.iter().map(|(state, turn)| match turn.ending {
            Some(_) => Some(self.evaluator.evaluate(state, turn)),
            None => stored(Node::new(state, turn, self.role)),
        });
        Ok(known.map(|score| score.map(BoundedScore::one_step_earlier)).collect())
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
        let score = self.deepen(machine, state, limits)?;
        if !score.is_exact() {
            return Ok(());
        }
        let turn = machine.turn(state)?;
        let root = Node::new(state, &turn, self.role);
        if !root.is_min()
            && let Some(ProvedChoice { choice, score }) = self.preferred_choice(machine, root, score.value)?
        {
            self.progress.best =
                turn.moves_of(self.role).get(choice).map(|&action| RootMove { action, score });
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.progress.node_count
    }

    fn move_stats(&self, _: Role) -> Vec<MoveStats> {
        let stats = |RootMove { action, score }| MoveStats {
            action,
            visits: self.progress.node_count as f64,
            value: score.value.into(),
            proof: score.is_exact().then(|| self.evaluator.proof(score, false)),
        };
        self.progress.best.map(stats).into_iter().collect()
    }
}
