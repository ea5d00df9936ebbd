//! Shares the cores among searches: round robin in short slices, and people's searches first.
//!
//! Each search has a thread, which waits at its checkpoints while others have the cores. A move still
//! comes when it is due, having had less thought.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anygame_players::{SearchControl, deep_thread};
use parking_lot::{Condvar, Mutex};

use crate::error::{ApiError, ApiResult};

const SLICE: Duration = Duration::from_millis(20);
/// A search's memory in MB: while each of its priority has a core, up to `CROWD` of them, and beyond.
const MEMORY_MB: [usize; 3] = [256, 32, 1];
const CROWD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A person waits for it.
    Interactive,
    /// In a match of computers alone.
    Background,
}

/// A place in the queue. The lowest is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    priority: Priority,
    /// Most searches end within their first slice, so that comes before others' later ones.
    has_run: bool,
    ticket: u64,
}

#[derive(Default)]
struct Queue {
    free_cores: usize,
    waiting: BTreeMap<Place, Arc<Condvar>>,
    tickets: u64,
    /// By priority, the searches that have begun.
    begun: [usize; 2],
}

impl Queue {
    fn wake_first(&self) {
        if let Some(first) = self.waiting.values().next().filter(|_| self.free_cores > 0) {
            first.notify_one();
        }
    }
}

pub struct Scheduler {
    pub cores: usize,
    queue: Mutex<Queue>,
    /// Those that have begun. Threads of low priority read this, and must not hold the queue's lock.
    searches: AtomicUsize,
}

impl Scheduler {
    pub fn new(cores: usize) -> Self {
        Self {
            cores,
            queue: Mutex::new(Queue { free_cores: cores, ..Queue::default() }),
            searches: AtomicUsize::new(0),
        }
    }

    pub fn has_idle_core(&self) -> bool {
        self.searches.load(Ordering::Relaxed) < self.cores
    }

    pub fn lease(self: &Arc<Self>, priority: Priority) -> Arc<Lease> {
        Arc::new(Lease {
            scheduler: Arc::clone(self),
            priority,
            woken: Arc::default(),
            status: Mutex::default(),
        })
    }
}

#[derive(Default)]
struct Status {
    has_begun: bool,
    /// Set while it has a core.
    slice_began: Option<Instant>,
    deadline: Option<Instant>,
    is_cancelled: bool,
}

/// One search's claim on the cores.
pub struct Lease {
    scheduler: Arc<Scheduler>,
    priority: Priority,
    woken: Arc<Condvar>,
    /// Locked after the queue, never before.
    status: Mutex<Status>,
}

impl Lease {
    /// Runs `search` on a thread of its own. It calls [`Lease::begin`] before it uses a core.
    pub async fn run<T: Send + 'static>(
        self: Arc<Self>,
        search: impl FnOnce(&Arc<Self>) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        struct EndOnDrop(Arc<Lease>);

        impl Drop for EndOnDrop {
            fn drop(&mut self) {
                self.0.end();
            }
        }

