//! Interns states, which is how searches detect transpositions.

use crate::hash_index::{HashIndex, hash_of};
use crate::memory::skip_middling_sizes;

/// A set of states, numbered in the order in which they came.
#[derive(Default)]
pub struct StateSet {
    words: Vec<u64>,
    /// Where each state's words end.
    ends: Vec<u32>,
    index: HashIndex,
}

impl StateSet {
    pub fn bytes(&self) -> usize {
        8 * self.words.len() + 4 * self.ends.len() + self.index.bytes()
    }

    pub fn words(&self, number: u32) -> &[u64] {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.words[start as usize..self.ends[number as usize] as usize]
    }

    pub fn find(&self, words: &[u64]) -> Option<u32> {
        self.index.find(hash_of(words), |number| self.words(number) == words)
    }

    /// Adds a state that is not yet in the set.
    pub fn add(&mut self, words: &[u64]) -> u32 {
        let number = self.ends.len() as u32;
        skip_middling_sizes(&mut self.words);
        skip_middling_sizes(&mut self.ends);
        self.words.extend_from_slice(words);
        self.ends.push(self.words.len() as u32);
        self.index.insert(hash_of(words), number);
        number
    }
}
