//! Final move selection: from a search's statistics to one move.

use anygame_engine::Move;
use anygame_engine::random::{Random, fraction};

use crate::math::exp2;
use crate::search::MoveStats;

/// A mixed strategy leaves out the moves tried less than this share as often as the most visited.
/// Their visits came from exploring.
const MIN_VISIT_SHARE: f64 = 0.15;

/// The robust child: the move searched most, unless another is proved to be at least as good as it seems.
/// A proved loss must be better than that, since a move that only seems as bad may yet escape.
pub fn best_move(moves: &[MoveStats]) -> Option<Move> {
    let proved = highest(moves, |stats| Some((stats.value, stats.proof?.preference(), stats.visits)));
    let open = highest(moves, |stats| stats.proof.is_none().then_some((stats.visits, stats.value)));
    let Some((proved, open)) = proved.zip(open) else { return proved.or(open).map(|stats| stats.action) };
    let is_loss = proved.proof.is_some_and(|proof| proof.is_loss);
    let is_open_better = if is_loss { open.value >= proved.value } else { open.value > proved.value };
    Some(if is_open_better { open.action } else { proved.action })
}

/// Of the moves that have a key, the first with the highest.
pub fn highest<K: PartialOrd>(
    moves: &[MoveStats],
    key: impl Fn(&MoveStats) -> Option<K>,
) -> Option<&MoveStats> {
    let keyed = moves.iter().filter(|stats| key(stats).is_some());
    keyed.reduce(|best, other| if key(other) > key(best) { other } else { best })
}

/// A mixed strategy in proportion to visits, which an opponent who moves at the same time cannot foresee.
pub fn sample_by_visits(moves: &[MoveStats], random: &mut Random) -> Option<Move> {
    let most = moves.iter().map(|stats| stats.visits).reduce(f64::max)?;
    sample(moves, random, |stats| if stats.visits >= MIN_VISIT_SHARE * most { stats.visits } else { 0.0 })
}

/// Softmax over the values, so that a weak level makes small mistakes more often than large ones.
pub fn sample_softmax(moves: &[MoveStats], temperature: f64, random: &mut Random) -> Option<Move> {
    let values = moves.iter().map(|stats| stats.value);
    let worst = values.clone().reduce(f64::min)?;
    let best = values.reduce(f64::max)?;
    let scale = temperature * (best - worst).max(f64::MIN_POSITIVE);
    sample(moves, random, |stats| exp2((stats.value - best) / scale))
}

fn sample(moves: &[MoveStats], random: &mut Random, weight: impl Fn(&MoveStats) -> f64) -> Option<Move> {
    let mut left = fraction(random) * moves.iter().map(&weight).sum::<f64>();
    let is_drawn = |stats: &&MoveStats| {
        left -= weight(stats);
        left < 0.0
    };
    moves.iter().find(is_drawn).map(|stats| stats.action)
}
