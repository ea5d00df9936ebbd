//! The set behind every table, index and join.

use super::{TermId, hash_ids, same_ids};

/// Up to this many tuples, a scan beats hashing.
const SCAN_LIMIT: usize = 4;

/// Distinct tuples of one width, numbered in the order of insertion.
#[derive(Clone, Default)]
pub struct Tuples {
    width: usize,
    len: usize,
    values: Vec<TermId>,
    /// Open addressing; a bucket holds a tuple's number plus one. Empty up to `SCAN_LIMIT`.
    buckets: Vec<u32>,
}

impl Tuples {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Empties the set but keeps its memory.
    pub fn reset(&mut self, width: usize) {
        self.width = width;
        self.len = 0;
        self.values.clear();
        self.buckets.clear();
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> &[TermId] {
        &self.values[number * self.width..][..self.width]
    }

    /// All tuples, end to end.
    pub fn values(&self) -> &[TermId] {
        &self.values
    }

    #[inline(always)]
    pub fn find(&self, tuple: &[TermId]) -> Option<usize> {
        self.probe(tuple).ok()
    }

    /// The tuple's number, and whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, tuple: &[TermId]) -> (usize, bool) {
        debug_assert_eq!(tuple.len(), self.width);
        let bucket = match self.probe(tuple) {
            Ok(number) => return (number, false),
            Err(bucket) => bucket,
        };
        self.values.extend(tuple.iter().copied());
        self.len += 1;
        if self.len > SCAN_LIMIT {
            if self.len * 2 > self.buckets.len() {
                self.rehash();
            } else {
                self.buckets[bucket] = self.len as u32;
            }
        }
        (self.len - 1, true)
    }

    /// The tuple's number, or the free bucket where it belongs.
    #[inline(always)]
    fn probe(&self, tuple: &[TermId]) -> Result<usize, usize> {
        if self.buckets.is_empty() {
            return (0..self.len).find(|&number| same_ids(self.get(number), tuple)).ok_or(0);
        }
        let mut bucket = self.home(tuple);
        while let Some(number) = (self.buckets[bucket] as usize).checked_sub(1) {
            if same_ids(self.get(number), tuple) {
                return Ok(number);
            }
            bucket = (bucket + 1) & (self.buckets.len() - 1);
        }
        Err(bucket)
    }

    #[inline(always)]
    fn home(&self, tuple: &[TermId]) -> usize {
        (hash_ids(0, tuple) >> (self.buckets.len().leading_zeros() + 1)) as usize
    }

    #[cold]
    fn rehash(&mut self) {
        self.buckets.clear();
        self.buckets.resize((self.len * 6).next_power_of_two(), 0);
        for number in 0..self.len {
            let mut bucket = self.home(self.get(number));
            while self.buckets[bucket] != 0 {
                bucket = (bucket + 1) & (self.buckets.len() - 1);
            }
            self.buckets[bucket] = number as u32 + 1;
        }
    }
}