        let (sender, receiver) = tokio::sync::oneshot::channel();
        let work = move || {
            let lease = EndOnDrop(self);
            sender.send(search(&lease.0)).ok()
        };
        let thread = deep_thread().spawn(work);
        thread.map_err(|error| ApiError::busy(format!("no search can be started: {error}")))?;
        receiver.await.map_err(|_| ApiError::crashed())?
    }

    /// Waits for the first slice, and gives the MB that the search may take. `None` if it is cancelled.
    pub fn begin(&self) -> Option<usize> {
        if !self.wait_for_core() {
            return None;
        }
        let mut queue = self.scheduler.queue.lock();
        self.status.lock().has_begun = true;
        let begun = &mut queue.begun[self.priority as usize];
        *begun += 1;
        self.scheduler.searches.fetch_add(1, Ordering::Relaxed);
        Some(
            MEMORY_MB[usize::from(*begun > self.scheduler.cores)
                + usize::from(*begun > CROWD.max(self.scheduler.cores))],
        )
    }

    /// From then on it waits for no more slices.
    pub fn set_deadline(&self, deadline: Instant) {
        self.status.lock().deadline = Some(deadline);
    }

    pub fn cancel(&self) {
        let _queue = self.scheduler.queue.lock();
        self.status.lock().is_cancelled = true;
        self.woken.notify_one();
    }

    /// Gives up its core for good. It may be called again.
    pub fn end(&self) {
        let mut queue = self.scheduler.queue.lock();
        let mut status = self.status.lock();
        queue.begun[self.priority as usize] -= usize::from(std::mem::take(&mut status.has_begun));
        self.scheduler.searches.store(queue.begun.iter().sum(), Ordering::Relaxed);
        queue.free_cores += usize::from(status.slice_began.take().is_some());
        queue.wake_first();
    }

    /// Gives up any core that it has, and queues. Says whether it got one before it had to stop.
    fn wait_for_core(&self) -> bool {
        let mut queue = self.scheduler.queue.lock();
        let mut status = self.status.lock();
        queue.free_cores += usize::from(status.slice_began.take().is_some());
        queue.tickets += 1;
        let place = Place { priority: self.priority, has_run: status.has_begun, ticket: queue.tickets };
        let deadline = status.deadline;
        drop(status);
        queue.waiting.insert(place, Arc::clone(&self.woken));
        queue.wake_first();
        let has_core = loop {
            if self.status.lock().is_cancelled {
                break false;
            } else if queue.free_cores > 0 && queue.waiting.keys().next() == Some(&place) {
                break true;
            }
            match deadline {
                Some(deadline) if self.woken.wait_until(&mut queue, deadline).timed_out() => break false,
                Some(_) => {}
                None => self.woken.wait(&mut queue),
            }
        };
        queue.waiting.remove(&place);
        queue.free_cores -= usize::from(has_core);
        self.status.lock().slice_began = has_core.then(Instant::now);
        queue.wake_first();
        has_core
    }
}

impl SearchControl for Lease {
    fn checkpoint(&self) -> bool {
        let status = self.status.lock();
        let has_time =
            !status.is_cancelled && status.slice_began.is_some_and(|began| began.elapsed() < SLICE);
        drop(status);
        has_time || self.wait_for_core()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The order in which searches get their slices on one core, when all are waiting from the start.
    fn order_of_slices(searches: &[(char, Priority, usize)]) -> String {
        let scheduler = Arc::new(Scheduler::new(1));
        let blocker = scheduler.lease(Priority::Interactive);
        blocker.begin();
        let order = Mutex::new(String::new());
        std::thread::scope(|scope| {
            for (count, &(name, priority, slices)) in (1..).zip(searches) {
                let (lease, order) = (scheduler.lease(priority), &order);
                scope.spawn(move || {
                    lease.begin();
                    for slice in 1..=slices {
                        order.lock().push(name);
                        assert!(slice == slices || lease.wait_for_core());
                    }
                    lease.end();
                });
                while scheduler.queue.lock().waiting.len() < count {
                    std::thread::yield_now();
                }
            }
            blocker.end();
        });
        assert_eq!(scheduler.queue.lock().free_cores, 1);
        order.into_inner()
    }

    #[test]
    fn searches_take_turns_and_those_of_people_come_first() {
        use Priority::{Background, Interactive};
        let searches = [
            ('x', Background, 3),
            ('y', Background, 2),
            ('A', Interactive, 3),
            ('B', Interactive, 1),
            ('C', Interactive, 2),
        ];
        assert_eq!(order_of_slices(&searches), "ABCACAxyxyx");
    }

    #[test]
    fn a_waiting_search_stops_at_its_deadline_or_when_it_is_cancelled() {
        let scheduler = Arc::new(Scheduler::new(1));
        let [holder, late, cancelled] = [(); 3].map(|()| scheduler.lease(Priority::Interactive));
        assert_eq!(holder.begin(), Some(MEMORY_MB[0]));
        late.set_deadline(Instant::now());
        assert!(!late.checkpoint());
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| cancelled.begin());
            cancelled.cancel();
            assert_eq!(waiter.join().unwrap(), None);
        });
        holder.cancel();
        assert!(!holder.checkpoint());
        assert_eq!(scheduler.queue.lock().free_cores, 1);
    }
}
