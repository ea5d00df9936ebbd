//! Word programs in the instructions of x86-64.
//!
//! A routine gets the words in `rdi`, the tables in `rsi`, the state in `rdx` and the next state in `rcx`, as System V
//! has it. `rax` holds the conjunctions that still stand, and `rbx` the bits that a loop has yet to visit.

use super::{Cases, Earlier, Entry, Schedule, cases_by_bit};
use crate::kernel::words::{Conjunctions, Routine, Step, Word, WordProgram};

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

struct Assembler<'a> {
    state_words: usize,
    code: Vec<u8>,
    /// Where the address of a table of cases is wanted, and those cases.
    pending: Vec<(usize, Cases<'a>)>,
}

pub fn assemble(program: &WordProgram) -> Option<(Vec<u8>, Vec<Entry>)> {
    let mut assembler = Assembler { state_words: program.state_words, code: Vec::new(), pending: Vec::new() };
    let entries = program.routines.iter().map(|routine| assembler.routine(routine)).collect();
    (assembler.code.len() < 1 << 30).then_some((assembler.code, entries))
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

    fn on_word(&mut self, opcode: u8, register: u8, word: Word) {
        self.on_memory(opcode, register, RDI, word as usize);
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

    fn routine(&mut self, routine: &'a Routine) -> Entry {
        self.code.resize(self.code.len().next_multiple_of(64), RETURN);
        let offset = self.code.len();
        let state_words = self.state_words;
        for word in 0..state_words {
            self.on_memory(LOAD, RAX, RDX, word);
            self.on_word(STORE, RAX, word as Word);
        }
        let after_copy = self.code.len();
        // push rcx; push rbx
        self.code.extend([0x51, 0x53]);
        let Schedule { cleared, opening, rest } = Schedule::of(routine);
        self.constant(RAX, 0);
        cleared.into_iter().for_each(|word| self.on_word(STORE, RAX, word));
        opening.into_iter().for_each(|(set, earlier)| self.conjunctions(set, earlier));
        self.steps(rest, false);
        // pop rbx; pop rcx
        self.code.extend([0x5b, 0x59]);
        if let Some([deleted, added]) = routine.changes {
            for word in 0..state_words as Word {
                self.on_word(LOAD, RAX, deleted + word);
                // not rax
                self.code.extend([WIDE, 0xf7, 0xd0]);
                self.on_word(AND, RAX, word);
                self.on_word(OR, RAX, added + word);
                self.on_memory(STORE, RAX, RCX, word as usize);
            }
        }
        self.code.push(RETURN);
        while let Some((reference, cases)) = self.pending.pop() {
            self.cases(reference, &cases);
        }
        Entry { offset, after_copy }
    }

    /// A table of distances from its start, and then a subroutine for each case.
    fn cases(&mut self, reference: usize, cases: &Cases<'a>) {
        let nothing = self.code.len();
        self.code.resize((nothing + 1).next_multiple_of(4), RETURN);
        self.close_distance(reference);
        let table = self.code.len();
        self.code.resize(table + 4 * cases.len(), 0);
        for (place, steps) in cases.iter().enumerate() {
            let mut start = nothing;
            if !steps.is_empty() {
                start = self.code.len();
                self.steps(steps, true);
                self.code.push(RETURN);
            }
            self.code[table + 4 * place..][..4]
                .copy_from_slice(&(start.wrapping_sub(table) as u32).to_le_bytes());
        }
    }

    /// Calls the case whose number is in `rcx`.
    fn call_case(&mut self, cases: Cases<'a>) {
        // lea rdx, [rip + table]
        self.code.extend([WIDE, 0x8d, 0x15]);
        let reference = self.open_distance();
        self.pending.push((reference, cases));
        // movsxd rcx, [rdx + 4 * rcx]; add rcx, rdx; call rcx
        self.code.extend([WIDE, 0x63, 0x0c, 0x8a, WIDE, 0x01, 0xd1, 0xff, 0xd1]);
    }

    fn steps(&mut self, steps: &'a [Step], is_nested: bool) {
        let saves = is_nested && steps.iter().any(|step| matches!(step, Step::ForEachBit { .. }));
        // push rbx
        self.code.extend(saves.then_some(0x53));
        for step in steps {
            match step {
                Step::Set(set) => self.conjunctions(set, Earlier::Kept),
                Step::ForEachBit { word, mask, cases } => self.for_each_bit(*word, *mask, cases),
                Step::Switch { word, cases } => {
                    self.on_word(LOAD, RCX, *word);
                    self.constant(RDX, cases.len() as u64);
                    // cmp rcx, rdx; jae
                    self.code.extend([WIDE, 0x39, 0xd1, 0x0f, 0x83]);
                    let skip = self.open_distance();
                    self.call_case(cases.iter().map(Vec::as_slice).collect());
                    self.close_distance(skip);
                }
            }
        }
        // pop rbx
        self.code.extend(saves.then_some(0x5b));
    }

    fn for_each_bit(&mut self, word: Word, mask: u64, cases: &'a [Vec<Step>]) {
        self.constant(RBX, mask);
        self.on_word(AND, RBX, word);
        // jz
        self.code.extend([0x0f, 0x84]);
        let again = self.open_distance();
        // tzcnt rcx, rbx, which older processors run as bsf
        self.code.extend([0xf3, WIDE, 0x0f, 0xbc, 0xcb]);
        self.call_case(cases_by_bit(mask, cases));
        // lea rcx, [rbx - 1]; and rbx, rcx; jnz
        self.code.extend([WIDE, 0x8d, 0x4b, 0xff, WIDE, 0x21, 0xcb, 0x75]);
        self.code.push(again.wrapping_sub(self.code.len() + 1) as u8);
        self.close_distance(again);
    }

    fn conjunctions(&mut self, set: &Conjunctions, earlier: Earlier) {
        self.constant(RAX, set.bits);
        for lookup in &set.lookups {
            let shift = lookup.mask.trailing_zeros();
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
            self.on_word(AND, RCX, test.word);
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
        self.on_word(if earlier == Earlier::Kept { OR_INTO } else { STORE }, RAX, set.target);
    }
}
