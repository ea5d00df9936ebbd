//! A tournament in the store: taking it up, and reading its results back.

use std::collections::HashSet;
use std::fs::File;
use std::time::Duration;

use anygame_referee::Ending;
use anygame_referee::transcript::{ErrorNote, Verdict};
use anygame_store::{
    GameTexts, MatchRow, Occupant, Seat, Selection, Store, StoreError, TournamentRow, TournamentSlot,
};

use crate::error::TournamentError;
use crate::gauntlet::{Turnover, inherit_lanes};
use crate::identities::Identities;
use crate::plan::{Plan, PlannedGame};
use crate::results::{MatchResult, Results, SeatResult};
use crate::schedule::Schedule;

/// A server that asks whether a tournament is running holds its claim for a moment.
const CLAIM_PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(20), Duration::from_millis(200)];

/// A tournament that this process alone is running.
pub struct Tournament {
    pub id: i64,
    pub tag: String,
    pub plan: Plan,
    /// A gauntlet's players that an earlier run entered, and this one did not. They are in the plan all the same.
    pub absent: Vec<String>,
    /// By game, the id of its texts.
    pub(crate) versions: Vec<i64>,
    /// Whether its plan has changed since the last run.
    pub(crate) is_amended: bool,
    pub(crate) retries_failures: bool,
    _claim: File,
}

fn claim(store: &Store, id: i64) -> Result<Option<File>, StoreError> {
    store.claim(&format!("tournament-{id}"))
}

/// In any process.
pub fn is_running(store: &Store, id: i64) -> bool {
    matches!(claim(store, id), Ok(None))
}

/// With its matches, unless it is running.
pub fn delete(store: &Store, row: &TournamentRow) -> Result<(), TournamentError> {
    let _claim = await_claim(store, row.id, &row.name)?;
    Ok(store.delete_tournament(row.id)?)
}

fn await_claim(store: &Store, id: i64, name: &str) -> Result<File, TournamentError> {
    let attempt = |pause| {
        std::thread::sleep(pause);
        claim(store, id).transpose()
    };
    Ok(CLAIM_PAUSES
        .into_iter()
        .find_map(attempt)
        .ok_or_else(|| TournamentError::Running(name.to_owned()))??)
}

impl Tournament {
    /// Starts a tournament, or takes up the one of the same name if the plan is still the same.
    /// `texts` are as for [`keep_games`].
    pub fn take_up(store: &Store, mut plan: Plan, texts: &[GameTexts]) -> Result<Self, TournamentError> {
        let added =
            store.add_tournament(&plan.name, Schedule::most_matches(&plan), &plan, plan.audience())?;
        let id = added.row.id;
        let claim = await_claim(store, id, &plan.name);
        // Another run may have amended it while the claim was awaited.
        let stored = store.tournament(id)?.unwrap_or(added);
        if let Some(change) = plan.change_from(&stored.plan) {
            return Err(TournamentError::Changed { name: plan.name, change });
        }
        let _claim = claim?;
        let Turnover { retired_lanes, absent } = inherit_lanes(&mut plan, &stored.plan);
        let is_amended = plan != stored.plan;
        if is_amended {
            store.amend_tournament(id, Schedule::most_matches(&plan), &plan, &retired_lanes)?;
        }
        let versions = keep_games(store, &plan, texts)?;
        Ok(Self { id, tag: stored.tag, plan, absent, versions, is_amended, retries_failures: false, _claim })
    }

    /// Has this run play the failed matches again, but for those from which later pairings have been drawn.
    pub fn retry_failures(&mut self, store: &Store) -> Result<(), StoreError> {
        self.retries_failures = true;
        store.amend_tournament(self.id, Schedule::most_matches(&self.plan), &self.plan, &[])
    }
}

/// By game, the id of the texts for its replays: those of `texts` that have its rules, or else stored ones that do.
pub fn keep_games(store: &Store, plan: &Plan, texts: &[GameTexts]) -> Result<Vec<i64>, StoreError> {
    plan.games.iter().map(|game| version(store, game, texts)).collect()
}

fn version(
    store: &Store,
    PlannedGame { name, rulesheet, .. }: &PlannedGame,
    texts: &[GameTexts],
) -> Result<i64, StoreError> {
    let texts = match texts.iter().find(|texts| texts.name == *name && texts.rulesheet == *rulesheet) {
        Some(given) => Some(given.clone()),
        None => store.texts_with_rulesheet(name, rulesheet)?,
    };
    let bare = || GameTexts { name: name.clone(), rulesheet: rulesheet.clone(), ..GameTexts::default() };
    store.keep_texts(&texts.unwrap_or_else(bare))
}

pub(crate) fn has_failed(row: &MatchRow) -> bool {
    row.verdict.as_ref().is_none_or(|verdict| verdict.goals.is_empty())
}

pub fn match_result(row: &MatchRow, verdict: Option<&Verdict>, errors: &[ErrorNote]) -> MatchResult {
    let result = |seat: &Seat| {
        let Occupant::Recorded { name } = &seat.occupant else { return None };
        let own_errors = |at_start: bool| -> Vec<_> {
            errors
                .iter()
                .filter(|note| note.role == seat.role && note.step.is_none() == at_start)
                .map(|note| note.kind)
                .collect()
        };
        let errors = own_errors(false);
        Some(SeatResult {
            player: name.clone(),
            goal: verdict.and_then(|verdict| verdict.goals.get(&seat.role)).map(|goal| goal.0),
            has_substitutes: !errors.is_empty()
                && verdict.is_some_and(|verdict| verdict.ending != Ending::Forfeit),
            errors,
            start_errors: own_errors(true),
        })
    };
    MatchResult {
        game: row.game.clone(),
        fingerprint: row.fingerprint,
        // A tournament's row has seats for the players only.
        has_dice: verdict.is_some_and(|verdict| verdict.goals.len() > row.seats.len()),
        seats: row.seats.iter().filter_map(result).collect(),
    }
}

/// Results that can be brought up to date without reading them all again.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub results: Results,
    last_match: i64,
    /// Its tournament's.
    pub revision: Option<i64>,
    identities: Identities,
    /// A retry may replace these.
    failed: HashSet<TournamentSlot>,
}

impl Progress {
    /// Adds the new results of one tournament, or of all public ones.
    pub fn catch_up(&mut self, store: &Store, tournament: Option<i64>) -> Result<(), StoreError> {
        let revision = tournament.map(|id| store.revision_of_tournament(id)).transpose()?.flatten();
        if revision != self.revision {
            *self = Self { revision, ..Self::default() };
        }
        let mut failure = Ok(());
        let mut is_outdated = false;
        store.for_each_result(
            Selection::Newer { tournament, after: self.last_match },
            &mut |row, errors| {
                let mut result = match_result(row, row.verdict.as_ref(), errors);
                if let (None, Some(place), Ok(())) = (tournament, row.slot, &failure) {
                    failure = self.identities.rename(store, place.tournament, &mut result);
                }
                if failure.is_ok() {
                    self.last_match = row.id;
                    self.results.add(&result);
                    is_outdated |= row.slot.is_some_and(|place| self.failed.contains(&place));
                    self.failed.extend(row.slot.filter(|_| has_failed(row)));
                }
            },
        )?;
        if is_outdated {
            *self = Self::default();
            return self.catch_up(store, tournament);
        }
        failure
    }
}
