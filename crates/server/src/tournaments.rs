//! The tournaments that the server runs, and everyone's standings.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anygame_catalog::GameFiles;
use anygame_players::{ModelChoice, ModelStore};
use anygame_protocol::PlayerConfig;
use anygame_store::{GameTexts, Store, TournamentRow};
use anygame_tournament::{
    FoundGame, Local, Plan, Progress, Request, Resolver, Results, Standings, Tournament, TournamentError,
    Unresolved, coordinate, try_players,
};
use lru::LruCache;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{ApiError, ApiResult};
use crate::games::Games;

const STANDINGS_KEPT: NonZeroUsize = NonZeroUsize::new(32).unwrap();

/// Results as far as they have been read, and their tables.
#[derive(Default)]
struct CachedStandings {
    progress: Progress,
    standings: Option<Standings>,
}

/// About a tournament's last run here.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Remarks {
    /// Why its last run here stopped.
    failure: Option<String>,
    /// About the players that failed their trial before that run, and the matches that failed.
    warnings: Vec<String>,
}

struct Run {
    id: i64,
    is_paused: Arc<AtomicBool>,
}

pub struct Tournaments {
    store: Arc<Store>,
    games: Arc<Games>,
    cores: usize,
    warn: fn(&str),
    /// One at a time.
    run: Mutex<Option<Run>>,
    remarks: Mutex<HashMap<i64, Remarks>>,
    leaderboard: Mutex<CachedStandings>,
    standings: Mutex<LruCache<i64, Arc<Mutex<CachedStandings>>>>,
}

/// Scripts, strategies and models are files of this machine, so no request may name one.
pub fn player_config(text: &str) -> ApiResult<PlayerConfig> {
    if let Some((kind @ ("js" | "python" | "strategy"), _)) = text.split_once(':') {
        return Err(ApiError::refused(format!("{kind}: players can come only from the command line")));
    }
    let config = PlayerConfig::parse(text, "".as_ref(), None).map_err(ApiError::refused)?;
    if matches!(config.model_choice(), ModelChoice::File(_)) {
        return Err(ApiError::refused(
            "a model's file can come only from the command line; here, give its name",
        ));
    }
    Ok(config)
}

fn refusal(error: TournamentError) -> ApiError {
    match error {
        TournamentError::Store(error) => error.into(),
        _ => ApiError::conflict(error),
    }
}

/// The names that the server knows.
struct Names<'a> {
    games: &'a Games,
    players: BTreeMap<String, String>,
    found: Vec<GameTexts>,
}

impl Resolver for Names<'_> {
    fn game(&mut self, name: &str) -> Result<FoundGame, Unresolved> {
        let GameFiles { texts, is_shipped, .. } =
            self.games.catalog.named(name)?.ok_or_else(|| format!("there is no game called `{name}`"))?;
        self.found.push(texts.clone());
        Ok(FoundGame { name: texts.name, rulesheet: texts.rulesheet, is_shipped })
    }

    fn player(&mut self, text: &str) -> Result<PlayerConfig, Unresolved> {
        Ok(player_config(self.players.get(text).map_or(text, String::as_str))?)
    }

    fn models(&self) -> Option<&ModelStore> {
        Some(&self.games.models)
    }
}

impl Tournaments {
    pub fn new(store: &Arc<Store>, games: &Arc<Games>, cores: usize, warn: fn(&str)) -> Self {
        Self {
            store: Arc::clone(store),
            games: Arc::clone(games),
            cores,
            warn,
            run: Mutex::default(),
            remarks: Mutex::default(),
            leaderboard: Mutex::default(),
            standings: Mutex::new(LruCache::new(STANDINGS_KEPT)),
        }
    }

    /// Those of one tournament, or of all.
    pub fn standings(&self, tournament: Option<i64>) -> ApiResult<Standings> {
        let own = tournament.map(|id| Arc::clone(self.standings.lock().get_or_insert(id, Arc::default)));
        let CachedStandings { progress, standings } =
            &mut *own.as_deref().unwrap_or(&self.leaderboard).lock();
        progress.catch_up(&self.store, tournament)?;
        let Results { matches, failed, .. } = progress.results;
        standings.take_if(|standings| (standings.matches, standings.failed) != (matches, failed));
        Ok(standings.get_or_insert_with(|| progress.results.standings()).clone())
    }

