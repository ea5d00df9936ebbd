//! The JIT compiler for x86: encodes gates as AVX-512 or AVX2 instructions. Each stretch is a function in the System V
//! convention. Its first argument is the address of slot 0. AVX2 takes wide slots in halves, and has three more: the
//! address of the first spill slot, the bytes from there to the other half's, and the number of halves to do.

use super::registers::{Assemble, Emitter, MachineCode, Operand, Register};
use crate::netlist::{Boundary, Op, Slot};

const RSI: u8 = 6;
const RDI: u8 = 7;
/// Registers that a callee may overwrite. Each points into 256 slots, which AVX-512 then reaches
/// with a displacement of one byte in place of four.
const WINDOW_BASES: [u8; 8] = [0, 1, 2, 6, 8, 9, 10, 11];

const MAP_0F: u8 = 1;
const MAP_0F3A: u8 = 3;
const LOAD: u8 = 0x6f;
const STORE: u8 = 0x7f;
const TERNARY_LOGIC: u8 = 0x25;

pub struct Assembler {
    is_avx512: bool,
    slot_bytes: usize,
    /// Slots from here on have half the size, so that a run on half the lanes uses whole lines of the cache.
    first_halved: Slot,
    /// The stretch being written, without its prologue.
    body: Vec<u8>,
    begins_section: bool,
    uses_window: [bool; WINDOW_BASES.len()],
    code: Vec<u8>,
    entries: Vec<usize>,
    instruction_count: usize,
}

fn two_input_opcode(table: u8) -> Option<u8> {
    match table {
        Op::AND => Some(0xdb),
        Op::AND_NOT => Some(0xdf),
        Op::OR => Some(0xeb),
        Op::XOR => Some(0xef),
        _ => None,
    }
}

impl Assembler {
    /// `slot_bytes` is 16 or 64. AVX2 works on the first 32 bytes of a 64-byte slot.
    pub fn new(is_avx512: bool, slot_bytes: usize, first_spill: Slot) -> Self {
        Self {
            first_halved: if !is_avx512 && slot_bytes == 64 { first_spill } else { Slot::MAX },
            is_avx512,
            slot_bytes,
            body: Vec::new(),
            begins_section: true,
            uses_window: [false; 8],
            code: Vec::new(),
            entries: Vec::new(),
            instruction_count: 0,
        }
    }

    /// `opcode reg, source, operand`; an instruction without a `source` has 0 there.
    fn instruction(&mut self, map: u8, opcode: u8, reg: Register, source: Register, operand: Operand) {
        let (mode, rm, displacement) = match operand {
            Operand::Register(register) => (3, register as u8, 0),
            Operand::Memory(slot) if slot >= self.first_halved => (2, RSI, (slot - self.first_halved) * 32),
            Operand::Memory(slot) => match (slot + 128) / 256 {
                0 if self.is_avx512 => (1, RDI, slot),
                window if self.is_avx512 && window <= WINDOW_BASES.len() => {
                    self.uses_window[window - 1] = true;
                    (1, WINDOW_BASES[window - 1], slot.wrapping_sub(window * 256))
                }
                _ => (2, RDI, slot * self.slot_bytes),
            },
        };
        self.instruction_count += 1;
        let reg = reg as u8;
        let source = source as u8;
        let is_wide = u8::from(self.slot_bytes == 64);
        let inverted = |number: u8, bit: u8| !number >> bit & 1;
        let extensions = inverted(reg, 3) << 7 | inverted(rm, 4) << 6 | inverted(rm, 3) << 5 | map;
        let source_and_prefix = (!source & 15) << 3 | 1;
        if self.is_avx512 {
            let length = is_wide << 6 | inverted(source, 4) << 3;
            self.body.extend([0x62, extensions | inverted(reg, 4) << 4, source_and_prefix | 0x84, length]);
        } else if rm < 8 {
            self.body.extend([0xc5, extensions & 0x80 | source_and_prefix | is_wide << 2]);
        } else {
            self.body.extend([0xc4, extensions, source_and_prefix | is_wide << 2]);
        }
        self.body.extend([opcode, mode << 6 | (reg & 7) << 3 | rm & 7]);
        self.body.extend(&(displacement as u32).to_le_bytes()[..[0, 1, 4, 0][usize::from(mode)]]);
    }
}

