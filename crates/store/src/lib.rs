//! Games, matches and tournaments in SQLite.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod database;
mod games;
mod matches;
mod migrations;
mod players;
mod tournaments;

pub use database::{Store, StoreError, now};
pub use games::{GameListing, GameTexts, Version};
pub use matches::{Clock, ClockMarks, Filter, MatchRow, Occupant, Seat, StoredMatch, TournamentSlot};
pub use tournaments::{Selection, StoredTournament, TournamentRow};
