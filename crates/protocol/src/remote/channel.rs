//! What carries a remote player's messages.

use std::time::Instant;

use anygame_referee::PlayerFault;

pub const MAX_REPLY_BYTES: usize = 64 << 10;

/// A way to send a player a message and get its reply.
pub trait Channel: Send {
    /// Whether messages name their match.
    const HAS_IDS: bool;

    /// How many times faster than ours the player's clock runs.
    fn speed(&self) -> f64 {
        1.0
    }

    fn open(&mut self) -> Result<(), PlayerFault> {
        Ok(())
    }

    fn exchange(&mut self, message: &str, deadline: Instant) -> Result<String, PlayerFault>;

    fn close(&mut self) {}
}
