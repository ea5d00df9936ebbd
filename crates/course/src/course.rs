//! A course's parts, and what a change to one of them means to the others.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anygame_players::{ModelStore, deep_thread};
use anygame_protocol::PlayerFiles;
use anygame_store::{Account, Store, Submission, now};
use anygame_tournament::{MatchPool, Request};
use parking_lot::Mutex;

use crate::accounts::Accounts;
use crate::assignments::Assignments;
use crate::director::{Director, Rival, Work};
use crate::error::{CourseError, CourseResult};
use crate::knockout::NewKnockout;
use crate::ladder::Ladder;
use crate::practice::Practices;
use crate::submissions::Submissions;
use crate::terms::Planner;
use crate::trials::Trials;

pub struct Settings {
    /// Where its matches are played.
    pub pool: Box<dyn MatchPool>,
    /// For each account, in any 24 hours.
    pub practice_time: Duration,
    pub rival: Rival,
    pub warn: fn(&str),
}

pub struct Course {
    pub accounts: Accounts,
    planner: Planner,
    work: Arc<Work>,
    uploads: Sender<()>,
}

fn spawn(work: impl FnOnce() + Send + 'static) -> CourseResult {
    deep_thread().spawn(work).map(drop).map_err(CourseError::unavailable)
}

impl Course {
    /// Goes on with whatever the store says is left to play.
    pub fn start(
        store: &Arc<Store>,
        models: &Arc<ModelStore>,
        submissions: &Arc<Submissions>,
        settings: Settings,
    ) -> CourseResult<Self> {
        let Settings { pool, practice_time, rival, warn } = settings;
        let planner = Planner {
            store: Arc::clone(store),
            models: Arc::clone(models),
            submissions: Arc::clone(submissions),
        };
        let work = Arc::new(Work {
            submissions: Arc::clone(submissions),
            assignments: Assignments::load(planner.clone())?,
            practices: Practices::new(planner.clone(), practice_time),
            ladder: Ladder::load(planner.clone())?,
            holdup: Mutex::default(),
        });
        let (uploads, heard) = mpsc::channel();
        let trials = Trials::new(planner.clone(), warn);
        let director = Director::new(Arc::clone(&work), pool, rival, warn);
        spawn(move || trials.run(&heard))?;
        spawn(move || director.run())?;
        Ok(Self { accounts: Accounts::new(store), planner, work, uploads })
    }

    pub fn submissions(&self) -> &Submissions {
        &self.work.submissions
    }

    pub fn assignments(&self) -> &Assignments {
        &self.work.assignments
    }

    pub fn practices(&self) -> &Practices {
        &self.work.practices
    }

    pub fn ladder(&self) -> &Ladder {
        &self.work.ladder
    }

    /// Why matches are not being played, if some are not.
    pub fn holdup(&self) -> Option<String> {
        self.work.holdup.lock().clone()
    }

    /// Makes these files the author's present player, and perhaps hands it in. If that is refused, nothing is kept.
    pub fn submit(
        &self,
        author: &Account,
        files: &PlayerFiles,
        assignment: Option<i64>,
    ) -> CourseResult<Submission> {
        let time = now();
        if let Some(id) = assignment {
            self.assignments().get(id)?.admit(files.language(), time)?;
        }
        let submission = self.submissions().add(author, files)?;
        let _ = self.uploads.send(());
        assignment.map(|id| self.assignments().hand_in(id, &submission, time)).transpose()?;
        self.ladder().follow_players()?;
        Ok(submission)
    }

    /// Its name, and whether it is a teacher's and active.
    pub fn update_account(&self, changed: Account) -> CourseResult<Account> {
        let changed = self.accounts.update(changed)?;
        self.assignments().requeue_all()?;
        self.ladder().follow_players()?;
        Ok(changed)
    }

    /// The tournament to start for it.
    pub fn knockout(&self, new: &NewKnockout) -> CourseResult<Request> {
        new.request(&self.planner, &self.ladder().summary().map(|(_, rows)| rows).unwrap_or_default())
    }
}
