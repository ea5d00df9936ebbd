//! The transposition table: a fixed array in which deep and recent results displace others.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anygame_engine::State;

use super::Finding;

/// The table starts with this many entries, and grows between searches as it fills.
const FIRST_SIZE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub finding: Finding,
    pub bound: Bound,
    pub depth: u16,
    /// The place of the best choice.
    pub best: u32,
}

/// The key and an entry, as plain words, so that the system can hand out zeroed pages lazily.
type Packed = [u64; 4];

pub struct Table {
    slots: Vec<Packed>,
    max_size: usize,
    stored: usize,
    generation: u8,
}

/// A state is known only by this, so it must be well mixed. Two in 2^64 are mistaken for each other.
pub fn key_of(state: &State) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(state.words()) | 1
}

fn pair(low: f32, high: f32) -> u64 {
    u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32
}

impl Table {
    pub fn new(memory: usize) -> Self {
        let max_size = 1 << (memory / 4 * 3 / size_of::<Packed>()).max(2).ilog2();
        Self { slots: vec![[0; 4]; FIRST_SIZE.min(max_size)], max_size, stored: 0, generation: 0 }
    }

    /// Ages what is stored. A crowded table is given up for a larger one: rehashing would take too long.
    pub fn renew(&mut self) {
        self.generation = self.generation.wrapping_add(1);
        if std::mem::take(&mut self.stored) > self.slots.len() / 2 && self.slots.len() < self.max_size {
            let size = (self.slots.len() * 8).min(self.max_size);
            crate::search::discard(std::mem::replace(&mut self.slots, vec![[0; 4]; size]));
        }
    }

    fn bucket(&self, key: u64) -> usize {
        (key >> 8) as usize & (self.slots.len() - 2)
    }

    pub fn get(&self, key: u64) -> Option<Entry> {
        let &[_, limits, rest, labels] =
            self.slots[self.bucket(key)..][..2].iter().find(|slot| slot[0] == key)?;
        let [low, high, value] = [limits, limits >> 32, rest].map(|bits| f32::from_bits(bits as u32));
        let bound = [Bound::Exact, Bound::AtLeast, Bound::AtMost][usize::from((labels >> 16) as u8)];
        Some(Entry {
            finding: Finding { value, low, high },
            bound,
            depth: labels as u16,
            best: (rest >> 32) as u32,
        })
    }

    pub fn set(&mut self, key: u64, Entry { finding, bound, depth, best }: Entry) {
        let (bucket, generation) = (self.bucket(key), self.generation);
        let [first, second] = [self.slots[bucket], self.slots[bucket + 1]];
        let is_dearer = (first[3] >> 24) as u8 == generation && first[3] as u16 > depth;
        let place = bucket + usize::from(first[0] != key && (second[0] == key || is_dearer));
        let labels = u64::from(depth) | (bound as u64) << 16 | u64::from(generation) << 24;
        self.stored += 1;
        self.slots[place] =
            [key, pair(finding.low, finding.high), pair(finding.value, f32::from_bits(best)), labels];
    }
}
