//! Results, summed in whole numbers, so that the order in which they come changes nothing.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, Hash, Hasher};

use anygame_referee::{FaultKind, Outcome};
use serde::{Deserialize, Serialize};

use crate::ratings::Points;

/// Goals are counted in millionths, and comparisons in a unit that most numbers of rivals divide.
const GOAL_UNIT: f64 = 1e6;
const COMPARISON_UNIT: u64 = 720_720;
/// The evidence that ends a sequential test. Equal players reach it in at most one test in 20.
const CLEAR_ODDS: f64 = 20.0;

/// A finished match, as far as the standings need it. A ladder stores it as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MatchResult {
    pub game: String,
    pub seats: Vec<SeatResult>,
    /// That of its moves.
    pub fingerprint: Option<i64>,
    /// Whether it had dice of its own. Then it is evidence even if its moves repeat those of another.
    pub has_dice: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SeatResult {
    pub player: String,
    /// `None` if the match failed.
    pub goal: Option<f64>,
    /// The kind of each error in a move.
    pub errors: Vec<FaultKind>,
    pub start_errors: Vec<FaultKind>,
    /// Whether random moves were played in place of its errors.
    pub has_substitutes: bool,
}

/// [`Points`] in whole numbers, of which a point has twice the comparison unit.
#[derive(Clone, Copy, Debug, Default)]
struct ExactPoints {
    taken: u64,
    at_stake: u64,
}

impl From<ExactPoints> for Points {
    fn from(exact: ExactPoints) -> Self {
        let points = |units: u64| units as f64 / (2 * COMPARISON_UNIT) as f64;
        Self { taken: points(exact.taken), at_stake: points(exact.at_stake) }
    }
}

/// What ranks a player in a Swiss or a knockout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// A match alone gives a hundredth of its goal.
    pub points: f64,
    pub goal_sum: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    goal_sum: i128,
    pub errors: BTreeMap<FaultKind, usize>,
    pub start_errors: BTreeMap<FaultKind, usize>,
    pub substituted_matches: usize,
    pub repeats: usize,
    /// How often it had each goal when it played alone.
    solo_goals: BTreeMap<i64, u64>,
    /// By rival.
    against: BTreeMap<String, ExactPoints>,
}

impl Record {
    pub fn matches(&self) -> usize {
        self.wins + self.draws + self.losses
    }

    pub fn goal_sum(&self) -> f64 {
        self.goal_sum as f64 / GOAL_UNIT
    }

    /// Against the rival of this name. Those who played alone are compared by their goals.
    pub fn versus(&self, name: &str, rival: &Self, field: usize) -> Points {
        let in_meetings = Points::from(self.against.get(name).copied().unwrap_or_default());
        let [own, other] = [self, rival].map(|record| record.solo_goals.values().sum::<u64>() as f64);
        if own * other == 0.0 {
            return in_meetings;
        }
        let mut half_points_taken = 0.0;
        for (own_goal, own_count) in &self.solo_goals {
            for (other_goal, other_count) in &rival.solo_goals {
                half_points_taken +=
                    half_points(own_goal.cmp(other_goal)) as f64 * (own_count * other_count) as f64;
            }
        }
        let weight = own.min(other) / (field - 1) as f64;
        in_meetings + Points { taken: half_points_taken / (2.0 * own * other) * weight, at_stake: weight }
    }
}

fn half_points(order: Ordering) -> u64 {
    (order as i64 + 1) as u64
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    /// By game and player.
    pub(super) games: BTreeMap<String, BTreeMap<String, Record>>,
    pub matches: usize,
    pub failed: usize,
    /// Those with the same game, seats and moves as an earlier one. They count in the scores.
    pub repeats: usize,
    /// Those of them that had no dice, and so are no further evidence.
    pub foregone: usize,
    seen: HashSet<u64>,
}

