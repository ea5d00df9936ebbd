//! The JIT compiler for word programs, in the general registers of x86-64.
//!
//! A routine is a System V function of the words (`rdi`), the tables (`rsi`), the state (`rdx`) and the next state
//! (`rcx`). `rax` holds the conjunctions that still stand, and `rbx` the bits that a loop has yet to visit.

use std::collections::BTreeSet;

use memmap2::Mmap;

use super::words::{Conjunctions, Routine, Step, Word, WordProgram};

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RBX: u8 = 3;
const RDI: u8 = 7;

// Opcodes of the form `register, memory`, and of the form `memory, register`.
const LOAD: u8 = 0x8b;
const AND: u8 = 0x23;
const OR: u8 = 0x0b;
const STORE: u8 = 0x89;
const OR_INTO: u8 = 0x09;

const WIDE: u8 = 0x48;
const RETURN: u8 = 0xc3;

struct Entry {
    offset: usize,
    /// Where it goes on once it has copied the state.
    after_copy: usize,
    /// How many words of the next state it writes.
    written: usize,
}

pub struct Code {
    memory: Mmap,
    entries: Vec<Entry>,
    tables: Vec<u64>,
    state_words: usize,
    word_count: usize,
}

/// Its methods give `None` at a place that lies outside the program's words or tables.
struct Assembler<'a> {
    program: &'a WordProgram,
    code: Vec<u8>,
    /// Where the address of a table of cases is wanted, and those cases.
    pending: Vec<(usize, Vec<Option<&'a [Step]>>)>,
}

impl Code {
    pub fn new(program: &WordProgram) -> Option<Self> {
        if !cfg!(target_arch = "x86_64") || program.word_count.max(program.tables.len()) >= 1 << 27 {
            return None;
        }
        let mut assembler = Assembler { program, code: Vec::new(), pending: Vec::new() };
        let entries =
            program.routines.iter().map(|routine| assembler.routine(routine)).collect::<Option<_>>()?;
        Some(Self {
            memory: super::make_executable(&assembler.code).filter(|_| assembler.code.len() < 1 << 30)?,
            entries,
            tables: program.tables.clone(),
            state_words: program.state_words,
            word_count: program.word_count,
        })
    }

    #[inline(always)]
    pub fn run(&self, routine: usize, words: &mut [u64], state: &[u64], next: &mut [u64]) {
        let entry = &self.entries[routine];
        assert!(
            words.len() >= self.word_count && state.len() >= self.state_words && next.len() >= entry.written
        );
        // SAFETY: the assembler checked each place that the routine touches against those lengths.
        unsafe { self.call(entry.offset, words.as_mut_ptr(), state.as_ptr(), next.as_mut_ptr()) }
    }

    #[inline(always)]
    pub fn run_in_place(&self, routine: usize, words: &mut [u64]) {
        assert!(words.len() >= self.word_count);
        let words = words.as_mut_ptr();
        // SAFETY: as above, since the words begin with room for a state. After its copy it reads no other.
        unsafe { self.call(self.entries[routine].after_copy, words, std::ptr::null(), words) }
    }

    /// `offset` must be an entry's, and the memory as that requires.
    #[inline(always)]
    unsafe fn call(&self, offset: usize, words: *mut u64, state: *const u64, next: *mut u64) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the assembler put a function there.
        unsafe {
            type Function = unsafe extern "sysv64" fn(*mut u64, *const u64, *const u64, *mut u64);
            let function = std::mem::transmute::<*const u8, Function>(self.memory.as_ptr().add(offset));
            function(words, self.tables.as_ptr(), state, next);
        }
        #[cfg(not(target_arch = "x86_64"))]
        unreachable!("x86 code: {:?}", (&self.memory, &self.tables, offset, words, state, next));
    }
}

impl<'a> Assembler<'a> {
    fn memory_operand(&mut self, register: u8, base: u8, offset: usize) {
        let is_near = offset < 128;
        self.code.push(if is_near { 0x40 } else { 0x80 } | register << 3 | base);
        self.code.extend(&(offset as u32).to_le_bytes()[..if is_near { 1 } else { 4 }]);
    }

    fn on_memory(&mut self, opcode: u8, register: u8, base: u8, word: usize) {
        self.code.extend([WIDE, opcode]);
        self.memory_operand(register, base, 8 * word);
    }

