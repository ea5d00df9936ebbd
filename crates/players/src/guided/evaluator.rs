//! An evaluator that takes positions as rows of numbers, as a function in Python does.

use anygame_rules::Diagnostic;

use crate::player::PlayerError;

/// Choices that roles have to make, each as a row in the terms of an encoding.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// By row and column.
    pub observations: Vec<u8>,
    /// By row and action.
    pub legal: Vec<u8>,
    /// The place of the role that chooses.
    pub roles: Vec<i64>,
}

#[derive(Clone, Debug, Default)]
pub struct Estimates {
    /// By row and action. None is negative, and those of a row's legal actions are scaled to a sum of 1.
    pub priors: Vec<f32>,
    /// By row and role, the reward that it can expect.
    pub values: Vec<f32>,
}

pub trait RowEvaluator: Send {
    /// It is called in every round, even with no rows, so that it can break the search off.
    fn evaluate(&mut self, rows: Rows) -> Result<Estimates, PlayerError>;
}

#[derive(Debug, thiserror::Error)]
pub enum GuidedError {
    #[error(transparent)]
    Rules(#[from] Diagnostic),
    #[error(transparent)]
    Evaluator(PlayerError),
    #[error("this search sees the whole state, and the game hides information")]
    Hidden,
    #[error("alpha-beta needs two players who take turns, and no chance")]
    NoDuel,
    #[error("{0}")]
    NoChoice(String),
}