impl Results {
    pub fn add(&mut self, result: &MatchResult) {
        let units = result.seats.iter().map(|seat| Some((seat.goal? * GOAL_UNIT).round() as i64));
        let units: Vec<_> = units.collect::<Option<_>>().unwrap_or_default();
        let goals: Vec<_> = units.iter().map(|&goal| goal as f64 / GOAL_UNIT).collect();
        self.matches += 1;
        self.failed += usize::from(goals.is_empty());
        let is_repeat = !goals.is_empty() && self.is_repeat(result);
        self.repeats += usize::from(is_repeat);
        let is_foregone = is_repeat && !result.has_dice;
        self.foregone += usize::from(is_foregone);
        let records = self.games.entry(result.game.clone()).or_default();
        for (place, (seat, &goal)) in result.seats.iter().zip(&units).enumerate() {
            let record = records.entry(seat.player.clone()).or_default();
            match Outcome::of(&goals, place) {
                Outcome::Win => record.wins += 1,
                Outcome::Draw => record.draws += 1,
                Outcome::Loss => record.losses += 1,
            }
            record.repeats += usize::from(is_foregone);
            record.goal_sum += i128::from(goal);
            if goals.len() == 1 {
                *record.solo_goals.entry(goal).or_default() += 1;
            }
            for (rival, their_goal) in
                result.seats.iter().zip(&units).filter(|(rival, _)| rival.player != seat.player)
            {
                let weight = COMPARISON_UNIT / (goals.len() as u64 - 1);
                let points = record.against.entry(rival.player.clone()).or_default();
                points.taken += weight * half_points(goal.cmp(their_goal));
                points.at_stake += 2 * weight;
            }
        }
        for seat in
            result.seats.iter().filter(|seat| !seat.errors.is_empty() || !seat.start_errors.is_empty())
        {
            let record = records.entry(seat.player.clone()).or_default();
            seat.errors.iter().for_each(|&kind| *record.errors.entry(kind).or_default() += 1);
            seat.start_errors.iter().for_each(|&kind| *record.start_errors.entry(kind).or_default() += 1);
            record.substituted_matches += usize::from(seat.has_substitutes && !goals.is_empty());
        }
    }

    fn is_repeat(&mut self, result: &MatchResult) -> bool {
        let mut hasher = self.seen.hasher().build_hasher();
        (&result.game, result.fingerprint).hash(&mut hasher);
        result.seats.iter().for_each(|seat| seat.player.hash(&mut hasher));
        result.fingerprint.is_some() && !self.seen.insert(hasher.finish())
    }

    pub fn score(&self, name: &str) -> Score {
        let mut score = Score::default();
        for record in self.games.values().filter_map(|records| records.get(name)) {
            let taken = record.against.values().map(|points| points.taken).sum();
            score.points += if record.solo_goals.is_empty() {
                Points::from(ExactPoints { taken, at_stake: 0 }).taken
            } else {
                record.goal_sum() / 100.0
            };
            score.goal_sum += record.goal_sum();
        }
        score
    }

    /// Of two players, the one that is clearly stronger. The test weighs the wins and losses under
    /// any one chance of winning against an even one, which may be done as often as one likes.
    pub fn clear_leader(&self) -> Option<&str> {
        let mut lead = 0.0_f64;
        let mut decided = 0.0;
        let mut names = None;
        for records in self.games.values() {
            let [(first, own), (second, other)] = records.iter().collect::<Vec<_>>()[..] else { continue };
            let Points { taken, at_stake } = own.versus(second, other, 2);
            let draws = if own.solo_goals.is_empty() && own.matches() as f64 == at_stake {
                own.draws as f64
            } else {
                0.0
            };
            let distinct_share =
                1.0 - (own.repeats + other.repeats) as f64 / (own.matches() + other.matches()).max(1) as f64;
            lead += distinct_share * (2.0 * taken - at_stake);
            decided += distinct_share * (at_stake - draws);
            names = Some((first, second));
        }
        // Rounded against the leader, since a share of repeats leaves fractions.
        let wins = ((decided + lead.abs()) / 2.0 + 1e-9).floor();
        let losses = ((decided - lead.abs()) / 2.0 - 1e-9).ceil().min(wins);
        let log_factorial =
            |count: f64| (2..=count.round() as u64).map(|factor| (factor as f64).ln()).sum::<f64>();
        let evidence = (wins + losses) * 2_f64.ln() + log_factorial(wins) + log_factorial(losses)
            - log_factorial(wins + losses + 1.0);
        names
            .filter(|_| evidence >= CLEAR_ODDS.ln())
            .map(|(first, second)| if lead > 0.0 { &**first } else { &**second })
    }
}
