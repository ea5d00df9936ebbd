//! Keeps the allocator from pausing a search for longer than a short clock allows.

/// Frees a search's tables on another thread: a gigabyte takes longer to free than a short clock lasts.
pub fn drop_in_background(tables: impl Send + 'static) {
    // If no thread can be had, the closure is dropped here, and the tables with it.
    let _ = std::thread::Builder::new().spawn(move || drop(tables));
}

/// An allocator copies a block of middling size to grow it, which can outlast a short clock's margin.
/// It remaps a large one, and unused room in that costs nothing. So an array skips the sizes between.
#[inline]
pub fn skip_middling_sizes<T>(array: &mut Vec<T>) {
    const MIDDLING: std::ops::Range<usize> = 128 << 10..33 << 20;
    if MIDDLING.contains(&(array.capacity() * size_of::<T>())) {
        array.reserve(MIDDLING.end.div_ceil(size_of::<T>()));
    }
}
