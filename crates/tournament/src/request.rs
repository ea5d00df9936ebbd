//! A tournament as its organiser writes it, and the checks that make a plan of it.

use std::time::Duration;

use anygame_engine::Game;
use anygame_players::ModelStore;
use anygame_protocol::PlayerConfig;
use anygame_referee::driver::DiceSource;
use anygame_referee::{Match, Penalty, fresh_seed};
use anygame_rules::Rules;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::models::{check_named_model, name_found_model};
use crate::plan::{Entrant, Format, Plan, PlannedGame};
use crate::schedule::Schedule;

const MAX_PLAYERS: usize = 300;
const MAX_GAMES: usize = 500;
const MAX_ROUNDS: usize = 10_000_000;
const MAX_MATCHES: usize = 100_000_000;
const MAX_OPENING: usize = 1000;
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
    /// The random steps with which each match begins.
    #[serde(default)]
    pub openings: usize,
    #[schemars(skip)]
    pub js_library: Option<String>,
}

/// What is wrong with a key of the request, or with one place in its list.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub key: &'static str,
    pub place: Option<usize>,
    pub message: String,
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

    /// Where the tournament's models are found and kept. Without that, it names none.
    fn models(&self) -> Option<&ModelStore> {
        None
    }
}

#[derive(Default)]
struct Mistakes(Vec<Mistake>);

impl Mistakes {
    fn require(&mut self, holds: bool, key: &'static str, message: String) {
        self.0.extend((!holds).then_some(Mistake { key, place: None, message }));
    }

    fn note<T>(&mut self, key: &'static str, place: usize, outcome: Result<T, Unresolved>) -> Option<T> {
        outcome
            .map_err(|error| self.0.push(Mistake { key, place: Some(place), message: error.to_string() }))
            .ok()
    }

    fn clock(&mut self, key: &'static str, seconds: f64) -> Duration {
        self.require(
            seconds > 0.0 && seconds <= 1e7,
            key,
            format!("`{key}` must be seconds, above 0 and up to 10000000"),
        );
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }
}

fn is_name(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= MAX_NAME && !text.contains(char::is_control)
}

impl Request {
    /// Gives every mistake, if there is any. `earlier` is the stored plan of the same name, whose seed,
    /// dice and shipped games carry over.
    pub fn plan(&self, resolver: &mut dyn Resolver, earlier: Option<&Plan>) -> Result<Plan, Vec<Mistake>> {
        let mut mistakes = Mistakes::default();
        mistakes.require(
            is_name(&self.name),
            "name",
            format!("the name must be one line of 1 to {MAX_NAME} bytes"),
        );
        mistakes.require(
            (1..=MAX_GAMES).contains(&self.games.len()),
            "games",
            format!("give from 1 to {MAX_GAMES} games"),
        );
        let player_count = self.players.len();
        mistakes.require(
            (1..=MAX_PLAYERS).contains(&player_count),
            "players",
            format!("give from 1 to {MAX_PLAYERS} players"),
        );
        let rounds = self.rounds.unwrap_or(match self.format {
            Format::Swiss => player_count.next_power_of_two().ilog2().max(1) as usize,
            _ => 1,
        });
        mistakes.require(
            (1..=MAX_ROUNDS).contains(&rounds),
            "rounds",
            format!("`rounds` must be from 1 to {MAX_ROUNDS}"),
        );
        let is_duel = player_count == 2 && self.format == Format::RoundRobin;
        mistakes.require(
            is_duel || !self.stop_when_clear,
            "stop_when_clear",
            "`stop_when_clear` needs a round robin of two players".to_owned(),
        );
        mistakes.require(
            self.openings <= MAX_OPENING,
            "openings",
            format!("`openings` must be from 0 to {MAX_OPENING}"),
        );
        let start_clock = mistakes.clock("start_clock", self.start_clock.unwrap_or(10.0));
        let play_clock = mistakes.clock("play_clock", self.play_clock.unwrap_or(1.0));
        let mut games = Vec::new();
        for (place, reference) in self.games.iter().enumerate().take(MAX_GAMES) {
            let game =
                resolve_game(reference, resolver, earlier).and_then(|game| self.admit_game(game, &games));
            games.extend(mistakes.note("games", place, game));
        }
        let mut players = Vec::new();
        for (place, entry) in self.players.iter().enumerate().take(MAX_PLAYERS) {
            players.extend(mistakes.note("players", place, entrant(entry, resolver, &games, &players)));
        }
        if let Some(models) = resolver.models().filter(|_| mistakes.0.is_empty()) {
            for (place, player) in players.iter().enumerate() {
                mistakes.note("players", place, check_named_model(player, &games, models));
            }
            for (place, game) in games.iter_mut().enumerate().filter(|_| earlier.is_none()) {
                mistakes.note("games", place, name_found_model(game, &players, models));
            }
        }
        let plan = Plan {
            name: self.name.clone(),
            games,
            players,
            format: self.format,
            rounds,
            start_clock,
            play_clock,
            penalty: self.penalty,
            seed: self.seed.or(earlier.map(|plan| plan.seed)).unwrap_or_else(fresh_seed),
            dice: earlier.map_or(DiceSource::for_request(self.seed), |plan| plan.dice),
            stop_when_clear: self.stop_when_clear,
            openings: self.openings,
            looks_ahead: earlier.is_none_or(|plan| plan.looks_ahead),
        };
        if mistakes.0.is_empty() {
            let fits = Schedule::most_matches(&plan) <= MAX_MATCHES;
            mistakes.require(fits, "rounds", format!("that makes more than {MAX_MATCHES} matches"));
        }
        if mistakes.0.is_empty() { Ok(plan) } else { Err(mistakes.0) }
    }

