//! Plays jobs from any number of threads, but never more at once than its cores can play fairly.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anygame_engine::{Game, GameCache};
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
            warn,
            warnings_given: Mutex::default(),
        }
    }

    /// A fault of the rules is a result, not an error. `is_stopped` breaks the match off at its next step.
    pub fn play(&self, job: &Job, is_stopped: &AtomicBool) -> Result<Transcript, JobError> {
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
        let outcome = catch_unwind(AssertUnwindSafe(|| self.referee(job, is_stopped)));
        self.queue.lock().cores_in_use -= needed;
        self.changed.notify_all();
        outcome.unwrap_or(Err(JobError::Panicked))
    }

    fn referee(&self, job: &Job, is_stopped: &AtomicBool) -> Result<Transcript, JobError> {
        let mut players =
            job.players.iter().map(|player| player.build(Some(1))).collect::<Result<Vec<_>, _>>()?;
        match self.game(job) {
            Ok(game) => job.play(&game, &mut players, || !is_stopped.load(Ordering::Relaxed)),
            Err(error) => Ok(Transcript::failed(format!("the rules went wrong: {error}"))),
        }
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
