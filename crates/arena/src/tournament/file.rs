//! A tournament as its organiser writes it, and the checks that make a plan of it.

use std::ops::Range;
use std::time::Duration;

use anygame_engine::Game;
use anygame_rules::text::{intended, look_alike};
use anygame_rules::{Diagnostic, Rules, Span};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{Entrant, Format, Plan, Schedule, Venue};
use crate::{Contestant, Penalty};

const MAX_PLAYERS: usize = 300;
const MAX_GAMES: usize = 500;
const MAX_ROUNDS: usize = 10_000_000;
const MAX_MATCHES: usize = 100_000_000;
const MAX_NAME: usize = 200;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a player is a string, or { name = \"…\", player = \"…\" }"
)]
pub enum Entry {
    Plain(String),
    Named { name: String, player: String },
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "NewTournament")]
pub struct Request {
    pub name: String,
    pub games: Vec<String>,
    pub players: Vec<Entry>,
    #[serde(default)]
    pub format: Format,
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
    #[schemars(skip)]
    pub js_library: Option<String>,
}

/// A key of the file, and perhaps a place in its list.
#[derive(Clone, Copy, Debug)]
pub struct Setting(pub &'static str, pub Option<usize>);

/// What the names in a request stand for.
pub trait Surroundings {
    /// The game's name and rulesheet.
    fn game(&mut self, reference: &str) -> Result<(String, String), String>;
    fn player(&mut self, text: &str) -> Result<Contestant, String>;
}

pub fn parse(text: &str) -> Result<Request, Diagnostic> {
    toml::from_str(text).map_err(|error| {
        let Range { start, end } = error.span().unwrap_or_default();
        let (line, (number, _)) = (Span::new(start, end), Span::new(start, end).position(text));
        let suspect = text
            .lines()
            .nth(number - 1)
            .filter(|line| line.contains(|c| intended(c).is_some()))
            .and_then(look_alike);
        let error = Diagnostic::error(
            "tournament-file",
            text,
            line,
            error
                .message()
                .trim()
                .replace("usize", "a whole number")
                .replace("u64", "a whole number")
                .replace("f64", "a number"),
        );
        suspect.into_iter().fold(error, Diagnostic::with_help)
    })
}

impl Setting {
    /// Where this stands in a file that parses.
    pub fn span_in(self, text: &str) -> Span {
        let table = toml::de::DeTable::parse(text).map(Spanned::into_inner).unwrap_or_default();
        let value = table.iter().find(|(key, _)| key.get_ref() == self.0).map(|(_, value)| value);
        let element = value.zip(self.1).and_then(|(list, place)| list.get_ref().as_array()?.get(place));
        element.or(value).map_or(Span::default(), |value| Span::new(value.span().start, value.span().end))
    }
}

type Faults = Vec<(Setting, String)>;

fn is_name(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= MAX_NAME && !text.contains(char::is_control)
}

impl Request {
    /// Gives every mistake, if there is any. `seed` stands in for one that is missing.
    pub fn plan(&self, surroundings: &mut dyn Surroundings, seed: u64) -> Result<Plan, Faults> {
        let mut faults = Faults::new();
        let mut require = |holds: bool, key, message: String| {
            faults.extend((!holds).then_some((Setting(key, None), message)))
        };
        require(is_name(&self.name), "name", format!("the name must be one line of 1 to {MAX_NAME} bytes"));
        require(
            (1..=MAX_GAMES).contains(&self.games.len()),
            "games",
            format!("give from 1 to {MAX_GAMES} games"),
        );
        require(
            (1..=MAX_PLAYERS).contains(&self.players.len()),
            "players",
            format!("give from 1 to {MAX_PLAYERS} players"),
        );
        let usual_rounds = if self.format == Format::Swiss {
            self.players.len().next_power_of_two().ilog2().max(1) as usize
        } else {
            1
        };
        let rounds = self.rounds.unwrap_or(usual_rounds);
        require(
            (1..=MAX_ROUNDS).contains(&rounds),
            "rounds",
            format!("`rounds` must be from 1 to {MAX_ROUNDS}"),
        );
        let is_duel = self.players.len() == 2 && self.format == Format::RoundRobin;
        require(
            is_duel || !self.stop_when_clear,
            "stop_when_clear",
            "`stop_when_clear` needs a round robin of two players".to_owned(),
        );
        let [start_clock, play_clock] = [
            ("start_clock", self.start_clock.unwrap_or(10.0)),
            ("play_clock", self.play_clock.unwrap_or(1.0)),
        ]
        .map(|(key, seconds)| {
            require(
                seconds > 0.0 && seconds <= 1e7,
                key,
                format!("`{key}` must be seconds, above 0 and up to 10000000"),
            );
            Duration::try_from_secs_f64(seconds).unwrap_or_default()
        });
        let games = self.venues(surroundings, &mut faults);
        let players = self.entrants(surroundings, &games, &mut faults);
        let (name, seed) = (self.name.clone(), self.seed.unwrap_or(seed));
        let Self { format, penalty, stop_when_clear, .. } = *self;
        let plan = Plan {
            name,
            games,
            players,
            format,
            rounds,
            start_clock,
            play_clock,
            penalty,
            seed,
            stop_when_clear,
        };
        if faults.is_empty() && Schedule::most_matches(&plan) > MAX_MATCHES {
            faults.push((Setting("rounds", None), format!("that makes more than {MAX_MATCHES} matches")));
        }
        if faults.is_empty() { Ok(plan) } else { Err(faults) }
    }

    fn venues(&self, surroundings: &mut dyn Surroundings, faults: &mut Faults) -> Vec<Venue> {
        let mut venues = Vec::<Venue>::new();
        for (place, reference) in self.games.iter().enumerate().take(MAX_GAMES) {
            let venue = surroundings.game(reference).and_then(|(name, rulesheet)| {
                let game = Rules::parse(&rulesheet).and_then(|rules| Game::interpreted(&rules));
                let game = game
                    .and_then(|game| crate::Match::new(&game).map(|_| game))
                    .map_err(|error| format!("`{reference}` has a fault at its {error}"))?;
                let roles: Vec<_> =
                    game.player_roles().into_iter().map(|role| game.role_name(role)).collect();
                match roles.len() {
                    _ if venues.iter().any(|other| other.name == name) => {
                        Err(format!("two games are called `{name}`"))
                    }
                    0 => Err(format!("`{name}` has no role for a player")),
                    2.. if self.players.len() == 1 => {
                        Err(format!("`{name}` takes {} players, and only one is entered", roles.len()))
                    }
                    _ => Ok(Venue { name, rulesheet, roles }),
                }
            });
            venues.extend(venue.map_err(|reason| faults.push((Setting("games", Some(place)), reason))).ok());
        }
        venues
    }

    fn entrants(
        &self,
        surroundings: &mut dyn Surroundings,
        venues: &[Venue],
        faults: &mut Faults,
    ) -> Vec<Entrant> {
        let mut entrants = Vec::<Entrant>::new();
        for (place, entry) in self.players.iter().enumerate().take(MAX_PLAYERS) {
            let (Entry::Plain(name @ player) | Entry::Named { name, player }) = entry;
            let entrant = surroundings.player(player).and_then(|contestant| {
                let objection = |venue: &Venue| Some(format!("`{name}` cannot play {}: {}", venue.name, contestant.objection_to(anygame_rules::Dialect::of(&venue.rulesheet))?));
                match venues.iter().find_map(objection) {
                    Some(objection) => Err(objection),
                    _ if !is_name(name) => Err(format!("a player's name must be one line of 1 to {MAX_NAME} bytes")),
                    _ if entrants.iter().any(|other| other.name == *name) => Err(format!("two players are called `{name}`; tell them apart with {{ name = \"…\", player = \"…\" }}")),
                    _ => Ok(Entrant { name: name.clone(), contestant }),
                }
            });
            entrants.extend(
                entrant.map_err(|reason| faults.push((Setting("players", Some(place)), reason))).ok(),
            );
        }
        entrants
    }
}
