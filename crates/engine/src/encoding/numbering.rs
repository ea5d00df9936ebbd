//! Some terms, numbered from 0.

use rustc_hash::FxHashMap;

use crate::terms::TermId;

pub struct Numbering {
    pub terms: Vec<TermId>,
    numbers: FxHashMap<TermId, usize>,
}

impl Numbering {
    pub fn new(terms: Vec<TermId>) -> Self {
        Self { numbers: terms.iter().copied().zip(0..).collect(), terms }
    }

    #[inline]
    pub fn number(&self, term: TermId) -> Option<usize> {
        self.numbers.get(&term).copied()
    }
}
