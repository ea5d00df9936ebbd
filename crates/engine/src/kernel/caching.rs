//! Hints that hide the time that memory takes. None of them changes a result.

/// Begins to bring a value into the cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    // SAFETY: a prefetch cannot fault, and every x86-64 has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            std::ptr::from_ref(value).cast(),
        );
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// An empty array with room for `count`, which Linux is asked to keep in large pages. Reading it at random then
/// seldom has to look up a page.
pub fn in_huge_pages<T>(count: usize) -> Vec<T> {
    let array = Vec::<T>::with_capacity(count);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = array.as_ptr().cast::<u8>();
        let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
        let length = (count * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within the array, and the advice leaves its contents alone.
            unsafe { libc::madvise(start.add(skipped).cast_mut().cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    array
}
