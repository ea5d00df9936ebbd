//! Programs of two-input gates over slots of memory. They run in a straight line, but for simple loops
//! and blocks that may be skipped.
//!
//! Gates run in the order in which they were made, so the code that builds a netlist also
//! schedules it: it asks for each wire just before it needs it.

pub mod arithmetic;
mod mapping;
pub mod multiplex;

use std::ops::{Not, Range};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use mapping::{Library, Mapped, Op, Value};

/// A place in memory for one bit of every lane.
pub type Slot = usize;

/// Slot 0 holds zeros and this one ones. Both must be set before a program runs.
pub const ONES_SLOT: Slot = 1;
/// The lanes whose results are wanted, for loops and blocks. The caller sets it.
pub const ACTIVE_SLOT: Slot = 2;
/// The lanes that need the present loop, and those in which its last sweep found something new.
pub const NEED_SLOT: Slot = 3;
pub const GROWTH_SLOT: Slot = 4;
pub const FIRST_FREE_SLOT: Slot = 5;

/// A gate or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[must_use]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    /// What the slot held before this program wrote to it, or at an [`Event::Reload`].
    Input(Slot),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

#[derive(Clone, Copy)]
enum Event {
    Write(Slot, Wire),
    /// From here the wire stands for what the slot then holds.
    Reload(Slot, Wire),
    End(Boundary),
}

/// What follows a stretch of straight-line code.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Boundary {
    Section,
    /// The next two stretches are sweeps, which run in turn until one finds nothing new in a lane that needs it.
    /// These slots start as zeros. If no lane needs the loop it is skipped, and they hold anything.
    Loop {
        first: Slot,
        count: usize,
    },
    Sweep,
    /// The next stretch is skipped unless this slot is set in an active lane. Nothing later may use its gates.
    Block {
        guard: Slot,
    },
    /// Nothing but more of the same section.
    Pause,
}

/// A point in the building of a netlist.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Mark {
    pub fn precedes(self, wire: Wire) -> bool {
        self.0 <= wire.gate()
    }
}

/// The program is cut into sections, which the caller runs in order, working on slots in between.
pub struct Netlist {
    gates: Vec<Gate>,
    known: FxHashMap<Gate, Wire>,
    /// By slot, its latest [`Gate::Input`].
    inputs: Vec<Wire>,
    /// Each with the number of gates that come before it.
    events: Vec<(usize, Event)>,
}

impl Netlist {
    /// Starts with the slots below `slot_count`.
    pub fn new(slot_count: usize) -> Self {
        let mut netlist =
            Self { gates: Vec::new(), known: FxHashMap::default(), inputs: Vec::new(), events: Vec::new() };
        netlist.new_slots(slot_count.max(FIRST_FREE_SLOT));
        netlist
    }

    pub fn len(&self) -> usize {
        self.gates.len() - self.inputs.len()
    }

    pub fn new_slots(&mut self, count: usize) -> Range<Slot> {
        let slots = self.inputs.len()..self.inputs.len() + count;
        for slot in slots.clone() {
            let wire = self.input(slot);
            self.inputs.push(wire);
        }
        slots
    }

    pub fn read(&self, slot: Slot) -> Wire {
        self.inputs[slot]
    }

    pub fn read_all(&self, slots: Range<Slot>) -> Vec<Wire> {
        self.inputs[slots].to_vec()
    }

    pub fn write(&mut self, slot: Slot, wire: Wire) {
        if wire != self.inputs[slot] {
            self.events.push((self.gates.len(), Event::Write(slot, wire)));
        }
    }

    pub fn end_section(&mut self) {
        self.events.push((self.gates.len(), Event::End(Boundary::Section)));
    }

    /// Also moves whatever is still needed out of the slots that loops use. A later section would otherwise do
    /// that, and it might be skipped.
    pub fn end_section_clear_of(&mut self, loop_slots: Range<Slot>) {
        self.end_stretch(loop_slots.chain([NEED_SLOT]), Boundary::Section);
    }

    pub fn begin_loop(&mut self, slots: Range<Slot>, is_needed: Wire) {
        self.write(NEED_SLOT, is_needed);
        self.end_stretch(slots.clone(), Boundary::Loop { first: slots.start, count: slots.len() });
    }

    /// Nothing later may use the sweep's gates. Its results are read from `slots` again.
    pub fn end_sweep(&mut self, slots: Range<Slot>, has_grown: Wire) {
        self.write(GROWTH_SLOT, has_grown);
        self.end_stretch(slots, Boundary::Sweep);
    }

    /// From here on, these slots are read afresh.
    pub fn end_stretch(&mut self, slots: impl IntoIterator<Item = Slot>, boundary: Boundary) {
        for slot in slots {
            self.inputs[slot] = self.input(slot);
            self.events.push((self.gates.len(), Event::Reload(slot, self.inputs[slot])));
        }
        self.events.push((self.gates.len(), Event::End(boundary)));
    }

    fn input(&mut self, slot: Slot) -> Wire {
        self.gates.push(Gate::Input(slot));
        Wire((self.gates.len() as u32 - 1) << 1)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.gates.len())
    }

    /// Keeps later gates from reusing those since `mark`, whose section the caller may skip.
    pub fn forget_since(&mut self, mark: Mark) {
        for gate in &self.gates[mark.0..] {
            self.known.remove(gate);
        }
    }

    fn intern(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Wire((self.gates.len() as u32 - 1) << 1)
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::ZERO, _) => Wire::ZERO,
            (Wire::ONE, other) => other,
            (a, b) if a == b => a,
            (a, b) if a == !b => Wire::ZERO,
            (a, b) => self.intern(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().fold(Wire::ZERO, |any, wire| self.or(any, wire))
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let flips = a.is_negated() != b.is_negated();
        let a = a.negated_if(a.is_negated());
        let b = b.negated_if(b.is_negated());
        let plain = match (a.min(b), a.max(b)) {
            (Wire::ZERO, other) => other,
            (a, b) if a == b => Wire::ZERO,
            (a, b) => self.intern(Gate::Xor(a, b)),
        };
        plain.negated_if(flips)
    }
}
