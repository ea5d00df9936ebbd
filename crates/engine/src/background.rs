//! Grounds a game on another thread, so that play can start on the interpreter meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use crate::budget::{NoCircuit, Obstacle};
use crate::game::{CircuitOptions, Game};

#[derive(Default)]
struct Progress {
    outcome: Mutex<Option<Result<Game, NoCircuit>>>,
    finished: Condvar,
}

pub struct Grounding {
    progress: Arc<Progress>,
    cancelled: Arc<AtomicBool>,
}

impl Drop for Grounding {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Game {
    /// This game on the interpreter, while a thread builds its circuit. Dropping it stops that thread.
    #[must_use]
    pub fn grounding_in_background(&self, options: CircuitOptions) -> Self {
        let progress = Arc::<Progress>::default();
        let grounding =
            Grounding { progress: Arc::clone(&progress), cancelled: Arc::clone(&options.budget.cancelled) };
        let game = self.without_circuit();
        std::thread::spawn(move || {
            let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| game.compiled(&options)));
            *progress.outcome.lock() = Some(attempt.unwrap_or(Err(Obstacle::Cancelled.into())));
            progress.finished.notify_all();
        });
        Self { grounding: Some(Arc::new(grounding)), ..self.without_circuit() }
    }

    /// Whether a circuit was ordered for this game, and is not the one that it runs on.
    pub fn is_grounding(&self) -> bool {
        self.grounding.is_some()
    }

    /// How the grounding in the background ended, if there is one and it ends by the deadline.
    pub fn await_circuit(&self, deadline: Instant) -> Option<Result<Self, NoCircuit>> {
        let progress = &self.grounding.as_ref()?.progress;
        let mut outcome = progress.outcome.lock();
        progress.finished.wait_while_until(&mut outcome, |outcome| outcome.is_none(), deadline);
        outcome.clone().map(|outcome| outcome.map(|game| Self { setting: self.setting, ..game }))
    }

    /// This game on the best engine that is ready by the deadline.
    #[must_use]
    pub fn fastest_by(&self, deadline: Instant) -> Self {
        self.await_circuit(deadline).and_then(Result::ok).unwrap_or_else(|| self.clone())
    }
}
