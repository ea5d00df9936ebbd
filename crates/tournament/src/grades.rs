//! What a gauntlet's matches say of a player.

use std::collections::HashMap;

use anygame_referee::transcript::{ErrorNote, Verdict};
use anygame_store::{GradedMatch, LANES, Selection, Store, StoreError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::gauntlet::{Fixtures, lanes};

/// The matches of one game against one opponent.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestSummary {
    pub game: String,
    /// Null in a game for one player.
    pub opponent: Option<String>,
    /// The percentage of the points that passes it.
    pub threshold: f64,
    pub matches: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestResult {
    /// The matches that have a result.
    pub played: usize,
    /// The percentage of the points in those.
    pub score: Option<f64>,
    /// Null until all have one.
    pub passed: Option<bool>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Grade {
    /// The percentage of the tests that are passed. Null until every match has a result.
    pub grade: Option<f64>,
    /// The mean of the tests' scores, likewise.
    pub score: Option<f64>,
    /// The matches that have a result.
    pub played: usize,
    /// In the player's moves.
    pub errors: usize,
    pub tests: Vec<TestResult>,
}

/// One match behind a grade.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MatchGrade {
    #[serde(rename = "match")]
    pub id: i64,
    pub game: String,
    pub opponent: Option<String>,
    /// From 1.
    pub round: usize,
    /// The graded player's.
    pub role: String,
    /// From 0 to 1. Like `goal`, it is null if the match failed.
    pub points: Option<f64>,
    pub goal: Option<f64>,
    pub errors: usize,
}

/// A threshold is compared with the score as it is shown.
fn percentage(part: f64, whole: usize) -> f64 {
    (1000.0 * part / whole as f64).round() / 10.0
}

impl Fixtures<'_> {
    pub fn summaries(&self) -> Vec<TestSummary> {
        let thresholds = self.plan.gauntlet.iter().flat_map(|gauntlet| &gauntlet.thresholds);
        let summaries = self.tests.iter().zip(thresholds).map(|(test, &threshold)| TestSummary {
            game: self.plan.games[test.game].name.clone(),
            opponent: test.opponent.map(|place| self.plan.players[place].name.clone()),
            threshold,
            matches: self.plan.rounds * self.plan.games[test.game].roles.len(),
        });
        summaries.collect()
    }

    /// A higher goal than a rival's is a point, and an equal one half. Alone, a player gets a hundredth of its goal.
    pub fn judge(
        &self,
        number: usize,
        id: i64,
        verdict: Option<&Verdict>,
        errors: &[ErrorNote],
    ) -> GradedMatch {
        let fixture = self.get(number);
        let roles = &self.plan.games[self.tests[fixture.test].game].roles;
        let own = &roles[fixture.seat];
        let goal_of = |role: &String| Some(verdict?.goals.get(role)?.0);
        let goal = goal_of(own);
        let points = goal.map(|goal| {
            let rivals = roles.iter().filter(|role| *role != own).filter_map(goal_of);
            let taken: f64 = rivals
                .map(|theirs| if goal == theirs { 0.5 } else { f64::from(u8::from(goal > theirs)) })
                .sum();
            if roles.len() == 1 { (goal / 100.0).clamp(0.0, 1.0) } else { taken / (roles.len() - 1) as f64 }
        });
        let errors = errors.iter().filter(|note| note.role == *own && note.step.is_some()).count();
        GradedMatch { fixture: number, id, points, goal, errors }
    }

    pub fn grade(&self, matches: &[GradedMatch]) -> Grade {
        let mut sums = vec![(0, 0.0); self.tests.len()];
        for (fixture, points) in matches.iter().filter_map(|each| Some((each.fixture, each.points?))) {
            let (played, sum) = &mut sums[self.get(fixture).test];
            *played += 1;
            *sum += points;
        }
        let result = |(test, &(played, sum)): (TestSummary, &(usize, f64))| TestResult {
            played,
            score: (played > 0).then(|| percentage(sum, played)),
            passed: (played == test.matches).then(|| percentage(sum, played) >= test.threshold),
        };
        let tests: Vec<_> = self.summaries().into_iter().zip(&sums).map(result).collect();
        let passed: Option<usize> = tests.iter().map(|test| test.passed.map(usize::from)).sum();
        let shares = || sums.iter().map(|&(played, sum)| sum / played as f64).sum();
        Grade {
            grade: passed.map(|passed| percentage(passed as f64, tests.len())),
            score: passed.map(|_| percentage(shares(), tests.len())),
            played: tests.iter().map(|test| test.played).sum(),
            errors: matches.iter().map(|each| each.errors).sum(),
            tests,
        }
    }

    pub fn describe(&self, &GradedMatch { fixture, id, points, goal, errors }: &GradedMatch) -> MatchGrade {
        let fixture = self.get(fixture);
        let test = self.tests[fixture.test];
        let game = &self.plan.games[test.game];
        MatchGrade {
            id,
            game: game.name.clone(),
            opponent: test.opponent.map(|place| self.plan.players[place].name.clone()),
            round: fixture.round + 1,
            role: game.roles[fixture.seat].clone(),
            points,
            goal,
            errors,
        }
    }

    /// Each graded player of a stored gauntlet, by name, with its matches in the order of their fixtures.
    pub fn stored_matches(
        &self,
        store: &Store,
        tournament: i64,
    ) -> Result<Vec<(String, Vec<GradedMatch>)>, StoreError> {
        let mut by_lane = HashMap::<_, Vec<_>>::new();
        let slots = 0..self.count() * LANES;
        store.for_each_result(Selection::Slots { tournament, slots }, &mut |row, errors| {
            let slot = row.slot.map_or(0, |place| place.slot);
            by_lane.entry(slot % LANES).or_default().push(self.judge(
                slot / LANES,
                row.id,
                row.verdict.as_ref(),
                errors,
            ));
        })?;
        let player = |(place, lane): (usize, _)| {
            (self.plan.players[place].name.clone(), by_lane.remove(&lane).unwrap_or_default())
        };
        Ok(lanes(self.plan).map(player).collect())
    }
}
