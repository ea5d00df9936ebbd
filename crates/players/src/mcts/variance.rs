//! How far a role's leaf values spread. Games differ hugely in that, so exploration is scaled by it.

/// Welford's running mean and variance, which become exponentially weighted after `MEMORY` values.
#[derive(Clone, Copy, Default)]
pub struct RunningVariance {
    count: f32,
    mean: f32,
    variance: f32,
}

impl RunningVariance {
    const MEMORY: f32 = 5000.0;

    pub fn add(&mut self, value: f32) {
        self.count = (self.count + 1.0).min(Self::MEMORY);
        let difference = value - self.mean;
        self.mean += difference / self.count;
        self.variance += (difference * (value - self.mean) - self.variance) / self.count;
    }

    /// Never 0, so that a search that has seen only one value still explores.
    pub fn deviation(&self) -> f32 {
        self.variance.sqrt().max(0.5)
    }
}
