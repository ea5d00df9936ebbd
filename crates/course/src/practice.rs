//! Matches that students ask for, within a daily quota of time.

use std::collections::HashSet;
use std::time::Duration;

use anygame_referee::transcript::Transcript;
use anygame_store::{Account, WaitingPractice};
use anygame_tournament::{Entry, GameEntry};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::error::{CourseError, CourseResult};
use crate::names::{at_level, submission_named};
use crate::submissions::{ensure_can_play, label, language};
use crate::task::{Task, fresh_pairing};
use crate::terms::{Planner, Setup, Terms};

const MOST_WAITING: u32 = 3;
const MAX_START_CLOCK: f64 = 120.0;
const MAX_PLAY_CLOCK: f64 = 30.0;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPractice {
    /// The id of a version of the caller's.
    submission: i64,
    game: String,
    /// `random`, a level, or `submission:ID` for another of the caller's versions. It fills all other roles.
    opponent: String,
    /// The version's; by default the first.
    role: Option<String>,
    /// In seconds, up to 120; by default 10.
    start_clock: Option<f64>,
    /// In seconds, up to 30; by default 1.
    play_clock: Option<f64>,
    /// How many times as fast a script's clock runs.
    script_speed: Option<f64>,
}

/// The store keeps it as JSON. The plan's players are the opponent and the version.
#[derive(Serialize, Deserialize)]
struct PracticeSetup {
    setup: Setup,
    /// The version's.
    seat: usize,
}

/// A practice match that is not over.
#[derive(Serialize, JsonSchema)]
pub struct PracticeSummary {
    id: i64,
    game: String,
    player: String,
    opponent: String,
    /// Otherwise it waits for its turn.
    playing: bool,
}

#[derive(Clone, Copy)]
pub struct PracticeKey {
    id: i64,
    account: i64,
    /// What was left of the quota when it began.
    pub allowed: Duration,
}

pub struct Practices {
    planner: Planner,
    /// For each account, in any 24 hours.
    pub quota: Duration,
    /// One that is cancelled leaves this.
    playing: Mutex<HashSet<i64>>,
}

impl Practices {
    pub(crate) fn new(planner: Planner, quota: Duration) -> Self {
        Self { planner, quota, playing: Mutex::default() }
    }

    pub fn time_left(&self, account: i64) -> CourseResult<Duration> {
        Ok(self
            .quota
            .saturating_sub(Duration::from_millis(self.planner.store.practice_millis(account)? as u64)))
    }

    pub fn ensure_time_left(&self, account: i64) -> CourseResult {
        if self.time_left(account)?.is_zero() { Err(CourseError::TooMany(self.used_up())) } else { Ok(()) }
    }

    pub(crate) fn used_up(&self) -> String {
        format!(
            "the {} minutes of practice that you have in any 24 hours are used up",
            self.quota.as_secs_f64() / 60.0
        )
    }

    /// For the moves of a version that plays at the board.
    pub fn charge(&self, account: i64, time: Duration) -> CourseResult {
        Ok(self.planner.store.charge_practice(account, time.as_millis() as i64)?)
    }

