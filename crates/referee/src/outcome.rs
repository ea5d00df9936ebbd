//! Who won.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a player who plays alone must score to win.
const SOLVED: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Win,
    Draw,
    Loss,
}

impl Outcome {
    /// A goal above every rival's wins, and one equal to the best of theirs draws. `goals` are those
    /// of the players, without chance, and `seat` is a place among them.
    pub fn of(goals: &[f64], seat: usize) -> Self {
        let rivals = goals.iter().enumerate().filter(|&(other, _)| other != seat).map(|(_, &goal)| goal);
        match rivals.reduce(f64::max) {
            Some(best) if goals[seat] == best => Self::Draw,
            best if goals[seat] >= best.unwrap_or(SOLVED) => Self::Win,
            _ => Self::Loss,
        }
    }
}
