//! Goals as small whole numbers, which lanes can add up.

use serde::{Deserialize, Serialize};

use crate::netlist::arithmetic::width;

/// Goals that are not whole, or span more than this, are rounded to this many steps.
const MAX_STEPS: f64 = (1 << 20) as f64;

/// A goal is `lowest + unit × code`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GoalScale {
    pub lowest: f64,
    pub unit: f64,
    /// Binary digits in a code.
    pub width: usize,
}

fn common_divisor(a: f64, b: f64) -> f64 {
    if b == 0.0 { a } else { common_divisor(b, a % b) }
}

impl GoalScale {
    /// A scale for `values` and 0.
    pub fn new(values: &[f64]) -> Self {
        let (lowest, highest) =
            values.iter().fold((0.0_f64, 0.0_f64), |(low, high), &value| (low.min(value), high.max(value)));
        let exact = values.iter().fold(0.0, |divisor, value| common_divisor(value.abs(), divisor));
        let unit = exact.max((highest - lowest) / MAX_STEPS).max(f64::MIN_POSITIVE);
        Self { lowest, unit, width: width(((highest - lowest) / unit).round() as usize) }
    }

    pub fn code(&self, value: f64) -> usize {
        ((value - self.lowest) / self.unit).round() as usize
    }
}
