//! From a search's opinions to one move.

use anygame_engine::Move;
use anygame_engine::random::{Random, fraction};

use crate::search::Opinion;

/// A mixed strategy leaves out the moves tried less than this share as often as the favourite.
/// Their visits came from exploring.
const MIX_FLOOR: f64 = 0.15;

/// A strength below the full one: a small search, and a choice that sometimes strays from its advice.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub name: &'static str,
    /// For each move; `None` at full strength.
    pub(crate) playouts: Option<usize>,
    /// A move this far below the best, as a share of the gap between best and worst, is half as likely.
    pub(crate) slack: f64,
}

/// Level 1 is first.
pub const LEVELS: [Level; 5] = [
    Level { name: "beginner", playouts: Some(1), slack: 0.5 },
    Level { name: "easy", playouts: Some(500), slack: 0.15 },
    Level { name: "medium", playouts: Some(3000), slack: 0.04 },
    Level { name: "hard", playouts: Some(40_000), slack: 0.0 },
    Level { name: "full", playouts: None, slack: 0.0 },
];

/// The move searched most, unless another is proved to be at least as good as it seems.
pub fn favourite(opinions: &[Opinion]) -> Option<Move> {
    let best = |is_proved: bool, key: fn(&Opinion) -> (f64, f64)| {
        let group = opinions.iter().filter(|opinion| opinion.is_proved == is_proved);
        group.reduce(|best, other| if key(other) > key(best) { other } else { best })
    };
    match (
        best(true, |opinion| (opinion.value, opinion.visits)),
        best(false, |opinion| (opinion.visits, opinion.value)),
    ) {
        (Some(proved), Some(open)) if open.value > proved.value => Some(open.action),
        (proved, open) => proved.or(open).map(|opinion| opinion.action),
    }
}

/// A move at random by its visits, so that an opponent who moves at the same time cannot foresee it.
pub fn mix(opinions: &[Opinion], random: &mut Random) -> Option<Move> {
    let most = opinions.iter().map(|opinion| opinion.visits).reduce(f64::max)?;
    draw(opinions, random, |opinion| if opinion.visits >= MIX_FLOOR * most { opinion.visits } else { 0.0 })
}

/// A move at random, the better the likelier.
pub fn stray(opinions: &[Opinion], slack: f64, random: &mut Random) -> Option<Move> {
    let values = opinions.iter().map(|opinion| opinion.value);
    let (worst, best) = (values.clone().reduce(f64::min)?, values.reduce(f64::max)?);
    let scale = slack * (best - worst).max(f64::MIN_POSITIVE);
    draw(opinions, random, |opinion| ((opinion.value - best) / scale).exp2())
}

fn draw(opinions: &[Opinion], random: &mut Random, weight: impl Fn(&Opinion) -> f64) -> Option<Move> {
    let mut left = fraction(random) * opinions.iter().map(&weight).sum::<f64>();
    let is_drawn = |opinion: &&Opinion| {
        left -= weight(opinion);
        left < 0.0
    };
    opinions.iter().find(is_drawn).map(|opinion| opinion.action)
}
