//! The terms on which a match is played.

use std::str::FromStr;
use std::time::Duration;

use anygame_engine::Game;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dice::Secret;

/// The warning for a caller who gives the role `random` a player.
pub const SEATED_CHANCE: &str = "the role `random` has a player, so its moves are chosen and not drawn; give it none, and the referee rolls the dice";

/// Who fills a role, as far as the rules of play care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeatKind {
    /// Moves when ready, and is told of a mistake. Forced moves play themselves.
    Person,
    /// Like a person, but it may have had to wait for a core, so it never loses on time.
    Computer,
    /// Like the computer, but it is somebody's code, so a random move takes the place of an error.
    Program,
    /// Is asked for every move, and penalised for a mistake.
    Refereed(Timing),
    /// Its moves were decided elsewhere: in a trace, on a command line or by another referee.
    Relayed,
    Chance,
}

impl SeatKind {
    pub(crate) fn is_interactive(self) -> bool {
        matches!(self, Self::Person | Self::Computer | Self::Program)
    }
}

/// How the clocks apply to a refereed player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Strict,
    /// No less than the shortest clock that it can be told of, and a little more for the way there and back.
    Remote {
        shortest: Duration,
    },
    Untimed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeControl {
    #[default]
    Unlimited,
    /// General game playing's start clock and play clock.
    PerMove { start: Duration, play: Duration },
    /// A bank for the whole match, with an increment for each move. Each role's first move is free,
    /// since a friend may not have come yet.
    Fischer { initial: Duration, increment: Duration },
}

/// What an error in a move costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Penalty {
    /// A random legal move is played in its place.
    #[default]
    Random,
    /// The match ends, with 0 for that role and 100 for the others.
    Forfeit,
}

impl FromStr for Penalty {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "random" => Ok(Self::Random),
            "forfeit" => Ok(Self::Forfeit),
            _ => Err("expected random or forfeit"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// One for each role.
    pub seats: Vec<SeatKind>,
    pub time_control: TimeControl,
    pub penalty: Penalty,
    pub allows_take_back: bool,
    /// Fixes the players' seeds and the moves that replace errors, and without a secret the dice.
    pub seed: u64,
    pub secret: Option<Secret>,
}

impl Settings {
    /// For following moves that were decided elsewhere, those of chance included.
    pub fn relayed(game: &Game) -> Self {
        Self { seats: vec![SeatKind::Relayed; game.roles().len()], ..Self::default() }
    }
}
