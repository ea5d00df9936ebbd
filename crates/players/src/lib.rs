//! The built-in players.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod player;
mod random;

pub use player::{Player, PlayerError};
pub use random::RandomPlayer;
