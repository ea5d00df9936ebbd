//! Keeps the search for possible facts finite when rules count or nest without limit.
//!
//! A bound is a guess, never trusted: a fact beyond it still gets a bit in the state, and a state
//! with such a bit set goes to the interpreter. A wrong guess costs only speed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::terms::{TermId, Terms};

/// How far past the sampled values a counter without a declaration is followed, at the least.
const MARGIN: f64 = 12.0;
const MAX_WRITTEN_LIMIT: f64 = 1000.0;
/// How many times the largest known fact's size a fact may have.
const SIZE_FACTOR: u32 = 2;

/// An argument's place: the functor and arity around it, and its position.
type Place = (TermId, usize, usize);

struct Range {
    low: f64,
    high: f64,
    is_declared: bool,
}

pub struct Bounds {
    known: FxHashSet<TermId>,
    /// `None` if the rules make no new symbols.
    ranges: Option<FxHashMap<Place, Range>>,
    /// Symbols from this id on were made during play.
    written_terms: usize,
    max_size: u32,
}

fn for_each_symbol(term: TermId, terms: &Terms, visit: &mut impl FnMut(Place, TermId)) {
    let args = terms.args(term);
    for (position, &arg) in args.iter().enumerate() {
        match terms.args(arg) {
            [] => visit((terms.functor(term), args.len(), position), arg),
            _ => crate::deep(|| for_each_symbol(arg, terms, visit)),
        }
    }
}

impl Bounds {
    pub fn new(
        declared: &[TermId],
        sampled: &[TermId],
        invents_symbols: bool,
        is_well_sampled: bool,
        written_terms: usize,
        terms: &Terms,
    ) -> Self {
        let mut ranges: FxHashMap<Place, Range> = FxHashMap::default();
        for (facts, is_declared) in [(declared, true), (sampled, false)] {
            for &fact in facts {
                for_each_symbol(fact, terms, &mut |place, symbol| {
                    if let Some(value) = terms.number(symbol) {
                        let range =
                            ranges.entry(place).or_insert(Range { low: value, high: value, is_declared });
                        // A declaration that play has broken says nothing.
                        range.is_declared &= is_declared || (range.low..=range.high).contains(&value);
                        range.low = range.low.min(value);
                        range.high = range.high.max(value);
                    }
                });
            }
        }
        let written = (0..written_terms).filter_map(|id| terms.number(TermId::from_index(id)));
        let largest_written = written.filter(|&number| number <= MAX_WRITTEN_LIMIT).fold(0.0, f64::max);
        for range in ranges.values_mut().filter(|range| !range.is_declared) {
            // The samples may have been cut short, and a long count is likely to end at a number that the rules name.
            if !is_well_sampled && range.high - range.low > MARGIN {
                range.high = range.high.max(largest_written);
            }
            let margin =
                (range.high - range.low).clamp(MARGIN, 20.0 * MARGIN).max((range.high - range.low) / 2.0);
            range.low -= margin;
            range.high += margin;
        }
        let known: FxHashSet<_> = declared.iter().chain(sampled).copied().collect();
        let largest = known.iter().map(|&fact| terms.size(fact)).max().unwrap_or(0);
        Self {
            known,
            ranges: invents_symbols.then_some(ranges),
            written_terms,
            max_size: largest.max(6) * SIZE_FACTOR,
        }
    }

    pub fn admit(&self, fact: TermId, terms: &Terms) -> bool {
        let mut is_within = terms.size(fact) <= self.max_size;
        if let Some(ranges) = &self.ranges {
            for_each_symbol(fact, terms, &mut |place, symbol| {
                is_within &= match (terms.number(symbol), ranges.get(&place)) {
                    (Some(value), Some(range)) if value.fract() == 0.0 => {
                        (range.low..=range.high).contains(&value)
                    }
                    (Some(value), None) if value.fract() == 0.0 && (0.0..=100.0).contains(&value) => true,
                    _ => symbol.index() < self.written_terms,
                };
            });
        }
        is_within || self.known.contains(&fact)
    }
}
