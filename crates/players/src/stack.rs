//! Threads for work on a game.

use std::thread::Builder;

/// It has as much stack as a main thread, since terms are followed by recursion, as deep as the longest list.
pub fn deep_thread() -> Builder {
    Builder::new().stack_size(8 << 20)
}
