//! The kernel for any processor: it interprets the gates, a whole slot at a time.

use super::registers::{Emitter, Operand, Register};
use crate::netlist::{Boundary, Op, Slot};

/// Its registers are slots too. These few stay in the cache.
pub const REGISTERS: usize = 48;

#[derive(Clone, Copy)]
struct Instruction {
    table: u8,
    to: u32,
    inputs: [u32; 2],
}

pub struct Bytecode {
    /// The last is the one being written.
    stretches: Vec<Vec<Instruction>>,
    first_register: Slot,
    /// Where each register's value really is. A load copies nothing.
    places: [Slot; REGISTERS],
}

impl Bytecode {
    pub fn new(first_register: Slot) -> Self {
        Self { stretches: vec![Vec::new()], first_register, places: [0; REGISTERS] }
    }

    fn push(&mut self, table: u8, to: Slot, inputs: [Slot; 2]) {
        let last = self.stretches.len() - 1;
        self.stretches[last].push(Instruction {
            table,
            to: to as u32,
            inputs: inputs.map(|slot| slot as u32),
        });
    }

    fn set(&mut self, to: Register, table: u8, inputs: [Slot; 2]) {
        self.places[to] = self.first_register + to;
        self.push(table, self.places[to], inputs);
    }

    pub fn run<const WORDS: usize>(&self, stretch: usize, slots: &mut [[u64; WORDS]]) {
        for &Instruction { table, to, inputs } in &self.stretches[stretch] {
            let [a, b] = inputs.map(|slot| slots[slot as usize]);
            slots[to as usize] = match table {
                Op::AND => std::array::from_fn(|word| a[word] & b[word]),
                Op::AND_NOT => std::array::from_fn(|word| !a[word] & b[word]),
                Op::OR => std::array::from_fn(|word| a[word] | b[word]),
                _ => std::array::from_fn(|word| a[word] ^ b[word]),
            };
        }
    }
}

impl Emitter for Bytecode {
    fn register_count(&self) -> usize {
        REGISTERS
    }

    fn reads_memory(&self, _: u8, _: usize) -> bool {
        true
    }

    fn load(&mut self, to: Register, from: Slot) {
        self.places[to] = from;
    }

    fn detach(&mut self, register: Register) {
        self.copy(register, register);
    }

    fn store(&mut self, to: Slot, from: Register) {
        self.push(Op::OR, to, [self.places[from]; 2]);
    }

    fn copy(&mut self, to: Register, from: Register) {
        self.set(to, Op::OR, [self.places[from]; 2]);
    }

    fn gate(&mut self, to: Register, table: u8, inputs: &[Operand]) {
        let place = |at: usize| match inputs[at] {
            Operand::Register(register) => self.places[register],
            Operand::Memory(slot) => slot,
        };
        self.set(to, table, [place(0), place(1)]);
    }

    fn end(&mut self, _: Boundary) {
        self.stretches.push(Vec::new());
    }
}
