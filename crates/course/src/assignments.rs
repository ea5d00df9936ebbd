//! Assignments: gauntlets whose players are handed in over time.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anygame_protocol::Language;
use anygame_referee::transcript::Transcript;
use anygame_store::{AssignmentRow, HandIn, StoredMatch, Submission};
use anygame_tournament::{Fixtures, Format, is_name};
use parking_lot::{Mutex, RwLock};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{CourseError, CourseResult};
use crate::grading_queue::{GradingKey, GradingQueue};
use crate::submissions::{ensure_can_play, entrant, language};
use crate::task::Task;
use crate::terms::{Planner, Setup, Terms};

const MAX_FIXTURES: usize = 2000;
/// The years 2001 to 2286. A time in seconds would be before them.
const DEADLINES: std::ops::Range<i64> = 1_000_000_000_000..10_000_000_000_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAssignment {
    name: String,
    /// In milliseconds since 1970.
    deadline: Option<i64>,
    /// Whether a version can still be handed in after that, marked as late. By default it can.
    accepts_late: Option<bool>,
    terms: Terms,
}

/// All that can change without changing a match.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AssignmentChange {
    name: String,
    deadline: Option<i64>,
    accepts_late: bool,
    /// One for each test.
    thresholds: Vec<f64>,
}

pub struct Assignment {
    pub row: AssignmentRow,
    pub setup: Setup,
}

impl Assignment {
    pub fn fixtures(&self) -> Fixtures<'_> {
        Fixtures::new(&self.setup.plan)
    }

    pub fn is_late(&self, time: i64) -> bool {
        self.row.deadline.is_some_and(|deadline| time > deadline)
    }

    /// Refuses a player in this language, at this time, if it could not be graded.
    pub fn admit(&self, language: Language, time: i64) -> CourseResult {
        if self.is_late(time) && !self.row.accepts_late {
            return Err(CourseError::Conflict(format!(
                "the deadline of {} has passed, and it takes nothing late",
                self.row.name
            )));
        }
        ensure_can_play(language, &self.setup.plan.games)
    }
}

pub struct Assignments {
    planner: Planner,
    all: RwLock<BTreeMap<i64, Arc<Assignment>>>,
    /// Locked before `all`, and held while the store's graded matches are read for it or added to.
    queue: Mutex<GradingQueue>,
}

fn checked(row: AssignmentRow) -> CourseResult<AssignmentRow> {
    if !is_name(&row.name) {
        Err(CourseError::invalid("an assignment's name is one line of up to 200 bytes"))
    } else if row.deadline.is_some_and(|deadline| !DEADLINES.contains(&deadline)) {
        Err(CourseError::invalid(
            "the deadline must be in the years 2002 to 2285, and given in milliseconds since 1970",
        ))
    } else {
        Ok(AssignmentRow { name: row.name.trim().to_owned(), ..row })
    }
}

fn name_taken(row: &AssignmentRow) -> CourseError {
    CourseError::Conflict(format!("there is already an assignment called `{}`", row.name))
}

impl Assignments {
    pub(crate) fn load(planner: Planner) -> CourseResult<Self> {
        let stored = planner
            .store
            .assignments()?
            .into_iter()
            .map(|(row, setup)| (row.id, Arc::new(Assignment { row, setup })));
        let this = Self { all: RwLock::new(stored.collect()), planner, queue: Mutex::default() };
        this.requeue_all()?;
        Ok(this)
    }

    /// The newest first.
    pub fn all(&self) -> Vec<Arc<Assignment>> {
        self.all.read().values().rev().cloned().collect()
    }

    pub fn get(&self, id: i64) -> CourseResult<Arc<Assignment>> {
        self.all.read().get(&id).cloned().ok_or(CourseError::NotFound("assignment"))
    }

    pub fn add(
        &self,
        NewAssignment { name, deadline, accepts_late, terms }: NewAssignment,
    ) -> CourseResult<Arc<Assignment>> {
        let mut row =
            checked(AssignmentRow { id: 0, name, deadline, accepts_late: accepts_late.unwrap_or(true) })?;
        let setup = self.planner.setup(&terms.request(&row.name, Format::Gauntlet), self.planner.names()?)?;
        let count = Fixtures::new(&setup.plan).count();
        if count > MAX_FIXTURES {
            return Err(CourseError::invalid(format!(
                "that makes {count} matches for each student, and the limit is {MAX_FIXTURES}"
            )));
        }
        row.id = self.planner.store.add_assignment(&row, &setup)?.ok_or_else(|| name_taken(&row))?;
        let assignment = Arc::new(Assignment { row, setup });
        self.all.write().insert(assignment.row.id, Arc::clone(&assignment));
        Ok(assignment)
    }

