//! Plays a tournament's matches on this machine.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use parking_lot::Mutex;

use crate::error::{JobError, TournamentError};
use crate::executor::Executor;
use crate::job::{Finished, Job};
use crate::plan::Plan;
use crate::runner::Runner;
use crate::schedule::Pairing;

/// Enough jobs for each core that none runs dry while results are being written.
const JOBS_A_CORE: usize = 64;
const PATIENCE: Duration = Duration::from_millis(200);

pub struct Local {
    is_stopped: Arc<AtomicBool>,
    cores: usize,
    jobs: Sender<Job>,
    finished: Receiver<Result<Finished, JobError>>,
    /// It is reported once the results that came with it are stored.
    failure: Option<JobError>,
}

impl Local {
    /// Circuits are kept in the `data` folder.
    pub fn new(cores: usize, data: Option<&Path>, warn: fn(&str)) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (outbox, finished) = mpsc::channel();
        let runner = Arc::new(Runner::new(cores, data, warn));
        let queue = Arc::new(Mutex::new(queue));
        let is_stopped = Arc::<AtomicBool>::default();
        for _ in 0..cores {
            let runner = Arc::clone(&runner);
            let queue = Arc::clone(&queue);
            let outbox = outbox.clone();
            let is_stopped = Arc::clone(&is_stopped);
            let next = move || queue.lock().recv().ok();
            let play = move |job: Job| {
                runner.play(&job, &is_stopped).map(|transcript| Finished { slot: job.slot, transcript })
            };
            std::thread::spawn(move || {
                std::iter::from_fn(next).try_for_each(|job| outbox.send(play(job)).ok())
            });
        }
        Self { is_stopped, cores, jobs, finished, failure: None }
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }
}

impl Executor for Local {
    fn capacity(&self) -> usize {
        JOBS_A_CORE * self.cores
    }

    fn submit(&mut self, plan: &Plan, pairings: &[Pairing]) -> Result<usize, TournamentError> {
        for pairing in pairings {
            self.jobs.send(Job::new(plan, pairing)).map_err(|_| TournamentError::NoThreads)?;
        }
        Ok(pairings.len())
    }

    /// What this machine cannot play stops the run, so that it can be mended and resumed.
    fn collect(&mut self) -> Result<Vec<Finished>, TournamentError> {
        if let Some(failure) = self.failure.take() {
            return Err(failure.into());
        }
        let mut results = Vec::new();
        for outcome in self.finished.recv_timeout(PATIENCE).into_iter().chain(self.finished.try_iter()) {
            match outcome {
                Ok(finished) => results.push(finished),
                Err(failure) => self.failure = Some(failure),
            }
        }
        Ok(results)
    }
}

#[cfg(test)]
mod tests {
    use anygame_referee::transcript::Transcript;

    use super::*;

    #[test]
    fn results_that_come_with_a_failure_are_kept() {
        let (outbox, finished) = mpsc::channel();
        let mut local = Local::new(1, None, |_| ());
        local.finished = finished;
        let result = |slot| Ok(Finished { slot, transcript: Transcript::default() });
        [result(0), Err(JobError::Panicked), result(2)]
            .into_iter()
            .for_each(|outcome| outbox.send(outcome).unwrap());
        assert_eq!(local.collect().unwrap().iter().map(|finished| finished.slot).collect::<Vec<_>>(), [0, 2]);
        assert!(local.collect().is_err());
    }
}
