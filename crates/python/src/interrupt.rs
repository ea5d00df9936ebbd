//! Lets Ctrl-C end work that runs without the GIL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use anygame_players::SearchControl;
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// Looking takes the GIL, for which it may have to wait.
pub const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// Python's own threads have about as much, and rules can be deep.
const STACK_BYTES: usize = 16 << 20;

/// Python runs signal handlers only on its main thread, so the thread that was called looks for all that help it.
pub struct Interrupt {
    caller: ThreadId,
    /// `None` until the first checkpoint, so that short calls never read the clock.
    last_look: Mutex<Option<Instant>>,
    has_come: AtomicBool,
    exception: Mutex<Option<PyErr>>,
}

impl Interrupt {
    pub fn new() -> Self {
        Self {
            caller: std::thread::current().id(),
            last_look: Mutex::default(),
            has_come: AtomicBool::new(false),
            exception: Mutex::default(),
        }
    }

    pub fn raise(&self, exception: PyErr) {
        self.exception.lock().get_or_insert(exception);
        self.has_come.store(true, Ordering::Relaxed);
    }

    /// Fails with the exception that has come, if any has.
    pub fn take(&self) -> PyResult<()> {
        if !self.has_come.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        self.exception.lock().take().map_or(Ok(()), Err)
    }

    fn is_time_to_look(&self) -> bool {
        let now = Instant::now();
        let mut last_look = self.last_look.lock();
        let is_time = now - *last_look.get_or_insert(now) > LOOK_INTERVAL;
        if is_time {
            *last_look = Some(now);
        }
        is_time
    }
}

impl SearchControl for Interrupt {
    fn checkpoint(&self) -> bool {
        if std::thread::current().id() == self.caller
            && self.is_time_to_look()
            && let Err(exception) = Python::attach(|py| py.check_signals())
        {
            self.raise(exception);
        }
        !self.has_come.load(Ordering::Relaxed)
    }
}

/// For work that has no checkpoints but soon ends by itself: Ctrl-C leaves it to do so on a thread of its own.
pub fn abandonable<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(work()).is_ok())?;
    py.detach(move || {
        loop {
            match receiver.recv_timeout(LOOK_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("anygame failed")),
            }
        }
    })
}
