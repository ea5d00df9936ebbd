//! How long a search may go on.

use std::time::{Duration, Instant};

/// Left unused before a deadline, for the scheduler's hiccups: this share of the clock, within limits.
const MARGIN_SHARE: f64 = 0.1;
const MARGIN_LIMITS: [Duration; 2] = [Duration::from_millis(15), Duration::from_millis(150)];

#[derive(Clone, Copy)]
pub struct Allowance {
    pub stop_at: Instant,
    pub playouts: usize,
}

/// The moment at which to stop, so as to answer safely before `deadline`.
pub fn safely_before(deadline: Instant) -> Instant {
    let left = deadline.saturating_duration_since(Instant::now());
    deadline - left.mul_f64(MARGIN_SHARE).clamp(MARGIN_LIMITS[0], MARGIN_LIMITS[1]).min(left / 3)
}

/// Counts a search's rounds of work against its allowance.
pub struct Pace {
    allowance: Allowance,
    last_round_at: Instant,
    playouts: usize,
}

impl Pace {
    pub fn new(allowance: Allowance) -> Self {
        Self { allowance, last_round_at: Instant::now(), playouts: 0 }
    }

    /// Notes a round of so many playouts. Returns whether there is room for another like it.
    pub fn allows_more_after(&mut self, playouts: usize) -> bool {
        let now = Instant::now();
        let round = now - std::mem::replace(&mut self.last_round_at, now);
        self.playouts += playouts;
        self.playouts < self.allowance.playouts && now + round < self.allowance.stop_at
    }
}
