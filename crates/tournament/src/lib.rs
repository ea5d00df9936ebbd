//! Tournaments: what is to be played, where, and what the results say. `docs/tournaments.md` has the rules.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod bracket;
mod coordinator;
mod error;
mod executor;
mod export;
pub mod file;
mod gauntlet;
mod grades;
mod identities;
mod job;
mod live_boards;
mod local;
mod mistakes;
mod models;
pub mod nats;
mod pairing;
mod plan;
mod planning;
mod pool;
mod ratings;
mod request;
mod results;
mod runner;
mod schedule;
pub mod spreadsheet;
mod standings;
mod stored;
mod swiss;
mod trial;

pub use bracket::{Tie, bracket};
pub use coordinator::{Finish, coordinate};
pub use error::{JobError, TournamentError};
pub use executor::Executor;
pub use gauntlet::Fixtures;
pub use grades::{Grade, MatchGrade, TestSummary};
pub use job::{Finished, Job};
pub use live_boards::{LiveBoard, LiveBoards};
pub use local::Local;
pub use mistakes::Mistake;
pub use pairing::Pairing;
pub use plan::{Clocks, Entrant, Format, Plan, PlannedGame};
pub use planning::is_name;
pub use pool::{JobOutcome, LocalPool, MatchPool};
pub use request::{Entry, FoundGame, GameEntry, Request, Resolver, Unresolved};
pub use results::{MatchResult, Results, SeatResult};
pub use schedule::{Schedule, rotations};
pub use standings::{Standing, Standings};
pub use stored::{Progress, Tournament, delete, is_running, keep_games, match_result};
pub use trial::try_players;
