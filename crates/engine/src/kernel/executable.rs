//! A netlist, made ready for a kernel.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::code_memory::CodeMemory;
use super::listing::{Listing, Recorder};
use super::portable::{self, Bytecode};
use super::registers::{Assemble, Emitter, MachineCode, allocate};
use super::{Kernel, neon, x86};
use crate::netlist::{ACTIVE_SLOT, Boundary, GROWTH_SLOT, Library, Mapped, NEED_SLOT, Netlist};

/// AVX2 and NEON run a piece of long code on all parts of the lanes before they go on, while its slots are cached.
const OPS_BETWEEN_PAUSES: usize = 800;
/// With fewer slots than this, they stay in the first-level cache anyway.
const CACHED_SLOTS: usize = 768;
/// An instruction can reach no further.
const MAX_NATIVE_SLOTS: usize = 1 << 24;

/// All that the code is made from.
#[derive(Clone, Serialize, Deserialize)]
struct Source {
    kernel: Kernel,
    listing: Listing,
    first_spill: usize,
    slot_count: usize,
    gate_count: usize,
}

enum Code {
    Portable(Box<Bytecode>),
    Native { code: CodeMemory, entries: Vec<usize>, instruction_count: usize },
}

#[derive(Clone, Copy)]
struct Section {
    first: usize,
    /// Where its machine code starts, if that is its only stretch.
    entry: Option<usize>,
}

/// It runs on slots of `WORDS` words.
pub struct Executable<const WORDS: usize> {
    source: Source,
    code: Code,
    sections: Vec<Section>,
    /// The words of a slot that the code takes at a time.
    part_words: usize,
    parts: usize,
}

impl<const WORDS: usize> Serialize for Executable<WORDS> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.source.serialize(serializer)
    }
}

impl<'de, const WORDS: usize> Deserialize<'de> for Executable<WORDS> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::assemble(Source::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("it cannot run here"))
    }
}

fn record(program: &Mapped, kernel: Kernel, first_spill: usize, emitter: &impl Emitter) -> Source {
    let mut recorder = Recorder { emitter, listing: Listing::default() };
    let slot_count = allocate(program, first_spill, &mut recorder);
    Source { kernel, listing: recorder.listing, first_spill, slot_count, gate_count: program.gate_count() }
}

fn native(source: &Source, mut assembler: impl Assemble) -> Option<Code> {
    source.listing.replay(source.slot_count, &mut assembler)?;
    let MachineCode { bytes, entries, instruction_count } = assembler.finish()?;
    Some(Code::Native { code: CodeMemory::new(&bytes)?, entries, instruction_count })
}

impl Executable<2> {
    /// The same program on 512 lanes. `None` if the system refuses to run more generated code.
    pub fn widened(&self) -> Option<Executable<8>> {
        Executable::assemble(self.source.clone())
    }
}

impl<const WORDS: usize> Executable<WORDS> {
    /// Falls back on the portable kernel if the system refuses to run generated code.
    pub fn new(netlist: &Netlist, kernel: Kernel) -> Self {
        const { assert!(WORDS == 2 || WORDS == 8) };
        let mut program =
            netlist.mapped(if kernel == Kernel::Avx512 { Library::ThreeInput } else { Library::TwoInput });
        if Self::part_words(kernel) < WORDS && program.inputs.len() > CACHED_SLOTS {
            program.add_pauses(OPS_BETWEEN_PAUSES);
        }
        let first_free = program.inputs.len();
        let source = match kernel {
            Kernel::Portable => {
                record(&program, kernel, first_free + portable::REGISTERS, &Bytecode::new(first_free))
            }
            Kernel::Neon => record(&program, kernel, first_free, &Self::neon(first_free)),
            _ => record(&program, kernel, first_free, &Self::x86(kernel, first_free)),
        };
        Self::assemble(source).unwrap_or_else(|| Self::new(netlist, Kernel::Portable))
    }

    /// AVX2 takes a wide slot in halves, and NEON in quarters.
    fn part_words(kernel: Kernel) -> usize {
        match kernel {
            Kernel::Avx2 => WORDS.min(4),
            Kernel::Neon => 2,
            Kernel::Avx512 | Kernel::Portable => WORDS,
        }
    }

    fn x86(kernel: Kernel, first_spill: usize) -> x86::Assembler {
        x86::Assembler::new(kernel == Kernel::Avx512, WORDS * 8, first_spill)
    }

    fn neon(first_spill: usize) -> neon::Assembler {
        neon::Assembler::new(WORDS * 8, first_spill)
    }

    fn assemble(source: Source) -> Option<Self> {
        let Source { kernel, ref listing, first_spill, slot_count, .. } = source;
        let code = if kernel == Kernel::Portable {
            let mut bytecode = Bytecode::new(first_spill.checked_sub(portable::REGISTERS)?);
            listing.replay(slot_count, &mut bytecode)?;
            Code::Portable(Box::new(bytecode))
        } else if !kernel.has_instructions() || first_spill > slot_count || slot_count >= MAX_NATIVE_SLOTS {
            return None;
        } else if kernel == Kernel::Neon {
            native(&source, Self::neon(first_spill))?
        } else {
            native(&source, Self::x86(kernel, first_spill))?
        };
        let section = |first: usize| {
            let entry = match (&code, listing.boundaries[first]) {
                (Code::Native { entries, .. }, Boundary::Section) => entries.get(first).copied(),
                _ => None,
            };
            Section { first, entry }
        };
        let starts_section =
            |&stretch: &usize| stretch == 0 || listing.boundaries[stretch - 1] == Boundary::Section;
        Some(Self {
            sections: (0..listing.boundaries.len()).filter(starts_section).map(section).collect(),
            part_words: Self::part_words(kernel),
            parts: WORDS / Self::part_words(kernel),
            source,
            code,
        })
    }

