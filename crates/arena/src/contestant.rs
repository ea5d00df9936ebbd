//! Any player that a command line or a tournament file can name, but for a person.

use std::path::Path;

use anygame_players::{Player, PlayerSpec};
use anygame_rules::Dialect;
use serde::{Deserialize, Serialize};

use crate::outside::{Address, Outsider, Script};

/// All that is needed to make the player, on any machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Contestant {
    BuiltIn(String),
    Http(Address),
    Script(Script),
}

impl Contestant {
    /// A script's path is relative to `folder`, and `js_library` has Gamemaster's libraries.
    pub fn parse(text: &str, folder: &Path, js_library: Option<&Path>) -> Result<Self, String> {
        match text.split_once(':') {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("https") => {
                Err(format!("`{text}`: players are called over http://, not https://"))
            }
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("http") => text.parse().map(Self::Http),
            Some(("js", rest)) => Script::load(rest, folder, js_library).map(Self::Script),
            _ => text.parse::<PlayerSpec>().map(|_| Self::BuiltIn(text.to_owned())),
        }
    }

    /// Why it cannot play games of this dialect, if it cannot.
    pub fn objection_to(&self, dialect: Dialect) -> Option<&'static str> {
        (matches!(self, Self::Script(_)) && dialect == Dialect::Kif)
            .then_some("Gamemaster's players know only Epilog, and the game is in KIF")
    }

    /// How many cores it keeps busy on this machine, if it is given `threads` by default.
    pub fn cores(&self, threads: usize) -> usize {
        match self {
            Self::BuiltIn(text) => {
                text.parse::<PlayerSpec>().map_or(1, |spec| spec.threads().unwrap_or(threads))
            }
            _ => 1,
        }
    }

    /// A built-in player that names no number of threads gets `threads`, if that is given.
    pub fn build(&self, threads: Option<usize>) -> Result<Box<dyn Player>, String> {
        Ok(match self {
            Self::BuiltIn(text) => text.parse::<PlayerSpec>()?.with_default_threads(threads).build(),
            Self::Http(address) => Box::new(Outsider::new(address.clone())),
            Self::Script(script) => Box::new(Outsider::new(script.channel()?)),
        })
    }
}
