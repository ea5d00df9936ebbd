//! Tournaments: what is to be played, where, and what the results say. `docs/tournaments.md` has the rules.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod coordinator;
mod error;
mod executor;
mod export;
pub mod file;
mod identities;
mod job;
mod local;
mod models;
pub mod nats;
mod plan;
mod ratings;
mod request;
mod results;
mod runner;
mod schedule;
mod standings;
mod stored;
mod swiss;
mod trial;

pub use coordinator::{Finish, coordinate};
pub use error::{JobError, TournamentError};
pub use executor::Executor;
pub use job::{Finished, Job};
pub use local::Local;
pub use plan::{Format, Plan};
pub use request::{FoundGame, Mistake, Request, Resolver, Unresolved};
pub use results::{MatchResult, Results, SeatResult};
pub use schedule::{Pairing, Schedule};
pub use standings::{Standing, Standings};
pub use stored::{Progress, Tournament, delete, is_running};
pub use trial::try_players;
