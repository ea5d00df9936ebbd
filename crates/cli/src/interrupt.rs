//! Ctrl-C, for a command that must tidy up first.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// What shells report for a process that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;
/// People press twice, and programs such as `timeout` pass the signal on twice.
const TIME_TO_TIDY: Duration = Duration::from_secs(3);

static FIRST: OnceLock<Instant> = OnceLock::new();

/// From now on Ctrl-C is only noted, unless it comes again after some seconds.
pub fn catch() {
    // If that fails, Ctrl-C ends the process as usual.
    let _ = ctrlc::set_handler(|| {
        if FIRST.get_or_init(Instant::now).elapsed() > TIME_TO_TIDY {
            std::process::exit(EXIT_STATUS.into());
        }
    });
}

pub fn has_come() -> bool {
    FIRST.get().is_some()
}
