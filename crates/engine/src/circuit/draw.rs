//! Draws an exactly uniform number below a different bound in each lane.

use rand_core::RngCore;

use crate::kernel::{Block, Vector};
use crate::random::Random;

/// No two pairs of these are the same distance apart, modulo 64.
const RULER: [u32; 8] = [0, 1, 3, 8, 19, 25, 29, 52];

/// Eight streams of xoroshiro128++, one in each word.
pub struct LaneRandom<V>([V; 2]);

impl<V: Vector> LaneRandom<V> {
    #[inline(always)]
    pub fn new(seeder: &mut Random) -> Self {
        let [a, b]: [Block; 2] = std::array::from_fn(|_| std::array::from_fn(|_| seeder.next_u64()));
        Self([V::load(&a), V::load(&b)])
    }

    #[inline(always)]
    fn next(&mut self) -> V {
        let [a, b] = self.0;
        let mixed = a ^ b;
        self.0 = [a.rotate(49) ^ mixed ^ (mixed << 21), mixed.rotate(28)];
        (a + b).rotate(17) + a
    }

    /// Sets `index` to a number from 0 to `last` in each live lane. Both are digits, lowest first.
    #[inline(always)]
    pub fn draw(&mut self, last: &[Block], live: V, index: &mut [Block]) {
        let mut width = last.len();
        while width > 0 && !(V::load(&last[width - 1]) & live).any() {
            width -= 1;
            index[width] = Block::default();
        }
        let last = &last[..width];
        let index = &mut index[..width];
        // With a constant width, the digits stay in registers.
        match width {
            0 => {}
            1 => self.draw_digits::<1>(last, live, index),
            2 => self.draw_digits::<2>(last, live, index),
            3 => self.draw_digits::<3>(last, live, index),
            4 => self.draw_digits::<4>(last, live, index),
            5 => self.draw_digits::<5>(last, live, index),
            6 => self.draw_digits::<6>(last, live, index),
            7..=8 => self.draw_digits::<8>(last, live, index),
            _ => self.draw_digits::<17>(last, live, index),
        }
    }

    /// Rejection sampling: each lane tries numbers as wide as its own bound until one is in range.
    ///
    /// The slowest of 512 lanes needs about nine tries, so one random word serves eight, rotated
    /// by the ruler's marks and combined with the try before. No lane meets a bit twice, so its
    /// draw is exact. Two lanes share at most one bit of the word, which each hides behind a bit
    /// of its own, so any two lanes are independent.
    #[inline(always)]
    fn draw_digits<const WIDTH: usize>(&mut self, last: &[Block], live: V, index: &mut [Block]) {
        let zero = V::from(0);
        let mut complement = [zero; WIDTH];
        let mut mask = [zero; WIDTH];
        let mut drawn = [zero; WIDTH];
        let mut noise = [zero; WIDTH];
        let mut higher = zero;
        for place in (0..WIDTH).rev() {
            complement[place] = if place < last.len() { !(V::load(&last[place]) & live) } else { !zero };
            higher = higher | !complement[place];
            mask[place] = higher;
            drawn[place] = self.next() & higher;
        }
        let mut rejected = exceeds(&drawn, &complement);
        while rejected.any() {
            for word in &mut noise {
                *word = self.next();
            }
            // Written out, so that each rotation is a constant.
            macro_rules! try_again {
                ($($mark:literal)*) => {$(
                    for place in 0..WIDTH {
                        drawn[place] = drawn[place] ^ (noise[place].rotate(RULER[$mark]) & mask[place] & rejected);
                    }
                    rejected = exceeds(&drawn, &complement);
                )*};
            }
            // A wasted try costs less than a mispredicted branch, so there are few tests.
            try_again!(0 1 2 3);
            if rejected.any() {
                try_again!(4 5 6 7);
            }
        }
        for (slot, digit) in index.iter_mut().zip(drawn) {
            *slot = digit.block();
        }
    }
}

/// A number is above a bound just when adding the bound's complement overflows.
#[inline(always)]
fn exceeds<V: Vector, const WIDTH: usize>(number: &[V; WIDTH], complement: &[V; WIDTH]) -> V {
    let mut carry = number[0] & complement[0];
    for place in 1..WIDTH {
        carry = carry.majority(number[place], complement[place]);
    }
    carry
}

#[cfg(test)]
mod tests {
    use rand_core::SeedableRng;

    use super::*;
    use crate::kernel::{Kernel, Task};

    const ROUNDS: usize = 2000;

    struct Histogram<'a> {
        bound: usize,
        /// Of the pairs of numbers that lanes `distance` apart drew.
        pairs: &'a mut Vec<f64>,
        distance: usize,
    }

    impl Task for Histogram<'_> {
        fn run<V: Vector>(self) {
            let last: Vec<Block> =
                (0..8).map(|place| [0_u64.wrapping_sub((self.bound as u64 - 1) >> place & 1); 8]).collect();
            let mut random = LaneRandom::<V>::new(&mut Random::seed_from_u64(self.bound as u64));
            for _ in 0..ROUNDS {
                let mut index = [Block::default(); 8];
                random.draw(&last, V::from(!0), &mut index);
                let number = |word: usize, bit: usize| {
                    (0..8).map(|place| (index[place][word] as usize >> bit & 1) << place).sum::<usize>()
                };
                for word in 0..8 {
                    self.pairs[number(word, 0) * self.bound + number(word, self.distance)] += 1.0;
                }
            }
        }
    }

    #[test]
    fn lanes_draw_uniformly_and_in_pairs_independently() {
        for (bound, distance) in [(2, 1), (3, 1), (5, 2), (9, 3), (17, 8), (33, 11)] {
            let mut pairs = vec![0.0; bound * bound];
            Kernel::Portable.run(Histogram { bound, pairs: &mut pairs, distance });
            let expected = (8 * ROUNDS) as f64 / pairs.len() as f64;
            let chi_square: f64 = pairs.iter().map(|seen| (seen - expected).powi(2) / expected).sum();
            let freedom = pairs.len() as f64 - 1.0;
            assert!(chi_square < freedom + 4.0 * (2.0 * freedom).sqrt(), "{bound}: {chi_square}");
        }
    }

    #[test]
    fn the_ruler_repeats_no_distance() {
        let distances: std::collections::HashSet<_> =
            RULER.iter().flat_map(|a| RULER.map(|b| a.wrapping_sub(b) % 64)).collect();
        assert_eq!(distances.len(), RULER.len() * (RULER.len() - 1) + 1);
    }
}