    pub fn change(&self, id: i64, change: AssignmentChange) -> CourseResult<Arc<Assignment>> {
        let AssignmentChange { name, deadline, accepts_late, thresholds } = change;
        let row = checked(AssignmentRow { id, name, deadline, accepts_late })?;
        let mut queue = self.queue.lock();
        let mut setup = self.get(id)?.setup.clone();
        let own = &mut setup.plan.gauntlet.get_or_insert_default().thresholds;
        if thresholds.len() != own.len() || !thresholds.iter().all(|value| (0.0..=100.0).contains(value)) {
            return Err(CourseError::invalid(format!("give {} thresholds, each from 0 to 100", own.len())));
        }
        *own = thresholds;
        if !self.planner.store.update_assignment(&row, &setup)? {
            return Err(name_taken(&row));
        }
        self.all.write().insert(id, Arc::new(Assignment { row, setup }));
        self.requeue(&mut queue, id)?;
        self.get(id)
    }

    /// With its matches.
    pub fn delete(&self, id: i64) -> CourseResult {
        let mut queue = self.queue.lock();
        self.planner.store.delete_assignment(self.get(id)?.row.id)?;
        self.all.write().remove(&id);
        self.requeue(&mut queue, id)
    }

    /// `time` is when the request came.
    pub fn hand_in(&self, id: i64, submission: &Submission, time: i64) -> CourseResult {
        let mut queue = self.queue.lock();
        self.get(id)?.admit(language(submission), time)?;
        self.planner.store.hand_in(
            id,
            submission.account,
            HandIn { submission: submission.id, created: time },
        )?;
        self.requeue(&mut queue, id)
    }

    pub fn retry_failures(&self, id: i64) -> CourseResult {
        let mut queue = self.queue.lock();
        self.planner.store.delete_failed_matches(self.get(id)?.row.id)?;
        self.requeue(&mut queue, id)
    }

    /// How many of its matches wait, or are being played.
    pub fn count_waiting(&self, id: i64) -> usize {
        self.queue.lock().count(id)
    }

    pub(crate) fn requeue_all(&self) -> CourseResult {
        self.all().iter().try_for_each(|assignment| self.requeue(&mut self.queue.lock(), assignment.row.id))
    }

    fn requeue(&self, queue: &mut GradingQueue, id: i64) -> CourseResult {
        let mut missing = Vec::new();
        if let Ok(assignment) = self.get(id) {
            let store = &self.planner.store;
            let count = assignment.fixtures().count();
            for candidate in
                store.candidates(&assignment.row)?.iter().filter(|each| each.matches_played < count)
            {
                let played: HashSet<_> =
                    store.graded_matches(id, candidate.submission)?.iter().map(|each| each.fixture).collect();
                let key = |fixture| GradingKey { assignment: id, submission: candidate.submission, fixture };
                missing.push((0..count).filter(|fixture| !played.contains(fixture)).map(key).collect());
            }
        }
        queue.replace(id, missing);
        Ok(())
    }

    pub(crate) fn has_work(&self, is_ready: &dyn Fn(i64) -> bool) -> bool {
        self.queue.lock().has_any(is_ready)
    }

    /// The caller must `finish` it.
    pub(crate) fn next(&self, is_ready: &dyn Fn(i64) -> bool) -> CourseResult<Option<(GradingKey, Task)>> {
        let mut queue = self.queue.lock();
        let Some(key) = queue.take(is_ready) else { return Ok(None) };
        let task = self.task(key);
        if task.is_err() {
            queue.release(key);
            self.requeue(&mut queue, key.assignment)?;
        }
        Ok(Some((key, task?)))
    }

    fn task(&self, key: GradingKey) -> CourseResult<Task> {
        let submission = self.planner.submissions.get(key.submission)?;
        let mut setup = self.get(key.assignment)?.setup.clone();
        setup.plan.players.push(entrant(&submission));
        let pairing = Fixtures::new(&setup.plan).pairing(
            key.fixture,
            setup.plan.players.len() - 1,
            &submission.id.to_string(),
        );
        Ok(Task { setup, pairing, owner: Some(submission.account) })
    }

    /// Without a transcript, or if it cannot be stored, the match waits again.
    pub(crate) fn finish(
        &self,
        key: GradingKey,
        task: &Task,
        transcript: Option<Transcript>,
    ) -> CourseResult {
        let store = |played: StoredMatch| {
            let Transcript { verdict, errors, .. } = &played.transcript;
            let graded = Fixtures::new(&task.setup.plan).judge(key.fixture, 0, verdict.as_ref(), errors);
            self.planner.store.add_graded_match(key.assignment, key.submission, graded, &played)
        };
        let mut queue = self.queue.lock();
        queue.release(key);
        let stored = transcript.map(|transcript| store(task.record(transcript, |id| id == key.submission)));
        if !matches!(stored, Some(Ok(()))) {
            self.requeue(&mut queue, key.assignment)?;
        }
        Ok(stored.unwrap_or(Ok(()))?)
    }
}
