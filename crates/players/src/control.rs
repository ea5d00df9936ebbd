//! Lets a caller pause or stop a search.

use std::sync::atomic::{AtomicBool, Ordering};

/// A hook that a search calls wherever it looks at the clock.
///
/// That can be many times a millisecond, and from each of the search's threads, so it should be cheap.
/// Each thread and each phase of the work asks for itself: to end them all, keep giving false.
/// A pause does not move the deadline.
pub trait SearchControl: Send + Sync {
    /// Called every few milliseconds of search at most. It may block while others use the core, and
    /// gives false to end the search as if its time had run out.
    fn checkpoint(&self) -> bool;
}

/// Stops a search once it is set.
impl SearchControl for AtomicBool {
    fn checkpoint(&self) -> bool {
        !self.load(Ordering::Relaxed)
    }
}
