//! Plays jobs from any number of threads, but never more at once than its cores can play fairly.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anygame_engine::{Game, GameCache};
use anygame_players::ModelStore;
use anygame_referee::View;
use anygame_referee::transcript::Transcript;
use anygame_rules::Diagnostic;
use parking_lot::{Condvar, Mutex};

use crate::error::JobError;
use crate::job::Job;

const GAMES_KEPT: usize = 32;

/// Jobs get their cores in the order in which they came.
#[derive(Default)]
struct Queue {
    cores_in_use: usize,
    next_ticket: u64,
    now_serving: u64,
}

pub struct Runner {
    cores: usize,
    queue: Mutex<Queue>,
    changed: Condvar,
    games: GameCache,
    pub models: Arc<ModelStore>,
    warn: fn(&str),
    warnings_given: Mutex<HashSet<String>>,
}

impl Runner {
    pub fn new(cores: usize, data: Option<&Path>, warn: fn(&str)) -> Self {
        Self {
            cores,
            queue: Mutex::default(),
            changed: Condvar::new(),
            games: GameCache::new(GAMES_KEPT).kept_in(data),
            models: data.map(ModelStore::in_data_folder).unwrap_or_default(),
            warn,
            warnings_given: Mutex::default(),
        }
    }

    /// A fault of the rules is a result, not an error. `is_stopped` breaks the match off at its next step.
    pub fn play(&self, job: &Job, is_stopped: &AtomicBool) -> Result<Transcript, JobError> {
        self.play_watched(job, &mut |_| !is_stopped.load(Ordering::Relaxed))
    }

    /// The same with a `watch` as [`Job::play`] takes.
    pub fn play_watched(
        &self,
        job: &Job,
        watch: &mut dyn FnMut(View<'_>) -> bool,
    ) -> Result<Transcript, JobError> {
        let needed = job.cores().min(self.cores);
        let mut queue = self.queue.lock();
        let ticket = queue.next_ticket;
        queue.next_ticket += 1;
        self.changed.wait_while(&mut queue, |queue| {
            queue.now_serving != ticket || queue.cores_in_use + needed > self.cores
        });
        queue.cores_in_use += needed;
        queue.now_serving += 1;
        drop(queue);
        self.changed.notify_all();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.referee(job, watch)));
        self.queue.lock().cores_in_use -= needed;
        self.changed.notify_all();
        outcome.unwrap_or(Err(JobError::Panicked))
    }

    fn referee(&self, job: &Job, watch: &mut dyn FnMut(View<'_>) -> bool) -> Result<Transcript, JobError> {
        let configs = job.fixed_players();
        let players = configs.iter().map(|config| config.build(Some(1), &self.models));
        let mut players = players.collect::<Result<Vec<_>, _>>()?;
        let game = match self.game(job) {
            Ok(game) => game,
            Err(error) => return Ok(Transcript::failed(format!("the rules went wrong: {error}"))),
        };
        // Without its model a player would be another, so the job is left to a worker that has it.
        configs.iter().try_for_each(|config| config.model(&self.models, game.rules()).map(drop))?;
        job.play(&game, &mut players, watch)
    }

    /// The circuit is built before any clock starts, so the first match is played as the last is.
    fn game(&self, job: &Job) -> Result<Game, Diagnostic> {
        let cached = self.games.get(&job.rulesheet);
        let game = cached.compiled()?;
        if let Some(reason) = cached.circuit_failure()
            && self.warnings_given.lock().insert(job.game.clone())
        {
            (self.warn)(&format!("{} runs on the interpreter, which is slower, because {reason}", job.game));
        }
        Ok(game)
    }
}
