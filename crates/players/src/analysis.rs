//! What the computer makes of a position: each move's value, and the line that it expects.

use std::time::Instant;

use anygame_engine::random::Random;
use anygame_engine::{Game, JointMove, Machine, Move, Role, State};
use rand_core::SeedableRng;

use crate::allowance::Allowance;
use crate::choice::favourite;
use crate::mcts::Mcts;
use crate::search::{Answer, Search, unless_interrupted};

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
    /// Role by role, the favourite first and then by value.
    pub moves: Vec<MoveValue>,
    pub line: Vec<JointMove>,
}

/// Keeps its search from one position to the next, so a match is best analysed from its end backwards.
pub struct Analyst {
    machine: Machine,
    search: Mcts,
    random: Random,
}

impl Analyst {
    pub fn new(game: &Game, memory: usize) -> Self {
        let mut search = Mcts::new(game, memory);
        search.is_even_handed = true;
        Self { machine: game.machine(), search, random: Random::seed_from_u64(0) }
    }

    /// `state` is of `game`, which may be the analyst's on another engine. Gives `None` if the time
    /// is too short to learn anything.
    pub fn analyse(&mut self, game: &Game, state: &State, stop_at: Instant) -> Answer<Option<Analysis>> {
        let Self { machine, search, random } = self;
        let state = if machine.game().is_same(game) { state.clone() } else { machine.adopt(game, state) };
        machine.set_deadline(Some(stop_at));
        unless_interrupted(search.search(
            machine,
            &state,
            Allowance { stop_at, playouts: usize::MAX },
            random,
        ))?;
        let Some((goals, is_proved)) = search.root_goals() else { return Ok(None) };
        let mut moves = Vec::new();
        for role in game.roles() {
            let mut opinions = search.opinions(role);
            let (best, total) =
                (favourite(&opinions), opinions.iter().map(|opinion| opinion.visits).sum::<f64>());
            let rank =
                |opinion: &crate::search::Opinion| (Some(opinion.action) == best, opinion.visits > 0.0);
            opinions.sort_by(|a, b| rank(b).cmp(&rank(a)).then(b.value.total_cmp(&a.value)));
            moves.extend(opinions.iter().map(|opinion| MoveValue {
                role,
                action: opinion.action,
                value: (opinion.visits > 0.0).then_some(opinion.value),
                share: opinion.visits / total.max(1.0),
                is_proved: opinion.is_proved,
            }));
        }
        Ok(Some(Analysis { goals, is_proved, moves, line: search.expected_line() }))
    }
}
