//! What building a circuit may cost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anygame_rules::Diagnostic;

#[derive(Clone, Debug)]
pub struct Budget {
    pub time: Duration,
    /// Bytes in the grounder's tables and gates, which are most of what it holds.
    pub memory: usize,
    /// Set from any thread to give up early.
    pub cancelled: Arc<AtomicBool>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(10), memory: 1 << 30, cancelled: Arc::default() }
    }
}

/// Why a game has no circuit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoCircuit {
    #[error("grounding it takes more than {} s", .0.as_secs_f64())]
    OutOfTime(Duration),
    #[error("grounding it takes more than {} MB", .0 >> 20)]
    OutOfMemory(usize),
    #[error("it has too many {0}")]
    TooLarge(&'static str),
    #[error("a circuit cannot express {0}")]
    Unsupported(&'static str),
    /// The rules go wrong in some state that the grounder could not rule out.
    #[error("grounding stopped at line {}: {}", .0.line, .0.message)]
    Rules(Diagnostic),
    #[error("grounding was cancelled")]
    Cancelled,
}

impl From<Diagnostic> for NoCircuit {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Rules(diagnostic)
    }
}

/// A budget whose clock is running.
pub struct Meter<'a> {
    budget: &'a Budget,
    pub deadline: Instant,
}

impl<'a> Meter<'a> {
    pub fn start(budget: &'a Budget) -> Self {
        Self { budget, deadline: Instant::now() + budget.time }
    }

    pub fn check(&self, bytes_held: usize) -> Result<(), NoCircuit> {
        if self.budget.cancelled.load(Ordering::Relaxed) {
            Err(NoCircuit::Cancelled)
        } else if Instant::now() > self.deadline {
            Err(NoCircuit::OutOfTime(self.budget.time))
        } else if bytes_held > self.budget.memory {
            Err(NoCircuit::OutOfMemory(self.budget.memory))
        } else {
            Ok(())
        }
    }
}
