//! Word programs, which work on one state: each bit of a word is a different gate.
//!
//! A word's worth of conjunctions is worked out at once. For each byte of their inputs, a table says which of them
//! that byte leaves standing (the "method of Four Russians"). Work that only a rare fact or one move calls for is
//! reached from that fact or move, so an empty square costs nothing.

use serde::{Deserialize, Serialize};

use super::scalar;

/// A place in the program's memory.
pub type Word = u32;

/// Reads the table at `(byte & mask) >> mask.trailing_zeros()`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Lookup {
    pub byte: u32,
    pub mask: u8,
    pub table: u32,
}

/// Unless `word & mask == pattern`, only the survivors stand.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Test {
    pub word: Word,
    pub mask: u64,
    pub pattern: u64,
    pub survivors: u64,
}

/// Sets those of `bits` in `target` that all its look-ups and tests leave standing.
#[derive(Clone, Serialize, Deserialize)]
pub struct Conjunctions {
    pub target: Word,
    pub bits: u64,
    /// If this is not 0, it is what is set if any of them stands.
    pub if_any: u64,
    pub lookups: Box<[Lookup]>,
    pub tests: Box<[Test]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Step {
    Set(Conjunctions),
    /// Runs a case for each bit of `word & mask`. The cases are those of the mask's bits, from the lowest.
    ForEachBit {
        word: Word,
        mask: u64,
        cases: Vec<Vec<Step>>,
    },
    /// Runs the case whose number is in `word`, if there is one.
    Switch {
        word: Word,
        cases: Vec<Vec<Step>>,
    },
}

/// It copies the state to the first words, clears `scratch`, and runs its steps.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Routine {
    pub scratch: [Word; 2],
    pub steps: Vec<Step>,
    /// The first words of the facts to delete and of those to add, if it makes a next state.
    pub changes: Option<[Word; 2]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct WordProgram {
    pub state_words: usize,
    pub word_count: usize,
    pub routines: Vec<Routine>,
    pub tables: Vec<u64>,
}

/// Roughly, in processor cycles. A jump that depends on the state is seldom foreseen.
pub const LOOKUP_COST: usize = 1;
pub const TEST_COST: usize = 2;
pub const SET_COST: usize = 2;
pub const JUMP_COST: usize = 36;

impl Conjunctions {
    pub fn cost(&self) -> usize {
        SET_COST + LOOKUP_COST * self.lookups.len() + TEST_COST * self.tests.len()
    }
}

impl WordProgram {
    /// Runs a routine on any processor, and gives its cost. The state is in the first words, and is changed there.
    pub fn interpret(&self, routine: usize, words: &mut [u64]) -> usize {
        let Routine { scratch: [first, end], steps, changes } = &self.routines[routine];
        words[*first as usize..*end as usize].fill(0);
        let cost = self.follow(steps, words);
        if let Some([deleted, added]) = changes {
            for word in 0..self.state_words {
                words[word] = words[word] & !words[*deleted as usize + word] | words[*added as usize + word];
            }
        }
        cost + self.state_words + (end - first) as usize
    }

    fn follow(&self, steps: &[Step], words: &mut [u64]) -> usize {
        let mut cost = 0;
        for step in steps {
            match step {
                Step::Set(set) => {
                    let mut standing = set.bits;
                    for &Lookup { byte, mask, table } in &set.lookups {
                        let bits = (words[byte as usize / 8] >> (byte % 8 * 8)) as u8 & mask;
                        standing &= self.tables[table as usize + usize::from(bits >> mask.trailing_zeros())];
                    }
                    for test in
                        set.tests.iter().filter(|test| words[test.word as usize] & test.mask != test.pattern)
                    {
                        standing &= test.survivors;
                    }
                    words[set.target as usize] |=
                        if set.if_any != 0 && standing != 0 { set.if_any } else { standing };
                    cost += set.cost();
                }
                Step::ForEachBit { word, mask, cases } => {
                    let mut bits = words[*word as usize] & mask;
                    cost += TEST_COST;
                    while bits != 0 {
                        let below = mask & !bits & (bits - 1);
                        cost += JUMP_COST + self.follow(&cases[below.count_ones() as usize], words);
                        bits &= bits - 1;
                    }
                }
                Step::Switch { word, cases } => {
                    let case = cases.get(words[*word as usize] as usize);
                    cost += JUMP_COST + case.map_or(0, |steps| self.follow(steps, words));
                }
            }
        }
        cost
    }
}

/// A word program, ready to run.
#[derive(Serialize, Deserialize)]
pub struct WordExecutable {
    pub program: WordProgram,
    #[serde(skip)]
    native: Option<scalar::Code>,
}

impl WordExecutable {
    /// It is interpreted until it has been assembled.
    pub fn new(program: WordProgram) -> Self {
        Self { program, native: None }
    }

    pub fn assemble(&mut self, kernel: super::Kernel) {
        self.native = (kernel != super::Kernel::Portable).then(|| scalar::Code::new(&self.program)).flatten();
    }

    pub fn is_native(&self) -> bool {
        self.native.is_some()
    }

    /// `next` is empty unless the routine has changes.
    #[inline(always)]
    pub fn run(&self, routine: usize, words: &mut [u64], state: &[u64], next: &mut [u64]) {
        match &self.native {
            Some(code) => code.run(routine, words, state, next),
            None => {
                words[..state.len()].copy_from_slice(state);
                self.program.interpret(routine, words);
                next.copy_from_slice(&words[..next.len()]);
            }
        }
    }

    /// On the state in the first words, which becomes the next one if the routine has changes.
    #[inline(always)]
    pub fn run_in_place(&self, routine: usize, words: &mut [u64]) {
        match &self.native {
            Some(code) => code.run_in_place(routine, words),
            None => drop(self.program.interpret(routine, words)),
        }
    }
}
