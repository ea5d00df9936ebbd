//! What carries a remote player's messages.

use std::time::Instant;

use anygame_referee::PlayerFault;

pub const MAX_REPLY_BYTES: usize = 64 << 10;

/// A form of the protocol for GDL-II. Both come from Dresden's game controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gdl2 {
    /// `(PLAY id turn move percepts)`
    Later,
    /// `(PLAY id percepts)`
    Of2011,
}

/// A way to send a player a message and get its reply.
pub trait Channel: Send {
    /// Whether messages name their match.
    const HAS_IDS: bool;

    /// How many times faster than ours the player's clock runs.
    fn speed(&self) -> f64 {
        1.0
    }

    /// The form in which the player wants every KIF game, if it speaks only GDL-II.
    fn gdl2(&self) -> Option<Gdl2> {
        None
    }

    fn open(&mut self) -> Result<(), PlayerFault> {
        Ok(())
    }

    fn exchange(&mut self, message: &str, deadline: Instant) -> Result<String, PlayerFault>;

    fn close(&mut self) {}

    /// What the player has printed, by the number of the message, from 0.
    fn take_output(&mut self) -> Vec<(usize, String)> {
        Vec::new()
    }
}
