//! Register allocation for straight-line code by Belady's rule: evict the value that is needed latest.

use smallvec::SmallVec;

use crate::netlist::{Boundary, Mapped, Op, Slot, Value};

pub type Register = usize;

const NEVER: u32 = u32::MAX;
/// A value that is not needed for this many ops would lose its register first anyway.
const FAR: u32 = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Memory(Slot),
}

pub trait Emitter {
    fn register_count(&self) -> usize;
    /// Whether a gate's input at this place may be read straight from memory.
    fn reads_memory(&self, table: u8, place: usize) -> bool;
    fn load(&mut self, to: Register, from: Slot);
    /// Announces that the slot from which the register was loaded is about to change.
    fn detach(&mut self, _register: Register) {}
    fn store(&mut self, to: Slot, from: Register);
    fn copy(&mut self, to: Register, from: Register);
    /// At most one input is in memory. Of three inputs, or one, one is `to` itself.
    fn gate(&mut self, to: Register, table: u8, inputs: &[Operand]);
    fn end(&mut self, boundary: Boundary);
}

pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// Where each stretch starts.
    pub entries: Vec<usize>,
    /// Those that load, store or compute, or that point a register at slots.
    pub instruction_count: usize,
}

/// An emitter of machine code.
pub trait Assemble: Emitter {
    /// `None` if the code is too long for the processor's jumps.
    fn finish(self) -> Option<MachineCode>;
}

#[derive(Clone, Copy)]
struct Whereabouts {
    register: Option<Register>,
    slot: Option<Slot>,
    next_use: u32,
    /// How many boundaries had passed when it was given a spill slot.
    spilled_in: u32,
}

struct Allocator<'a, E> {
    emitter: &'a mut E,
    values: Vec<Whereabouts>,
    registers: Vec<Option<Value>>,
    /// For each of the program's own slots, the value last known to be in it.
    tenants: Vec<Value>,
    /// Spill slots that are free, the most recently used last: that one is still in the cache.
    free_slots: Vec<Slot>,
    first_spill: Slot,
    slot_count: usize,
    /// Uses from this position on are not worth a register.
    far: u32,
    boundaries_passed: u32,
    /// Those of the present loop that are yet to end.
    open_sweeps: u8,
    /// The slots of values from before the loop. Each sweep may run again, so they are freed only after it.
    held_slots: Vec<Slot>,
}

fn reads(op: &Op) -> SmallVec<[Value; 3]> {
    match op {
        Op::Gate { inputs, .. } => inputs.iter().map(|&input| input as Value).collect(),
        Op::Write { value, .. } => [*value].into_iter().collect(),
        Op::Reload { .. } | Op::End(_) => SmallVec::new(),
    }
}

/// Emits the program, spilling to slots from `first_spill`. Returns the number of slots in all.
pub fn allocate(program: &Mapped, first_spill: Slot, emitter: &mut impl Emitter) -> usize {
    let mut values =
        vec![Whereabouts { register: None, slot: None, next_use: NEVER, spilled_in: 0 }; program.value_count];
    // For each operand of each op, where it is used next.
    let mut later_uses = vec![[NEVER; 3]; program.ops.len()];
    for (position, op) in program.ops.iter().enumerate().rev() {
        for (later, value) in later_uses[position].iter_mut().zip(reads(op)) {
            *later = std::mem::replace(&mut values[value].next_use, position as u32);
        }
    }
    program.inputs.iter().enumerate().for_each(|(slot, &value)| values[value].slot = Some(slot));
    let registers = vec![None; emitter.register_count()];
    let tenants = program.inputs.clone();
    let mut allocator = Allocator {
        emitter,
        values,
        registers,
        tenants,
        free_slots: Vec::new(),
        first_spill,
        slot_count: first_spill,
        far: 0,
        boundaries_passed: 0,
        open_sweeps: 0,
        held_slots: Vec::new(),
    };
    let ends: Vec<u32> =
        (0..).zip(&program.ops).filter(|(_, op)| matches!(op, Op::End(_))).map(|(at, _)| at).collect();
    for ((op, later), position) in program.ops.iter().zip(later_uses).zip(0..) {
        allocator.far = ends[allocator.boundaries_passed as usize].min(position + FAR);
        let operands = reads(op);
        operands.iter().zip(later).for_each(|(&value, later)| allocator.values[value].next_use = later);
        match *op {
            Op::Gate { value, table, .. } => allocator.gate(value, table, &operands),
            Op::Write { slot, value } => allocator.write(slot, value),
            Op::Reload { slot, value } => {
                allocator.vacate(slot, value);
                allocator.values[value].slot = Some(slot);
            }
            Op::End(boundary) => allocator.end(boundary),
        }
        operands.into_iter().for_each(|value| allocator.release_if_dead(value));
    }
    allocator.slot_count
}