impl Emitter for Assembler {
    fn register_count(&self) -> usize {
        if self.is_avx512 { 32 } else { 16 }
    }

    fn reads_memory(&self, table: u8, place: usize) -> bool {
        self.is_avx512 || table != Op::AND_NOT || place == 1
    }

    fn load(&mut self, to: Register, from: Slot) {
        self.instruction(MAP_0F, LOAD, to, 0, Operand::Memory(from));
    }

    fn store(&mut self, to: Slot, from: Register) {
        self.instruction(MAP_0F, STORE, from, 0, Operand::Memory(to));
    }

    fn copy(&mut self, to: Register, from: Register) {
        self.instruction(MAP_0F, LOAD, to, 0, Operand::Register(from));
    }

    fn gate(&mut self, to: Register, table: u8, inputs: &[Operand]) {
        match (two_input_opcode(table), inputs) {
            // A low register in the last place saves a byte.
            (Some(opcode), &[first @ Operand::Register(..8), Operand::Register(second)])
                if table != Op::AND_NOT =>
            {
                return self.instruction(MAP_0F, opcode, to, second, first);
            }
            (Some(opcode), &[Operand::Register(first), second]) => {
                return self.instruction(MAP_0F, opcode, to, first, second);
            }
            (Some(opcode), &[first, Operand::Register(second)]) if table != Op::AND_NOT => {
                return self.instruction(MAP_0F, opcode, to, second, first);
            }
            _ => assert!(self.is_avx512, "AVX2 has only two-input gates"),
        }
        // In the instruction's table, bit 0 of a row is the last operand and bit 2 the destination.
        let mut order: Vec<_> = (0..inputs.len()).collect();
        order.sort_by_key(|&place| {
            (matches!(inputs[place], Operand::Register(_)), inputs[place] == Operand::Register(to))
        });
        let table = Op::permute(
            table,
            (0..inputs.len()).map(|place| order.iter().take_while(|&&other| other != place).count()),
        );
        let source = match order.get(1).map(|&place| inputs[place]) {
            Some(Operand::Register(register)) => register,
            _ => to,
        };
        self.instruction(MAP_0F3A, TERNARY_LOGIC, to, source, inputs[order[0]]);
        self.body.push(table);
    }

    fn end(&mut self, boundary: Boundary) {
        const BREAKPOINT: u8 = 0xcc;
        const RETURN: u8 = 0xc3;
        self.code.resize(self.code.len().next_multiple_of(64), BREAKPOINT);
        self.entries.push(self.code.len());
        for (window, (base, is_used)) in
            WINDOW_BASES.into_iter().zip(std::mem::take(&mut self.uses_window)).enumerate()
        {
            if is_used {
                self.instruction_count += 1;
                // lea base, [rdi + offset]
                self.code.extend([0x48 | (base >> 3) << 2, 0x8d, 0x80 | (base & 7) << 3 | RDI]);
                self.code.extend((((window + 1) * 256 * self.slot_bytes) as u32).to_le_bytes());
            }
        }
        if self.first_halved != Slot::MAX {
            // add rdi, 32; add rsi, rdx; dec ecx; jnz to the start
            self.body.extend([0x48, 0x83, 0xc7, 32, 0x48, 0x01, 0xd6, 0xff, 0xc9, 0x0f, 0x85]);
            self.body.extend(((self.body.len() + 4) as u32).wrapping_neg().to_le_bytes());
        }
        self.code.append(&mut self.body);
        let ends_section = boundary == Boundary::Section;
        if !(std::mem::replace(&mut self.begins_section, ends_section) && ends_section) {
            // vzeroupper, since the code between stretches has SSE instructions, which would stall
            self.code.extend([0xc5, 0xf8, 0x77]);
        }
        self.code.push(RETURN);
    }
}

impl Assemble for Assembler {
    fn finish(self) -> Option<MachineCode> {
        Some(MachineCode {
            bytes: self.code,
            entries: self.entries,
            instruction_count: self.instruction_count,
        })
    }
}