    fn admit_game(&self, game: PlannedGame, others: &[PlannedGame]) -> Result<PlannedGame, Unresolved> {
        let name = &game.name;
        let objection = match game.roles.len() {
            _ if others.iter().any(|other| other.name == *name) => format!("two games are called `{name}`"),
            0 => format!("`{name}` has no role for a player"),
            roles @ 2.. if self.players.len() == 1 => {
                format!("`{name}` takes {roles} players, and only one is entered")
            }
            _ if game.is_hidden && self.openings > 0 => format!(
                "`{name}` has hidden information, and with `openings` a player would meet the same deal again from another seat"
            ),
            _ => return Ok(game),
        };
        Err(objection.into())
    }
}

/// A game that the tournament was begun with stays as it is stored, unless the organiser has changed it.
fn resolve_game(
    reference: &str,
    resolver: &mut dyn Resolver,
    earlier: Option<&Plan>,
) -> Result<PlannedGame, Unresolved> {
    let stored = |name: &str| earlier?.games.iter().find(|game| game.name == name).cloned();
    let FoundGame { name, rulesheet, is_shipped } = match resolver.game(reference) {
        Ok(found) => found,
        Err(error) => return stored(reference).ok_or(error),
    };
    if let Some(game) =
        stored(&name).filter(|game| (is_shipped && !game.is_own) || game.rulesheet == rulesheet)
    {
        return Ok(game);
    }
    let game = Rules::parse(&rulesheet).and_then(|rules| Game::interpreted(&rules));
    let game = game
        .and_then(|game| Match::new(&game).map(|_| game))
        .map_err(|error| format!("`{reference}` has a fault at its {error}"))?;
    let roles = game.player_roles().into_iter().map(|role| game.role_name(role)).collect();
    Ok(PlannedGame { name, rulesheet, roles, is_own: !is_shipped, is_hidden: game.is_hidden(), model: None })
}

fn entrant(
    entry: &Entry,
    resolver: &mut dyn Resolver,
    games: &[PlannedGame],
    others: &[Entrant],
) -> Result<Entrant, Unresolved> {
    let (Entry::Plain(name @ player) | Entry::Named { name, player }) = entry;
    let config = resolver.player(player)?;
    let may_object = matches!(config, PlayerConfig::Script(_) | PlayerConfig::Strategy { .. });
    let objection = |game: &PlannedGame| config.objection_to(&Rules::parse(&game.rulesheet).ok()?);
    let unplayable = games.iter().filter(|_| may_object).find_map(|game| Some((game, objection(game)?)));
    let objection = match unplayable {
        Some((game, reason)) => format!("`{name}` cannot play {}: {reason}", game.name),
        _ if !is_name(name) => format!("a player's name must be one line of 1 to {MAX_NAME} bytes"),
        _ if others.iter().any(|other| other.name == *name) => {
            format!(
                "two players are called `{name}`; tell them apart with {{ name = \"…\", player = \"…\" }}"
            )
        }
        _ => return Ok(Entrant { name: name.clone(), config }),
    };
    Err(objection.into())
}
