//! Memory for generated code, which no thread can ever both write and run.

pub use mapping::CodeMemory;

#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod mapping {
    use memmap2::{Mmap, MmapMut};

    pub struct CodeMemory(Mmap);

    impl CodeMemory {
        /// `None` if the system refuses.
        pub fn new(code: &[u8]) -> Option<Self> {
            let mut memory = MmapMut::map_anon(code.len()).ok()?;
            memory.copy_from_slice(code);
            let memory = memory.make_exec().ok()?;
            super::flush_instruction_cache(&memory);
            Some(Self(memory))
        }

        #[inline(always)]
        pub fn as_ptr(&self) -> *const u8 {
            self.0.as_ptr()
        }
    }
}

/// Apple silicon runs generated code only from `MAP_JIT` pages. Each thread may either write all of those or run them.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod mapping {
    pub struct CodeMemory {
        start: *mut libc::c_void,
        length: usize,
    }

    // SAFETY, for both: it owns its pages, and nothing writes to them once it is made.
    unsafe impl Send for CodeMemory {}
    unsafe impl Sync for CodeMemory {}

    impl CodeMemory {
        /// `None` if the system refuses, as it does a hardened program without the entitlement `allow-jit`.
        pub fn new(code: &[u8]) -> Option<Self> {
            let length = code.len().max(1);
            let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
            // SAFETY: the pages are new and long enough, and this thread runs no generated code while it may write.
            unsafe {
                let start = libc::mmap(std::ptr::null_mut(), length, protection, flags, -1, 0);
                if start == libc::MAP_FAILED {
                    return None;
                }
                libc::pthread_jit_write_protect_np(0);
                std::ptr::copy_nonoverlapping(code.as_ptr(), start.cast(), code.len());
                libc::pthread_jit_write_protect_np(1);
                super::flush_instruction_cache(std::slice::from_raw_parts(start.cast(), code.len()));
                Some(Self { start, length })
            }
        }

        #[inline(always)]
        pub fn as_ptr(&self) -> *const u8 {
            self.start.cast()
        }
    }

    impl Drop for CodeMemory {
        fn drop(&mut self) {
            // SAFETY: these are the pages that `new` mapped, and nothing borrows them any more.
            unsafe { libc::munmap(self.start, self.length) };
        }
    }
}

/// x86 keeps its instruction cache in step by itself.
#[cfg(not(target_arch = "aarch64"))]
fn flush_instruction_cache(_: &[u8]) {}

#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
fn flush_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        fn sys_icache_invalidate(start: *const u8, length: usize);
    }
    // SAFETY: the range is mapped.
    unsafe { sys_icache_invalidate(code.as_ptr(), code.len()) }
}

#[cfg(all(target_arch = "aarch64", windows))]
fn flush_instruction_cache(code: &[u8]) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> isize;
        fn FlushInstructionCache(process: isize, start: *const u8, length: usize) -> i32;
    }
    // SAFETY: the range is mapped.
    unsafe { FlushInstructionCache(GetCurrentProcess(), code.as_ptr(), code.len()) };
}

/// The architecture's own sequence: write the data cache back, and then drop the instruction cache's lines.
#[cfg(all(target_arch = "aarch64", not(target_os = "macos"), not(windows)))]
fn flush_instruction_cache(code: &[u8]) {
    use std::arch::asm;

    let range = code.as_ptr_range();
    let lines = |size: usize| (range.start.addr() & !(size - 1)..range.end.addr()).step_by(size);
    // SAFETY: these instructions change no memory, and each address lies in a line of the mapped range.
    unsafe {
        let cache_type: usize;
        asm!("mrs {}, ctr_el0", out(reg) cache_type, options(nomem, nostack));
        for line in lines(4 << (cache_type >> 16 & 15)) {
            asm!("dc cvau, {}", in(reg) line, options(nostack));
        }
        asm!("dsb ish", options(nostack));
        for line in lines(4 << (cache_type & 15)) {
            asm!("ic ivau, {}", in(reg) line, options(nostack));
        }
        asm!("dsb ish", "isb", options(nostack));
    }
}
