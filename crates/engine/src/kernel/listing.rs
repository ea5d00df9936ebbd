//! A program after register allocation: all that a kernel needs, in a form that can be kept and is no machine code.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::registers::{Emitter, Operand, Register};
use crate::netlist::{Boundary, Slot};

/// In an operand, this bit marks a register. Otherwise it is a slot.
const IN_REGISTER: u32 = 1;
const NO_OPERAND: u32 = u32::MAX;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Instruction {
    Load { to: u8, from: u32 },
    Detach(u8),
    Store { to: u32, from: u8 },
    Copy { to: u8, from: u8 },
    Pair { to: u8, table: u8, inputs: [u32; 2] },
    Gate { to: u8, table: u8, inputs: [u32; 3] },
    End,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Listing {
    instructions: Vec<Instruction>,
    /// What follows each stretch.
    pub boundaries: Vec<Boundary>,
}

/// Notes what is to be emitted, within the limits of the emitter that will get it.
pub struct Recorder<'a, E> {
    pub emitter: &'a E,
    pub listing: Listing,
}

impl<E: Emitter> Emitter for Recorder<'_, E> {
    fn register_count(&self) -> usize {
        self.emitter.register_count()
    }

    fn reads_memory(&self, table: u8, place: usize) -> bool {
        self.emitter.reads_memory(table, place)
    }

    fn load(&mut self, to: Register, from: Slot) {
        self.listing.instructions.push(Instruction::Load { to: to as u8, from: from as u32 });
    }

    fn detach(&mut self, register: Register) {
        self.listing.instructions.push(Instruction::Detach(register as u8));
    }

    fn store(&mut self, to: Slot, from: Register) {
        self.listing.instructions.push(Instruction::Store { to: to as u32, from: from as u8 });
    }

    fn copy(&mut self, to: Register, from: Register) {
        self.listing.instructions.push(Instruction::Copy { to: to as u8, from: from as u8 });
    }

    fn gate(&mut self, to: Register, table: u8, inputs: &[Operand]) {
        let code = |place: usize| match inputs.get(place) {
            Some(Operand::Register(register)) => (*register as u32) << 1 | IN_REGISTER,
            Some(Operand::Memory(slot)) => (*slot as u32) << 1,
            None => NO_OPERAND,
        };
        let to = to as u8;
        self.listing.instructions.push(match inputs.len() {
            2 => Instruction::Pair { to, table, inputs: std::array::from_fn(code) },
            _ => Instruction::Gate { to, table, inputs: std::array::from_fn(code) },
        });
    }

    fn end(&mut self, boundary: Boundary) {
        self.listing.instructions.push(Instruction::End);
        self.listing.boundaries.push(boundary);
    }
}

impl Listing {
    /// Gives `None` at a register or slot that is not there, so whatever it has emitted is safe to run.
    pub fn replay(&self, slot_count: usize, emitter: &mut impl Emitter) -> Option<()> {
        let register_count = emitter.register_count();
        let register = |number: u8| Some(Register::from(number)).filter(|&number| number < register_count);
        let slot = |number: u32| Some(number as Slot).filter(|&number| number < slot_count);
        let operand = |&code: &u32| match code & IN_REGISTER {
            0 => slot(code >> 1).map(Operand::Memory),
            _ => register((code >> 1).try_into().ok()?).map(Operand::Register),
        };
        let mut boundaries = self.boundaries.iter();
        for instruction in &self.instructions {
            match *instruction {
                Instruction::Load { to, from } => emitter.load(register(to)?, slot(from)?),
                Instruction::Detach(number) => emitter.detach(register(number)?),
                Instruction::Store { to, from } => emitter.store(slot(to)?, register(from)?),
                Instruction::Copy { to, from } => emitter.copy(register(to)?, register(from)?),
                Instruction::Pair { to, table, inputs: [a, b] } => {
                    emitter.gate(register(to)?, table, &[operand(&a)?, operand(&b)?])
                }
                Instruction::Gate { to, table, inputs } => {
                    let inputs = inputs.iter().filter(|&&code| code != NO_OPERAND).map(operand);
                    emitter.gate(register(to)?, table, &inputs.collect::<Option<SmallVec<[_; 3]>>>()?);
                }
                Instruction::End => emitter.end(*boundaries.next()?),
            }
        }
        Some(())
    }
}
