//! Technology mapping by cut enumeration: covers a netlist with the instructions that a kernel has.

use std::sync::LazyLock;

use smallvec::{SmallVec, smallvec};

use super::{Boundary, Event, Gate, Netlist, ONES_SLOT, Slot, Wire};

/// How many ways to compute a gate are kept.
const MAX_CUTS: usize = 8;
/// The truth tables of the first, second and third input.
const INPUT_TABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];

/// The result of an instruction, or an input.
pub type Value = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    /// `a & b`, `!a & b`, `a | b` and `a ^ b`.
    TwoInput,
    /// Any function of up to three inputs.
    ThreeInput,
}

#[derive(Clone)]
pub enum Op {
    /// Bit `i` of the table is the result when input `k` is bit `k` of `i`.
    Gate {
        value: Value,
        table: u8,
        inputs: SmallVec<[u32; 3]>,
    },
    Write {
        slot: Slot,
        value: Value,
    },
    /// The value is whatever the slot holds after the next boundary.
    Reload {
        slot: Slot,
        value: Value,
    },
    End(Boundary),
}

impl Op {
    pub const AND: u8 = 0x88;
    pub const AND_NOT: u8 = 0x44;
    pub const OR: u8 = 0xee;
    pub const XOR: u8 = 0x66;

    /// The table of the same function, with input `k` moved to place `places[k]`.
    pub fn permute(table: u8, places: impl IntoIterator<Item = usize>) -> u8 {
        let mut inputs = [0; 3];
        inputs.iter_mut().zip(places).for_each(|(input, place)| *input = INPUT_TABLES[place]);
        compose(table, inputs)
    }
}

/// The table of `table` applied to the functions `inputs`.
fn compose(table: u8, inputs: [u8; 3]) -> u8 {
    let minterm =
        |row: usize| (0..3).fold(0xff, |all, k| all & if row >> k & 1 == 1 { inputs[k] } else { !inputs[k] });
    (0..8).filter(|row| table >> row & 1 == 1).fold(0, |sum, row| sum | minterm(row))
}

pub struct Mapped {
    pub ops: Vec<Op>,
    /// For each slot, the value that it starts with.
    pub inputs: Vec<Value>,
    pub value_count: usize,
}

/// A gate as a function of up to three earlier ones.
#[derive(Clone, Copy)]
struct Cut {
    leaves: [u32; 3],
    len: u8,
    table: u8,
    /// How many gates it covers.
    volume: u8,
}

impl Cut {
    fn of(gate: usize) -> Self {
        Self { leaves: [gate as u32, 0, 0], len: 1, table: INPUT_TABLES[0], volume: 0 }
    }

    fn leaves(&self) -> impl Iterator<Item = usize> {
        self.leaves[..self.len.into()].iter().map(|&leaf| leaf as usize)
    }

    fn join(gate: Gate, [a, b]: [&Self; 2]) -> Option<Self> {
        // Merge the sorted leaves, noting as bits which places each side's own take.
        let mut leaves = [0; 3];
        let mut len = 0;
        let mut places = [0; 2];
        let mut rest = [a, b].map(|cut| &cut.leaves[..cut.len.into()]);
        while let Some(&lowest) = rest.iter().filter_map(|side| side.first()).min() {
            *leaves.get_mut(len)? = lowest;
            for (side, places) in rest.iter_mut().zip(&mut places) {
                if side.first() == Some(&lowest) {
                    *side = &side[1..];
                    *places |= 1 << len;
                }
            }
            len += 1;
        }
        let table = |side: usize, wire: Wire| {
            let table = SPREAD[places[side]][usize::from([a, b][side].table)];
            if wire.is_negated() { !table } else { table }
        };
        let table = match gate {
            Gate::And(left, right) => table(0, left) & table(1, right),
            Gate::Xor(left, right) => table(0, left) ^ table(1, right),
            Gate::Input(_) => return None,
        };
        Some(Self {
            leaves,
            len: len as u8,
            table,
            volume: a.volume.saturating_add(b.volume).saturating_add(1),
        })
    }
}