    pub fn is_native(&self) -> bool {
        matches!(self.code, Code::Native { .. })
    }

    /// The machine instructions that all lanes take to go through each stretch once.
    pub fn instruction_count(&self) -> usize {
        match self.code {
            Code::Native { instruction_count, .. } => self.parts * instruction_count,
            Code::Portable(_) => 0,
        }
    }

    pub fn slot_count(&self) -> usize {
        self.source.slot_count
    }

    pub fn gate_count(&self) -> usize {
        self.source.gate_count
    }

    #[inline(always)]
    pub fn run(&self, section: usize, slots: &mut [[u64; WORDS]]) {
        assert!(slots.len() >= self.source.slot_count && slots.as_ptr().addr().is_multiple_of(WORDS * 8));
        match (self.sections[section], &self.code) {
            (Section { entry: Some(entry), .. }, Code::Native { code, .. }) => {
                self.call(code, entry, 0..self.parts, slots)
            }
            (Section { first, .. }, _) => self.run_stretches(first, slots),
        }
    }

    /// From this one to the end of its section.
    #[inline(never)]
    fn run_stretches(&self, mut stretch: usize, slots: &mut [[u64; WORDS]]) {
        loop {
            self.run_stretch(stretch, 0..self.parts, slots);
            stretch += self.skipped_blocks(stretch, slots);
            match self.source.listing.boundaries[stretch] {
                Boundary::Section => return,
                Boundary::Loop { first, count } => {
                    let (sweeps, values) = ([stretch + 1, stretch + 2], first..first + count);
                    for part in 0..self.parts {
                        match self.part_words {
                            2 => self.run_loop::<2>(sweeps, values.clone(), part, slots),
                            4 if WORDS > 4 => self.run_loop::<4>(sweeps, values.clone(), part, slots),
                            _ => self.run_loop::<WORDS>(sweeps, values.clone(), part, slots),
                        }
                    }
                    stretch += 3;
                }
                Boundary::Block { .. } | Boundary::Pause | Boundary::Sweep => stretch += 1,
            }
        }
    }

    /// How many of the stretches after this one are blocks that no lane needs.
    #[inline(always)]
    fn skipped_blocks(&self, stretch: usize, slots: &[[u64; WORDS]]) -> usize {
        let active = slots[ACTIVE_SLOT];
        let is_skipped = |boundary: &&Boundary| {
            let Boundary::Block { guard } = boundary else { return false };
            // Lanes tend to agree on a guard, so the first word often settles it.
            let guard = &slots[*guard];
            guard[0] & active[0] == 0 && (1..WORDS).fold(0, |any, word| any | guard[word] & active[word]) == 0
        };
        self.source.listing.boundaries[stretch..].iter().take_while(is_skipped).count()
    }

    /// Runs the sweeps in turn on `PART` words of each slot, for as long as any lane there needs them.
    #[inline(always)]
    fn run_loop<const PART: usize>(
        &self,
        sweeps: [usize; 2],
        values: Range<usize>,
        part: usize,
        slots: &mut [[u64; WORDS]],
    ) {
        let words = part * PART..(part + 1) * PART;
        let is_any_set = |slots: &[[u64; WORDS]], flag: usize| {
            let lanes = |word: usize| slots[ACTIVE_SLOT][word] & slots[NEED_SLOT][word] & slots[flag][word];
            words.clone().fold(0, |any, word| any | lanes(word)) != 0
        };
        if !is_any_set(slots, NEED_SLOT) {
            return;
        }
        slots[values].iter_mut().for_each(|slot| slot[words.clone()].fill(0));
        for sweep in sweeps.into_iter().cycle() {
            self.run_stretch(sweep, part..part + 1, slots);
            if !is_any_set(slots, GROWTH_SLOT) {
                return;
            }
        }
    }

    /// `parts` is not empty.
    #[inline(always)]
    fn run_stretch(&self, stretch: usize, parts: Range<usize>, slots: &mut [[u64; WORDS]]) {
        match &self.code {
            Code::Portable(bytecode) => bytecode.run(stretch, slots),
            Code::Native { code, entries, .. } => self.call(code, entries[stretch], parts, slots),
        }
    }

    /// `run` has checked the slots.
    #[inline(always)]
    fn call(&self, code: &CodeMemory, entry: usize, parts: Range<usize>, slots: &mut [[u64; WORDS]]) {
        let Source { first_spill, slot_count, .. } = self.source;
        let spill_words = (slot_count - first_spill) * self.part_words;
        let start = slots.as_mut_ptr().cast::<u64>();
        let own = start.wrapping_add(parts.start * self.part_words);
        let spills = start.wrapping_add(first_spill * WORDS + parts.start * spill_words);
        let function = code.as_ptr().wrapping_add(entry);
        // SAFETY, for both: the assembler put a function at each entry, in instructions that this processor has. It
        // touches only the first `slot_count` slots, which exist and are aligned.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            type Function = unsafe extern "sysv64" fn(*mut u64, *mut u64, usize, usize);
            std::mem::transmute::<*const u8, Function>(function)(own, spills, 8 * spill_words, parts.len());
        }
        // Unlike a plain call, this expects no vector register to be kept.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!(
                "blr {}",
                in(reg) function,
                in("x0") own,
                in("x1") spills,
                in("x2") 8 * spill_words,
                in("x3") parts.len(),
                clobber_abi("C"),
            );
        }
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        unreachable!("no machine code is made here: {:?}", (function, own, spills));
    }
}
