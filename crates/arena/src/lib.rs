//! Matches: their record, the referee, outside players, traces and tournaments.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

pub mod appraisal;
mod contestant;
mod foul;
pub mod host;
pub mod http;
pub mod notation;
mod outside;
mod record;
mod referee;
pub mod tally;
pub mod tournament;
pub mod trace;
pub mod transcript;
mod wire;

pub use contestant::Contestant;
pub use foul::{Foul, FoulKind};
pub use record::{GameFault, Match, MatchError};
pub use referee::{Conditions, Penalty};
