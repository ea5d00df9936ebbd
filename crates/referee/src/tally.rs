//! One player's results over several matches.

use anygame_engine::Role;

use crate::outcome::Outcome;
use crate::view::OpenView;

/// Standard deviations on each side of a 95% interval.
const Z: f64 = 1.96;

/// The mean of some numbers, and how sure it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mean {
    count: f64,
    sum: f64,
    square_sum: f64,
}

impl Mean {
    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.sum += value;
        self.square_sum += value * value;
    }

    pub fn value(&self) -> f64 {
        self.sum / self.count
    }

    /// Half the width of its 95% interval, if there are numbers enough to tell.
    pub fn margin(&self) -> Option<f64> {
        let variance = (self.square_sum - self.sum * self.value()) / (self.count - 1.0);
        (self.count > 1.0).then(|| Z * (variance.max(0.0) / self.count).sqrt())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    pub errors: usize,
    pub goal: Mean,
    /// The matches that repeated an earlier one. They count in the means, but are no further evidence.
    pub repeats: usize,
}

impl Tally {
    /// Counts a match in which the player had `role`.
    pub fn add(&mut self, view: OpenView<'_>, role: Role) -> Outcome {
        let goals = view.goals();
        let roles = view.game().player_roles();
        let of_players: Vec<_> = roles.iter().map(|other| goals[other.index()]).collect();
        let outcome = Outcome::of(&of_players, roles.partition_point(|&other| other < role));
        match outcome {
            Outcome::Win => self.wins += 1,
            Outcome::Draw => self.draws += 1,
            Outcome::Loss => self.losses += 1,
        }
        self.errors += view.faults().filter(|record| record.role == role && record.step.is_some()).count();
        self.goal.add(goals[role.index()]);
        outcome
    }

    pub fn matches(&self) -> usize {
        self.wins + self.draws + self.losses
    }

    /// The share of the match points: one for a win, and a half for a draw.
    pub fn share(&self) -> f64 {
        (self.wins as f64 + self.draws as f64 / 2.0) / self.matches() as f64
    }

    pub fn share_interval(&self) -> [f64; 2] {
        wilson(self.share(), (self.matches() - self.repeats) as f64)
    }

    /// Half the width of the mean goal's 95% interval, if there are distinct matches enough to tell.
    pub fn goal_margin(&self) -> Option<f64> {
        let distinct = self.matches() - self.repeats;
        Some(self.goal.margin().filter(|_| distinct > 1)? * (self.matches() as f64 / distinct as f64).sqrt())
    }
}

/// Wilson's 95% interval for a share of `count` trials, which stays honest near 0 and 1.
pub fn wilson(share: f64, count: f64) -> [f64; 2] {
    let prior = Z * Z / count;
    let reach = (prior * (share * (1.0 - share) + prior / 4.0)).sqrt();
    [-reach, reach].map(|side| ((share + prior / 2.0 + side) / (1.0 + prior)).clamp(0.0, 1.0))
}
