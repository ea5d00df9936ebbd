//! Plays a tournament's matches on this machine.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anygame_referee::View;
use anygame_referee::viewpoint::Deductions;
use parking_lot::Mutex;

use crate::error::{JobError, TournamentError};
use crate::executor::Executor;
use crate::job::{Finished, Job};
use crate::live_boards::{Caption, LiveBoards};
use crate::pairing::Pairing;
use crate::plan::Plan;
use crate::runner::Runner;
use crate::stored::Tournament;

/// Enough jobs for each core that none runs dry while results are being written.
const JOBS_A_CORE: usize = 64;
const PATIENCE: Duration = Duration::from_millis(200);

/// Puts the code of a job's submissions in their places.
pub type Completion = Box<dyn Fn(Job) -> Result<Job, JobError>>;

struct Order {
    job: Job,
    stage: Option<(Arc<LiveBoards>, Caption)>,
}

pub struct Local {
    is_stopped: Arc<AtomicBool>,
    cores: usize,
    jobs: Sender<Order>,
    complete: Completion,
    /// With the ids of the games' texts.
    boards: Option<(Arc<LiveBoards>, Vec<i64>)>,
    finished: Receiver<Result<Finished, JobError>>,
    /// It is reported once the results that came with it are stored.
    failure: Option<JobError>,
}

impl Local {
    /// Circuits are kept in the `data` folder.
    pub fn new(cores: usize, data: Option<&Path>, warn: fn(&str)) -> Self {
        let (jobs, queue) = mpsc::channel::<Order>();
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
            let play = move |Order { job, stage }| {
                let mut deductions = Deductions::default();
                let mut watch = |view: View<'_>| {
                    stage.iter().for_each(|(boards, caption)| boards.show(caption, view, &mut deductions));
                    !is_stopped.load(Ordering::Relaxed)
                };
                runner
                    .play_watched(&job, &mut watch)
                    .map(|transcript| Finished { slot: job.slot, transcript })
            };
            std::thread::spawn(move || {
                std::iter::from_fn(next).try_for_each(|job| outbox.send(play(job)).ok())
            });
        }
        Self { is_stopped, cores, jobs, complete: Box::new(Ok), boards: None, finished, failure: None }
    }

    pub fn complete_jobs_with(&mut self, complete: Completion) {
        self.complete = complete;
    }

    pub fn show_on(&mut self, boards: Arc<LiveBoards>, tournament: &Tournament) {
        self.boards = Some((boards, tournament.versions.clone()));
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
            let stage = self.boards.as_ref().map(|(boards, versions)| {
                let names = pairing.seats.iter().map(|&player| plan.players[player].name.clone());
                let players = plan.games[pairing.game].roles.iter().cloned().zip(names).collect();
                (Arc::clone(boards), Caption { slot: pairing.slot, version: versions[pairing.game], players })
            });
            let job = (self.complete)(Job::new(plan, pairing))?;
            self.jobs.send(Order { job, stage }).map_err(|_| TournamentError::NoThreads)?;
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
