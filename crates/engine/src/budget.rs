//! What building a circuit may cost.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anygame_rules::Diagnostic;

use crate::costs::RuleCost;

#[derive(Clone, Debug)]
pub struct Budget {
    /// In rows that the grounder joins. Unlike time, it is the same on every machine.
    pub work: u64,
    /// Bytes in the grounder's tables and gates, which are most of what it holds.
    pub memory: usize,
    pub time: Option<Duration>,
    /// Set from any thread to give up early.
    pub cancelled: Arc<AtomicBool>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { work: 300_000_000, memory: 1 << 30, time: None, cancelled: Arc::default() }
    }
}

impl Budget {
    pub fn limit_time(&mut self, time: Duration) {
        self.time = Some(self.time.map_or(time, |limit| limit.min(time)));
    }
}

/// Why a game has no circuit.
#[derive(Clone, Debug, thiserror::Error)]
pub struct NoCircuit {
    pub obstacle: Obstacle,
    /// The rules on which most of the work was spent, if it was work or memory that ran out.
    pub dearest: Vec<RuleCost>,
}

impl std::fmt::Display for NoCircuit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.dearest[..] {
            [] => write!(f, "{}", self.obstacle),
            costs => write!(f, "{}; the dearest rules are {}", self.obstacle, crate::costs::listed(costs)),
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("grounding it takes more than {} million steps of work", .0 / 1_000_000)]
    OutOfWork(u64),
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
    Rules(Box<Diagnostic>),
    /// One of the others, from the cache.
    #[error("{0}")]
    Remembered(String),
    #[error("grounding was cancelled")]
    Cancelled,
}

impl From<Diagnostic> for Obstacle {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Rules(diagnostic.into())
    }
}

impl From<Obstacle> for NoCircuit {
    fn from(obstacle: Obstacle) -> Self {
        Self { obstacle, dearest: Vec::new() }
    }
}

/// A budget that is being spent.
pub struct Meter<'a> {
    budget: &'a Budget,
    pub deadline: Option<Instant>,
    work: Cell<u64>,
    /// What is known so far of where the work or the gates go.
    pub dearest: RefCell<Vec<RuleCost>>,
}

impl<'a> Meter<'a> {
    pub fn start(budget: &'a Budget) -> Self {
        let deadline = budget.time.and_then(|time| Instant::now().checked_add(time));
        Self { budget, deadline, work: Cell::new(0), dearest: RefCell::default() }
    }

    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work as u64);
    }

    pub fn work(&self) -> u64 {
        self.work.get()
    }

    pub fn check(&self, bytes_held: usize) -> Result<(), Obstacle> {
        if self.budget.cancelled.load(Ordering::Relaxed) {
            Err(Obstacle::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Obstacle::OutOfTime(self.budget.time.unwrap_or_default()))
        } else if self.work() > self.budget.work {
            Err(Obstacle::OutOfWork(self.budget.work))
        } else if bytes_held > self.budget.memory {
            Err(Obstacle::OutOfMemory(self.budget.memory))
        } else {
            Ok(())
        }
    }

    pub fn explain(&self, obstacle: Obstacle) -> NoCircuit {
        let is_about_size =
            !matches!(obstacle, Obstacle::Unsupported(_) | Obstacle::Rules(_) | Obstacle::Cancelled);
        NoCircuit { obstacle, dearest: if is_about_size { self.dearest.take() } else { Vec::new() } }
    }
}
