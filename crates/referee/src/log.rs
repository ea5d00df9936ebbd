//! The record of a match. Its position, clocks, trace and rows in the store all follow from it.

use std::fmt;
use std::time::Duration;

use anygame_engine::{MAX_STEPS, Move, Role};
use anygame_rules::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fault::PlayerFault;

#[derive(Clone, Debug)]
pub enum Entry {
    Move(MoveRecord),
    Fault(FaultRecord),
    /// The moves of this step and later ones are void, and so is any ending.
    TakeBack {
        step: usize,
    },
    End(Box<End>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveRecord {
    pub step: usize,
    pub role: Role,
    pub action: Move,
    pub source: MoveSource,
    /// How long the role took.
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveSource {
    /// By the seat's occupant.
    Chosen,
    /// Decided elsewhere, as an opening is.
    Relayed,
    /// It played itself.
    Forced,
    Chance,
    /// Drawn in place of an error.
    Substituted,
}

/// A player's error.
#[derive(Clone, Debug)]
pub struct FaultRecord {
    /// `None` before the first step, where an error has no penalty.
    pub step: Option<usize>,
    pub role: Role,
    pub time: Duration,
    pub fault: PlayerFault,
}

/// How a match came to its end: by the `rules`; by a `fault` of the game, which got stuck or ran on;
/// by `resignation`, `timeout`, `forfeit` or `abort`; or by a `failure` to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Rules,
    Fault,
    Resignation,
    Timeout,
    Forfeit,
    Abort,
    Failure,
}

impl Ending {
    /// Whether it was somebody's doing rather than a move's, so that no take-back undoes it.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Resignation | Self::Timeout | Self::Forfeit | Self::Abort)
    }
}

#[derive(Clone, Debug)]
pub struct End {
    pub ending: Ending,
    /// By role. Empty if the match has no result.
    pub goals: Vec<f64>,
    /// The role that resigned, forfeited or ran out of time.
    pub conceded_by: Option<Role>,
    /// Why it ended otherwise than by the rules.
    pub reason: Option<String>,
    /// Where the rules went wrong, if they did.
    pub diagnostic: Option<Diagnostic>,
    /// By role, the time that it had spent on a move which the ending cut short.
    pub interrupted: Vec<Duration>,
}

impl End {
    pub(crate) fn new(ending: Ending, reason: Option<String>) -> Self {
        Self {
            ending,
            goals: Vec::new(),
            conceded_by: None,
            reason,
            diagnostic: None,
            interrupted: Vec::new(),
        }
    }

    pub(crate) fn of_broken_rules(diagnostic: Diagnostic) -> Self {
        let reason = format!("the rules went wrong: {diagnostic}");
        Self { diagnostic: Some(diagnostic), ..Self::new(Ending::Failure, Some(reason)) }
    }
}

/// An ending that the rules did not provide for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameFault {
    Stuck,
    TooLong,
}

impl fmt::Display for GameFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stuck => write!(f, "the game is not over, yet nobody can move"),
            Self::TooLong => write!(f, "the game is still not over after {MAX_STEPS} steps"),
        }
    }
}
