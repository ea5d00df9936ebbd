//! All that fixes a tournament.

use std::time::Duration;

use anygame_protocol::{Language, PlayerConfig};
use anygame_referee::Penalty;
use anygame_referee::driver::DiceSource;
use anygame_rules::Dialect;
use anygame_store::Audience;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    RoundRobin,
    Swiss,
    Knockout,
    /// Each player meets fixed opponents, and is graded.
    Gauntlet,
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
    /// Whether it has the role `random`, or calls the built-in of that name.
    #[serde(default)]
    pub has_chance: bool,
    /// Its own, in place of the plan's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clocks: Option<Clocks>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clocks {
    pub start: Duration,
    pub play: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauntlet {
    /// So many of the plan's players, from the first on, are the fixed opponents.
    pub opponents: usize,
    /// By test, the percentage of the points that passes it.
    pub thresholds: Vec<f64>,
    /// For each of the other players, the lane of its matches' slots. A changed player gets a new one.
    pub lanes: Vec<usize>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gauntlet: Option<Gauntlet>,
    /// For the scripts of submissions. Other scripts have it in their configs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script_speed: Option<f64>,
}

impl PlannedGame {
    /// Why players in this language cannot play it, if they cannot.
    pub fn objection_to(&self, language: Language) -> Option<&'static str> {
        language.objection_to(Dialect::of(&self.rulesheet), self.is_hidden)
    }
}

impl Entrant {
    /// A player at an address is the same one after that has been corrected.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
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

    pub fn clocks(&self, game: usize) -> Clocks {
        self.games[game].clocks.unwrap_or(Clocks { start: self.start_clock, play: self.play_clock })
    }

    /// A gauntlet's matches are grades, and submissions play only before the class.
    pub fn audience(&self) -> Audience {
        match self.format {
            Format::Gauntlet => Audience::Private,
            _ if self.players.iter().any(|player| player.config.submission().is_some()) => Audience::Class,
            _ => Audience::Public,
        }
    }

    /// All of its players but those that a gauntlet grades.
    pub fn ungraded_players(&self) -> &[Entrant] {
        &self.players[..self.gauntlet.as_ref().map_or(self.players.len(), |gauntlet| gauntlet.opponents)]
    }

    /// What keeps `self` from carrying on the run of `earlier`. More rounds do not, if they only add matches.
    pub fn change_from(&self, earlier: &Self) -> Option<&'static str> {
        let may_grow = self.format != Format::Knockout && !self.stop_when_clear;
        let same_players = self.ungraded_players().len() == earlier.ungraded_players().len()
            && self
                .ungraded_players()
                .iter()
                .zip(earlier.ungraded_players())
                .all(|(own, other)| own.is_same(other));
        let changes = [
            (
                self.games
                    .iter()
                    .zip(&earlier.games)
                    .any(|(own, other)| own.name == other.name && own.clocks != other.clocks),
                "clocks",
            ),
            (self.games != earlier.games, "games or their rules"),
            (self.format != earlier.format || self.stop_when_clear != earlier.stop_when_clear, "format"),
            (!same_players, if self.gauntlet.is_some() { "opponents" } else { "players" }),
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
