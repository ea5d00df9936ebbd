//! A row of the network's matrix, and the arithmetic on it.
//!
//! These are plain loops of a fixed length, which the compiler vectorises for the kernel that they are inlined into.
//! Sums of fractions are taken in a fixed order, so that every kernel gives the same bits.

/// The number of hidden units.
pub const WIDTH: usize = 128;
/// The whole number that stands for a weight of 1.
pub const WEIGHT_ONE: i16 = 256;
/// The same for a hidden unit's activation.
pub const ACTIVATION_ONE: i32 = 1024;
/// With weights no larger, an output cannot overflow.
pub const MAX_WEIGHT: f32 = 8.0;
const PARTIAL_SUMS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Row<T>(pub [T; WIDTH]);

impl<T: Copy + Default> Default for Row<T> {
    #[inline(always)]
    fn default() -> Self {
        Self([T::default(); WIDTH])
    }
}

impl<T: Copy> Row<T> {
    #[inline(always)]
    pub fn combine<U: Copy>(&mut self, other: &Row<U>, operation: impl Fn(T, U) -> T) {
        for unit in 0..WIDTH {
            self.0[unit] = operation(self.0[unit], other.0[unit]);
        }
    }

    #[inline(always)]
    pub fn map<U: Copy + Default>(&self, operation: impl Fn(T) -> U) -> Row<U> {
        let mut result = Row::default();
        result.combine(self, |_, own| operation(own));
        result
    }
}

impl Row<i16> {
    /// Squared clipped ReLU.
    #[inline(always)]
    pub fn activated(&self) -> Self {
        self.map(|sum| {
            let scaled = i32::from(sum.clamp(0, WEIGHT_ONE) << 5);
            ((scaled * scaled) >> 16) as i16
        })
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> i32 {
        let mut sum = 0_i32;
        for unit in 0..WIDTH {
            sum = sum.wrapping_add(i32::from(self.0[unit]) * i32::from(other.0[unit]));
        }
        sum
    }

    pub fn dequantised(&self) -> Row<f32> {
        self.map(|weight| f32::from(weight) / f32::from(WEIGHT_ONE))
    }
}

impl Row<f32> {
    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.combine(other, |own, other| own + factor * other);
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> f32 {
        let mut sums = [0.0; PARTIAL_SUMS];
        for (own, other) in
            self.0.as_chunks::<PARTIAL_SUMS>().0.iter().zip(other.0.as_chunks::<PARTIAL_SUMS>().0)
        {
            for lane in 0..PARTIAL_SUMS {
                sums[lane] += own[lane] * other[lane];
            }
        }
        let quarters: [f32; 4] =
            std::array::from_fn(|at| (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]));
        (quarters[0] + quarters[2]) + (quarters[1] + quarters[3])
    }

    #[inline(always)]
    pub fn quantised(&self) -> Row<i16> {
        // Adding this leaves the nearest whole number in the low bits, which vectorises as a cast does not.
        const ROUNDER: f32 = (3 << 22) as f32;
        self.map(|weight| {
            (weight.clamp(-MAX_WEIGHT, MAX_WEIGHT) * f32::from(WEIGHT_ONE) + ROUNDER).to_bits() as i16
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_round_to_the_nearest_step_within_their_range() {
        let mut row = Row::<f32>::default();
        row.0[..5].copy_from_slice(&[1.0, -0.5, 0.003, -0.001, -100.0]);
        assert_eq!(row.quantised().0[..5], [256, -128, 1, 0, -2048]);
        assert_eq!(row.quantised().activated().0[..3], [ACTIVATION_ONE as i16, 0, 0]);
    }
}
