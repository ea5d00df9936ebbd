//! A netlist, made ready for a kernel.

use std::ops::Range;

use memmap2::Mmap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::listing::{Listing, Recorder};
use super::portable::{self, Bytecode};
use super::registers::{Emitter, allocate};
use super::x86::Assembler;
use super::{Kernel, make_executable};
use crate::netlist::{ACTIVE_SLOT, Boundary, GROWTH_SLOT, Library, Mapped, NEED_SLOT, Netlist};

/// AVX2 runs a piece of long code on both halves of the lanes before it goes on, while its slots are in the cache.
const OPS_BETWEEN_PAUSES: usize = 800;
/// With fewer slots than this, they stay in the first-level cache anyway.
const CACHED_SLOTS: usize = 768;
/// An instruction can reach no further.
const MAX_NATIVE_SLOTS: usize = 1 << 24;

/// All that the code is made from.
#[derive(Serialize, Deserialize)]
struct Source {
    kernel: Kernel,
    listing: Listing,
    first_spill: usize,
    slot_count: usize,
    gate_count: usize,
}

enum Code {
    Portable(Box<Bytecode>),
    Native { code: Mmap, entries: Vec<usize> },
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

impl<const WORDS: usize> Executable<WORDS> {
    /// Falls back on the portable kernel if the system refuses to run generated code.
    pub fn new(netlist: &Netlist, kernel: Kernel) -> Self {
        const { assert!(WORDS == 2 || WORDS == 8) };
        let mut program =
            netlist.mapped(if kernel == Kernel::Avx512 { Library::ThreeInput } else { Library::TwoInput });
        if Self::runs_twice(kernel) && program.inputs.len() > CACHED_SLOTS {
            program.add_pauses(OPS_BETWEEN_PAUSES);
        }
        let first_free = program.inputs.len();
        let source = match kernel {
            Kernel::Portable => {
                record(&program, kernel, first_free + portable::REGISTERS, &Bytecode::new(first_free))
            }
            _ => record(&program, kernel, first_free, &Self::assembler(kernel, first_free)),
        };
        Self::assemble(source).unwrap_or_else(|| Self::new(netlist, Kernel::Portable))
    }

    /// AVX2 takes a wide slot in two halves.
    #[inline(always)]
    fn runs_twice(kernel: Kernel) -> bool {
        kernel == Kernel::Avx2 && WORDS == 8
    }

    fn assembler(kernel: Kernel, first_spill: usize) -> Assembler {
        Assembler::new(kernel == Kernel::Avx512, WORDS * 8, first_spill)
    }

    fn assemble(source: Source) -> Option<Self> {
        let Source { kernel, ref listing, first_spill, slot_count, .. } = source;
        let code = if kernel == Kernel::Portable {
            let mut bytecode = Bytecode::new(first_spill.checked_sub(portable::REGISTERS)?);
            listing.replay(slot_count, &mut bytecode)?;
            Code::Portable(Box::new(bytecode))
        } else if kernel.has_instructions() && first_spill <= slot_count && slot_count < MAX_NATIVE_SLOTS {
            let mut assembler = Self::assembler(kernel, first_spill);
            listing.replay(slot_count, &mut assembler)?;
            Code::Native { code: make_executable(&assembler.code)?, entries: assembler.entries }
        } else {
            return None;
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
            source,
            code,
        })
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
                self.call(code, entry, 0..2, slots)
            }
            (Section { first, .. }, _) => self.run_stretches(first, slots),
        }
    }

    /// From this one to the end of its section.
    #[inline(never)]
    fn run_stretches(&self, mut stretch: usize, slots: &mut [[u64; WORDS]]) {
        loop {
            self.run_stretch(stretch, 0..2, slots);
            stretch += self.skipped_blocks(stretch, slots);
            match self.source.listing.boundaries[stretch] {
                Boundary::Section => return,
                Boundary::Loop { first, count } => {
                    let (sweeps, values) = ([stretch + 1, stretch + 2], first..first + count);
                    if Self::runs_twice(self.source.kernel) {
                        self.run_loop::<4>(sweeps, values.clone(), 0, slots);
                        self.run_loop::<4>(sweeps, values, 1, slots);
                    } else {
                        self.run_loop::<WORDS>(sweeps, values, 0, slots);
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
        half: usize,
        slots: &mut [[u64; WORDS]],
    ) {
        let words = half * PART..(half + 1) * PART;
        let is_any_set = |slots: &[[u64; WORDS]], flag: usize| {
            let lanes = |word: usize| slots[ACTIVE_SLOT][word] & slots[NEED_SLOT][word] & slots[flag][word];
            words.clone().fold(0, |any, word| any | lanes(word)) != 0
        };
        if !is_any_set(slots, NEED_SLOT) {
            return;
        }
        slots[values].iter_mut().for_each(|slot| slot[words.clone()].fill(0));
        for sweep in sweeps.into_iter().cycle() {
            self.run_stretch(sweep, half..half + 1, slots);
            if !is_any_set(slots, GROWTH_SLOT) {
                return;
            }
        }
    }

    /// Only a kernel that runs twice takes notice of `halves`, which is not empty.
    #[inline(always)]
    fn run_stretch(&self, stretch: usize, halves: Range<usize>, slots: &mut [[u64; WORDS]]) {
        match &self.code {
            Code::Portable(bytecode) => bytecode.run(stretch, slots),
            Code::Native { code, entries } => self.call(code, entries[stretch], halves, slots),
        }
    }

    /// `run` has checked the slots.
    #[inline(always)]
    fn call(&self, code: &Mmap, entry: usize, halves: Range<usize>, slots: &mut [[u64; WORDS]]) {
        let Source { first_spill, slot_count, .. } = self.source;
        let half_words = WORDS / 2;
        let spill_words = (slot_count - first_spill) * half_words;
        let start = slots.as_mut_ptr().cast::<u64>();
        let own = start.wrapping_add(halves.start * half_words);
        let spills = start.wrapping_add(first_spill * WORDS + halves.start * spill_words);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the assembler put a function at each entry, in instructions that this processor has. It touches
        // only the first `slot_count` slots, which exist and are aligned.
        unsafe {
            type Function = unsafe extern "sysv64" fn(*mut u64, *mut u64, usize, usize);
            let function = std::mem::transmute::<*const u8, Function>(code.as_ptr().add(entry));
            function(own, spills, 8 * spill_words, halves.len());
        }
        #[cfg(not(target_arch = "x86_64"))]
        unreachable!("x86 code: {:?}", (code, entry, own, spills));
    }
}
