//! Each role's time.

use std::time::Duration;

use anygame_engine::Role;

use crate::log::{MoveRecord, MoveSource};
use crate::settings::{SeatKind, TimeControl, Timing};

/// A moment, as the time since any fixed one that the caller picks.
pub type Time = Duration;

/// A time longer than this is as good as none, and could overflow a deadline.
pub const LONGEST_CLOCK: Duration = Duration::from_secs(365 * 24 * 3600);
/// A remote player gets a tenth of its clock more, for the way there and back, but at most this.
const LONGEST_TRANSIT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Default)]
struct Clock {
    used: Duration,
    /// Those that it chose, and so earned an increment for.
    moves: u32,
    running_since: Option<Time>,
}

pub struct Clocks {
    control: TimeControl,
    by_role: Vec<Clock>,
}

impl Clocks {
    /// The clocks, all stopped, after these moves.
    pub fn after<'a>(
        control: TimeControl,
        roles: usize,
        moves: impl Iterator<Item = &'a MoveRecord>,
    ) -> Self {
        let mut clocks = Self { control, by_role: vec![Clock::default(); roles] };
        moves.for_each(|record| clocks.charge(record));
        clocks
    }

    pub fn start(&mut self, role: Role, now: Time) {
        let clock = &mut self.by_role[role.index()];
        let is_free = matches!(self.control, TimeControl::Fischer { .. }) && clock.moves == 0;
        clock.running_since = (!is_free).then_some(now);
    }

    /// Gives the time for which it ran.
    pub fn stop(&mut self, role: Role, now: Time) -> Duration {
        self.by_role[role.index()]
            .running_since
            .take()
            .map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }

    pub fn charge(&mut self, record: &MoveRecord) {
        let clock = &mut self.by_role[record.role.index()];
        clock.used += record.time;
        clock.moves += u32::from(record.source == MoveSource::Chosen);
    }

    /// `times` are by role.
    pub fn charge_interrupted(&mut self, times: &[Duration]) {
        self.by_role.iter_mut().zip(times).for_each(|(clock, &time)| clock.used += time);
    }

    pub fn is_running(&self, role: Role) -> bool {
        self.by_role[role.index()].running_since.is_some()
    }

    pub fn used(&self, role: Role, now: Time) -> Duration {
        let clock = self.by_role[role.index()];
        clock.used + clock.running_since.map_or(Duration::ZERO, |since| now.saturating_sub(since))
    }

    /// `None` unless the roles have banks.
    pub fn left(&self, role: Role, now: Time) -> Option<Duration> {
        let TimeControl::Fischer { initial, increment } = self.control else { return None };
        Some((initial + increment * self.by_role[role.index()].moves).saturating_sub(self.used(role, now)))
    }

    /// When a running bank will be empty.
    pub fn flag_time(&self, role: Role) -> Option<Time> {
        let since = self.by_role[role.index()].running_since?;
        Some(since + self.left(role, since)?)
    }

    /// How long a refereed player may take to prepare, or else to move.
    pub fn limit(&self, seat: SeatKind, is_preparing: bool) -> Duration {
        let TimeControl::PerMove { start, play } = self.control else { return LONGEST_CLOCK };
        let clock = LONGEST_CLOCK.min(if is_preparing { start } else { play });
        match seat {
            SeatKind::Refereed(Timing::Strict) => clock,
            SeatKind::Refereed(Timing::Remote { shortest }) => {
                let clock = clock.max(shortest);
                clock + LONGEST_TRANSIT.min(clock / 10)
            }
            _ => LONGEST_CLOCK,
        }
    }
}
