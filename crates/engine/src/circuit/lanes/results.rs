//! Adds up the goals of the lanes' playouts, and counts them against the quota.

use super::{Batch, LANES, Lanes, has_lane, set_lanes};
use crate::kernel::{Block, Vector, transpose};
use crate::netlist::arithmetic::width;

impl Batch<'_> {
    fn sum_width(&self) -> usize {
        self.circuit.scale.width + width(self.rounds - 1)
    }

    pub(super) fn clear_results(&mut self) {
        let sum_count = self.circuit.roles * self.sum_width();
        let lanes = &mut *self.lanes;
        lanes.memory.slots()[self.circuit.slots.results.clone()].fill(Block::default());
        lanes.sums.clear();
        lanes.sums.resize(sum_count, Block::default());
        let count_from = self.rounds.wrapping_neg();
        lanes.rounds.clear();
        lanes.rounds.extend(
            (0..width(self.rounds - 1)).map(|place| [(count_from as u64 >> place & 1).wrapping_neg(); 8]),
        );
        lanes.unclaimed = (LANES * (self.rounds - 1)) as u32;
        lanes.codes.clear();
        lanes.codes.resize(self.starts.len() * self.circuit.roles, 0);
    }

    /// Adds the results of the finished lanes to their sums. Returns those with playouts left.
    #[inline(always)]
    pub(super) fn harvest<V: Vector>(&mut self, finished: V) -> V {
        if self.has_one_start() {
            return self.harvest_together(finished);
        }
        let code_width = self.circuit.scale.width;
        let sum_width = self.sum_width();
        if code_width > 0 && finished.any() {
            let results = &mut self.lanes.memory.slots()[self.circuit.slots.results.clone()];
            for (code, sum) in
                results.chunks_exact_mut(code_width).zip(self.lanes.sums.chunks_exact_mut(sum_width))
            {
                let (low, high) = sum.split_at_mut(code_width);
                let mut carry = V::from(0);
                for (digit, total) in code.iter_mut().zip(low) {
                    let a = V::load(&std::mem::take(digit));
                    let b = V::load(total);
                    *total = (a ^ b ^ carry).block();
                    carry = carry.majority(a, b);
                }
                increment(high, carry);
            }
        }
        finished & !increment(&mut self.lanes.rounds, finished)
    }

    /// Likewise, if no lane needs a sum or a quota of its own.
    #[inline(always)]
    fn harvest_together<V: Vector>(&mut self, finished: V) -> V {
        let Lanes { memory, codes, unclaimed, .. } = &mut *self.lanes;
        let results = &mut memory.slots()[self.circuit.slots.results.clone()];
        for (code, sum) in results.chunks_exact_mut(self.circuit.scale.width.max(1)).zip(codes) {
            for (place, digit) in code.iter_mut().enumerate() {
                *sum += u64::from(V::load(&std::mem::take(digit)).count()) << place;
            }
        }
        let claims = finished.count();
        let granted =
            if claims <= *unclaimed { finished } else { V::load(&first_lanes(finished.block(), *unclaimed)) };
        *unclaimed = unclaimed.saturating_sub(claims);
        granted
    }

    #[inline(always)]
    pub(super) fn add_up<V: Vector>(&mut self) {
        let sum_width = self.sum_width();
        let Lanes { codes, sums, .. } = &mut *self.lanes;
        if sum_width == 0 {
            return;
        }
        // One transposition puts several roles' sums side by side in a word for each lane.
        let roles_in_word = 64 / sum_width;
        for (group, digits) in sums.chunks(roles_in_word * sum_width).enumerate() {
            let mut rows = [V::from(0); 64];
            for (row, digit) in rows.iter_mut().zip(digits) {
                *row = V::load(digit);
            }
            transpose(&mut rows);
            let mut by_lane = [0; LANES];
            for (bit, row) in rows.into_iter().enumerate() {
                for (part, word) in row.block().into_iter().enumerate() {
                    by_lane[64 * part + bit] = word;
                }
            }
            for role in 0..digits.len() / sum_width {
                let sum = |word: &u64| word >> (role * sum_width) & ((1 << sum_width) - 1);
                let codes = codes[(group * roles_in_word + role) * self.starts.len()..][..self.starts.len()]
                    .iter_mut();
                match self.copies {
                    1 => codes.zip(&by_lane).for_each(|(code, lane)| *code = sum(lane)),
                    copies => codes
                        .zip(by_lane.chunks_exact(copies))
                        .for_each(|(code, lanes)| *code = lanes.iter().map(sum).sum()),
                }
            }
        }
    }
}

/// Adds 1 to a number in the given lanes, and returns those in which it overflows.
#[inline(always)]
fn increment<V: Vector>(digits: &mut [Block], mut carry: V) -> V {
    for digit in digits {
        let old = V::load(digit);
        *digit = (old ^ carry).block();
        carry = carry & old;
    }
    carry
}

#[cold]
fn first_lanes(lanes: Block, count: u32) -> Block {
    let mut first = Block::default();
    for lane in (0..LANES).filter(|&lane| has_lane(&lanes, lane)).take(count as usize) {
        set_lanes(&mut first, lane, 1);
    }
    first
}
