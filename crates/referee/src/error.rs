//! Why a match refuses an event.

use anygame_rules::Diagnostic;

/// The match is as it was.
#[derive(Clone, Debug, thiserror::Error)]
pub enum MatchError {
    #[error("the match is over")]
    Over,
    #[error("this seat has already moved in this step")]
    AlreadyMoved,
    #[error("there is no move to take back")]
    NothingToTakeBack,
    #[error("moves cannot be taken back against a friend")]
    TakeBackForbidden,
    #[error("moves cannot be taken back in a game with hidden information")]
    TakeBackWouldTell,
    /// With the reason of the ending.
    #[error("{0}, and that result stands")]
    ResultStands(String),
    /// The moves or players given do not fit, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The rules went wrong while they ran.
    #[error(transparent)]
    Rules(#[from] Diagnostic),
}
