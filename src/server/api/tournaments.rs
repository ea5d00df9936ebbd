//! Tournaments, the leaderboard and registered players.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use anygame_arena::Contestant;
use anygame_arena::tournament::{Format, Plan, Request, Standings, Surroundings};
use anygame_store::{GameTexts, Local, Progress, TournamentRow, coordinate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::server::error::{ApiError, ApiResult};
use crate::server::routes::{Download, Nothing};
use crate::server::{App, lock};

const LISTED: usize = 200;
const STANDINGS_KEPT: usize = 32;

/// Results as far as they have been read, and their tables.
type Tally = Arc<Mutex<(Progress, Option<Standings>)>>;

#[derive(Default)]
pub struct Tournaments {
    /// The one that this server is running, and the flag that stops it.
    running: Mutex<Option<(i64, Arc<AtomicBool>)>>,
    /// Why runs here stopped.
    failures: Mutex<HashMap<i64, String>>,
    tallies: Mutex<HashMap<Option<i64>, Tally>>,
}

fn standings(app: &App, tournament: Option<i64>) -> ApiResult<Standings> {
    let mut tallies = lock(&app.tournaments.tallies);
    if tallies.len() > STANDINGS_KEPT {
        tallies.retain(|id, _| id.is_none());
    }
    let tally = Arc::clone(tallies.entry(tournament).or_default());
    drop(tallies);
    let (progress, tables) = &mut *lock(&tally);
    app.store.catch_up(tournament, progress)?;
    tables.take_if(|tables| tables.matches != progress.results.matches);
    Ok(tables.get_or_insert_with(|| progress.results.standings()).clone())
}

pub fn leaderboard(app: &Arc<App>, _: &[String], _: Nothing) -> ApiResult<Standings> {
    standings(app, None)
}

#[derive(Serialize, JsonSchema)]
pub struct TournamentList {
    tournaments: Vec<TournamentRow>,
}

pub fn list(app: &Arc<App>, _: &[String], _: Nothing) -> ApiResult<TournamentList> {
    Ok(TournamentList { tournaments: app.store.tournaments(LISTED)? })
}

fn find(app: &App, id: &str) -> ApiResult<(TournamentRow, Plan)> {
    id.parse()
        .ok()
        .map(|id| app.store.tournament(id))
        .transpose()?
        .flatten()
        .ok_or_else(|| ApiError::not_found("there is no such tournament"))
}

#[derive(Serialize, JsonSchema)]
pub struct TournamentDetails {
    #[serde(flatten)]
    row: TournamentRow,
    #[serde(flatten)]
    standings: Standings,
    format: Format,
    rounds: usize,
    games: Vec<String>,
    play_clock: f64,
    seed: u64,
    /// Here, or from the command line.
    running: bool,
    /// Why its last run here stopped.
    failure: Option<String>,
}

pub fn details(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<TournamentDetails> {
    // In this order, a tournament that has just ended is never shown as paused.
    let running = app.store.is_running(find(app, &path[0])?.0.id);
    let (row, Plan { format, rounds, games, play_clock, seed, .. }) = find(app, &path[0])?;
    let (games, failure) = (
        games.into_iter().map(|game| game.name).collect(),
        lock(&app.tournaments.failures).get(&row.id).cloned(),
    );
    Ok(TournamentDetails {
        standings: standings(app, Some(row.id))?,
        row,
        format,
        rounds,
        games,
        play_clock: play_clock.as_secs_f64(),
        seed,
        running,
        failure,
    })
}

pub fn csv(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Download> {
    let (row, _) = find(app, &path[0])?;
    Ok(Download {
        name: format!("{}.csv", row.name),
        content: standings(app, Some(row.id))?.csv().into_bytes(),
    })
}

/// Scripts are files of this machine and code to run, so no request may name one.
fn contestant(text: &str) -> Result<Contestant, String> {
    if text.starts_with("js:") {
        Err("js: players can come only from the command line".to_owned())
    } else {
        Contestant::parse(text, "".as_ref(), None)
    }
}

struct Registry<'a> {
    app: &'a App,
    players: HashMap<String, String>,
}

impl Surroundings for Registry<'_> {
    fn game(&mut self, name: &str) -> Result<(String, String), String> {
        let files =
            self.app.catalog.named(name)?.ok_or_else(|| format!("there is no game called `{name}`"))?;
        Ok((files.texts.name, files.texts.rulesheet))
    }

    fn player(&mut self, text: &str) -> Result<Contestant, String> {
        contestant(self.players.get(text).map_or(text, String::as_str))
    }
}

pub fn start(app: &Arc<App>, _: &[String], request: Request) -> ApiResult<TournamentDetails> {
    let plan = request.plan(
        &mut Registry { app, players: app.store.players()?.into_iter().collect() },
        crate::fresh_seed(),
    );
    let plan = plan.map_err(|faults| {
        ApiError::refused(faults.into_iter().map(|fault| fault.1).collect::<Vec<_>>().join("; "))
    })?;
    if app.store.tournament_named(&plan.name)?.is_some() {
        return Err(ApiError::conflict(format!("there is already a tournament called `{}`", plan.name)));
    }
    run(app, plan)
}

pub fn resume(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<TournamentDetails> {
    let (_, plan) = find(app, &path[0])?;
    if plan.players.iter().any(|player| matches!(player.contestant, Contestant::Script(_))) {
        return Err(ApiError::refused("it has js: players, so resume it from the command line"));
    }
    run(app, plan)
}

pub fn pause(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<TournamentDetails> {
    let running = lock(&app.tournaments.running).clone().filter(|(id, _)| id.to_string() == path[0]);
    running
        .ok_or_else(|| ApiError::conflict("this server is not running it"))?
        .1
        .store(true, Ordering::Relaxed);
    details(app, path, Nothing {})
}

/// One at a time, and with a core left for the matches that people play.
fn run(app: &Arc<App>, plan: Plan) -> ApiResult<TournamentDetails> {
    let mut running = lock(&app.tournaments.running);
    if running.is_some() {
        return Err(ApiError::conflict(
            "the server runs one tournament at a time; pause the other, or wait for it",
        ));
    }
    let version = |venue: &anygame_arena::tournament::Venue| {
        let current = app
            .catalog
            .named(&venue.name)
            .ok()
            .flatten()
            .map(|files| files.texts)
            .filter(|texts| texts.rulesheet == venue.rulesheet);
        app.store.keep_texts(&current.unwrap_or_else(|| GameTexts {
            name: venue.name.clone(),
            rulesheet: venue.rulesheet.clone(),
            ..GameTexts::default()
        }))
    };
    let versions = plan.games.iter().map(version).collect::<Result<Vec<_>, _>>()?;
    let tournament = app
        .store
        .take_tournament(plan)
        .map_err(|error| if error.is_full { error.into() } else { ApiError::conflict(error) })?;
    let (id, is_stopped, its_app) = (tournament.id, Arc::<AtomicBool>::default(), Arc::clone(app));
    *running = Some((id, Arc::clone(&is_stopped)));
    lock(&app.tournaments.failures).remove(&id);
    std::thread::spawn(move || {
        let mut executor = Local::new((crate::cores() - 1).max(1), crate::warn);
        let outcome = coordinate(&its_app.store, &tournament, &versions, &mut executor, &mut |_, _| {
            !is_stopped.load(Ordering::Relaxed)
        });
        lock(&its_app.tournaments.failures).extend(outcome.err().map(|reason| (id, reason)));
        *lock(&its_app.tournaments.running) = None;
    });
    drop(running);
    details(app, &[id.to_string()], Nothing {})
}

#[derive(Serialize, JsonSchema)]
pub struct Players {
    /// By name, the player that it stands for.
    players: BTreeMap<String, String>,
}

pub fn players(app: &Arc<App>, _: &[String], _: Nothing) -> ApiResult<Players> {
    Ok(Players { players: app.store.players()?.into_iter().collect() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Registration {
    /// A built-in player with its options, or http://HOST:PORT.
    player: String,
}

pub fn register(
    app: &Arc<App>,
    path: &[String],
    Registration { player }: Registration,
) -> ApiResult<Players> {
    if path[0].trim() != path[0] || path[0].len() > 64 || path[0].contains(char::is_control) {
        return Err(ApiError::refused(
            "a player's name is one line of up to 64 bytes, without spaces at its ends",
        ));
    }
    contestant(&player).map_err(ApiError::refused)?;
    app.store.register_player(&path[0], Some(&player))?;
    players(app, path, Nothing {})
}

pub fn unregister(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Players> {
    app.store.register_player(&path[0], None)?;
    players(app, path, Nothing {})
}
