//! A tournament as its organiser writes it.

use anygame_players::ModelStore;
use anygame_protocol::PlayerConfig;
use anygame_referee::Penalty;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::plan::{Entrant, Format};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a player is a string, or { name = \"…\", player = \"…\" }"
)]
pub enum Entry {
    Plain(String),
    Named {
        name: String,
        player: String,
        /// For an opponent in a gauntlet, in place of the game's.
        threshold: Option<f64>,
    },
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a game is a string, or { game = \"…\" } with any of start_clock, play_clock and threshold"
)]
pub enum GameEntry {
    Plain(String),
    /// With values of its own, in place of the tournament's.
    Detailed {
        game: String,
        start_clock: Option<f64>,
        play_clock: Option<f64>,
        threshold: Option<f64>,
    },
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "NewTournament")]
pub struct Request {
    pub name: String,
    pub games: Vec<GameEntry>,
    #[serde(default)]
    pub players: Vec<Entry>,
    #[serde(default)]
    pub format: Format,
    /// Those whom each player meets in a gauntlet.
    #[serde(default)]
    pub opponents: Vec<Entry>,
    /// In a gauntlet, the percentage of the points that passes a test; by default 50.
    pub threshold: Option<f64>,
    /// By default 1, or in a Swiss as many as it takes to find a winner.
    pub rounds: Option<usize>,
    /// In seconds; by default 10.
    pub start_clock: Option<f64>,
    /// In seconds; by default 1.
    pub play_clock: Option<f64>,
    pub seed: Option<u64>,
    #[serde(default)]
    pub penalty: Penalty,
    /// For two players: stop once it is clear which is stronger.
    #[serde(default)]
    pub stop_when_clear: bool,
    /// The random steps with which each match begins.
    #[serde(default)]
    pub openings: usize,
    /// How many times as fast every script's clock runs.
    pub script_speed: Option<f64>,
    #[schemars(skip)]
    pub js_library: Option<String>,
    #[schemars(skip)]
    pub player_folder: Option<String>,
    #[schemars(skip)]
    pub sandbox: Option<bool>,
}

impl Entry {
    pub(crate) fn threshold(&self) -> Option<f64> {
        if let Self::Named { threshold, .. } = self { *threshold } else { None }
    }
}

impl GameEntry {
    pub(crate) fn reference(&self) -> &str {
        let (Self::Plain(game) | Self::Detailed { game, .. }) = self;
        game
    }

    pub(crate) fn threshold(&self) -> Option<f64> {
        if let Self::Detailed { threshold, .. } = self { *threshold } else { None }
    }
}

pub struct FoundGame {
    pub name: String,
    pub rulesheet: String,
    /// Whether it comes with anygame, and so may change from release to release.
    pub is_shipped: bool,
}

/// Why a name in a request cannot be used.
pub type Unresolved = Box<dyn std::error::Error>;

/// What the names in a request stand for.
pub trait Resolver {
    fn game(&mut self, reference: &str) -> Result<FoundGame, Unresolved>;
    fn player(&mut self, text: &str) -> Result<PlayerConfig, Unresolved>;

    /// The players in a folder.
    fn folder(&mut self, _path: &str) -> Result<Vec<Entrant>, Unresolved> {
        Err("a folder of players can come only from the command line".into())
    }

    /// Hears why one of those is left out.
    fn leave_out(&mut self, _reason: &str) {}

    /// Where the tournament's models are found and kept. Without that, it names none.
    fn models(&self) -> Option<&ModelStore> {
        None
    }
}
