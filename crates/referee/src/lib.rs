//! The one match state machine, with its events, clocks, chance, views and traces.
//!
//! A [`Match`] does no I/O and reads no clock. Its callers feed it [`Event`]s with the time, do what
//! the [`Next`] that comes back asks for, and look at it through a [`View`].
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

pub mod analysis;
mod by_role;
mod clock;
mod dice;
pub mod driver;
mod error;
mod event;
mod fault;
mod history;
pub mod line;
mod log;
pub mod notation;
mod opening;
mod outcome;
pub mod position;
pub mod series;
mod settings;
mod stable_hash;
mod state_machine;
pub mod tally;
pub mod trace;
pub mod transcript;
pub mod verify;
mod view;
pub mod viewpoint;

pub use by_role::{ByRole, Goal, by_role};
pub use clock::{LONGEST_CLOCK, Time};
pub use dice::{NoEntropy, Secret, fresh_seed, salted};
pub use error::MatchError;
pub use event::{Event, Next};
pub use fault::{FaultKind, PlayerFault};
pub use log::{End, Ending, Entry, FaultRecord, GameFault, MoveRecord, MoveSource};
pub use opening::Opening;
pub use outcome::Outcome;
pub use settings::{Penalty, SEATED_CHANCE, SeatKind, Settings, TimeControl, Timing};
pub use stable_hash::stable_hash;
pub use state_machine::Match;
pub use view::{OpenView, View, Viewer};
