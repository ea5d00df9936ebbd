//! Says so when circuits must run on the portable kernel, which is far slower.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why no machine code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("games run on the portable kernel, which is several times slower, because {}", match self {
    Self::NoInstructions => "this processor has neither AVX2 nor NEON",
    Self::Refused => "the system does not let this program run code that it has generated",
})]
pub enum Fallback {
    NoInstructions,
    Refused,
}

static IS_DEALT_WITH: AtomicBool = AtomicBool::new(false);

impl Fallback {
    /// Whether the warning stays off standard error, for a caller that asks each game and warns in its own way.
    pub fn leave_reports_to_caller(is_left: bool) {
        IS_DEALT_WITH.store(is_left, Ordering::Relaxed);
    }

    /// Warns on standard error, once in a process.
    pub(crate) fn report(self) {
        if !IS_DEALT_WITH.swap(true, Ordering::Relaxed) {
            let _ = writeln!(std::io::stderr(), "warning: {self}");
        }
    }
}
