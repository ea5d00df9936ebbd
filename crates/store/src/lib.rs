//! Games, matches, tournaments and courses in SQLite.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod accounts;
mod assignments;
mod audience;
mod database;
mod games;
mod json;
mod key_hash;
mod ladders;
mod listing;
mod matches;
mod migrations;
mod outputs;
mod players;
mod practices;
mod submissions;
mod tournaments;

pub use accounts::{Account, AccountFilter, NewAccount, Token, TokenKind};
pub use assignments::{AssignmentRow, Candidate, GradedMatch, HandIn};
pub use audience::Audience;
pub use database::{DAY, Page, Store, StoreError, now};
pub use games::{Authorship, GameListing, GameTexts, Version};
pub use key_hash::KeyHash;
pub use ladders::StoredLadder;
pub use listing::{Filter, Scope};
pub use matches::{Clock, ClockMarks, MatchRow, Occupant, Seat, StoredMatch, TournamentSlot};
pub use practices::WaitingPractice;
pub use submissions::{Submission, SubmittedFile, Trial};
pub use tournaments::{LANES, Selection, StoredTournament, TournamentRow};
