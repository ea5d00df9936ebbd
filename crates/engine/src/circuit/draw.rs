//! Draws an exactly uniform number below a different bound in each lane.

use rand_core::RngCore;

use crate::kernel::{Block, Vector};
use crate::random::Random;

/// No two pairs of these are the same distance apart, modulo 64.
const RULER: [usize; 8] = [0, 1, 3, 8, 19, 25, 29, 52];
/// A wasted try costs less than a mispredicted branch.
const TRIES_BETWEEN_TESTS: usize = 4;
/// Enough for the most moves that a circuit may have, each with the highest weight.
const MAX_DIGITS: usize = 40;

/// Random blocks are made this many at a time, with the generator in registers.
const STOCK: usize = 48;

#[repr(align(64))]
struct Stock([Block; STOCK]);

/// Eight streams of the Small Fast Chaotic generator (SFC64), one in each word.
pub struct LaneRandom<V> {
    state: [V; 4],
    stock: Stock,
    used: usize,
}

impl<V: Vector> LaneRandom<V> {
    #[inline(always)]
    pub fn new(seeder: &mut Random) -> Self {
        let [a, b, c]: [Block; 3] = std::array::from_fn(|_| std::array::from_fn(|_| seeder.next_u64()));
        let state = [V::load(&a), V::load(&b), V::load(&c), V::from(1)];
        Self { state, stock: Stock([Block::default(); STOCK]), used: STOCK }
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> &[Block] {
        if self.used + count > STOCK {
            let [mut a, mut b, mut c, mut counter] = self.state;
            for block in &mut self.stock.0 {
                let result = a + b + counter;
                [a, b, c, counter] =
                    [b ^ (b >> 11), c + (c << 3), c.rotate(24) + result, counter + V::from(1)];
                *block = result.block();
            }
            self.state = [a, b, c, counter];
            self.used = 0;
        }
        self.used += count;
        &self.stock.0[self.used - count..self.used]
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
            9..=19 => self.draw_digits::<19>(last, live, index),
            _ => self.draw_digits::<MAX_DIGITS>(last, live, index),
        }
    }

    /// Rejection sampling: each lane tries numbers as wide as its own bound until one is in range.
    ///
    /// The slowest of 512 lanes needs about nine tries, so one random block for each digit serves eight. A try reads
    /// the blocks from the byte at one of the ruler's marks, and is combined with the try before. No lane meets a bit
    /// twice, so its draw is exact. Two lanes share bits in at most one try of each, and each hides them behind bits
    /// of its own, so any two lanes are independent.
    #[inline(always)]
    fn draw_digits<const WIDTH: usize>(&mut self, last: &[Block], live: V, index: &mut [Block]) {
        let zero = V::from(0);
        let mut bound = Bound { ones: [zero; WIDTH], zeros: [zero; WIDTH] };
        let mut higher = zero;
        for place in (0..WIDTH).rev() {
            bound.ones[place] = if place < last.len() { V::load(&last[place]) & live } else { zero };
            bound.zeros[place] = higher & !bound.ones[place];
            higher = higher | bound.ones[place];
        }
        // A try is kept as the digits in which it differs from the bound, which are just as random.
        let mut differences = [zero; WIDTH];
        let mut rejected = zero;
        for (place, (differs, block)) in differences.iter_mut().zip(self.take(WIDTH)).enumerate() {
            *differs = V::load(block);
            rejected = bound.compare(place, *differs, rejected);
        }
        while rejected.any() {
            let noise = self.take(WIDTH + 1);
            for marks in RULER.as_chunks::<TRIES_BETWEEN_TESTS>().0 {
                for &mark in marks {
                    let mut is_greater = zero;
                    // The bound is best read from memory each time, which leaves the registers to the try.
                    let bound = std::hint::black_box(&bound);
                    for (place, differs) in differences.iter_mut().enumerate() {
                        *differs = *differs ^ (V::load_from(&noise[place..], mark) & rejected);
                        is_greater = bound.compare(place, *differs, is_greater);
                    }
                    rejected = is_greater;
                }
                if !rejected.any() {
                    break;
                }
            }
        }
        for (place, digit) in index.iter_mut().enumerate().take(WIDTH) {
            *digit = differences[place].select(bound.zeros[place], bound.ones[place]).block();
        }
    }
}

/// The digits of each lane's highest number. Its leading zeros are in neither.
struct Bound<V, const WIDTH: usize> {
    ones: [V; WIDTH],
    zeros: [V; WIDTH],
}

impl<V: Vector, const WIDTH: usize> Bound<V, WIDTH> {
    /// Whether a number's digits up to `place` are greater than the bound's. The highest that differs decides.
    #[inline(always)]
    fn compare(&self, place: usize, differs: V, is_greater_below: V) -> V {
        (is_greater_below & !(differs & self.ones[place])) | (differs & self.zeros[place])
    }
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
                let number = |lane: usize| {
                    (0..8)
                        .map(|place| (index[place][lane / 64] as usize >> (lane % 64) & 1) << place)
                        .sum::<usize>()
                };
                // Lanes at different places in a byte share nothing.
                for lane in 0..8 {
                    self.pairs[number(lane) * self.bound + number(lane + self.distance)] += 1.0;
                }
            }
        }
    }

    #[test]
    fn lanes_draw_uniformly_and_in_pairs_independently() {
        for (bound, distance) in [(2, 8), (3, 8), (5, 16), (9, 24), (17, 64), (33, 88)] {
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
