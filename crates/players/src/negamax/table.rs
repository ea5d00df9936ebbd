//! A transposition table that threads share without locks, since an entry is one word.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anygame_engine::{in_huge_pages, prefetch};

/// How a stored score relates to what a search with a full window would have found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exact = 1,
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub score: i32,
    /// The place of the best move. Only its low bits are kept.
    pub choice: usize,
    pub depth: i32,
    pub bound: Bound,
}

// From its lowest bit a word has the score, and then these.
const CHOICE: u32 = 16;
const DEPTH: u32 = 28;
const BOUND: u32 = 35;
const GENERATION: u32 = 37;
const CHECK: u32 = 40;

fn field(word: u64, first: u32, end: u32) -> u64 {
    word >> first & ((1 << (end - first)) - 1)
}

pub struct SharedTable {
    /// In pairs: the first of each prefers depth, and the second takes any entry.
    words: Vec<AtomicU64>,
}

impl SharedTable {
    pub fn new(bytes: usize) -> Self {
        let count = 1 << (bytes / 8).max(2).ilog2();
        let mut words = in_huge_pages(count);
        words.resize_with(count, AtomicU64::default);
        Self { words }
    }

    #[inline]
    fn pair(&self, key: u64) -> &[AtomicU64] {
        &self.words[key as usize & (self.words.len() - 2)..][..2]
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.pair(key)[0]);
    }

    #[inline]
    pub fn probe(&self, key: u64) -> Option<Entry> {
        let word =
            self.pair(key).iter().map(|word| word.load(Relaxed)).find(|word| (word ^ key) >> CHECK == 0)?;
        let bound = [None, Some(Bound::Exact), Some(Bound::Lower), Some(Bound::Upper)];
        Some(Entry {
            score: (word as i16).into(),
            choice: field(word, CHOICE, DEPTH) as usize,
            depth: field(word, DEPTH, BOUND) as i32,
            bound: bound[field(word, BOUND, GENERATION) as usize]?,
        })
    }

    #[inline]
    pub fn store(&self, key: u64, entry: Entry, generation: u64) {
        let pair = self.pair(key);
        let generation = field(generation, 0, CHECK - GENERATION);
        let first = pair[0].load(Relaxed);
        let is_first_kept = (first ^ key) >> CHECK != 0
            && field(first, GENERATION, CHECK) == generation
            && field(first, DEPTH, BOUND) > entry.depth as u64;
        let word = u64::from(entry.score as u16)
            | field(entry.choice as u64, 0, DEPTH - CHOICE) << CHOICE
            | (entry.depth as u64) << DEPTH
            | (entry.bound as u64) << BOUND
            | generation << GENERATION
            | key >> CHECK << CHECK;
        pair[usize::from(is_first_kept)].store(word, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_entry_outlasts_shallow_ones_until_the_next_search() {
        let table = SharedTable::new(16);
        let entry = |depth| Entry { score: -29_990, choice: 4000, depth, bound: Bound::Upper };
        let keys = [1 << 50, 2 << 50, 3 << 50];
        keys.into_iter().zip([120, 1, 2]).for_each(|(key, depth)| table.store(key, entry(depth), 7));
        assert_eq!(keys.map(|key| table.probe(key)), [Some(entry(120)), None, Some(entry(2))]);
        table.store(keys[1], entry(1), 8);
        assert_eq!(keys.map(|key| table.probe(key)), [None, Some(entry(1)), Some(entry(2))]);
    }
}
