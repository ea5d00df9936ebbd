//! Results, summed in whole numbers, so that the order in which they come changes nothing.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::FoulKind;

/// Goals are counted in millionths, and comparisons in a unit that most numbers of rivals divide.
const GOAL_UNIT: f64 = 1e6;
const COMPARISON_UNIT: u64 = 720_720;
/// The evidence that ends a sequential test. Equal players reach it in at most one test in 20.
const CLEAR_ODDS: f64 = 20.0;

/// A finished match, as far as the standings need it.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub game: String,
    /// Each seat's player and goal. Empty if the match failed.
    pub seats: Vec<(String, f64)>,
    /// Each error in a move: the player, and its kind.
    pub errors: Vec<(String, FoulKind)>,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    goal_sum: i128,
    pub errors: BTreeMap<FoulKind, usize>,
    /// How often it had each goal when it played alone.
    solo_goals: BTreeMap<i64, u64>,
    /// By rival: twice the points taken, and twice the points at stake.
    against: BTreeMap<String, (u64, u64)>,
}

impl Record {
    pub fn matches(&self) -> usize {
        self.wins + self.draws + self.losses
    }

    pub fn goal_sum(&self) -> f64 {
        self.goal_sum as f64 / GOAL_UNIT
    }

    /// The points taken from a rival, and those at stake. Those who played alone are compared by their goals.
    pub fn versus(&self, name: &str, rival: &Self, field: usize) -> (f64, f64) {
        let (taken, at_stake) = self.against.get(name).copied().unwrap_or_default();
        let (mut taken, mut at_stake) =
            (taken as f64 / (2 * COMPARISON_UNIT) as f64, at_stake as f64 / (2 * COMPARISON_UNIT) as f64);
        let [own, other] = [self, rival].map(|record| record.solo_goals.values().sum::<u64>() as f64);
        if own * other > 0.0 {
            let pairs =
                self.solo_goals.iter().flat_map(|own| rival.solo_goals.iter().map(move |other| (own, other)));
            let share = pairs
                .map(|(own, other)| half_points(own.0.cmp(other.0)) as f64 * (own.1 * other.1) as f64)
                .sum::<f64>()
                / (2.0 * own * other);
            let weight = own.min(other) / (field - 1) as f64;
            (taken, at_stake) = (taken + share * weight, at_stake + weight);
        }
        (taken, at_stake)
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
}

impl Results {
    pub fn add(&mut self, outcome: &Outcome) {
        self.matches += 1;
        self.failed += usize::from(outcome.seats.is_empty());
        let records = self.games.entry(outcome.game.clone()).or_default();
        let seats: Vec<_> =
            outcome.seats.iter().map(|(name, goal)| (name, (goal * GOAL_UNIT).round() as i64)).collect();
        for (seat, &(name, goal)) in seats.iter().enumerate() {
            let record = records.entry(name.clone()).or_default();
            let rivals =
                || seats.iter().enumerate().filter(|&(other, _)| other != seat).map(|(_, rival)| rival);
            *match rivals().map(|rival| rival.1).max() {
                Some(best) if goal == best => &mut record.draws,
                best if goal >= best.unwrap_or((100.0 * GOAL_UNIT) as i64) => &mut record.wins,
                _ => &mut record.losses,
            } += 1;
            record.goal_sum += i128::from(goal);
            if seats.len() == 1 {
                *record.solo_goals.entry(goal).or_default() += 1;
            }
            for &(rival, their_goal) in rivals().filter(|rival| rival.0 != name) {
                let (weight, sums) = (
                    COMPARISON_UNIT / (seats.len() as u64 - 1),
                    record.against.entry(rival.clone()).or_default(),
                );
                *sums = (sums.0 + weight * half_points(goal.cmp(&their_goal)), sums.1 + 2 * weight);
            }
        }
        for (name, kind) in &outcome.errors {
            *records.entry(name.clone()).or_default().errors.entry(*kind).or_default() += 1;
        }
    }

    /// A player's points, for pairing, and the sum of its goals. A match alone gives a hundredth of its goal.
    pub fn score(&self, name: &str) -> (f64, f64) {
        let score = |record: &Record| {
            let points =
                record.against.values().map(|sums| sums.0).sum::<u64>() as f64 / (2 * COMPARISON_UNIT) as f64;
            (if record.solo_goals.is_empty() { points } else { record.goal_sum() / 100.0 }, record.goal_sum())
        };
        self.games
            .values()
            .filter_map(|records| records.get(name))
            .map(score)
            .fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1))
    }

    /// Of two players, the one that is clearly stronger. The test weighs the wins and losses under
    /// any one chance of winning against an even one, which may be done as often as one likes.
    pub fn clear_leader(&self) -> Option<&str> {
        let (mut lead, mut decided, mut names) = (0.0, 0.0, None);
        for records in self.games.values() {
            let [(first, own), (second, other)] = records.iter().collect::<Vec<_>>()[..] else { continue };
            let (taken, at_stake) = own.versus(second, other, 2);
            let margin = 2.0 * taken - at_stake;
            let draws = if own.solo_goals.is_empty() && own.matches() as f64 == at_stake {
                own.draws as f64
            } else {
                0.0
            };
            (lead, decided, names) = (lead + margin, decided + at_stake - draws, Some((first, second)));
        }
        let log_factorial =
            |count: f64| (2..=count.round() as u64).map(|factor| (factor as f64).ln()).sum::<f64>();
        let evidence = decided * 2_f64.ln()
            + log_factorial((decided + lead) / 2.0)
            + log_factorial((decided - lead) / 2.0)
            - log_factorial(decided + 1.0);
        names
            .filter(|_| evidence >= CLEAR_ODDS.ln())
            .map(|(first, second)| if lead > 0.0 { &**first } else { &**second })
    }
}
