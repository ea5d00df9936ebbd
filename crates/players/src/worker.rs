//! The threads of a searching player, which may go on while the opponent thinks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anygame_engine::random::Random;
use anygame_engine::{Game, Machine, State};

use crate::limits::Limits;
use crate::search::{Search, SearchResult, in_parallel, unless_interrupted};
use crate::stack::deep_thread;

/// An opponent that takes longer has probably gone.
const MAX_PONDERING: Duration = Duration::from_secs(300);

/// Each thread has a search of its own, and their statistics are merged.
pub struct Worker {
    pub machine: Machine,
    pub random: Random,
    pub search: Box<dyn Search>,
}

/// `state` is of `game`, which may be the workers' on another engine. Each worker has the whole of the limits.
pub fn search_together(
    workers: &mut [Worker],
    game: &Game,
    state: &State,
    limits: Limits<'_>,
) -> SearchResult {
    in_parallel(workers, |Worker { machine, random, search }| {
        let state = if machine.game().is_same(game) { state.clone() } else { machine.adopt(game, state) };
        machine.set_deadline(Some(limits.stop_at));
        unless_interrupted(search.search(machine, &state, limits, random)).map(drop)
    })
}

/// A search in the background, whose findings stay in the workers' tables. It stops when this is dropped.
pub struct Pondering {
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<Vec<Worker>>>,
}

impl Pondering {
    pub fn begin(mut workers: Vec<Worker>, game: Game, state: State) -> Self {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let control = Arc::clone(&is_stopped);
        let ponder = move || {
            // A fault of the rules is reported if the search for a move meets it too.
            let limits = Limits::until(Instant::now() + MAX_PONDERING, Some(&*control));
            let _ = search_together(&mut workers, &game, &state, limits);
            workers
        };
        Self { is_stopped, thread: deep_thread().spawn(ponder).ok() }
    }

    /// Gives the workers back, or none if their thread failed.
    pub fn end(mut self) -> Vec<Worker> {
        self.is_stopped.store(true, Ordering::Relaxed);
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for Pondering {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }
}
