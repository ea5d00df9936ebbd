//! Tries each new version at once, beside whatever else is being played, in a match of tic-tac-toe against `random`.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use anygame_referee::transcript::Transcript;
use anygame_store::Submission;
use anygame_tournament::{Entry, GameEntry, JobError, LocalPool, MatchPool};

use crate::error::CourseResult;
use crate::task::{Task, fresh_pairing};
use crate::terms::{Planner, Terms};

const START_CLOCK: f64 = 3.0;
const PLAY_CLOCK: f64 = 1.0;
/// Most scripts keep a second or two in reserve, so they are told of longer clocks.
const SCRIPT_SPEED: f64 = 5.0;
const RETRY_DELAY: Duration = Duration::from_secs(10);

pub struct Trials {
    planner: Planner,
    pool: LocalPool,
    warn: fn(&str),
}

fn first_error(transcript: &Transcript, role: &str) -> Option<String> {
    let failure = transcript
        .verdict
        .as_ref()
        .filter(|verdict| verdict.goals.is_empty())
        .and_then(|verdict| verdict.reason.clone());
    let note = transcript.errors.iter().find(|note| note.role == role);
    failure.or(note.map(|note| {
        let when = note.step.map_or("the start".to_owned(), |step| format!("step {}", step + 1));
        format!("{} at {when}: {}", note.kind, note.detail)
    }))
}

impl Trials {
    pub fn new(planner: Planner, warn: fn(&str)) -> Self {
        Self { pool: LocalPool::new(1, planner.store.folder(), warn), planner, warn }
    }

    /// Runs until nobody can tell it of uploads any more.
    pub fn run(mut self, uploads: &Receiver<()>) {
        loop {
            if let Err(error) = self.try_all() {
                (self.warn)(&format!("a version cannot be tried: {error}"));
                std::thread::sleep(RETRY_DELAY);
            } else if uploads.recv().is_err() {
                return;
            }
        }
    }

    fn try_all(&mut self) -> CourseResult {
        for submission in self.planner.store.untried_submissions()? {
            let task = self.task(&submission)?;
            let played = self.play(&task, &submission).map(|transcript| task.record(transcript, |_| true));
            let error = match &played {
                Ok(played) => first_error(&played.transcript, &played.row.seats[0].role),
                Err(error) => Some(format!("it could not be tried: {error}")),
            };
            self.planner.store.add_trial(submission.id, played.ok().as_ref(), error)?;
        }
        Ok(())
    }

    fn task(&self, submission: &Submission) -> CourseResult<Task> {
        let terms = Terms {
            games: vec![GameEntry::Plain("tictactoe".to_owned())],
            opponents: vec![Entry::Plain("random".to_owned())],
            start_clock: Some(START_CLOCK),
            play_clock: Some(PLAY_CLOCK),
            script_speed: Some(SCRIPT_SPEED),
            ..Terms::default()
        };
        let setup = self.planner.setup_for(submission, "trial", &terms)?;
        Ok(Task { setup, pairing: fresh_pairing(0, vec![1, 0]), owner: Some(submission.account) })
    }

    fn play(&mut self, task: &Task, submission: &Submission) -> Result<Transcript, JobError> {
        self.pool.start(task.job(submission.id as usize, &self.planner.submissions)?)?;
        loop {
            if let Some(outcome) = self.pool.collect().pop() {
                return outcome.transcript;
            }
        }
    }
}
