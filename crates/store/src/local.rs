//! Plays a tournament's matches on this machine.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anygame_arena::tournament::{Job, Runner};
use anygame_arena::transcript::Transcript;

use crate::Executor;

/// Enough jobs for each core that none runs dry while results are being written.
const JOBS_A_CORE: usize = 64;
const PATIENCE: Duration = Duration::from_millis(200);

pub struct Local {
    runner: Arc<Runner>,
    cores: usize,
    jobs: Sender<Job>,
    finished: Receiver<(usize, Result<Transcript, String>)>,
}

impl Local {
    pub fn new(cores: usize, warn: fn(&str)) -> Self {
        let ((jobs, queue), (outbox, finished)) = (mpsc::channel::<Job>(), mpsc::channel());
        let (runner, queue) = (Arc::new(Runner::new(cores, warn)), Arc::new(Mutex::new(queue)));
        for _ in 0..cores {
            let (runner, queue, outbox) = (Arc::clone(&runner), Arc::clone(&queue), outbox.clone());
            let next = move || queue.lock().ok()?.recv().ok();
            std::thread::spawn(move || {
                std::iter::from_fn(next).try_for_each(|job| outbox.send((job.slot, runner.play(&job))).ok())
            });
        }
        Self { runner, cores, jobs, finished }
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.runner.is_stopped.store(true, Ordering::Relaxed);
    }
}

impl Executor for Local {
    fn capacity(&self) -> usize {
        JOBS_A_CORE * self.cores
    }

    fn submit(&mut self, jobs: &mut dyn Iterator<Item = Job>) -> Result<(), String> {
        for job in jobs {
            self.jobs.send(job).map_err(|_| "the threads that play the matches have ended")?;
        }
        Ok(())
    }

    /// What this machine cannot play stops the run, so that it can be mended and resumed.
    fn collect(&mut self) -> Result<Vec<(usize, Transcript)>, String> {
        let finished = self.finished.recv_timeout(PATIENCE).into_iter().chain(self.finished.try_iter());
        finished.map(|(slot, outcome)| Ok((slot, outcome?))).collect()
    }
}
