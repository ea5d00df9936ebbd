//! How likely each of chance's moves is.

use smallvec::SmallVec;

use crate::random::{Random, below};
use crate::terms::{TermId, Terms};

pub const MAX_WEIGHT: u32 = 1_000_000;

/// The weight that a term stands for, unless it is no whole number within the limit.
pub fn weight(term: TermId, terms: &Terms) -> Option<u32> {
    let is_fit = |number: &f64| number.fract() == 0.0 && (0.0..=f64::from(MAX_WEIGHT)).contains(number);
    terms.number(term).filter(is_fit).map(|number| number as u32)
}

/// The weights of chance's legal moves, in their order. Not all are 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Odds {
    /// Empty if all are 1.
    weights: SmallVec<[u32; 8]>,
    total: usize,
}

impl Odds {
    pub fn even(count: usize) -> Self {
        Self { weights: SmallVec::new(), total: count }
    }

    pub(crate) fn weighted(weights: SmallVec<[u32; 8]>) -> Option<Self> {
        let total = weights.iter().map(|&weight| weight as usize).sum();
        (total > 0).then_some(Self { weights, total })
    }

    pub fn count(&self) -> usize {
        if self.weights.is_empty() { self.total } else { self.weights.len() }
    }

    pub fn probability(&self, place: usize) -> f64 {
        f64::from(self.weights.get(place).copied().unwrap_or(1)) / self.total as f64
    }

    /// The place of a move drawn by its weight.
    pub fn draw(&self, random: &mut Random) -> usize {
        let mut rest = below(random, self.total);
        let covers = |&weight: &u32| rest.checked_sub(weight as usize).map(|less| rest = less).is_none();
        self.weights.iter().position(covers).unwrap_or(rest)
    }
}