/// By a set of places, as bits, and a table: the table with its inputs moved to those places.
static SPREAD: LazyLock<[[u8; 256]; 8]> = LazyLock::new(|| {
    let places = |bits: usize| (0..3).filter(move |place| bits >> place & 1 == 1);
    std::array::from_fn(|bits| std::array::from_fn(|table| Op::permute(table as u8, places(bits))))
});

impl Netlist {
    pub fn mapped(&self, library: Library) -> Mapped {
        let mut cover: Vec<_> = self.gates.iter().map(|&gate| Self::plain_cut(gate)).collect();
        let mut uses = self.uses(&cover);
        if library == Library::ThreeInput {
            // First swallow all that is free to swallow, so that shared gates such as the middle of an
            // adder vanish. Then, knowing which remain, read few operands, and recent ones.
            for swallows in [true, false] {
                cover = self.cover(&uses, swallows);
                uses = self.uses(&cover);
            }
        }
        self.instructions(&cover, &uses, library)
    }

    fn operands(gate: Gate) -> Option<[usize; 2]> {
        match gate {
            Gate::And(a, b) | Gate::Xor(a, b) => Some([a.gate(), b.gate()]),
            Gate::Input(_) => None,
        }
    }

    fn plain_cut(gate: Gate) -> Option<Cut> {
        Cut::join(gate, Self::operands(gate)?.map(Cut::of).each_ref())
    }

    /// How often each gate is read when computed as in `cover`. A written gate counts as shared.
    fn uses(&self, cover: &[Option<Cut>]) -> Vec<u32> {
        let mut uses = vec![0; self.gates.len()];
        for (_, event) in &self.events {
            if let Event::Write(_, wire) = event {
                uses[wire.gate()] += 2;
            }
        }
        for gate in (0..self.gates.len()).rev() {
            if let (Some(cut), 1..) = (&cover[gate], uses[gate]) {
                cut.leaves().for_each(|leaf| uses[leaf] += 1);
            }
        }
        uses
    }

    /// The cheapest cut of each gate, when the shared ones come free.
    fn cover(&self, uses: &[u32], swallows: bool) -> Vec<Option<Cut>> {
        let mut cuts: Vec<Box<[Cut]>> = Vec::with_capacity(self.gates.len());
        let mut costs = vec![0_u32; self.gates.len()];
        let mut cover = vec![None; self.gates.len()];
        for (number, &gate) in self.gates.iter().enumerate() {
            let mut found = SmallVec::<[Cut; 16]>::new();
            if let Some([a, b]) = Self::operands(gate) {
                for cut in
                    cuts[a].iter().flat_map(|a| cuts[b].iter().filter_map(move |b| Cut::join(gate, [a, b])))
                {
                    if !found.iter().any(|other| (other.leaves, other.len) == (cut.leaves, cut.len)) {
                        found.push(cut);
                    }
                }
                let cost = |cut: &Cut| cut.leaves().fold(1_u32, |sum, leaf| sum.saturating_add(costs[leaf]));
                let newest = |cut: &Cut| std::cmp::Reverse(cut.leaves().last());
                found.sort_by_key(|cut| {
                    (cost(cut), if swallows { u8::MAX - cut.volume } else { cut.len }, newest(cut))
                });
                found.truncate(MAX_CUTS);
                cover[number] = Some(found[0]);
                costs[number] = if uses[number] > 1 { 0 } else { cost(&found[0]) };
            }
            found.push(Cut::of(number));
            cuts.push(found[..].into());
        }
        cover
    }

