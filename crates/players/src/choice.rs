//! Final move selection: from a search's statistics to one move.

use anygame_engine::random::{Random, below, fraction};
use anygame_engine::{Game, Move, Role, Turn};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::math::exp2;
use crate::search::{MoveStats, Search};

/// A mixed strategy leaves out the moves tried less than this share as often as the most visited.
/// Their visits came from exploring.
const MIN_VISIT_SHARE: f64 = 0.5;
/// It also leaves out those whose values fall short by more than this many standard errors.
const MAX_SHORTFALL: f64 = 1.0;

/// The seats in which a player, and not chance, has more than one move.
pub fn deciding_seats(game: &Game, turn: &Turn) -> SmallVec<[usize; 2]> {
    let decides = |&seat: &usize| turn.seat(seat).1.len() > 1 && !game.is_chance(turn.seat(seat).0);
    (0..turn.seats().len()).filter(decides).collect()
}

/// Whether chance has a choice, or two players have at once.
pub fn has_joint_choice(game: &Game, turn: &Turn) -> bool {
    turn.choosers().count() > deciding_seats(game, turn).len().min(1)
}

/// Several searches' statistics for each legal move that was tried: visits add up, and values are weighted by them.
pub fn merge_stats(reported: impl IntoIterator<Item = MoveStats>, legal: &[Move]) -> Vec<MoveStats> {
    let unvisited = |&action| MoveStats { action, visits: 0.0, value: 0.0, proof: None };
    let mut merged: Vec<_> = legal.iter().map(unvisited).collect();
    let places: FxHashMap<Move, usize> = legal.iter().copied().zip(0..).collect();
    for stats in reported {
        let Some(&place) = places.get(&stats.action) else { continue };
        let total = &mut merged[place];
        total.visits += stats.visits;
        if stats.proof.is_some_and(|new| total.proof.is_none_or(|old| new.steps < old.steps)) {
            total.value = stats.value;
            total.proof = stats.proof;
        } else if total.proof.is_none() && stats.visits > 0.0 {
            total.value += (stats.value - total.value) * stats.visits / total.visits;
        }
    }
    merged.retain(|stats| stats.visits > 0.0 || stats.proof.is_some());
    merged
}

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

/// The move that a search on one thread has settled on, or any if it has found none.
pub fn chosen_move(search: &dyn Search, role: Role, legal: &[Move], random: &mut Random) -> Move {
    let choice = match search.mixed_strategy(role) {
        Some(mixed) => sample(&mixed, random, |&(_, share)| share).map(|&(action, _)| action),
        None => best_move(&search.move_stats(role)),
    };
    choice.filter(|action| legal.contains(action)).unwrap_or_else(|| legal[below(random, legal.len())])
}

/// Of the moves that have a key, the first with the highest.
pub fn highest<K: PartialOrd>(
    moves: &[MoveStats],
    key: impl Fn(&MoveStats) -> Option<K>,
) -> Option<&MoveStats> {
    let keyed = moves.iter().filter(|stats| key(stats).is_some());
    keyed.reduce(|best, other| if key(other) > key(best) { other } else { best })
}

/// A mixed strategy over the moves that the search cannot tell from its favourite, in proportion to their visits.
/// `deviation` is that of one visit's value.
pub fn among_the_best(moves: &[MoveStats], deviation: f64) -> Vec<(Move, f64)> {
    let Some(best) = highest(moves, |stats| Some(stats.visits)) else { return Vec::new() };
    let is_kept = |stats: &&MoveStats| {
        let error = deviation * (1.0 / stats.visits + 1.0 / best.visits).sqrt();
        stats.visits >= MIN_VISIT_SHARE * best.visits && best.value - stats.value <= MAX_SHORTFALL * error
    };
    let total: f64 = moves.iter().filter(is_kept).map(|stats| stats.visits).sum();
    moves.iter().filter(is_kept).map(|stats| (stats.action, stats.visits / total)).collect()
}

/// Softmax over the values, so that a weak level makes small mistakes more often than large ones.
pub fn sample_softmax(moves: &[MoveStats], temperature: f64, random: &mut Random) -> Option<Move> {
    let values = moves.iter().map(|stats| stats.value);
    let worst = values.clone().reduce(f64::min)?;
    let best = values.reduce(f64::max)?;
    let scale = temperature * (best - worst).max(f64::MIN_POSITIVE);
    sample(moves, random, |stats| exp2((stats.value - best) / scale)).map(|stats| stats.action)
}

/// One of the items, drawn by its weight.
pub fn sample<'a, T>(items: &'a [T], random: &mut Random, weight: impl Fn(&T) -> f64) -> Option<&'a T> {
    let mut left = fraction(random) * items.iter().map(&weight).sum::<f64>();
    items.iter().find(|item| {
        left -= weight(item);
        left < 0.0
    })
}
