//! Values that the options of several commands take.

use std::time::Duration;

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0 && *seconds <= 1e7);
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, above 0 and up to 10000000, such as 0.5")
}

/// As many as were asked for, or else all.
pub fn cores(wanted: Option<u16>) -> usize {
    wanted.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
}
