//! What a match is told, and what it answers.

use anygame_engine::{Move, Role};
use smallvec::SmallVec;

use crate::clock::Time;
use crate::fault::PlayerFault;

pub type Roles = SmallVec<[Role; 4]>;

#[derive(Clone, Debug)]
pub enum Event {
    /// The question has gone to a refereed player, whose clock starts now.
    Asked(Role),
    /// A refereed player has prepared.
    Ready(Role),
    Move(Role, Move),
    /// A refereed player gave no proper answer.
    Fault(Role, PlayerFault),
    Resign(Role),
    /// Undoes this role's last move, and all that came after it.
    TakeBack(Role),
    /// Ends the match without a result.
    Abort,
    /// The caller cannot go on, for this reason.
    Fail(String),
    /// Only time has passed.
    Tick,
}

/// What must happen next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Have these roles' players prepare.
    Prepare(Roles),
    /// Ask these roles for their moves, and send a tick at `wake_at` if they have not come by then.
    Ask {
        roles: Roles,
        wake_at: Option<Time>,
    },
    /// Nobody has a choice, so a tick plays the step. One event plays one step at most, which lets
    /// the caller bound the work.
    Tick,
    Over,
}
