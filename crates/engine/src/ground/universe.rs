//! Finds every fact and move that play might bring, without trusting `base` or `action`.
//!
//! This is reachability under the delete relaxation: it pretends that nothing is ever deleted and
//! that all facts can hold at once, and repeats to a fixpoint. Only the tables that read a relation
//! that grew are worked out again.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::bounds::Bounds;
use super::evaluator::{Evaluator, Grounded};
use crate::budget::Obstacle;
use crate::plan::GameProcedures;
use crate::terms::{TermId, Terms};

const MAX_FACTS: usize = 100_000;
const MAX_MOVES: usize = 400_000;

pub struct Universe {
    /// Those within the bounds come first.
    pub facts: Vec<TermId>,
    pub within_bounds: usize,
    /// By seat.
    pub moves: Vec<Vec<TermId>>,
}

pub fn discover(
    evaluator: &mut Evaluator<'_>,
    procedures: &GameProcedures,
    seats: &[TermId],
    sampled: &[TermId],
    bounds: &Bounds,
) -> Grounded<Universe> {
    let mut facts = Vec::new();
    let mut beyond = Vec::new();
    let mut moves = vec![Vec::new(); seats.len()];
    let mut known_facts = FxHashSet::default();
    let mut known_moves = FxHashSet::default();
    let mut new_facts: Vec<_> = sampled.iter().copied().filter(|&fact| known_facts.insert(fact)).collect();
    loop {
        new_facts.iter().for_each(|&fact| evaluator.allow_fact(fact));
        facts.append(&mut new_facts);
        let legal = seats
            .iter()
            .map(|&seat| evaluator.ask(procedures.legal, &[seat]))
            .collect::<Grounded<Vec<_>>>()?;
        for ((&seat, found), moves) in seats.iter().zip(legal).zip(&mut moves) {
            for action in
                found.iter().map(|(values, _)| values[0]).filter(|&action| known_moves.insert((seat, action)))
            {
                evaluator.allow_move(seat, action);
                moves.push(action);
            }
        }
        if known_moves.len() > MAX_MOVES {
            return Err(Obstacle::TooLarge("possible moves"));
        }
        for &addition in &procedures.additions {
            let found = evaluator.ask(addition, &[])?;
            for fact in found.iter().map(|(values, _)| values[0]).filter(|&fact| known_facts.insert(fact)) {
                if bounds.admit(fact, &evaluator.values.terms) { &mut new_facts } else { &mut beyond }
                    .push(fact);
            }
        }
        if known_facts.len() > MAX_FACTS {
            return Err(Obstacle::TooLarge("possible facts"));
        } else if new_facts.is_empty() {
            break;
        }
    }
    for list in moves.iter_mut().chain([&mut facts, &mut beyond]) {
        list.sort_by(|&a, &b| natural_order(a, b, &evaluator.values.terms));
    }
    Ok(Universe { within_bounds: facts.len(), facts: [facts, beyond].concat(), moves })
}

/// By functor, then by arguments, with numbers in their own order: neighbours stay together.
pub fn natural_order(left: TermId, right: TermId, terms: &Terms) -> Ordering {
    let key = |id| (terms.number(id).unwrap_or(f64::INFINITY), terms.name(id), terms.args(id).len());
    key(left).partial_cmp(&key(right)).unwrap_or(Ordering::Equal).then_with(|| {
        let difference = terms.args(left).iter().zip(terms.args(right)).find(|(a, b)| a != b);
        difference.map_or(Ordering::Equal, |(&a, &b)| crate::deep(|| natural_order(a, b, terms)))
    })
}
