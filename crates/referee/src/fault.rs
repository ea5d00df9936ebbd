//! Players' errors.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much of a reply or a reason the record keeps, in characters.
const MAX_KEPT: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FaultKind {
    Late,
    Illegal,
    Unparsable,
    Crashed,
    Unreachable,
    #[serde(rename = "no-move")]
    NoMove,
}

impl FaultKind {
    /// Those that the first release knew.
    pub const ORIGINAL: [Self; 5] =
        [Self::Late, Self::Illegal, Self::Unparsable, Self::Crashed, Self::Unreachable];
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMove => f.pad("no-move"),
            _ => f.pad(&format!("{self:?}").to_lowercase()),
        }
    }
}

/// What went wrong with one answer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{kind}: {detail}{}", reply.as_ref().map_or(String::new(), |reply| format!(" (the reply was `{reply}`)")))]
pub struct PlayerFault {
    pub kind: FaultKind,
    pub detail: String,
    pub reply: Option<String>,
}

/// A player's words, cut short and without the codes that steer a terminal.
fn excerpt(text: &str) -> String {
    let text = text.trim();
    let kept = text.chars().take(MAX_KEPT).map(|c| if c.is_control() { ' ' } else { c });
    kept.chain(text.chars().nth(MAX_KEPT).map(|_| '…')).collect()
}

impl PlayerFault {
    pub fn new(kind: FaultKind, detail: impl fmt::Display) -> Self {
        Self { kind, detail: excerpt(&detail.to_string()), reply: None }
    }

    pub fn illegal_move() -> Self {
        Self::new(FaultKind::Illegal, "that move is not legal")
    }

    pub fn no_move() -> Self {
        Self::new(FaultKind::NoMove, "it gave no move")
    }

    #[must_use]
    pub fn with_reply(self, reply: &str) -> Self {
        Self { reply: Some(excerpt(reply)), ..self }
    }
}
