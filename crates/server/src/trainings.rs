//! The training that the server runs, of one game at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anygame_players::{Checkpoint, Training, TrainingSettings, deep_thread};
use anygame_referee::fresh_seed;
use parking_lot::Mutex;

use crate::error::{ApiError, ApiResult};
use crate::games::GameVersion;

/// The latest run, which may have ended.
#[derive(Clone)]
pub struct Run {
    version: Arc<GameVersion>,
    /// `None` once it has ended.
    pub ends_at: Option<Instant>,
    /// With those of the model that it went on from. `None` until it has loaded that.
    pub checkpoints: Option<Vec<Checkpoint>>,
    pub failure: Option<String>,
    is_stopped: Arc<AtomicBool>,
}

pub struct Trainings {
    threads: usize,
    run: Mutex<Option<Run>>,
}

impl Trainings {
    pub fn new(threads: usize) -> Self {
        Self { threads, run: Mutex::default() }
    }

    pub fn is_running(&self) -> bool {
        self.run.lock().as_ref().is_some_and(|run| run.ends_at.is_some())
    }

    /// The latest run, if it was on this game's rules.
    pub fn of(&self, version: &GameVersion) -> Option<Run> {
        self.run.lock().clone().filter(|run| run.version.texts.rulesheet == version.texts.rulesheet)
    }

    /// Does nothing if this game is being trained already, as after a double click.
    pub fn start(
        self: &Arc<Self>,
        version: Arc<GameVersion>,
        time: Duration,
        is_fresh: bool,
    ) -> ApiResult<()> {
        let mut latest = self.run.lock();
        if let Some(Run { version: other, .. }) = latest.as_ref().filter(|run| run.ends_at.is_some()) {
            let busy =
                || ApiError::conflict(format!("{} is being trained; stop that first", other.texts.name));
            return (other.texts.rulesheet == version.texts.rulesheet).then_some(()).ok_or_else(busy);
        }
        let run = Run {
            version,
            ends_at: Some(Instant::now() + time),
            checkpoints: None,
            failure: None,
            is_stopped: Arc::default(),
        };
        let (this, own) = (Arc::clone(self), run.clone());
        let work = move || {
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| this.train(&own, time, is_fresh)));
            let failure = outcome.map_or(Some("the training crashed".to_owned()), |outcome| outcome.err());
            this.update(|run| (run.ends_at, run.failure) = (None, failure));
        };
        let thread = deep_thread().spawn(work);
        thread.map_err(|error| ApiError::busy(format!("no training can be started: {error}")))?;
        *latest = Some(run);
        Ok(())
    }

    /// It goes on for a moment, to test and keep what it has learnt.
    pub fn stop(&self, version: &GameVersion) {
        self.of(version).inspect(|run| run.is_stopped.store(true, Ordering::Relaxed));
    }

    fn train(
        &self,
        Run { version, is_stopped, .. }: &Run,
        time: Duration,
        is_fresh: bool,
    ) -> Result<(), String> {
        let game = version.rules.compiled().map_err(|error| error.to_string())?;
        let stop_at = Instant::now() + time;
        let settings = TrainingSettings { threads: self.threads, seed: fresh_seed(), is_fresh };
        let mut training =
            Training::new(&game, &version.models, settings).map_err(|error| error.to_string())?;
        self.update(|run| {
            (run.ends_at, run.checkpoints) = (Some(stop_at), Some(training.checkpoints().to_vec()))
        });
        let report = |&checkpoint: &Checkpoint| {
            self.update(|run| run.checkpoints.get_or_insert_default().push(checkpoint))
        };
        training.run(stop_at, &**is_stopped, report).map_err(|error| error.to_string())
    }

    fn update(&self, change: impl FnOnce(&mut Run)) {
        self.run.lock().as_mut().map(change);
    }
}
