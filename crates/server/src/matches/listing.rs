//! Lists stored matches, a page at a time.

use std::collections::HashMap;

use anygame_referee::Outcome;
use anygame_store::{Audience, Filter, Occupant, Scope, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::matches::view::{MatchSummary, withholds_seeds};

const PAGE: usize = 50;
/// Players and results have no index, so a page ends after this many matches have been looked at, full or not.
const MAX_SCANNED: usize = 20_000;
const SCAN_BATCH: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MatchFilter {
    game: Option<String>,
    /// Without this or one of the next three, the list has the public matches.
    tournament: Option<i64>,
    /// Those that the caller owns.
    #[serde(default)]
    mine: bool,
    /// Those in which this version of a player has had a seat.
    submission: Option<i64>,
    /// Those of the class's ladder.
    #[serde(default)]
    ladder: bool,
    /// Only those that are not over.
    #[serde(default)]
    open: bool,
    /// A name in a tournament, or person, friend or computer.
    player: Option<String>,
    /// The same, in another seat than `player`.
    opponent: Option<String>,
    /// That of `player`, or without one of any seat.
    result: Option<Outcome>,
    /// Only those with a lower id, for the next page.
    before: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct MatchPage {
    matches: Vec<MatchSummary>,
    /// The `before` of the next page, if there is one.
    next: Option<i64>,
}

fn is_called(occupant: &Occupant, wanted: &str) -> bool {
    wanted
        == match occupant {
            Occupant::Recorded { name } => name,
            Occupant::Person => "person",
            Occupant::Friend => "friend",
            Occupant::Computer { .. } => "computer",
            Occupant::Program { .. } => "program",
            Occupant::Chance => "chance",
        }
}

impl MatchFilter {
    fn admits(&self, summary: &MatchSummary) -> bool {
        summary.seats.iter().any(|(role, occupant)| {
            let mut others = summary.seats.iter().filter(|(other, _)| *other != role);
            self.player.as_ref().is_none_or(|name| is_called(occupant, name))
                && self.result.is_none_or(|result| summary.outcomes.get(role) == Some(&result))
                && self.opponent.as_ref().is_none_or(|name| others.any(|(_, other)| is_called(other, name)))
        })
    }

    /// It refuses one that the caller may not see.
    fn scope(&self, store: &Store, caller: &Caller) -> ApiResult<Scope> {
        match (self.tournament, self.mine, self.submission, self.ladder) {
            (None, false, None, false) => Ok(Scope::Public),
            (Some(id), false, None, false) => caller
                .ensure_may_see(store.audience_of_tournament(id)?.unwrap_or_default(), None)
                .map(|()| Scope::Tournament(id)),
            (None, true, None, false) => Ok(Scope::Owner(caller.member()?.id)),
            (None, false, Some(id), false) => {
                let author = store.submission(id)?.map(|submission| submission.account);
                caller.ensure_owns(author).map(|()| Scope::Submission(id))
            }
            (None, false, None, true) => caller.ensure_may_see(Audience::Class, None).map(|()| Scope::Ladder),
            _ => Err(ApiError::refused("give only one of `tournament`, `mine`, `submission` and `ladder`")),
        }
    }

    pub fn page(&self, store: &Store, caller: &Caller) -> ApiResult<MatchPage> {
        if self.opponent.is_some() && self.player.is_none() {
            return Err(ApiError::refused("`opponent` needs a `player`"));
        }
        let batch = if self.player.is_some() || self.result.is_some() { SCAN_BATCH } else { PAGE + 1 };
        let mut filter = Filter {
            game: self.game.clone(),
            scope: self.scope(store, caller)?,
            open: self.open,
            before: self.before,
        };
        let mut withheld = HashMap::new();
        let mut matches = Vec::<MatchSummary>::new();
        for _ in 0..MAX_SCANNED / batch {
            let rows = store.list_matches(&filter, batch)?;
            // A version that is an assignment's opponent plays in other people's private matches.
            for row in rows.iter().filter(|row| caller.ensure_may_see(row.audience, row.owner).is_ok()) {
                let tournament = row.slot.map(|place| place.tournament);
                if let Some(id) = tournament.filter(|id| !withheld.contains_key(id)) {
                    withheld.insert(id, withholds_seeds(store, id)?);
                }
                let summary = MatchSummary::new(row, tournament.is_some_and(|id| withheld[&id]));
                matches.extend(self.admits(&summary).then_some(summary));
            }
            if matches.len() > PAGE {
                matches.truncate(PAGE);
                return Ok(MatchPage { next: Some(matches[PAGE - 1].id), matches });
            }
            filter.before = rows.get(batch - 1).map(|row| row.id);
            if filter.before.is_none() {
                break;
            }
        }
        Ok(MatchPage { matches, next: filter.before })
    }
}
