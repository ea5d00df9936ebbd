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

/// Scrambles a number: the last step of SplitMix64.
#[inline]
pub fn mix(key: u64) -> u64 {
    let round = |key: u64, factor: u64| (key ^ key >> 30).wrapping_mul(factor);
    let key = round(round(key, 0xbf58_476d_1ce4_e5b9), 0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}

/// The key of a sequence, from that of all but its last item.
#[inline]
pub fn chain(key: u64, item: u64) -> u64 {
    mix(key.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(item).wrapping_add(1))
}
