//! The JIT compiler for Arm: encodes gates as NEON instructions. Each stretch is a function of the address of slot 0.
//! It takes wide slots in quarters, and then has three more arguments: the address of the first spill slot, the bytes
//! from there to the next quarter's, and the number of quarters to do. It may overwrite every vector register.

use super::a64::{self, Access, Condition, IMMEDIATE_LIMIT, Operation, Reg};
use super::registers::{Assemble, Emitter, MachineCode, Operand, Register};
use crate::netlist::{Boundary, Op, Slot};

const SLOTS: Reg = 0;
const SPILLS: Reg = 1;
const SPILL_STRIDE: Reg = 2;
const QUARTERS_LEFT: Reg = 3;
/// An instruction reaches only a window of 4,096 vectors from its base. These registers point to farther windows.
const WINDOW_BASES: std::ops::Range<Reg> = 4..18;
const VECTOR_BYTES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Window {
    origin: Reg,
    number: usize,
}

pub struct Assembler {
    is_wide: bool,
    /// Slots from here on have a quarter of the size, so that a run on a quarter of the lanes uses whole cache lines.
    first_quartered: Slot,
    /// What the stretch being written has in the windows' registers, the one used longest ago first.
    windows: Vec<(Window, Reg)>,
    code: Vec<u32>,
    /// The last is that of the stretch being written.
    entries: Vec<usize>,
    instruction_count: usize,
}

impl Assembler {
    /// `slot_bytes` is 16 or 64.
    pub fn new(slot_bytes: usize, first_spill: Slot) -> Self {
        let is_wide = slot_bytes > VECTOR_BYTES;
        let first_quartered = if is_wide { first_spill } else { Slot::MAX };
        Self {
            is_wide,
            first_quartered,
            windows: Vec::new(),
            code: Vec::new(),
            entries: vec![0],
            instruction_count: 0,
        }
    }

    fn access(&mut self, access: Access, register: Register, slot: Slot) {
        let (origin, vector) = match slot.checked_sub(self.first_quartered) {
            Some(spill) => (SPILLS, spill),
            None => (SLOTS, if self.is_wide { 4 * slot } else { slot }),
        };
        let base = self.base_of(Window { origin, number: vector / IMMEDIATE_LIMIT });
        self.code.push(a64::access_at(access, register as Reg, base, vector % IMMEDIATE_LIMIT));
    }

    fn base_of(&mut self, window: Window) -> Reg {
        if window.number == 0 {
            return window.origin;
        }
        let base = match self.windows.iter().position(|&(known, _)| known == window) {
            Some(place) => self.windows.remove(place).1,
            None => {
                let free = WINDOW_BASES.clone().nth(self.windows.len());
                let base = free.unwrap_or_else(|| self.windows.remove(0).1);
                self.point_at(base, window);
                base
            }
        };
        self.windows.push((window, base));
        base
    }

    fn point_at(&mut self, base: Reg, Window { origin, number }: Window) {
        let high = number * VECTOR_BYTES;
        if high < IMMEDIATE_LIMIT {
            self.code.push(a64::add_high(base, origin, high));
        } else {
            self.code.extend(a64::constant(base, (high * IMMEDIATE_LIMIT) as u64));
            self.code.push(a64::operate(Operation::Add, base, origin, base));
        }
    }
}

impl Emitter for Assembler {
    fn register_count(&self) -> usize {
        32
    }

    fn reads_memory(&self, _: u8, _: usize) -> bool {
        false
    }

    fn load(&mut self, to: Register, from: Slot) {
        self.access(Access::LoadVector, to, from);
    }

    fn store(&mut self, to: Slot, from: Register) {
        self.access(Access::StoreVector, from, to);
    }

    fn copy(&mut self, to: Register, from: Register) {
        self.gate(to, Op::OR, &[Operand::Register(from); 2]);
    }

    fn gate(&mut self, to: Register, table: u8, inputs: &[Operand]) {
        let &[Operand::Register(first), Operand::Register(second)] = inputs else {
            panic!("NEON has only gates of two registers");
        };
        let operation = match table {
            Op::AND => Operation::VectorAnd,
            Op::AND_NOT => Operation::VectorAndNot,
            Op::OR => Operation::VectorOr,
            _ => Operation::VectorXor,
        };
        // Arm negates its second operand, and the gate its first.
        self.code.push(a64::operate(operation, to as Reg, second as Reg, first as Reg));
    }

    fn end(&mut self, _: Boundary) {
        let start = self.entries[self.entries.len() - 1];
        self.instruction_count += self.code.len() - start;
        if self.is_wide {
            self.code.extend([
                a64::add(SLOTS, SLOTS, VECTOR_BYTES),
                a64::operate(Operation::Add, SPILLS, SPILLS, SPILL_STRIDE),
                a64::subtract(QUARTERS_LEFT, QUARTERS_LEFT, 1),
                // A conditional branch could not reach back over a long stretch.
                a64::branch_if(Condition::Equal, 2),
            ]);
            self.code.push(a64::branch(start as isize - self.code.len() as isize));
        }
        self.code.push(a64::RETURN);
        self.code.resize(self.code.len().next_multiple_of(16), a64::RETURN);
        self.entries.push(self.code.len());
        self.windows.clear();
    }
}

impl Assemble for Assembler {
    fn finish(self) -> Option<MachineCode> {
        let entries = self.entries.iter().map(|entry| 4 * entry).collect();
        let bytes = a64::to_bytes(&self.code);
        (bytes.len() < a64::BRANCH_REACH).then_some(MachineCode {
            bytes,
            entries,
            instruction_count: self.instruction_count,
        })
    }
}
