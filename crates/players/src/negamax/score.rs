//! Scores, from the side of the role to move: the logit of its value, or beyond those a win or a loss.

use crate::evaluator::{GoalRange, LOGIT_ONE};
use crate::math::ln;

pub const MAX_PLY: i32 = 120;
/// Less the plies to the win, so that the shortest is preferred.
const WIN: i32 = 30_000;
pub const INFINITE: i32 = WIN + 1;
pub const MAX_ESTIMATE: i32 = WIN - 2 * MAX_PLY;

pub fn of_ending(goal: f64, range: GoalRange, ply: i32) -> i32 {
    match f64::from(range.share(goal)) {
        1.0.. => WIN - ply,
        ..=0.0 => ply - WIN,
        share => ((ln(share / (1.0 - share)) * f64::from(LOGIT_ONE as f32 / range.slope)) as i32)
            .clamp(-MAX_ESTIMATE, MAX_ESTIMATE),
    }
}

pub fn plies_to_end(score: i32) -> Option<i32> {
    (score.abs() > MAX_ESTIMATE).then(|| WIN - score.abs())
}

/// The score with its ending so many plies nearer. The table counts from the position, and a search from its root.
pub fn nearer(score: i32, plies: i32) -> i32 {
    if score.abs() > MAX_ESTIMATE { score + plies * score.signum() } else { score }
}
