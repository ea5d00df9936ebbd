//! The services that routes call.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anygame_course::{Course, CourseError, Settings, Submissions};
use anygame_protocol::sandbox::Limits;
use anygame_store::Store;
use anygame_tournament::MatchPool;

use crate::access::{Access, Policy};
use crate::boards::PictureCache;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::games::Games;
use crate::matches::program::Programs;
use crate::matches::service::Matches;
use crate::pool::Pool;
use crate::scheduler::Scheduler;
use crate::tournaments::Tournaments;
use crate::trainings::Trainings;

const PICTURES_KEPT: NonZeroUsize = NonZeroUsize::new(500).unwrap();

/// A whole class may sign in at once.
const PASSWORDS_WAITING: usize = 500;

/// What turns accounts on.
pub struct CourseOptions {
    /// The folder with Gamemaster's libraries.
    pub js_library: Option<PathBuf>,
    pub limits: Limits,
    /// Where its matches are played.
    pub pool: Box<dyn MatchPool>,
    /// For each account, in any 24 hours.
    pub practice_time: Duration,
}

pub struct App {
    pub store: Arc<Store>,
    pub access: Arc<Access>,
    pub games: Arc<Games>,
    pub matches: Arc<Matches>,
    pub tournaments: Arc<Tournaments>,
    pub trainings: Arc<Trainings>,
    pub scheduler: Arc<Scheduler>,
    pub pool: Pool,
    pub pictures: PictureCache,
    /// Apart from those, so that the front page never holds up a match.
    pub previews: PictureCache,
    /// For hashing them, which takes a core and 19 MB.
    pub passwords: Pool,
    course: Option<Arc<Course>>,
}

impl App {
    pub fn new(
        store: Arc<Store>,
        policy: Policy,
        options: Option<CourseOptions>,
        warn: fn(&str),
    ) -> Result<Self, CourseError> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let games = Arc::new(Games::new(&store));
        // Graded matches are on the clock, so the computer's searches keep off their cores.
        let local_pool = options.as_ref().map(|options| &options.pool).filter(|pool| pool.is_local());
        let spare_cores = cores.saturating_sub(local_pool.map_or(0, |pool| pool.capacity())).max(1);
        let scheduler = Arc::new(Scheduler::new(spare_cores));
        let submissions = options
            .as_ref()
            .map(|options| Arc::new(Submissions::new(&store, options.js_library.clone(), options.limits)));
        // With a core left for the matches that people play.
        let tournaments =
            Arc::new(Tournaments::new(&store, &games, submissions.clone(), (cores - 1).max(1), warn));
        let trainings = Arc::new(Trainings::new((cores - 1).max(1)));
        let start_course = |(CourseOptions { pool, practice_time, .. }, submissions)| {
            let (tournaments, trainings) = (Arc::clone(&tournaments), Arc::clone(&trainings));
            let rival = move || {
                tournaments
                    .is_running()
                    .then_some("the tournament")
                    .or(trainings.is_running().then_some("the training"))
            };
            Course::start(
                &store,
                &games.models,
                submissions,
                Settings { pool, practice_time, rival: Box::new(rival), warn },
            )
            .map(Arc::new)
        };
        let course = options.zip(submissions.as_ref()).map(start_course).transpose()?;
        let programs = Programs::new(&store, course.clone(), spare_cores);
        Ok(Self {
            access: Arc::new(Access::new(policy)),
            matches: Arc::new(Matches::new(&store, &games, &scheduler, programs, Box::new(steady_clock()))),
            tournaments,
            trainings,
            // Two at least, so that a playtest does not hold up the editor.
            pool: Pool::new(cores.max(2)),
            pictures: PictureCache::new(cores.max(2), PICTURES_KEPT),
            previews: PictureCache::new(cores.div_ceil(2), PICTURES_KEPT),
            passwords: Pool::with_queue(spare_cores, PASSWORDS_WAITING),
            course,
            store,
            games,
            scheduler,
        })
    }

    pub fn has_accounts(&self) -> bool {
        self.course.is_some()
    }

    pub fn course(&self) -> ApiResult<&Course> {
        self.course
            .as_deref()
            .ok_or_else(|| ApiError::not_found("this server has no accounts; start it with --accounts"))
    }

    pub fn ensure_may_see_match(&self, caller: &Caller, id: i64) -> ApiResult<()> {
        let row = self.store.match_row(id)?.ok_or_else(|| ApiError::not_found("there is no such match"))?;
        caller.ensure_may_see(row.audience, row.owner)
    }

    pub fn ensure_may_see_tournament(&self, caller: &Caller, id: i64) -> ApiResult<()> {
        let audience = self.store.audience_of_tournament(id)?;
        caller
            .ensure_may_see(audience.ok_or_else(|| ApiError::not_found("there is no such tournament"))?, None)
    }

    pub fn forget_idle_clients(&self) {
        self.access.forget_idle_addresses();
        self.course.iter().for_each(|course| course.accounts.forget_idle_guessers());
    }
}

/// The time since 1970, which does not jump when the system's clock is set.
fn steady_clock() -> impl Fn() -> Duration {
    let at_start = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let started = Instant::now();
    move || at_start + started.elapsed()
}