    fn instructions(&self, cover: &[Option<Cut>], uses: &[u32], library: Library) -> Mapped {
        let ones = self.inputs[ONES_SLOT].gate();
        // Whether a gate's value holds its negation. A three-input instruction can give either.
        let mut is_inverted = vec![false; self.gates.len()];
        for (_, event) in self.events.iter().rev() {
            if let Event::Write(_, wire) = event {
                is_inverted[wire.gate()] = wire.is_negated() && cover[wire.gate()].is_some();
            }
        }
        let mut inputs = vec![0; self.inputs.len()];
        for (value, gate) in self.gates.iter().enumerate().rev() {
            if let Gate::Input(slot) = gate {
                inputs[*slot] = value;
            }
        }
        let mut mapped = Mapped { ops: Vec::new(), inputs, value_count: self.gates.len() };
        let mut done = 0;
        for &(position, event) in &self.events {
            for value in (done..position).filter(|&gate| uses[gate] > 0) {
                let Some(cut) = &cover[value] else { continue };
                let mut inputs: SmallVec<_> = cut.leaves().map(|leaf| leaf as u32).collect();
                let stored = |k: usize| {
                    if is_inverted[cut.leaves[k] as usize] { !INPUT_TABLES[k] } else { INPUT_TABLES[k] }
                };
                let mut table = compose(cut.table, std::array::from_fn(stored));
                if library == Library::TwoInput {
                    // All four instructions give 0 for two zeros.
                    is_inverted[value] = table & 1 == 1;
                }
                table = if is_inverted[value] { !table } else { table };
                if inputs.len() == 2 && table == Op::permute(Op::AND_NOT, [1, 0]) {
                    inputs.swap(0, 1);
                    table = Op::AND_NOT;
                }
                if let Some(Op::Gate { value: sum, table: parity @ (0x96 | 0x69), inputs: addends }) =
                    mapped.ops.last()
                    && *addends == inputs
                {
                    // An adder's carry can be had from its sum in place of one addend. Then each of the
                    // two instructions overwrites a dead input, and neither needs a copy.
                    inputs[0] = *sum as u32;
                    table = compose(table, [*parity, INPUT_TABLES[1], INPUT_TABLES[2]]);
                }
                mapped.ops.push(Op::Gate { value, table, inputs });
            }
            done = position;
            let op = match event {
                Event::End(boundary) => Op::End(boundary),
                Event::Reload(slot, wire) => Op::Reload { slot, value: wire.gate() },
                Event::Write(slot, Wire::ONE) => Op::Write { slot, value: ones },
                Event::Write(slot, wire) if wire.is_negated() == is_inverted[wire.gate()] => {
                    Op::Write { slot, value: wire.gate() }
                }
                Event::Write(slot, wire) => {
                    let value = mapped.value_count;
                    mapped.value_count += 1;
                    mapped.ops.push(Op::Gate {
                        value,
                        table: Op::XOR,
                        inputs: smallvec![ones as u32, wire.gate() as u32],
                    });
                    Op::Write { slot, value }
                }
            };
            mapped.ops.push(op);
        }
        mapped
    }
}

impl Mapped {
    /// Cuts long stretches, other than sweeps and blocks, into pieces of about `length` ops.
    pub fn add_pauses(&mut self, length: usize) {
        let mut ops = Vec::with_capacity(self.ops.len() + self.ops.len() / length);
        let mut kept_whole = 0;
        for stretch in self.ops.split_inclusive(|op| matches!(op, Op::End(_))) {
            // A slot is reloaded only at the boundary that follows, so no pause may come between.
            let body = stretch.iter().take_while(|op| !matches!(op, Op::Reload { .. } | Op::End(_))).count();
            let pieces = if kept_whole > 0 { 1 } else { body.div_ceil(length).max(1) };
            for piece in 0..pieces {
                ops.extend((piece > 0).then_some(Op::End(Boundary::Pause)));
                ops.extend_from_slice(&stretch[body * piece / pieces..body * (piece + 1) / pieces]);
            }
            ops.extend_from_slice(&stretch[body..]);
            kept_whole = match stretch {
                [.., Op::End(Boundary::Loop { .. })] => 2,
                [.., Op::End(Boundary::Block { .. })] => 1,
                _ => kept_whole.max(1) - 1,
            };
        }
        self.ops = ops;
    }

    pub fn gate_count(&self) -> usize {
        self.ops.iter().filter(|op| matches!(op, Op::Gate { .. })).count()
    }
}
