//! A knockout of the class's present players, seeded by the ladder.

use std::collections::HashMap;

use anygame_store::Submission;
use anygame_tournament::{Entry, Format, Request};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{CourseError, CourseResult};
use crate::ladder::LadderRow;
use crate::submissions::{ensure_can_play, language};
use crate::terms::{Planner, Terms};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKnockout {
    name: String,
    /// Any `opponents` enter too, with the lowest seeds.
    terms: Terms,
    /// So many students enter, from the top of the ladder; by default all.
    entrants: Option<usize>,
}

impl NewKnockout {
    /// A player that cannot play one of the games is left out.
    pub(crate) fn request(&self, planner: &Planner, ladder: &[LadderRow]) -> CourseResult<Request> {
        let mut request = self.terms.request(&self.name, Format::Knockout);
        let games = request.open_plan(&mut planner.names()?)?.games;
        let ranks: HashMap<_, _> =
            ladder.iter().filter_map(|row| Some((row.submission?, row.rank))).collect();
        let mut field = planner.store.latest_submissions()?;
        field.retain(|submission| ensure_can_play(language(submission), &games).is_ok());
        field.sort_by_key(|submission| ranks.get(&submission.id).copied().unwrap_or(usize::MAX));
        field.truncate(self.entrants.unwrap_or(usize::MAX));
        if field.len() + request.players.len() < 2 {
            return Err(CourseError::invalid(
                "a knockout needs two students whose players can play its games",
            ));
        }
        let entry = |submission: &Submission| {
            let has_namesake =
                field.iter().any(|other| other.id != submission.id && other.author == submission.author);
            let name = if has_namesake {
                format!("{} ({})", submission.author, submission.account)
            } else {
                submission.author.clone()
            };
            Entry::Named { name, player: format!("submission:{}", submission.id), threshold: None }
        };
        request.players.splice(..0, field.iter().map(entry));
        Ok(request)
    }
}
