//! One player's results over several matches.

use anygame_engine::Role;

use crate::Match;

/// Standard deviations on each side of a 95% interval.
const Z: f64 = 1.96;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    pub errors: usize,
    goal_sum: f64,
    goal_square_sum: f64,
}

impl Tally {
    pub fn add(&mut self, record: &Match, role: Role) {
        let (goals, rivals) = (record.goals(), record.game().player_roles());
        let rivals = rivals.into_iter().filter(|&other| other != role).map(|rival| goals[rival.index()]);
        let errors = record.fouls().iter().filter(|foul| foul.role == role && foul.step.is_some()).count();
        self.add_goal(goals[role.index()], rivals, errors);
    }

    /// A goal above every rival's wins, and one equal to the best of theirs draws. Alone, 100 wins.
    pub fn add_goal(&mut self, goal: f64, rivals: impl Iterator<Item = f64>, errors: usize) {
        match rivals.reduce(f64::max) {
            Some(best) if goal == best => self.draws += 1,
            best if goal >= best.unwrap_or(100.0) => self.wins += 1,
            _ => self.losses += 1,
        }
        self.errors += errors;
        self.goal_sum += goal;
        self.goal_square_sum += goal * goal;
    }

    fn count(&self) -> f64 {
        (self.wins + self.draws + self.losses) as f64
    }

    pub fn mean_goal(&self) -> f64 {
        self.goal_sum / self.count()
    }

    /// Half the width of the mean goal's 95% interval, if there are matches enough to tell.
    pub fn goal_margin(&self) -> Option<f64> {
        let variance = (self.goal_square_sum - self.goal_sum * self.mean_goal()) / (self.count() - 1.0);
        (self.count() > 1.0).then(|| Z * (variance.max(0.0) / self.count()).sqrt())
    }

    /// The share of the match points: one for a win, and a half for a draw.
    pub fn share(&self) -> f64 {
        (self.wins as f64 + self.draws as f64 / 2.0) / self.count()
    }

    pub fn share_interval(&self) -> [f64; 2] {
        wilson(self.share(), self.count())
    }
}

/// Wilson's 95% interval for a share of `count` trials, which stays honest near 0 and 1.
pub fn wilson(share: f64, count: f64) -> [f64; 2] {
    let prior = Z * Z / count;
    let reach = (prior * (share * (1.0 - share) + prior / 4.0)).sqrt();
    [-reach, reach].map(|side| ((share + prior / 2.0 + side) / (1.0 + prior)).clamp(0.0, 1.0))
}