    pub fn remarks(&self, id: i64) -> Remarks {
        self.remarks.lock().get(&id).cloned().unwrap_or_default()
    }

    /// Gives its id.
    pub fn start(self: &Arc<Self>, request: &Request) -> ApiResult<i64> {
        let mut names = Names { games: &self.games, players: self.store.players()?, found: Vec::new() };
        let plan = request.plan(&mut names, None).map_err(|mistakes| {
            ApiError::refused(
                mistakes.into_iter().map(|mistake| mistake.message).collect::<Vec<_>>().join("; "),
            )
        })?;
        if self.store.tournament_named::<Plan>(&plan.name)?.is_some() {
            return Err(ApiError::conflict(format!("there is already a tournament called `{}`", plan.name)));
        }
        self.run(plan, &names.found, false)
    }

    pub fn resume(self: &Arc<Self>, mut plan: Plan, retries_failures: bool) -> ApiResult<i64> {
        if plan.players.iter().any(|player| player.config.is_code()) {
            return Err(ApiError::refused(
                "it has js: or python: players, so resume it from the command line",
            ));
        }
        // A registered player's address may have been corrected meanwhile.
        let registered = self.store.players()?;
        for entrant in
            plan.players.iter_mut().filter(|entrant| matches!(entrant.config, PlayerConfig::Http(_)))
        {
            if let Some(Ok(config @ PlayerConfig::Http(_))) =
                registered.get(&entrant.name).map(|text| player_config(text))
            {
                entrant.config = config;
            }
        }
        self.run(plan, &[], retries_failures)
    }

    pub fn delete(&self, row: &TournamentRow) -> ApiResult<()> {
        // Nobody reads the leaderboard between the deletion and its reset.
        let mut leaderboard = self.leaderboard.lock();
        anygame_tournament::delete(&self.store, row).map_err(refusal)?;
        *leaderboard = CachedStandings::default();
        self.standings.lock().pop(&row.id);
        self.remarks.lock().remove(&row.id);
        Ok(())
    }

    pub fn pause(&self, id: i64) -> ApiResult<()> {
        let run = self.run.lock();
        let run = run
            .as_ref()
            .filter(|run| run.id == id)
            .ok_or_else(|| ApiError::conflict("this server is not running it"))?;
        run.is_paused.store(true, Ordering::Relaxed);
        Ok(())
    }

    fn run(self: &Arc<Self>, plan: Plan, texts: &[GameTexts], retries_failures: bool) -> ApiResult<i64> {
        let mut run = self.run.lock();
        if run.is_some() {
            return Err(ApiError::conflict(
                "the server runs one tournament at a time; pause the other, or wait for it",
            ));
        }
        let mut tournament = Tournament::take_up(&self.store, plan, texts).map_err(refusal)?;
        if retries_failures {
            tournament.retry_failures(&self.store)?;
        }
        let id = tournament.id;
        let is_paused = Arc::<AtomicBool>::default();
        *run = Some(Run { id, is_paused: Arc::clone(&is_paused) });
        self.remarks.lock().remove(&id);
        let this = Arc::clone(self);
        std::thread::spawn(move || {
            let failure = this.play(&tournament, &is_paused).err().map(|error| error.to_string());
            this.remarks.lock().entry(id).or_default().failure = failure;
            *this.run.lock() = None;
        });
        Ok(id)
    }

    fn play(&self, tournament: &Tournament, is_paused: &AtomicBool) -> Result<(), TournamentError> {
        let remark =
            |warnings| self.remarks.lock().entry(tournament.id).or_default().warnings.extend(warnings);
        remark(try_players(&tournament.plan, self.cores)?);
        let mut executor = Local::new(self.cores, Some(self.store.folder()), self.warn);
        let finish = coordinate(&self.store, tournament, &mut executor, &mut |_, _| {
            !is_paused.load(Ordering::Relaxed)
        })?;
        remark(finish.failures.into_iter().collect());
        Ok(())
    }
}
