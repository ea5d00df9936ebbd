//! A hash index with linear probing that is never rehashed, so that filling it never
//! pauses a search for long.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// Maps 64-bit hashes to numbers. When it fills, a larger table is added beside it.
#[derive(Default)]
pub struct HashIndex {
    /// A bucket has the hash's high half, and the number plus one.
    tables: Vec<Vec<u64>>,
    room: usize,
}

pub fn hash_of(key: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(key);
    // The top bit is cleared so that probing cannot overflow.
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) >> 1
}

impl HashIndex {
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
