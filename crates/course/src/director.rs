//! Keeps a pool busy with a course's matches. Practice and grading take turns, and the ladder gets what they leave.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_referee::transcript::Transcript;
use anygame_store::now;
use anygame_tournament::{JobError, JobOutcome, MatchPool};
use parking_lot::Mutex;

use crate::assignments::Assignments;
use crate::error::CourseResult;
use crate::grading_queue::GradingKey;
use crate::ladder::{Ladder, LadderKey};
use crate::practice::{PracticeKey, Practices};
use crate::submissions::Submissions;
use crate::task::Task;

/// A version whose match could not be played for a reason of ours waits this long, so that it holds up no other.
const RETRY_DELAY: Duration = Duration::from_secs(20);
const STORE_RETRY_DELAY: Duration = Duration::from_secs(2);

/// Tells what else has this machine's cores, if anything does.
pub type Rival = Box<dyn Fn() -> Option<&'static str> + Send>;

/// What the director shares with the requests.
pub struct Work {
    pub submissions: Arc<Submissions>,
    pub assignments: Assignments,
    pub practices: Practices,
    pub ladder: Ladder,
    /// Why matches are not being played, if some are not.
    pub holdup: Mutex<Option<String>>,
}

enum Purpose {
    Practice(PracticeKey),
    Grading(GradingKey),
    Ladder(LadderKey),
}

struct Running {
    purpose: Purpose,
    task: Task,
    began: Instant,
    is_withdrawn: bool,
}

pub struct Director {
    work: Arc<Work>,
    pool: Box<dyn MatchPool>,
    rival: Rival,
    warn: fn(&str),
    /// By slot.
    running: HashMap<usize, Running>,
    /// It starts from the time, so that no result from before a restart is taken for a later match's.
    next_slot: usize,
    prefers_practice: bool,
    /// By version, when it may be tried again.
    delayed: HashMap<i64, Instant>,
    last_error: Option<String>,
}

impl Director {
    pub fn new(work: Arc<Work>, pool: Box<dyn MatchPool>, rival: Rival, warn: fn(&str)) -> Self {
        Self {
            work,
            pool,
            rival,
            warn,
            running: HashMap::new(),
            next_slot: now() as usize * 1000,
            prefers_practice: true,
            delayed: HashMap::new(),
            last_error: None,
        }
    }

    /// Runs until nobody else holds the work.
    pub fn run(mut self) {
        while Arc::strong_count(&self.work) > 1 {
            if let Err(error) = self.turn() {
                self.report(error.to_string());
                std::thread::sleep(STORE_RETRY_DELAY);
            }
        }
    }

    fn turn(&mut self) -> CourseResult {
        self.delayed.retain(|_, until| *until > Instant::now());
        let rival = (self.rival)().filter(|_| self.pool.is_local());
        let error = self.last_error.clone().filter(|_| !self.delayed.is_empty());
        *self.work.holdup.lock() =
            rival.map(|name| format!("Matches wait until {name} on this server has ended.")).or(error);
        let started = if rival.is_none() { self.fill() } else { Ok(()) };
        self.withdraw_unwanted(rival.is_some())?;
        let outcomes = self.pool.collect().into_iter();
        let finished: Vec<_> = outcomes.map(|outcome| self.finish(outcome)).collect();
        self.work.ladder.rate();
        finished.into_iter().fold(started, Result::and)
    }

    fn report(&mut self, error: String) {
        let error = format!("A match could not be played, and will be tried again: {error}");
        if self.last_error.as_ref() != Some(&error) {
            (self.warn)(&error);
        }
        *self.work.holdup.lock() = Some(error.clone());
        self.last_error = Some(error);
    }

    fn is_ready(&self) -> impl Fn(i64) -> bool {
        |submission| !self.delayed.contains_key(&submission)
    }

    /// Workers take jobs in the order of their coming, so the ladder's must not be in the way.
    fn needs_empty_queue(&self) -> bool {
        !self.pool.is_local() && self.running.values().any(|each| !matches!(each.purpose, Purpose::Ladder(_)))
    }