    pub fn add(&self, account: &Account, new: NewPractice) -> CourseResult {
        self.ensure_time_left(account.id)?;
        let submission = self.planner.submissions.get_for(new.submission, account)?;
        if new.start_clock > Some(MAX_START_CLOCK) || new.play_clock > Some(MAX_PLAY_CLOCK) {
            return Err(CourseError::invalid(format!(
                "in practice, the start clock is up to {MAX_START_CLOCK} s, and the play clock up to {MAX_PLAY_CLOCK} s"
            )));
        }
        let name = match submission_named(&new.opponent) {
            Some(id) => label(&self.planner.submissions.get_for(id, account)?),
            None if new.opponent == "random" || at_level(&new.opponent).is_some() => new.opponent.clone(),
            None => {
                return Err(CourseError::invalid(
                    "the opponent is random, a level such as easy, or submission:ID",
                ));
            }
        };
        let terms = Terms {
            games: vec![GameEntry::Plain(new.game)],
            opponents: vec![Entry::Named { name, player: new.opponent, threshold: None }],
            start_clock: new.start_clock,
            play_clock: new.play_clock,
            script_speed: new.script_speed,
            ..Terms::default()
        };
        let setup = self.planner.setup_for(&submission, "practice", &terms)?;
        ensure_can_play(language(&submission), &setup.plan.games)?;
        let roles = &setup.plan.games[0].roles;
        let seat = new.role.map_or(Some(0), |wanted| roles.iter().position(|role| *role == wanted));
        let seat = seat
            .ok_or_else(|| CourseError::invalid(format!("the role must be one of {}", roles.join(", "))))?;
        let is_added =
            self.planner.store.add_practice(account.id, &PracticeSetup { setup, seat }, MOST_WAITING)?;
        is_added.then_some(()).ok_or_else(|| {
            CourseError::TooMany(format!("{MOST_WAITING} of your practice matches are waiting already"))
        })
    }

    pub fn of(&self, account: i64) -> CourseResult<Vec<PracticeSummary>> {
        let summary = |WaitingPractice {
                           id, setup: PracticeSetup { setup: Setup { plan, .. }, .. }, ..
                       }| PracticeSummary {
            id,
            game: plan.games[0].name.clone(),
            player: plan.players[1].name.clone(),
            opponent: plan.players[0].name.clone(),
            playing: self.playing.lock().contains(&id),
        };
        Ok(self.planner.store.practices(Some(account))?.into_iter().map(summary).collect())
    }

    pub fn cancel(&self, id: i64, account: i64) -> CourseResult {
        if !self.planner.store.cancel_practice(id, account)? {
            return Err(CourseError::NotFound("practice match of yours that is not over"));
        }
        self.playing.lock().remove(&id);
        Ok(())
    }

    pub(crate) fn is_cancelled(&self, key: PracticeKey) -> bool {
        !self.playing.lock().contains(&key.id)
    }

    /// Each account has one match at a time, and of the others the one that has practised least goes first.
    pub(crate) fn due(&self) -> CourseResult<Option<PracticeKey>> {
        let all = self.planner.store.practices::<IgnoredAny>(None)?;
        let playing = self.playing.lock().clone();
        let mut seen: HashSet<_> =
            all.iter().filter(|each| playing.contains(&each.id)).map(|each| each.account).collect();
        let key = |each: &WaitingPractice<_>| {
            Ok(PracticeKey { id: each.id, account: each.account, allowed: self.time_left(each.account)? })
        };
        let keys =
            all.iter().filter(|each| seen.insert(each.account)).map(key).collect::<CourseResult<Vec<_>>>()?;
        Ok(keys.into_iter().rev().max_by_key(|key| key.allowed))
    }

    /// The caller must `finish` it.
    pub(crate) fn next(&self) -> CourseResult<Option<(PracticeKey, Task)>> {
        let Some(key) = self.due()? else { return Ok(None) };
        let found =
            self.planner.store.practices(Some(key.account))?.into_iter().find(|each| each.id == key.id);
        Ok(found.map(|WaitingPractice { setup: PracticeSetup { setup, seat }, .. }| {
            self.playing.lock().insert(key.id);
            let seats =
                (0..setup.plan.games[0].roles.len()).map(|place| usize::from(place == seat)).collect();
            (key, Task { setup, pairing: fresh_pairing(0, seats), owner: Some(key.account) })
        }))
    }

    pub(crate) fn finish(
        &self,
        key: PracticeKey,
        task: &Task,
        transcript: Transcript,
        time: Duration,
    ) -> CourseResult {
        let played = task.record(transcript, |_| true);
        let stored =
            self.planner.store.finish_practice(key.id, key.account, &played, time.as_millis() as i64);
        self.playing.lock().remove(&key.id);
        Ok(stored?)
    }
}
