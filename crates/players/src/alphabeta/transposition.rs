//! The transposition table: a fixed array in which deep and recent results displace others.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::node::Node;
use super::score::{BoundedScore, Window};
use crate::memory::drop_in_background;

/// The table starts with this many entries, and grows between iterations as it fills.
const FIRST_SIZE: usize = 1 << 16;

/// How a stored estimate relates to what a search with a full window would have found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exact,
    Lower,
    Upper,
}

impl Bound {
    /// Of a value that a search with this window returned.
    pub fn of(value: f32, window: Window) -> Self {
        if value >= window.beta {
            Self::Lower
        } else if value <= window.alpha {
            Self::Upper
        } else {
            Self::Exact
        }
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub score: BoundedScore,
    pub bound: Bound,
    pub depth: u16,
    pub best_choice: u32,
}

impl Entry {
    /// The score to return without searching, if there is one. A proof holds at any depth.
    pub fn cutoff(self, depth: usize, window: Window) -> Option<BoundedScore> {
        let score = self.score;
        if score.is_exact() || score.low >= window.beta {
            return Some(BoundedScore { value: score.low, ..score });
        } else if score.high <= window.alpha {
            return Some(BoundedScore { value: score.high, ..score });
        }
        let is_decisive = match self.bound {
            Bound::Exact => true,
            Bound::Lower => score.value >= window.beta,
            Bound::Upper => score.value <= window.alpha,
        };
        (is_decisive && usize::from(self.depth) >= depth).then_some(score)
    }
}

/// A key and an entry. The table holds it as plain words, so that the system can hand out zeroed
/// pages lazily.
#[derive(Clone, Copy)]
struct Slot {
    key: u64,
    low_and_high: u64,
    value_and_choice: u64,
    /// From the lowest bit: 16 of depth, 8 of bound, 8 of generation, and 16 each of low and high steps.
    labels: u64,
}

type Words = [u64; 4];

impl Slot {
    fn new(key: u64, Entry { score, bound, depth, best_choice }: Entry, generation: u8) -> Self {
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        Self {
            key,
            low_and_high: join(score.low.to_bits(), score.high.to_bits()),
            value_and_choice: join(score.value.to_bits(), best_choice),
            labels: u64::from(depth)
                | (bound as u64) << 16
                | u64::from(generation) << 24
                | u64::from(score.low_steps) << 32
                | u64::from(score.high_steps) << 48,
        }
    }

    fn from_words([key, low_and_high, value_and_choice, labels]: Words) -> Self {
        Self { key, low_and_high, value_and_choice, labels }
    }

    fn words(self) -> Words {
        [self.key, self.low_and_high, self.value_and_choice, self.labels]
    }

    fn depth(self) -> u16 {
        self.labels as u16
    }

    fn generation(self) -> u8 {
        (self.labels >> 24) as u8
    }

    fn entry(self) -> Entry {
        Entry {
            score: BoundedScore {
                value: f32::from_bits(self.value_and_choice as u32),
                low: f32::from_bits(self.low_and_high as u32),
                high: f32::from_bits((self.low_and_high >> 32) as u32),
                low_steps: (self.labels >> 32) as u16,
                high_steps: (self.labels >> 48) as u16,
            },
            bound: [Bound::Exact, Bound::Lower, Bound::Upper][usize::from((self.labels >> 16) as u8)],
            depth: self.depth(),
            best_choice: (self.value_and_choice >> 32) as u32,
        }
    }
}

/// A node is known only by this, so it must be well mixed. Two in 2^64 are mistaken for each other.
/// It is odd, and so never that of an empty slot.
pub fn key_of(node: Node<'_>) -> u64 {
    let state_key = BuildHasherDefault::<DefaultHasher>::new().hash_one(node.state.words()) | 1;
    state_key.wrapping_mul(2 * node.own_move.map_or(0, |own| own as u64 + 1) + 1)
}

/// Two-tier replacement: a bucket's first slot prefers depth, and its second always takes a new entry.
pub struct TranspositionTable {
    slots: Vec<Words>,
    max_size: usize,
    /// In this generation.
    stored: usize,
    generation: u8,
}

impl TranspositionTable {
    pub fn new(memory: usize) -> Self {
        let max_size = 1 << (memory / 4 * 3 / size_of::<Words>()).max(2).ilog2();
        Self { slots: vec![[0; 4]; FIRST_SIZE.min(max_size)], max_size, stored: 0, generation: 0 }
    }

    /// Ages what is stored. A crowded table is given up for a larger one: rehashing would take too long.
    pub fn next_generation(&mut self) {
        self.generation = self.generation.wrapping_add(1);
        if std::mem::take(&mut self.stored) > self.slots.len() / 2 && self.slots.len() < self.max_size {
            let size = (self.slots.len() * 8).min(self.max_size);
            drop_in_background(std::mem::replace(&mut self.slots, vec![[0; 4]; size]));
        }
    }

    pub fn clear(&mut self) {
        let empty = vec![[0; 4]; self.slots.len()];
        drop_in_background(std::mem::replace(&mut self.slots, empty));
    }

    fn bucket(&self, key: u64) -> usize {
        (key >> 8) as usize & (self.slots.len() - 2)
    }

    pub fn probe(&self, key: u64) -> Option<Entry> {
        let bucket = &self.slots[self.bucket(key)..][..2];
        bucket.iter().copied().map(Slot::from_words).find(|slot| slot.key == key).map(Slot::entry)
    }

    pub fn store(&mut self, key: u64, entry: Entry) {
        let bucket = self.bucket(key);
        let first = Slot::from_words(self.slots[bucket]);
        let second = Slot::from_words(self.slots[bucket + 1]);
        let is_first_deeper = first.generation() == self.generation && first.depth() > entry.depth;
        let place = bucket + usize::from(first.key != key && (second.key == key || is_first_deeper));
        self.stored += 1;
        self.slots[place] = Slot::new(key, entry, self.generation).words();
    }
}
