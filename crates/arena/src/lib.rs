//! Matches: their record, the referee, and traces.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

pub mod notation;
mod record;
mod referee;
pub mod tally;
pub mod trace;

pub use record::{GameFault, Match, MatchError};
pub use referee::{Foul, FoulKind};
