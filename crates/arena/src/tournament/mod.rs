//! Tournaments: what is to be played, and what the results say. `docs/tournaments.md` has the rules.

mod export;
mod file;
mod job;
mod ratings;
mod results;
mod schedule;
mod standings;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use file::{Entry, Request, Setting, Surroundings, parse};
pub use job::{Job, Runner};
pub use results::{Outcome, Results};
pub use schedule::{Fixture, Schedule};
pub use standings::{Standing, Standings};

use crate::{Contestant, Penalty};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    RoundRobin,
    Swiss,
    Knockout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub name: String,
    pub contestant: Contestant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Venue {
    pub name: String,
    pub rulesheet: String,
    /// Those that take a player.
    pub roles: Vec<String>,
}

/// All that fixes a tournament. The store keeps it as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub games: Vec<Venue>,
    pub players: Vec<Entrant>,
    pub format: Format,
    pub rounds: usize,
    pub start_clock: Duration,
    pub play_clock: Duration,
    pub penalty: Penalty,
    pub seed: u64,
    pub stop_when_clear: bool,
}

impl Plan {
    /// What keeps `self` from carrying on the run of `earlier`. More rounds do not, if they only add matches.
    pub fn change_from(&self, earlier: &Self) -> Option<&'static str> {
        let may_grow = self.format != Format::Knockout && !self.stop_when_clear;
        let changes = [
            (self.games != earlier.games, "games or their rules"),
            (self.players != earlier.players, "players"),
            (self.format != earlier.format || self.stop_when_clear != earlier.stop_when_clear, "format"),
            (self.rounds < earlier.rounds || (self.rounds > earlier.rounds && !may_grow), "rounds"),
            (
                (self.start_clock, self.play_clock, self.penalty)
                    != (earlier.start_clock, earlier.play_clock, earlier.penalty),
                "clocks or penalty",
            ),
            (self.seed != earlier.seed, "seed"),
        ];
        changes.into_iter().find_map(|(has_changed, what)| has_changed.then_some(what))
    }
}
