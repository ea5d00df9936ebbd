//! What the computer makes of a position: each move's value, and the line that it expects.

use std::sync::Arc;
use std::time::Instant;

use anygame_engine::random::Random;
use anygame_engine::{Game, JointMove, Machine, Move, Role, State};
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;

use crate::approach::Approach;
use crate::choice::best_move;
use crate::control::SearchControl;
use crate::limits::Limits;
use crate::mcts::report::RootValue;
use crate::mcts::rounds::Mcts;
use crate::model::file::Model;
use crate::network::evaluator::NetworkEvaluator;
use crate::search::{MoveStats, Search, unless_interrupted};

#[derive(Clone, Copy, Debug)]
pub struct MoveValue {
    pub role: Role,
    pub action: Move,
    /// The role's expected goal, if the move was tried.
    pub value: Option<f64>,
    /// The share of the role's search that went to it.
    pub share: f64,
    pub is_proved: bool,
}

#[derive(Clone, Debug)]
pub struct Analysis {
    /// Each role's expected goal.
    pub goals: Vec<f64>,
    pub is_proved: bool,
    /// Role by role, the best move first and then by value.
    pub moves: Vec<MoveValue>,
    /// The principal variation.
    pub line: Vec<JointMove>,
}

/// Keeps its search from one position to the next, so a match is best analysed from its end backwards.
pub struct Analyst {
    machine: Machine,
    search: Mcts,
    random: Random,
    control: Option<Arc<dyn SearchControl>>,
}

impl Analyst {
    pub fn new(game: &Game, memory: usize) -> Self {
        Self {
            machine: game.machine(),
            search: Mcts::for_analysis(game, memory),
            random: Random::seed_from_u64(0),
            control: None,
        }
    }

    /// Has it search with a model of its game, unless that was found to play better without one.
    #[must_use]
    pub fn guided_by(mut self, model: Option<&Model>) -> Self {
        let Some(model) = model.filter(|model| model.description().approach != Approach::Unguided) else {
            return self;
        };
        if let Ok(network) = model.network(self.machine.game()) {
            self.search = self.search.guided_by(
                self.machine.game(),
                NetworkEvaluator::new(network),
                model.description().approach == Approach::TreeWithPlayouts,
            );
        }
        self
    }

    /// Gives it a way to be paused or stopped while it searches, which it keeps until this is called again.
    pub fn set_control(&mut self, control: Option<Arc<dyn SearchControl>>) {
        self.control = control;
    }

    /// `state` is of `game`, which may be the analyst's on another engine. Gives `None` if the time
    /// is too short to learn anything.
    pub fn analyse(
        &mut self,
        game: &Game,
        state: &State,
        stop_at: Instant,
    ) -> Result<Option<Analysis>, Diagnostic> {
        let Self { machine, search, random, control } = self;
        let state = if machine.game().is_same(game) { state.clone() } else { machine.adopt(game, state) };
        machine.set_deadline(Some(stop_at));
        let limits = Limits::until(stop_at, control.as_deref());
        unless_interrupted(search.search(machine, &state, limits, random))?;
        let Some(RootValue { goals, is_proved }) = search.root_value() else { return Ok(None) };
        // The built-in `random` gave the search one outcome of many.
        let can_prove = game.random_call().is_none();
        let moves = game.roles().flat_map(|role| ranked(role, search.move_stats(role)));
        let moves = moves.map(|each| MoveValue { is_proved: each.is_proved && can_prove, ..each }).collect();
        let is_proved = is_proved && can_prove;
        Ok(Some(Analysis { goals, is_proved, moves, line: search.principal_variation() }))
    }
}

/// The best move first, then the others that were tried by value, then the rest.
pub(crate) fn ranked(role: Role, mut moves: Vec<MoveStats>) -> impl Iterator<Item = MoveValue> {
    let best = best_move(&moves);
    let total_visits: f64 = moves.iter().map(|stats| stats.visits).sum();
    let rank = |stats: &MoveStats| (Some(stats.action) == best, stats.visits > 0.0);
    moves.sort_by(|a, b| rank(b).cmp(&rank(a)).then(b.value.total_cmp(&a.value)));
    moves.into_iter().map(move |stats| MoveValue {
        role,
        action: stats.action,
        value: (stats.visits > 0.0).then_some(stats.value),
        share: stats.visits / total_visits.max(1.0),
        is_proved: stats.proof.is_some(),
    })
}
