//! Plays single matches as they come, for a course, whose players are not known in advance.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anygame_players::deep_thread;
use anygame_referee::transcript::Transcript;

use crate::error::JobError;
use crate::job::Job;
use crate::runner::Runner;

const PATIENCE: Duration = Duration::from_millis(100);

pub struct JobOutcome {
    pub slot: usize,
    pub transcript: Result<Transcript, JobError>,
}

/// Each job must have a slot that no other has had.
pub trait MatchPool: Send {
    /// How many jobs it should have at a time.
    fn capacity(&self) -> usize;

    /// Whether its matches take this machine's cores.
    fn is_local(&self) -> bool;

    fn start(&mut self, job: Job) -> Result<(), JobError>;

    /// Breaks a match off at its next step. Its outcome still comes.
    fn withdraw(&mut self, slot: usize);

    /// Waits a moment for outcomes.
    fn collect(&mut self) -> Vec<JobOutcome>;
}

pub struct LocalPool {
    cores: usize,
    runner: Arc<Runner>,
    stops: HashMap<usize, Arc<AtomicBool>>,
    outbox: Sender<JobOutcome>,
    outcomes: Receiver<JobOutcome>,
}

impl LocalPool {
    /// Circuits are kept in the `data` folder.
    pub fn new(cores: usize, data: &Path, warn: fn(&str)) -> Self {
        let (outbox, outcomes) = mpsc::channel();
        Self {
            cores,
            runner: Arc::new(Runner::new(cores, Some(data), warn)),
            stops: HashMap::new(),
            outbox,
            outcomes,
        }
    }
}

impl MatchPool for LocalPool {
    fn capacity(&self) -> usize {
        self.cores
    }

    fn is_local(&self) -> bool {
        true
    }

    fn start(&mut self, job: Job) -> Result<(), JobError> {
        let runner = Arc::clone(&self.runner);
        let outbox = self.outbox.clone();
        let is_stopped = Arc::clone(self.stops.entry(job.slot).or_default());
        let play = move || {
            outbox.send(JobOutcome { slot: job.slot, transcript: runner.play(&job, &is_stopped) }).ok()
        };
        deep_thread().spawn(play).map(drop).map_err(|_| JobError::Panicked)
    }

    fn withdraw(&mut self, slot: usize) {
        self.stops.get(&slot).inspect(|is_stopped| is_stopped.store(true, Ordering::Relaxed));
    }

    fn collect(&mut self) -> Vec<JobOutcome> {
        let outcomes: Vec<_> =
            self.outcomes.recv_timeout(PATIENCE).into_iter().chain(self.outcomes.try_iter()).collect();
        self.stops.retain(|slot, _| outcomes.iter().all(|outcome| outcome.slot != *slot));
        outcomes
    }
}
