//! What a role learns in a game with hidden information.

use anygame_engine as engine;

use crate::handles::{GameId, Move, Role};

/// All that a role learns from a step, or before the first. Two observations are equal if the role
/// cannot tell them apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub(crate) game: GameId,
    pub(crate) inner: engine::Observation,
    percepts: Vec<String>,
}

impl Observation {
    pub(crate) fn wrap(game: GameId, machine: &mut engine::Machine, inner: engine::Observation) -> Self {
        let percepts = inner.percepts.iter().map(|&percept| machine.percept_text(percept)).collect();
        Self { game, inner, percepts }
    }

    /// What the rules let it see, as sorted text.
    pub fn percepts(&self) -> &[String] {
        &self.percepts
    }

    /// Its own move as it was played, or in Epilog another role's that it heard.
    pub fn known_move(&self) -> Option<Move> {
        self.inner.action.map(|action| self.game.wrap_move(action))
    }

    /// In Epilog, the role that has control now.
    pub fn control(&self) -> Option<Role> {
        self.inner.mover.map(Role)
    }

    /// Whether play has ended.
    pub fn is_over(&self) -> bool {
        self.inner.is_over
    }
}
