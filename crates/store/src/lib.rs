//! What lasts: games, matches and tournaments in SQLite, and the running of tournaments, here or
//! through NATS.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod coordinator;
mod database;
mod games;
mod local;
mod matches;
pub mod nats;
mod tournaments;

pub use coordinator::{Executor, Finish, coordinate};
pub use database::{Store, StoreError, now};
pub use games::{GameTexts, Version};
pub use local::Local;
pub use matches::{Change, Clock, Filter, MatchRow, Occupant, Seat};
pub use tournaments::{Progress, Tournament, TournamentRow};
