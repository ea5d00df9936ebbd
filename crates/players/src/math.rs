//! A logarithm and a power that give the same bits on every machine, as a seed must give the same match.
//!
//! The system's own differ in their last bit. These use only operations that IEEE 754 defines exactly.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

const MANTISSA_BITS: u32 = 52;
const EXPONENT_BIAS: f64 = 1023.0;

/// The natural logarithm of a positive number, to nine decimal places.
#[inline]
pub fn ln(number: f64) -> f64 {
    // Range reduction leaves a mantissa between √½ and √2, where the series of artanh converges quickly.
    let exponent = (number.to_bits() as i64 - FRAC_1_SQRT_2.to_bits() as i64) >> MANTISSA_BITS;
    let mantissa = f64::from_bits((number.to_bits() as i64 - (exponent << MANTISSA_BITS)) as u64);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series =
        2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0 + square * (2.0 / 9.0))));
    exponent as f64 * LN_2 + ratio * series
}

/// Two to a power below 1024, to nine digits.
pub fn exp2(power: f64) -> f64 {
    // The whole part goes into the exponent's bits, and the rest through the Taylor series of exp.
    let whole = power.floor();
    let scale = f64::from_bits(((whole + EXPONENT_BIAS).max(0.0) as u64) << MANTISSA_BITS);
    let rest = (power - whole) * LN_2;
    scale * (1..=11).rev().fold(1.0, |sum, term| 1.0 + sum * rest / f64::from(term))
}

/// `e` to a power, to four digits. Powers beyond ±80 count as that.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits, from where it goes into the exponent's.
    const ROUNDER: f32 = (3 << 22) as f32;
    let twos = power.clamp(-80.0, 80.0) * std::f32::consts::LOG2_E;
    let whole = twos + ROUNDER;
    let rest = (twos - (whole - ROUNDER)) * std::f32::consts::LN_2;
    let scale = f32::from_bits(whole.to_bits().wrapping_add(127) << 23);
    scale * (1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0)))))
}

/// The logistic function.
#[inline(always)]
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + exp(-logit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_system_to_nine_digits() {
        for step in 1..3000 {
            let number = f64::from(step).powi(3) / 7.0;
            assert!((ln(number) - number.ln()).abs() < 1e-9, "{number}");
            let power = f64::from(step) / -37.0;
            assert!((exp2(power) / power.exp2() - 1.0).abs() < 1e-9, "{power}");
            assert!((f64::from(exp(power as f32 / 2.0)) / (power / 2.0).exp() - 1.0).abs() < 1e-4, "{power}");
        }
        assert_eq!([ln(1.0), exp2(0.0), exp2(-5000.0)], [0.0, 1.0, 0.0]);
    }

    #[test]
    fn no_search_calls_the_system() {
        for source in [include_str!("uct.rs"), include_str!("choice.rs"), include_str!("mcts/select.rs")] {
            assert!(
                [".ln(", ".log2(", ".exp(", ".exp2(", ".powf("].iter().all(|call| !source.contains(call))
            );
        }
    }
}
