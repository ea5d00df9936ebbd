//! Runs netlists on the processor at hand. All of the project's `unsafe` code is in this module.
#![allow(unsafe_code)]

mod portable;
mod registers;
mod vector;
mod x86;

use std::fmt;
use std::str::FromStr;

use memmap2::{Mmap, MmapMut};

use portable::Bytecode;
pub use vector::{Block, Task, Vector, transpose};

use crate::netlist::{Library, Netlist, ONES_SLOT};

/// The instructions that circuits run on. A seed gives the same playouts on each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    Avx512,
    Avx2,
    Portable,
}

impl Kernel {
    const ALL: [Self; 3] = [Self::Avx512, Self::Avx2, Self::Portable];

    /// Those that work here, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.is_available())
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    pub fn is_available(self) -> bool {
        static MAY_MAKE_CODE: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| executable(&[0]).is_some());
        self == Self::Portable || (self.has_instructions() && *MAY_MAKE_CODE)
    }

    #[cfg(target_arch = "x86_64")]
    fn has_instructions(self) -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("popcnt")
            && (self != Self::Avx512
                || (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl")))
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn has_instructions(self) -> bool {
        false
    }

    pub(crate) fn run(self, task: impl Task) {
        match self {
            // SAFETY, for both: the processor has the instructions.
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 if self.has_instructions() => unsafe { vector::x86::run_avx512(task) },
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 if self.has_instructions() => unsafe { vector::x86::run_avx2(task) },
            _ => task.run::<vector::Portable>(),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Portable => "portable",
        })
    }
}

/// The text names no [`Kernel`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the kernels are auto, avx512, avx2 and portable")]
pub struct UnknownKernel;

impl FromStr for Kernel {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        let plain = name.to_lowercase().replace('-', "");
        let named = Self::ALL.into_iter().find(|kernel| kernel.to_string() == plain);
        named.or((plain == "auto").then(Self::best)).ok_or(UnknownKernel)
    }
}

/// Copies code to memory that is first writable and then executable, never both.
fn executable(code: &[u8]) -> Option<Mmap> {
    let mut memory = MmapMut::map_anon(code.len()).ok()?;
    memory.copy_from_slice(code);
    memory.make_exec().ok()
}

/// The slots of programs, aligned to cache lines. A slot is `WORDS` words: 8, or 2.
pub struct Memory<const WORDS: usize> {
    words: Vec<u64>,
    offset: usize,
}

impl<const WORDS: usize> Memory<WORDS> {
    pub fn new(slot_count: usize) -> Self {
        let words = vec![0; (slot_count.max(ONES_SLOT + 1)) * WORDS + 8];
        let mut memory = Self { offset: words.as_ptr().addr().wrapping_neg() % 64 / 8, words };
        memory.slots()[ONES_SLOT] = [!0; WORDS];
        memory
    }

    #[inline(always)]
    pub fn slots(&mut self) -> &mut [[u64; WORDS]] {
        self.words[self.offset..].as_chunks_mut().0
    }
}

enum Code {
    Portable(Box<Bytecode>),
    /// AVX2 takes a wide slot in two halves, and so runs `twice`.
    Native {
        code: Mmap,
        entries: Vec<usize>,
        twice: bool,
    },
}

/// A netlist, ready to run on slots of `WORDS` words.
pub struct Executable<const WORDS: usize> {
    code: Code,
    pub slot_count: usize,
    pub gate_count: usize,
}

impl<const WORDS: usize> Executable<WORDS> {
    /// Falls back on the portable kernel if the system refuses to run generated code.
    pub fn new(netlist: &Netlist, kernel: Kernel) -> Self {
        const { assert!(WORDS == 2 || WORDS == 8) };
        let program =
            netlist.mapped(if kernel == Kernel::Avx512 { Library::ThreeInput } else { Library::TwoInput });
        let first_free = program.inputs.len();
        let gate_count = program.gate_count();
        if kernel == Kernel::Portable {
            let mut bytecode = Bytecode::new(first_free);
            let slot_count = registers::allocate(&program, first_free + portable::REGISTERS, &mut bytecode);
            return Self { code: Code::Portable(Box::new(bytecode)), slot_count, gate_count };
        }
        let mut assembler = x86::Assembler::new(kernel == Kernel::Avx512, WORDS * 8);
        let slot_count = registers::allocate(&program, first_free, &mut assembler);
        match executable(&assembler.code).filter(|_| kernel.has_instructions() && slot_count < 1 << 24) {
            Some(code) => {
                let twice = kernel == Kernel::Avx2 && WORDS == 8;
                Self {
                    code: Code::Native { code, entries: assembler.entries, twice },
                    slot_count,
                    gate_count,
                }
            }
            None => Self::new(netlist, Kernel::Portable),
        }
    }

    #[inline(always)]
    pub fn run(&self, section: usize, slots: &mut [[u64; WORDS]]) {
        assert!(slots.len() >= self.slot_count && slots.as_ptr().addr().is_multiple_of(WORDS * 8));
        match &self.code {
            Code::Portable(bytecode) => bytecode.run(section, slots),
            #[cfg(target_arch = "x86_64")]
            Code::Native { code, entries, twice } => {
                // SAFETY: the assembler put a function at each entry, in instructions that this
                // processor has. It touches only the first `slot_count` slots, which exist and are aligned.
                unsafe {
                    let entry = code.as_ptr().add(entries[section]);
                    let function =
                        std::mem::transmute::<*const u8, unsafe extern "sysv64" fn(*mut u64)>(entry);
                    let start = slots.as_mut_ptr().cast::<u64>();
                    function(start);
                    if *twice {
                        function(start.add(4));
                    }
                }
            }
            #[cfg(not(target_arch = "x86_64"))]
            Code::Native { code, entries, twice } => unreachable!("x86 code: {code:?} {entries:?} {twice}"),
        }
    }
}
