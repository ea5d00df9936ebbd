//! The built-in players.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod allowance;
mod mcts;
mod player;
mod random;
mod spec;
mod thinker;
mod uct;

pub use player::{Player, PlayerError};
pub use spec::PlayerSpec;
