//! All that fixes a tournament.

use std::time::Duration;

use anygame_protocol::PlayerConfig;
use anygame_referee::Penalty;
use anygame_referee::driver::DiceSource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    #[serde(rename = "contestant")]
    pub config: PlayerConfig,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedGame {
    pub name: String,
    pub rulesheet: String,
    /// Those that take a player.
    pub roles: Vec<String>,
    /// Whether it is known to be the organiser's, rather than a shipped one.
    #[serde(default)]
    pub is_own: bool,
    #[serde(default)]
    pub is_hidden: bool,
    /// The name of the model with which `best` plays it, unless it is told otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// The store keeps it as JSON, so a new field needs a default, which must mean what earlier releases did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub games: Vec<PlannedGame>,
    pub players: Vec<Entrant>,
    pub format: Format,
    pub rounds: usize,
    pub start_clock: Duration,
    pub play_clock: Duration,
    pub penalty: Penalty,
    pub seed: u64,
    #[serde(default)]
    pub dice: DiceSource,
    pub stop_when_clear: bool,
    /// The random steps with which each match begins.
    #[serde(default)]
    pub openings: usize,
    /// Whether a Swiss is paired with its later rounds in mind. One that the first release began is not.
    #[serde(default)]
    pub looks_ahead: bool,
}

impl Entrant {
    /// A player at an address is the same one after that has been corrected.
    fn is_same(&self, other: &Self) -> bool {
        self == other
            || (self.name == other.name
                && [self, other].iter().all(|each| matches!(each.config, PlayerConfig::Http(_))))
    }
}

impl Plan {
    /// Whether its seed, and those of its matches, stay secret until it ends. They may tell of a deal.
    pub fn has_secrets(&self) -> bool {
        self.games.iter().any(|game| game.is_hidden)
    }

    /// What keeps `self` from carrying on the run of `earlier`. More rounds do not, if they only add matches.
    pub fn change_from(&self, earlier: &Self) -> Option<&'static str> {
        let may_grow = self.format != Format::Knockout && !self.stop_when_clear;
        let same_players = self.players.len() == earlier.players.len()
            && self.players.iter().zip(&earlier.players).all(|(own, other)| own.is_same(other));
        let changes = [
            (self.games != earlier.games, "games or their rules"),
            (!same_players, "players"),
            (self.format != earlier.format || self.stop_when_clear != earlier.stop_when_clear, "format"),
            (self.rounds < earlier.rounds || (self.rounds > earlier.rounds && !may_grow), "rounds"),
            (
                (self.start_clock, self.play_clock, self.penalty)
                    != (earlier.start_clock, earlier.play_clock, earlier.penalty),
                "clocks or penalty",
            ),
            (self.seed != earlier.seed, "seed"),
            (self.openings != earlier.openings, "openings"),
        ];
        changes.into_iter().find_map(|(has_changed, what)| has_changed.then_some(what))
    }
}
