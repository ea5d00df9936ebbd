//! The built-in players, the solver and the analyst.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod allowance;
mod alphabeta;
mod analysis;
mod children;
mod choice;
mod directory;
mod mcts;
mod player;
mod puzzle;
mod random;
mod search;
mod solve;
mod spec;
mod study;
mod thinker;
mod uct;
mod value;

pub use analysis::{Analysis, Analyst, MoveValue};
pub use choice::LEVELS;
pub use player::{Player, PlayerError};
pub use solve::{Solution, Unsolved, solve};
pub use spec::PlayerSpec;
