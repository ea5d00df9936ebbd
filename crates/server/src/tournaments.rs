//! The tournaments that the server runs, and everyone's standings.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anygame_course::{Names, Submissions, player_config};
use anygame_protocol::PlayerConfig;
use anygame_store::{GameTexts, Store, TournamentRow};
use anygame_tournament::{
    Format, LiveBoard, LiveBoards, Local, Mistake, Plan, Progress, Request, Results, Standings, Tournament,
    TournamentError, coordinate, try_players,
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
    /// `None` on a server without accounts.
    submissions: Option<Arc<Submissions>>,
    cores: usize,
    warn: fn(&str),
    /// Those of the last knockout to run here, with its id.
    boards: Mutex<Option<(i64, Arc<LiveBoards>)>>,
    /// One at a time.
    run: Mutex<Option<Run>>,
    remarks: Mutex<HashMap<i64, Remarks>>,
    leaderboard: Mutex<CachedStandings>,
    standings: Mutex<LruCache<i64, Arc<Mutex<CachedStandings>>>>,
}

fn refusal(error: TournamentError) -> ApiError {
    match error {
        TournamentError::Store(error) => error.into(),
        _ => ApiError::conflict(error),
    }
}

impl Tournaments {
    pub fn new(
        store: &Arc<Store>,
        games: &Arc<Games>,
        submissions: Option<Arc<Submissions>>,
        cores: usize,
        warn: fn(&str),
    ) -> Self {
        Self {
            store: Arc::clone(store),
            games: Arc::clone(games),
            submissions,
            cores,
            warn,
            boards: Mutex::default(),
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
        let revision = progress.revision;
        progress.catch_up(&self.store, tournament)?;
        let Results { matches, failed, .. } = progress.results;
        standings.take_if(|standings| {
            (standings.matches, standings.failed, revision) != (matches, failed, progress.revision)
        });
        Ok(standings.get_or_insert_with(|| progress.results.standings()).clone())
    }

    pub fn is_running(&self) -> bool {
        self.run.lock().is_some()
    }

    pub fn boards(&self, id: i64) -> Vec<LiveBoard> {
        self.boards
            .lock()
            .as_ref()
            .filter(|(own, _)| *own == id)
            .map_or(Vec::new(), |(_, boards)| boards.all())
    }

    pub fn remarks(&self, id: i64) -> Remarks {
        self.remarks.lock().get(&id).cloned().unwrap_or_default()
    }

    /// Gives its id.
    pub fn start(self: &Arc<Self>, request: &Request) -> ApiResult<i64> {
        let mut names = Names::new(&self.store, &self.games.models)?;
        let plan = request
            .plan(&mut names, None)
            .map_err(|mistakes| ApiError::refused(Mistake::in_one_line(&mistakes)))?;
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
        self.boards.lock().take_if(|(id, _)| *id == row.id);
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
        match &self.submissions {
            Some(submissions) => submissions.check_plan(&plan)?,
            None if plan.players.iter().all(|player| player.config.submission().is_none()) => {}
            None => {
                return Err(ApiError::refused(
                    "submissions play only on a server that was started with --accounts",
                ));
            }
        }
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
        if let Some(submissions) = self.submissions.clone() {
            let speed = tournament.plan.script_speed;
            executor.complete_jobs_with(Box::new(move |job| submissions.complete(job, speed)));
        }
        if tournament.plan.format == Format::Knockout {
            let boards = Arc::<LiveBoards>::default();
            executor.show_on(Arc::clone(&boards), tournament);
            *self.boards.lock() = Some((tournament.id, boards));
        }
        let finish = coordinate(&self.store, tournament, &mut executor, &mut |_, _| {
            !is_paused.load(Ordering::Relaxed)
        })?;
        remark(finish.failures.into_iter().collect());
        Ok(())
    }
}