    fn on_word(&mut self, opcode: u8, register: u8, word: Word) -> Option<()> {
        ((word as usize) < self.program.word_count)
            .then(|| self.on_memory(opcode, register, RDI, word as usize))
    }

    fn constant(&mut self, register: u8, value: u64) {
        let is_wide = value > u32::MAX.into();
        self.code.extend(is_wide.then_some(WIDE));
        self.code.push(0xb8 | register);
        self.code.extend(&value.to_le_bytes()[..if is_wide { 8 } else { 4 }]);
    }

    /// Leaves room for a distance from its own end, and gives that end.
    fn open_distance(&mut self) -> usize {
        self.code.extend([0; 4]);
        self.code.len()
    }

    fn close_distance(&mut self, end: usize) {
        let distance = (self.code.len() - end) as u32;
        self.code[end - 4..end].copy_from_slice(&distance.to_le_bytes());
    }

    fn routine(&mut self, routine: &'a Routine) -> Option<Entry> {
        self.code.resize(self.code.len().next_multiple_of(64), RETURN);
        let offset = self.code.len();
        let state_words = self.program.state_words;
        for word in 0..state_words {
            self.on_memory(LOAD, RAX, RDX, word);
            self.on_word(STORE, RAX, word as Word)?;
        }
        let after_copy = self.code.len();
        // push rcx; push rbx
        self.code.extend([0x51, 0x53]);
        // Until the first jump, a word's first bits are simply stored, which is sooner done.
        let sets =
            routine.steps.iter().map_while(|step| if let Step::Set(set) = step { Some(set) } else { None });
        let mut unwritten: BTreeSet<_> = sets.clone().map(|set| set.target).collect();
        self.constant(RAX, 0);
        for word in (routine.scratch[0]..routine.scratch[1]).filter(|word| !unwritten.contains(word)) {
            self.on_word(STORE, RAX, word)?;
        }
        for set in sets.clone() {
            self.conjunctions(set, if unwritten.remove(&set.target) { STORE } else { OR_INTO })?;
        }
        self.steps(&routine.steps[sets.count()..], false)?;
        // pop rbx; pop rcx
        self.code.extend([0x5b, 0x59]);
        if let Some([deleted, added]) = routine.changes {
            for word in 0..state_words as Word {
                self.on_word(LOAD, RAX, deleted.checked_add(word)?)?;
                // not rax
                self.code.extend([WIDE, 0xf7, 0xd0]);
                self.on_word(AND, RAX, word)?;
                self.on_word(OR, RAX, added.checked_add(word)?)?;
                self.on_memory(STORE, RAX, RCX, word as usize);
            }
        }
        self.code.push(RETURN);
        while let Some((reference, cases)) = self.pending.pop() {
            self.cases(reference, &cases)?;
        }
        Some(Entry { offset, after_copy, written: routine.changes.map_or(0, |_| state_words) })
    }