    fn next(&self) -> CourseResult<Option<(Purpose, Task)>> {
        let Work { assignments, practices, ladder, .. } = &*self.work;
        for is_practice in [self.prefers_practice, !self.prefers_practice] {
            let found = if is_practice {
                practices.next()?.map(|(key, task)| (Purpose::Practice(key), task))
            } else {
                assignments.next(&self.is_ready())?.map(|(key, task)| (Purpose::Grading(key), task))
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        let found = if self.needs_empty_queue() { None } else { ladder.next(&self.is_ready()) };
        Ok(found.map(|(key, task)| (Purpose::Ladder(key), task)))
    }

    fn fill(&mut self) -> CourseResult {
        while self.running.len() < self.pool.capacity()
            && let Some((purpose, task)) = self.next()?
        {
            self.prefers_practice = !matches!(purpose, Purpose::Practice(_));
            self.next_slot += 1;
            let slot = self.next_slot;
            let started = task.job(slot, &self.work.submissions).and_then(|job| self.pool.start(job));
            self.running.insert(slot, Running { purpose, task, began: Instant::now(), is_withdrawn: false });
            if let Err(error) = started {
                // The next would fail as slowly.
                let is_outage = matches!(error, JobError::Nats(_));
                self.finish(JobOutcome { slot, transcript: Err(error) })?;
                if is_outage {
                    break;
                }
            }
        }
        Ok(())
    }

    fn withdraw_unwanted(&mut self, has_rival: bool) -> CourseResult {
        let Work { assignments, practices, ladder, .. } = &*self.work;
        let has_ladder = self.running.values().any(|each| matches!(each.purpose, Purpose::Ladder(_)));
        let ladder_yields = has_ladder
            && (has_rival
                || self.needs_empty_queue()
                || assignments.has_work(&self.is_ready())
                || practices.due()?.is_some());
        for (&slot, running) in self.running.iter_mut().filter(|(_, each)| !each.is_withdrawn) {
            running.is_withdrawn = match &running.purpose {
                Purpose::Practice(key) => {
                    practices.is_cancelled(*key) || running.began.elapsed() > key.allowed
                }
                Purpose::Grading(key) => has_rival || assignments.get(key.assignment).is_err(),
                Purpose::Ladder(key) => ladder_yields || !ladder.is_wanted(key),
            };
            if running.is_withdrawn {
                self.pool.withdraw(slot);
            }
        }
        Ok(())
    }

    fn finish(&mut self, JobOutcome { slot, transcript }: JobOutcome) -> CourseResult {
        let Some(Running { purpose, task, began, is_withdrawn }) = self.running.remove(&slot) else {
            return Ok(());
        };
        if let (Err(error), false) = (&transcript, is_withdrawn || matches!(purpose, Purpose::Practice(_))) {
            self.delayed.extend(task.submissions().map(|id| (id, Instant::now() + RETRY_DELAY)));
            self.report(error.to_string());
        }
        match purpose {
            Purpose::Grading(key) => self.work.assignments.finish(key, &task, transcript.ok()),
            Purpose::Ladder(key) => self.work.ladder.finish(key, task, transcript.ok()),
            Purpose::Practice(key) => {
                let time = self.time_taken(&task, began, transcript.as_ref().ok());
                let transcript = transcript.unwrap_or_else(|error| {
                    Transcript::failed(match error {
                        JobError::BrokenOff if is_withdrawn && self.pool.is_local() => {
                            self.work.practices.used_up()
                        }
                        JobError::BrokenOff => {
                            "no worker finished it within your time for practice".to_owned()
                        }
                        _ => format!("it could not be played: {error}"),
                    })
                });
                self.work.practices.finish(key, &task, transcript, time)
            }
        }
    }

    /// Without any time in which it waited for a worker or a core, as far as that can be told.
    fn time_taken(&self, task: &Task, began: Instant, transcript: Option<&Transcript>) -> Duration {
        let of_moves = |transcript: &Transcript| {
            transcript.moves.iter().map(|note| Duration::from_millis(note.millis.into())).sum()
        };
        let most = task.setup.plan.start_clock + transcript.map_or(Duration::ZERO, of_moves);
        if self.pool.is_local() && transcript.is_none() { began.elapsed() } else { began.elapsed().min(most) }
    }
}
