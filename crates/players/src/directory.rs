//! A hash index that is never rehashed, so that filling it never pauses a search for long.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Maps 64-bit hashes to numbers. When it fills, a larger table is added beside it.
#[derive(Default)]
pub struct Directory {
    /// A bucket has the hash's high half, and the number plus one.
    tables: Vec<Vec<u64>>,
    room: usize,
}

pub fn hash_of(key: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(key);
    // The top bit is cleared so that probing cannot overflow.
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) >> 1
}

/// An allocator copies a block of middling size to grow it, which can outlast a short clock's margin.
/// It remaps a large one, and unused room in that costs nothing. So an array skips the sizes between.
#[inline]
pub fn skip_middling_sizes<T>(array: &mut Vec<T>) {
    const MIDDLING: std::ops::Range<usize> = 128 << 10..33 << 20;
    if MIDDLING.contains(&(array.capacity() * size_of::<T>())) {
        array.reserve(MIDDLING.end.div_ceil(size_of::<T>()));
    }
}

impl Directory {
    pub fn bytes(&self) -> usize {
        self.tables.iter().map(|table| 8 * table.len()).sum()
    }

    pub fn find(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        self.tables.iter().rev().find_map(|table| {
            let buckets =
                (hash as usize..).map(|at| table[at & (table.len() - 1)]).take_while(|&bucket| bucket != 0);
            buckets
                .filter(|bucket| bucket >> 32 == hash >> 32)
                .map(|bucket| bucket as u32 - 1)
                .find(|&number| is_it(number))
        })
    }

    pub fn insert(&mut self, hash: u64, number: u32) {
        if self.room == 0 {
            let grown = |table: &Vec<u64>| table.len() * if table.len() < 1 << 22 { 4 } else { 1 };
            let size = self.tables.last().map_or(1 << 12, grown);
            self.tables.push(vec![0; size]);
            self.room = size / 2;
        }
        self.room -= 1;
        let Some(table) = self.tables.last_mut() else { return };
        let mask = table.len() - 1;
        if let Some(free) = (hash as usize & mask..).map(|at| at & mask).find(|&at| table[at] == 0) {
            table[free] = hash >> 32 << 32 | u64::from(number + 1);
        }
    }
}

/// A set of states, numbered in the order in which they came.
#[derive(Default)]
pub struct StateSet {
    words: Vec<u64>,
    /// Where each state's words end.
    ends: Vec<u32>,
    directory: Directory,
}

impl StateSet {
    pub fn bytes(&self) -> usize {
        8 * self.words.len() + 4 * self.ends.len() + self.directory.bytes()
    }

    pub fn words(&self, number: u32) -> &[u64] {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.words[start as usize..self.ends[number as usize] as usize]
    }

    pub fn find(&self, words: &[u64]) -> Option<u32> {
        self.directory.find(hash_of(words), |number| self.words(number) == words)
    }

    /// Adds a state that is not yet in the set.
    pub fn add(&mut self, words: &[u64]) -> u32 {
        let number = self.ends.len() as u32;
        skip_middling_sizes(&mut self.words);
        skip_middling_sizes(&mut self.ends);
        self.words.extend_from_slice(words);
        self.ends.push(self.words.len() as u32);
        self.directory.insert(hash_of(words), number);
        number
    }
}
