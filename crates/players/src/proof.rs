//! Distance to the ending, which decides between moves that are proved to be worth the same.
//!
//! Where positions repeat, a winner that ignored it could go from one won position to the next for ever.

/// How a move whose value is exact leads to its ending.
#[derive(Clone, Copy, Debug)]
pub struct Proof {
    /// Play that follows the proof ends within this many.
    pub steps: u16,
    pub is_loss: bool,
}

impl Proof {
    /// Higher is better: a loss is put off, in case the winner errs, and any other ending is hastened.
    pub fn preference(self) -> i32 {
        if self.is_loss { i32::from(self.steps) } else { -i32::from(self.steps) }
    }
}

/// Whether a role falls short of its highest goal, and gets either nothing or less than its best rival.
pub fn is_loss(goal: f64, rival_goal: f64, ceiling: f64) -> bool {
    goal < ceiling && (goal <= 0.0 || goal < rival_goal)
}
