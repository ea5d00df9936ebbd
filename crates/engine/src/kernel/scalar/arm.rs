//! Word programs in A64 instructions.

use super::{Cases, Earlier, Entry, Schedule, cases_by_bit};
use crate::kernel::a64::{self, Access, Condition, IMMEDIATE_LIMIT, Operation, Reg};
use crate::kernel::words::{Conjunctions, Lookup, Routine, Step, Word, WordProgram};

const WORDS: Reg = 0;
const TABLES: Reg = 1;
const STATE: Reg = 2;
const NEXT: Reg = 3;
/// The conjunctions that still stand.
const STANDING: Reg = 4;
const VALUE: Reg = 5;
const OTHER: Reg = 6;
/// For an index that is too large for its instruction.
const INDEX: Reg = 7;
/// The bits that a loop has yet to visit.
const UNVISITED: Reg = 8;

struct Assembler<'a> {
    state_words: usize,
    code: Vec<u32>,
    /// Where a table has room for the distances to these cases.
    pending: Vec<(usize, Cases<'a>)>,
}

pub fn assemble(program: &WordProgram) -> Option<(Vec<u8>, Vec<Entry>)> {
    let mut assembler = Assembler { state_words: program.state_words, code: Vec::new(), pending: Vec::new() };
    let entries = program.routines.iter().map(|routine| assembler.routine(routine)).collect();
    let bytes = a64::to_bytes(&assembler.code);
    (bytes.len() < a64::BRANCH_REACH).then_some((bytes, entries))
}

impl<'a> Assembler<'a> {
    fn access(&mut self, access: Access, register: Reg, base: Reg, index: usize) {
        if index < IMMEDIATE_LIMIT {
            self.code.push(a64::access_at(access, register, base, index));
        } else {
            self.constant(INDEX, index as u64);
            self.code.push(a64::access_by(access, register, base, INDEX));
        }
    }

    fn load(&mut self, register: Reg, word: Word) {
        self.access(Access::Load, register, WORDS, word as usize);
    }

    fn constant(&mut self, register: Reg, value: u64) {
        self.code.extend(a64::constant(register, value));
    }

    fn update(&mut self, operation: Operation, register: Reg, other: Reg) {
        self.code.push(a64::operate(operation, register, register, other));
    }

    /// Leaves room for an instruction that needs a distance, and gives its place.
    fn reserve(&mut self) -> usize {
        self.code.push(0);
        self.code.len() - 1
    }

    /// Fills that room, with the distance to here.
    fn settle(&mut self, place: usize, instruction: impl FnOnce(isize) -> u32) {
        self.code[place] = instruction((self.code.len() - place) as isize);
    }

    fn routine(&mut self, routine: &'a Routine) -> Entry {
        self.code.resize(self.code.len().next_multiple_of(16), a64::RETURN);
        let offset = 4 * self.code.len();
        for word in 0..self.state_words {
            self.access(Access::Load, VALUE, STATE, word);
            self.access(Access::Store, VALUE, WORDS, word);
        }
        let after_copy = 4 * self.code.len();
        let Schedule { cleared, opening, rest } = Schedule::of(routine);
        self.constant(VALUE, 0);
        cleared.into_iter().for_each(|word| self.access(Access::Store, VALUE, WORDS, word as usize));
        opening.into_iter().for_each(|(set, earlier)| self.conjunctions(set, earlier));
        self.steps(rest);
        if let Some([deleted, added]) = routine.changes {
            for word in 0..self.state_words as Word {
                self.load(VALUE, word);
                self.load(OTHER, deleted + word);
                self.update(Operation::AndNot, VALUE, OTHER);
                self.load(OTHER, added + word);
                self.update(Operation::Or, VALUE, OTHER);
                self.access(Access::Store, VALUE, NEXT, word as usize);
            }
        }
        self.code.push(a64::RETURN);
        while let Some((table, cases)) = self.pending.pop() {
            self.cases(table, &cases);
        }
        Entry { offset, after_copy }
    }

    /// A subroutine for each case, with its distance from the table.
    fn cases(&mut self, table: usize, cases: &Cases<'a>) {
        let nothing = self.code.len();
        self.code.push(a64::RETURN);
        for (place, steps) in cases.iter().enumerate() {
            let start = if steps.is_empty() { nothing } else { self.code.len() };
            self.code[table + place] = 4 * (start - table) as u32;
            if !steps.is_empty() {
                self.steps(steps);
                self.code.push(a64::RETURN);
            }
        }
    }

