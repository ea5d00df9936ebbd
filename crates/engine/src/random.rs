//! The seeded generator that everything outside the lanes draws from.

use rand_core::RngCore;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A uniformly random number below `bound`, which is not 0.
#[inline]
pub fn below(random: &mut Random, bound: usize) -> usize {
    let bound = bound as u64;
    loop {
        let product = u128::from(random.next_u64()) * u128::from(bound);
        if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
            return (product >> 64) as usize;
        }
    }
}

/// A uniformly random number from 0 up to 1.
pub fn fraction(random: &mut Random) -> f64 {
    (random.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
}
