//! The services that routes call.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anygame_store::Store;

use crate::access::{Access, Policy};
use crate::boards::PictureCache;
use crate::games::Games;
use crate::matches::service::Matches;
use crate::pool::Pool;
use crate::scheduler::Scheduler;
use crate::tournaments::Tournaments;
use crate::trainings::Trainings;

const PICTURES_KEPT: NonZeroUsize = NonZeroUsize::new(500).unwrap();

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
}

impl App {
    pub fn new(store: Arc<Store>, policy: Policy, warn: fn(&str)) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let games = Arc::new(Games::new(&store));
        let scheduler = Arc::new(Scheduler::new(cores));
        Self {
            access: Arc::new(Access::new(policy)),
            matches: Arc::new(Matches::new(&store, &games, &scheduler, Box::new(steady_clock()))),
            // With a core left for the matches that people play.
            tournaments: Arc::new(Tournaments::new(&store, &games, (cores - 1).max(1), warn)),
            trainings: Arc::new(Trainings::new((cores - 1).max(1))),
            // Two at least, so that a playtest does not hold up the editor.
            pool: Pool::new(cores.max(2)),
            pictures: PictureCache::new(cores.max(2), PICTURES_KEPT),
            previews: PictureCache::new(cores.div_ceil(2), PICTURES_KEPT),
            store,
            games,
            scheduler,
        }
    }
}

/// The time since 1970, which does not jump when the system's clock is set.
fn steady_clock() -> impl Fn() -> Duration {
    let at_start = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let started = Instant::now();
    move || at_start + started.elapsed()
}
