//! Runs netlists on the processor at hand. All of the engine's `unsafe` code is in this module.
#![allow(unsafe_code)]

mod a64;
mod caching;
mod code_memory;
mod executable;
mod fallback;
mod listing;
mod neon;
mod portable;
mod registers;
mod scalar;
mod vector;
pub mod words;
mod x86;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use caching::{in_huge_pages, prefetch};
use code_memory::CodeMemory;
pub use executable::Executable;
pub use fallback::Fallback;
pub use vector::{Block, Task, Vector, keep_loop_plain, swap_corners, transpose};

use crate::netlist::{FIRST_FREE_SLOT, ONES_SLOT};

/// The instructions that circuits run on. A seed gives the same playouts on each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kernel {
    Avx512,
    Avx2,
    Neon,
    Portable,
}

impl Kernel {
    const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// Those that work here, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.is_available())
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    pub fn is_available(self) -> bool {
        static MAY_MAKE_CODE: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| CodeMemory::new(&[0; 4]).is_some());
        self == Self::Portable || (self.has_instructions() && *MAY_MAKE_CODE)
    }

    /// Why only the portable kernel works here, if that is so.
    pub(crate) fn fallback() -> Option<Fallback> {
        let has_instructions = Self::ALL.into_iter().any(Self::has_instructions);
        let reason = if has_instructions { Fallback::Refused } else { Fallback::NoInstructions };
        (Self::best() == Self::Portable).then_some(reason)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    fn has_instructions(self) -> bool {
        static FOUND: std::sync::LazyLock<[bool; 4]> =
            std::sync::LazyLock::new(|| Kernel::ALL.map(Kernel::detect_instructions));
        FOUND[self as usize]
    }

    #[cfg(target_arch = "x86_64")]
    fn detect_instructions(self) -> bool {
        matches!(self, Self::Avx512 | Self::Avx2)
            && is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && (self != Self::Avx512
                || (is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512vl")
                    && is_x86_feature_detected!("avx512bw")))
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn has_instructions(self) -> bool {
        self == Self::Neon
            && cfg!(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))
    }

    /// Runs `work` with this kernel's instructions, which the compiler may use in all that is inlined into it.
    #[inline(always)]
    pub fn vectorised(self, work: impl FnOnce()) {
        struct Plain<F>(F);

        impl<F: FnOnce()> Task for Plain<F> {
            #[inline(always)]
            fn run<V: Vector>(self) {
                self.0();
            }
        }
        self.run(Plain(work));
    }

    #[inline]
    pub(crate) fn run(self, task: impl Task) {
        match self {
            // SAFETY, for both: the processor has the instructions.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 if self.has_instructions() => unsafe { vector::x86::run_avx512(task) },
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if self.has_instructions() => unsafe { vector::x86::run_avx2(task) },
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon => task.run::<vector::arm::Neon>(),
            _ => task.run::<vector::Portable>(),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        })
    }
}

/// The text names no [`Kernel`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the kernels are auto, avx512, avx2, neon and portable")]
pub struct UnknownKernel;

impl FromStr for Kernel {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        let plain = name.to_lowercase().replace('-', "");
        let named = Self::ALL.into_iter().find(|kernel| kernel.to_string() == plain);
        named.or((plain == "auto").then(Self::best)).ok_or(UnknownKernel)
    }
}

/// The slots of programs, aligned to cache lines. A slot is `WORDS` words: 8, or 2.
pub struct Memory<const WORDS: usize> {
    words: Vec<u64>,
    offset: usize,
}

impl<const WORDS: usize> Memory<WORDS> {
    pub fn new(slot_count: usize) -> Self {
        let words = vec![0; (slot_count.max(FIRST_FREE_SLOT)) * WORDS + 8];
        let mut memory = Self { offset: words.as_ptr().addr().wrapping_neg() % 64 / 8, words };
        memory.slots()[ONES_SLOT] = [!0; WORDS];
        memory
    }

    #[inline(always)]
    pub fn slots(&mut self) -> &mut [[u64; WORDS]] {
        self.words[self.offset..].as_chunks_mut().0
    }
}
