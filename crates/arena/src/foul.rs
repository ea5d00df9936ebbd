//! Players' errors.

use std::fmt;
use std::time::Duration;

use anygame_engine::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much of a reply or a reason the record keeps, in characters.
const MAX_KEPT: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FoulKind {
    Late,
    Illegal,
    Unparsable,
    Crashed,
    Unreachable,
}

impl FoulKind {
    pub const ALL: [Self; 5] =
        [Self::Late, Self::Illegal, Self::Unparsable, Self::Crashed, Self::Unreachable];
}

impl fmt::Display for FoulKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What went wrong with one answer.
#[derive(Clone, Debug)]
pub struct Misplay {
    pub kind: FoulKind,
    pub detail: String,
    pub reply: Option<String>,
}

/// A player's words, cut short and without the codes that steer a terminal.
fn excerpt(text: &str) -> String {
    let text = text.trim();
    let kept = text.chars().take(MAX_KEPT).map(|c| if c.is_control() { ' ' } else { c });
    kept.chain(text.chars().nth(MAX_KEPT).map(|_| '…')).collect()
}

impl Misplay {
    pub fn new(kind: FoulKind, detail: impl fmt::Display) -> Self {
        Self { kind, detail: excerpt(&detail.to_string()), reply: None }
    }

    #[must_use]
    pub fn with_reply(self, reply: &str) -> Self {
        Self { reply: Some(excerpt(reply)), ..self }
    }
}

impl fmt::Display for Misplay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.detail)?;
        self.reply.as_ref().map_or(Ok(()), |reply| write!(f, " (the reply was `{reply}`)"))
    }
}

impl std::error::Error for Misplay {}

/// A misplay in a match.
#[derive(Clone, Debug)]
pub struct Foul {
    /// `None` before the first step, where an error has no penalty.
    pub step: Option<usize>,
    pub role: Role,
    pub time: Duration,
    pub misplay: Misplay,
}