impl<E: Emitter> Allocator<'_, E> {
    fn next_use_of(&self, register: Register) -> u32 {
        self.registers[register].map_or(NEVER, |value| self.values[value].next_use)
    }

    /// The register to give up first, among those that hold none of `pinned`.
    fn victim(&self, pinned: &[Value]) -> Register {
        let free = (0..self.registers.len())
            .filter(|&register| self.registers[register].is_none_or(|value| !pinned.contains(&value)));
        free.max_by_key(|&register| self.next_use_of(register)).unwrap_or_default()
    }

    fn evict(&mut self, register: Register) {
        let Some(value) = self.registers[register].take() else { return };
        self.values[value].register = None;
        if self.values[value].slot.is_none() && self.values[value].next_use != NEVER {
            let slot = self.free_slots.pop().unwrap_or(self.slot_count);
            self.slot_count = self.slot_count.max(slot + 1);
            self.emitter.store(slot, register);
            self.values[value].slot = Some(slot);
            self.values[value].spilled_in = self.boundaries_passed;
        }
    }

    fn end(&mut self, boundary: Boundary) {
        (0..self.registers.len()).for_each(|register| self.evict(register));
        self.emitter.end(boundary);
        self.boundaries_passed += 1;
        self.open_sweeps =
            if let Boundary::Loop { .. } = boundary { 2 } else { self.open_sweeps.saturating_sub(1) };
        if self.open_sweeps == 0 {
            self.free_slots.append(&mut self.held_slots);
        }
    }

    fn assign(&mut self, register: Register, value: Value) {
        self.evict(register);
        self.registers[register] = Some(value);
        self.values[value].register = Some(register);
    }

    fn in_register(&mut self, value: Value, pinned: &[Value]) -> Register {
        self.values[value].register.unwrap_or_else(|| {
            let register = self.victim(pinned);
            self.assign(register, value);
            self.emitter.load(register, self.slot_of(value));
            register
        })
    }

    fn slot_of(&self, value: Value) -> Slot {
        self.values[value].slot.expect("a live value is in a register or a slot")
    }

    fn release_if_dead(&mut self, value: Value) {
        let whereabouts = &mut self.values[value];
        if whereabouts.next_use == NEVER {
            let is_held = self.open_sweeps > 0 && whereabouts.spilled_in < self.boundaries_passed;
            let freed = if is_held { &mut self.held_slots } else { &mut self.free_slots };
            freed.extend(whereabouts.slot.take().filter(|&slot| slot >= self.first_spill));
            if let Some(register) = whereabouts.register.take() {
                self.registers[register] = None;
            }
        }
    }

    fn gate(&mut self, result: Value, table: u8, inputs: &[Value]) {
        let is_absent = |place: &usize| {
            self.values[inputs[*place]].register.is_none() && self.emitter.reads_memory(table, *place)
        };
        let horizon = self.next_use_of(self.victim(inputs)).min(self.far);
        // One input may stay in memory, unless it is needed again sooner than something in a register.
        let from_memory = (0..inputs.len())
            .filter(is_absent)
            .max_by_key(|&place| self.values[inputs[place]].next_use)
            .filter(|&place| inputs.len() > 1 && self.values[inputs[place]].next_use >= horizon);
        let mut operands = SmallVec::<[Operand; 3]>::new();
        for (place, &input) in inputs.iter().enumerate() {
            operands.push(match from_memory == Some(place) {
                true => Operand::Memory(self.slot_of(input)),
                false => Operand::Register(self.in_register(input, inputs)),
            });
        }
        // Overwrite the input that is needed latest, if it is the best register to give up anyway.
        let held = inputs
            .iter()
            .enumerate()
            .filter_map(|(place, &input)| Some((place, self.values[input].register?)));
        let (place, latest) =
            held.max_by_key(|&(_, register)| self.next_use_of(register)).unwrap_or_default();
        let other = self.victim(inputs);
        let to = if self.next_use_of(latest)
            >= self.next_use_of(other).min(if inputs.len() == 2 { NEVER } else { self.far })
        {
            latest
        } else {
            other
        };
        self.assign(to, result);
        if to != latest && inputs.len() != 2 {
            self.emitter.copy(to, latest);
            operands[place] = Operand::Register(to);
        }
        self.emitter.gate(to, table, &operands);
    }

    fn write(&mut self, slot: Slot, value: Value) {
        let register = self.in_register(value, &[value]);
        self.vacate(slot, value);
        self.emitter.store(slot, register);
        self.values[value].slot.get_or_insert(slot);
    }

    /// Slots are updated in place, so an old value that is still needed has to move out first.
    fn vacate(&mut self, slot: Slot, successor: Value) {
        let tenant = std::mem::replace(&mut self.tenants[slot], successor);
        if self.values[tenant].slot == Some(slot) && self.values[tenant].next_use != NEVER {
            let refuge = self.in_register(tenant, &[successor]);
            self.emitter.detach(refuge);
            self.values[tenant].slot = None;
        }
    }
}