    /// Calls the case whose number is in `VALUE`. Gives the place of the instruction that must find the table.
    fn call_case(&mut self) -> usize {
        let reference = self.reserve();
        self.code.push(a64::access_by(Access::LoadSignedHalf, VALUE, OTHER, VALUE));
        self.update(Operation::Add, OTHER, VALUE);
        self.code.push(a64::call(OTHER));
        reference
    }

    /// The table lies in the code, where its address is within reach, and is jumped over.
    fn table(&mut self, reference: usize, cases: Cases<'a>) {
        let jump = self.reserve();
        self.settle(reference, |distance| a64::address(OTHER, distance));
        let table = self.code.len();
        self.code.resize(table + cases.len(), 0);
        self.pending.push((table, cases));
        self.settle(jump, a64::branch);
    }

    fn steps(&mut self, steps: &'a [Step]) {
        let calls = steps.iter().any(|step| !matches!(step, Step::Set(_)));
        self.code.extend(calls.then(|| a64::push_with_link(UNVISITED)));
        for step in steps {
            match step {
                Step::Set(set) => self.conjunctions(set, Earlier::Kept),
                Step::ForEachBit { word, mask, cases } => self.for_each_bit(*word, *mask, cases),
                Step::Switch { word, cases } => {
                    self.load(VALUE, *word);
                    self.constant(OTHER, cases.len() as u64);
                    self.code.push(a64::compare(VALUE, OTHER));
                    let skip = self.reserve();
                    let reference = self.call_case();
                    self.settle(skip, |distance| a64::branch_if(Condition::HigherOrSame, distance));
                    self.table(reference, cases.iter().map(Vec::as_slice).collect());
                }
            }
        }
        self.code.extend(calls.then(|| a64::pop_with_link(UNVISITED)));
    }

    fn for_each_bit(&mut self, word: Word, mask: u64, cases: &'a [Vec<Step>]) {
        self.constant(UNVISITED, mask);
        self.load(VALUE, word);
        self.update(Operation::AndAndTest, UNVISITED, VALUE);
        let skip = self.reserve();
        let again = self.code.len();
        self.code.extend(a64::trailing_zeros(VALUE, UNVISITED));
        let reference = self.call_case();
        self.code.push(a64::subtract(VALUE, UNVISITED, 1));
        self.update(Operation::AndAndTest, UNVISITED, VALUE);
        self.code.push(a64::branch_if(Condition::NotEqual, again as isize - self.code.len() as isize));
        self.table(reference, cases_by_bit(mask, cases));
        self.settle(skip, |distance| a64::branch_if(Condition::Equal, distance));
    }

    /// Leaves the table's entry in `VALUE`.
    fn look_up(&mut self, Lookup { byte, mask, table }: Lookup) {
        self.access(Access::LoadByte, VALUE, WORDS, byte as usize);
        let first = mask.trailing_zeros();
        let span = 8 - mask.leading_zeros() - first;
        self.code.extend((span < 8).then(|| a64::extract(VALUE, VALUE, first, span)));
        if mask.count_ones() < span {
            self.constant(OTHER, (mask >> first).into());
            self.update(Operation::And, VALUE, OTHER);
        }
        if (table as usize) < IMMEDIATE_LIMIT {
            self.code.push(a64::add(VALUE, VALUE, table as usize));
        } else {
            self.constant(OTHER, table.into());
            self.update(Operation::Add, VALUE, OTHER);
        }
        self.code.push(a64::access_by(Access::Load, VALUE, TABLES, VALUE));
    }

    fn conjunctions(&mut self, set: &Conjunctions, earlier: Earlier) {
        self.constant(STANDING, set.bits);
        for &lookup in &set.lookups {
            self.look_up(lookup);
            self.update(Operation::And, STANDING, VALUE);
        }
        for test in &set.tests {
            self.load(VALUE, test.word);
            self.constant(OTHER, test.mask);
            self.update(Operation::AndAndTest, VALUE, OTHER);
            if test.pattern != 0 {
                self.constant(OTHER, test.pattern);
                self.code.push(a64::compare(VALUE, OTHER));
            }
            self.constant(OTHER, test.survivors);
            self.update(Operation::And, OTHER, STANDING);
            self.code.push(a64::select(Condition::Equal, STANDING, STANDING, OTHER));
        }
        if set.if_any != 0 {
            self.constant(OTHER, set.if_any);
            self.code.push(a64::compare_with_zero(STANDING));
            self.code.push(a64::select(Condition::Equal, STANDING, STANDING, OTHER));
        }
        if earlier == Earlier::Kept {
            self.load(VALUE, set.target);
            self.update(Operation::Or, STANDING, VALUE);
        }
        self.access(Access::Store, STANDING, WORDS, set.target as usize);
    }
}
