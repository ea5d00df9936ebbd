//! The JIT compilers for word programs, which use the general registers.
//!
//! A routine is a function of the words, the tables, the state and the next state.

mod arm;
mod x86;

use std::collections::BTreeSet;

use super::code_memory::CodeMemory;
use super::words::{Conjunctions, Lookup, Routine, Step, Word, WordProgram};

/// With fewer words and tables than this, every offset fits an instruction.
const MAX_WORDS: usize = 1 << 27;

/// In bytes.
struct Entry {
    offset: usize,
    /// Where it goes on once it has copied the state.
    after_copy: usize,
}

pub struct Code {
    memory: CodeMemory,
    /// Each with how many words of the next state it writes.
    entries: Vec<(Entry, usize)>,
    tables: Vec<u64>,
    state_words: usize,
    word_count: usize,
}

impl Code {
    /// `None` on other processors, if the system refuses, or if the program reaches outside its words or tables.
    pub fn new(program: &WordProgram) -> Option<Self> {
        let (bytes, entries) = match () {
            () if !is_in_bounds(program) => None,
            () if cfg!(target_arch = "x86_64") => x86::assemble(program),
            () if cfg!(target_arch = "aarch64") => arm::assemble(program),
            () => None,
        }?;
        let written = |routine: &Routine| routine.changes.map_or(0, |_| program.state_words);
        Some(Self {
            memory: CodeMemory::new(&bytes)?,
            entries: entries.into_iter().zip(program.routines.iter().map(written)).collect(),
            tables: program.tables.clone(),
            state_words: program.state_words,
            word_count: program.word_count,
        })
    }

    #[inline(always)]
    pub fn run(&self, routine: usize, words: &mut [u64], state: &[u64], next: &mut [u64]) {
        let (entry, written) = &self.entries[routine];
        assert!(words.len() >= self.word_count && state.len() >= self.state_words && next.len() >= *written);
        // SAFETY: each place that the routine touches was checked against those lengths.
        unsafe { self.call(entry.offset, words.as_mut_ptr(), state.as_ptr(), next.as_mut_ptr()) }
    }

    #[inline(always)]
    pub fn run_in_place(&self, routine: usize, words: &mut [u64]) {
        assert!(words.len() >= self.word_count);
        let words = words.as_mut_ptr();
        // SAFETY: as above, since the words begin with room for a state. After its copy it reads no other.
        unsafe { self.call(self.entries[routine].0.after_copy, words, std::ptr::null(), words) }
    }

    /// `offset` must be an entry's, and the memory as that requires.
    #[inline(always)]
    unsafe fn call(&self, offset: usize, words: *mut u64, state: *const u64, next: *mut u64) {
        #[cfg(target_arch = "x86_64")]
        type Function = unsafe extern "sysv64" fn(*mut u64, *const u64, *const u64, *mut u64);
        #[cfg(not(target_arch = "x86_64"))]
        type Function = unsafe extern "C" fn(*mut u64, *const u64, *const u64, *mut u64);
        // SAFETY: the assembler put such a function there.
        unsafe {
            let function = std::mem::transmute::<*const u8, Function>(self.memory.as_ptr().add(offset));
            function(words, self.tables.as_ptr(), state, next);
        }
    }
}

/// A program may come from a damaged cache.
fn is_in_bounds(program: &WordProgram) -> bool {
    let has_state_at = |first: Word| first as usize + program.state_words <= program.word_count;
    let is_sound = |Routine { scratch, steps, changes }: &Routine| {
        scratch[1] as usize <= program.word_count
            && changes.iter().flatten().copied().all(has_state_at)
            && steps_are_in_bounds(steps, program)
    };
    program.word_count.max(program.tables.len()) < MAX_WORDS
        && has_state_at(0)
        && program.routines.iter().all(is_sound)
}

fn steps_are_in_bounds(steps: &[Step], program: &WordProgram) -> bool {
    let has_word = |word: Word| (word as usize) < program.word_count;
    let has_table = |&Lookup { byte, mask, table }: &Lookup| {
        let last = mask.checked_shr(mask.trailing_zeros()).map(usize::from);
        has_word(byte / 8) && last.is_some_and(|last| table as usize + last < program.tables.len())
    };
    steps.iter().all(|step| match step {
        Step::Set(set) => {
            has_word(set.target)
                && set.lookups.iter().all(has_table)
                && set.tests.iter().all(|test| has_word(test.word))
        }
        Step::ForEachBit { word, cases, .. } | Step::Switch { word, cases } => {
            has_word(*word) && cases.iter().all(|case| steps_are_in_bounds(case, program))
        }
    })
}

/// What becomes of the bits that a word has when more are set in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Earlier {
    Replaced,
    Kept,
}

/// A routine's steps. Until the first jump, a word's first bits are simply stored, which is sooner done.
struct Schedule<'a> {
    /// The scratch words that must be cleared after all.
    cleared: Vec<Word>,
    opening: Vec<(&'a Conjunctions, Earlier)>,
    rest: &'a [Step],
}

impl<'a> Schedule<'a> {
    fn of(routine: &'a Routine) -> Self {
        let sets =
            routine.steps.iter().map_while(|step| if let Step::Set(set) = step { Some(set) } else { None });
        let mut written = BTreeSet::new();
        let opening: Vec<_> = sets
            .map(|set| (set, if written.insert(set.target) { Earlier::Replaced } else { Earlier::Kept }))
            .collect();
        let cleared = (routine.scratch[0]..routine.scratch[1]).filter(|word| !written.contains(word));
        Self { cleared: cleared.collect(), rest: &routine.steps[opening.len()..], opening }
    }
}

/// By the number that picks it. An empty one does nothing.
type Cases<'a> = Vec<&'a [Step]>;

/// The cases of a mask's bits, by the places of those bits.
fn cases_by_bit(mask: u64, cases: &[Vec<Step>]) -> Cases<'_> {
    let mut cases = cases.iter();
    let case = |bit| (mask >> bit & 1 == 1).then(|| cases.next()).flatten().map_or(&[][..], Vec::as_slice);
    (0..64 - mask.leading_zeros()).map(case).collect()
}
