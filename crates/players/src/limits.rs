//! Time management: how long a search may go on.

use std::time::{Duration, Instant};

use crate::control::SearchControl;

/// Left unused before a deadline, for the scheduler's hiccups: this share of the clock, within bounds.
const MARGIN_SHARE: f64 = 0.1;
const MIN_MARGIN: Duration = Duration::from_millis(15);
const MAX_MARGIN: Duration = Duration::from_millis(150);

/// A search ends at the first of these that it reaches.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub stop_at: Instant,
    /// A search without playouts counts the positions that it makes.
    pub playouts: usize,
    pub control: Option<&'a dyn SearchControl>,
}

impl<'a> Limits<'a> {
    /// With no limit on playouts.
    pub fn until(stop_at: Instant, control: Option<&'a dyn SearchControl>) -> Self {
        Self { stop_at, playouts: usize::MAX, control }
    }

    /// The same limits with only a share of the time that is left, for one phase of the work.
    pub fn with_time_share(self, share: f64) -> Self {
        let now = Instant::now();
        Self { stop_at: now + self.stop_at.saturating_duration_since(now).mul_f64(share), ..self }
    }

    /// Whether the clock or the control ends the search. The control may block here.
    #[inline]
    pub fn is_out_of_time(&self) -> bool {
        let is_late = || Instant::now() > self.stop_at;
        is_late() || self.control.is_some_and(|control| !control.checkpoint() || is_late())
    }

    /// Whether a search that has made this many playouts must end. The control may block here.
    #[inline]
    pub fn are_reached(&self, playouts: usize) -> bool {
        playouts >= self.playouts || self.is_out_of_time()
    }
}

/// The moment at which to stop, so as to answer safely before `deadline`.
pub fn safely_before(deadline: Instant) -> Instant {
    let left = deadline.saturating_duration_since(Instant::now());
    deadline - left.mul_f64(MARGIN_SHARE).clamp(MIN_MARGIN, MAX_MARGIN).min(left / 3)
}

/// Times a search's rounds of work, so that none is begun that would overrun the limits.
pub struct RoundTimer<'a> {
    limits: Limits<'a>,
    round_began: Instant,
    playouts: usize,
}

impl<'a> RoundTimer<'a> {
    pub fn start(limits: Limits<'a>) -> Self {
        Self { limits, round_began: Instant::now(), playouts: 0 }
    }

    /// Notes a round of so many playouts. Returns whether there is room for another like it.
    /// The control may block here.
    pub fn allows_more_after(&mut self, playouts: usize) -> bool {
        let now = Instant::now();
        let round = now - std::mem::replace(&mut self.round_began, now);
        self.playouts += playouts;
        if self.playouts >= self.limits.playouts || now + round >= self.limits.stop_at {
            return false;
        }
        let Some(control) = self.limits.control else { return true };
        let may_go_on = control.checkpoint();
        // A pause is no part of either round.
        self.round_began = Instant::now();
        may_go_on && self.round_began + round < self.limits.stop_at
    }
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;

    use super::*;

    #[derive(Default)]
    struct Pause {
        ended: OnceLock<Instant>,
    }

    impl SearchControl for Pause {
        fn checkpoint(&self) -> bool {
            std::thread::sleep(Duration::from_millis(1));
            self.ended.set(Instant::now()).is_ok()
        }
    }

    #[test]
    fn a_round_begins_when_the_pause_before_it_ends() {
        let pause = Pause::default();
        let stop_at = Instant::now() + Duration::from_secs(100_000);
        let mut timer = RoundTimer::start(Limits::until(stop_at, Some(&pause)));
        assert!(timer.allows_more_after(1));
        assert!(timer.round_began >= *pause.ended.get().unwrap());
    }
}