    /// A table of distances from its start, and then a subroutine for each case.
    fn cases(&mut self, reference: usize, cases: &[Option<&'a [Step]>]) -> Option<()> {
        let nothing = self.code.len();
        self.code.resize((nothing + 1).next_multiple_of(4), RETURN);
        self.close_distance(reference);
        let table = self.code.len();
        self.code.resize(table + 4 * cases.len(), 0);
        for (place, case) in cases.iter().enumerate() {
            let mut start = nothing;
            if let Some(steps @ [_, ..]) = case {
                start = self.code.len();
                self.steps(steps, true)?;
                self.code.push(RETURN);
            }
            self.code[table + 4 * place..][..4]
                .copy_from_slice(&(start.wrapping_sub(table) as u32).to_le_bytes());
        }
        Some(())
    }

    /// Calls the case whose number is in `rcx`.
    fn call_case(&mut self, cases: Vec<Option<&'a [Step]>>) {
        // lea rdx, [rip + table]
        self.code.extend([WIDE, 0x8d, 0x15]);
        let reference = self.open_distance();
        self.pending.push((reference, cases));
        // movsxd rcx, [rdx + 4 * rcx]; add rcx, rdx; call rcx
        self.code.extend([WIDE, 0x63, 0x0c, 0x8a, WIDE, 0x01, 0xd1, 0xff, 0xd1]);
    }

    fn steps(&mut self, steps: &'a [Step], is_nested: bool) -> Option<()> {
        let saves = is_nested && steps.iter().any(|step| matches!(step, Step::ForEachBit { .. }));
        // push rbx
        self.code.extend(saves.then_some(0x53));
        for step in steps {
            match step {
                Step::Set(set) => self.conjunctions(set, OR_INTO)?,
                Step::ForEachBit { word, mask, cases } => self.for_each_bit(*word, *mask, cases)?,
                Step::Switch { word, cases } => {
                    self.on_word(LOAD, RCX, *word)?;
                    self.constant(RDX, cases.len() as u64);
                    // cmp rcx, rdx; jae
                    self.code.extend([WIDE, 0x39, 0xd1, 0x0f, 0x83]);
                    let skip = self.open_distance();
                    self.call_case(cases.iter().map(|case| Some(&case[..])).collect());
                    self.close_distance(skip);
                }
            }
        }
        // pop rbx
        self.code.extend(saves.then_some(0x5b));
        Some(())
    }

    fn for_each_bit(&mut self, word: Word, mask: u64, cases: &'a [Vec<Step>]) -> Option<()> {
        self.constant(RBX, mask);
        self.on_word(AND, RBX, word)?;
        // jz
        self.code.extend([0x0f, 0x84]);
        let again = self.open_distance();
        // tzcnt rcx, rbx, which older processors run as bsf
        self.code.extend([0xf3, WIDE, 0x0f, 0xbc, 0xcb]);
        let mut cases = cases.iter();
        let case = |bit| if mask >> bit & 1 == 1 { cases.next().map(Vec::as_slice) } else { None };
        self.call_case((0..64 - mask.leading_zeros()).map(case).collect());
        // lea rcx, [rbx - 1]; and rbx, rcx; jnz
        self.code.extend([WIDE, 0x8d, 0x4b, 0xff, WIDE, 0x21, 0xcb, 0x75]);
        self.code.push(again.wrapping_sub(self.code.len() + 1) as u8);
        self.close_distance(again);
        Some(())
    }

    fn conjunctions(&mut self, set: &Conjunctions, opcode: u8) -> Option<()> {
        self.constant(RAX, set.bits);
        for lookup in &set.lookups {
            let shift = lookup.mask.trailing_zeros();
            let last = lookup.table as usize + usize::from(lookup.mask.checked_shr(shift)?);
            if last >= self.program.tables.len() || lookup.byte as usize / 8 >= self.program.word_count {
                return None;
            }
            // movzx ecx, byte [rdi + byte]
            self.code.extend([0x0f, 0xb6]);
            self.memory_operand(RCX, RDI, lookup.byte as usize);
            if lookup.mask != 0xff {
                // and ecx, mask, whose sign is extended over bits that are zero
                self.code.extend([0x83, 0xe1, lookup.mask]);
            }
            // The address's own scaling takes care of up to three places.
            if shift > 3 {
                // shr ecx, shift - 3
                self.code.extend([0xc1, 0xe9, shift as u8 - 3]);
            }
            // and rax, [rsi + scale * rcx + table]
            self.code.extend([WIDE, AND, 0x84, (3 - shift.min(3) as u8) << 6 | 0x0e]);
            self.code.extend((8 * lookup.table).to_le_bytes());
        }
        for test in &set.tests {
            self.constant(RCX, test.mask);
            self.on_word(AND, RCX, test.word)?;
            if test.pattern != 0 {
                self.constant(RDX, test.pattern);
                // xor rcx, rdx
                self.code.extend([WIDE, 0x31, 0xd1]);
            }
            self.constant(RDX, test.survivors);
            // and rdx, rax; test rcx, rcx; cmovnz rax, rdx
            self.code.extend([WIDE, 0x21, 0xc2, WIDE, 0x85, 0xc9, WIDE, 0x0f, 0x45, 0xc2]);
        }
        if set.if_any != 0 {
            self.constant(RDX, set.if_any);
            // test rax, rax; cmovnz rax, rdx
            self.code.extend([WIDE, 0x85, 0xc0, WIDE, 0x0f, 0x45, 0xc2]);
        }
        self.on_word(opcode, RAX, set.target)
    }
}
