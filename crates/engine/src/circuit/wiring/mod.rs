//! Lowers logic to a netlist on demand, depth first, which keeps few values alive.

mod skipping;

use std::collections::BTreeMap;
use std::ops::Range;

use super::grid::Grid;
use crate::logic::{Lit, Logic, Loops, Node, count_uses};
use crate::netlist::{FIRST_FREE_SLOT, Mark, Netlist, Slot, Wire};

/// Both programs keep the state's facts in the slots from here.
pub const FIRST_FACT: Slot = FIRST_FREE_SLOT;

pub struct Wiring<'a> {
    logic: &'a Logic,
    loops: &'a Loops,
    /// Holds the values of whichever loop is running.
    loop_slots: Range<Slot>,
    grids: Vec<&'a Grid>,
    uses: Vec<u32>,
    wires: Vec<Option<Wire>>,
    /// The nodes that have wires, in the order in which they got them.
    wired: Vec<usize>,
    /// Where the guards that blocks have needed so far are kept.
    guard_slots: BTreeMap<skipping::Guard, Slot>,
    /// For each seat, whether each row and each column holds its move.
    pub chosen: Vec<[Vec<Wire>; 2]>,
}

impl<'a> Wiring<'a> {
    pub fn new(net: &mut Netlist, logic: &'a Logic, loops: &'a Loops, grids: Vec<&'a Grid>) -> Self {
        Self {
            logic,
            loops,
            loop_slots: net.new_slots(loops.all.iter().map(|each| each.values.len()).max().unwrap_or(0)),
            chosen: vec![Default::default(); grids.len()],
            grids,
            uses: count_uses(&logic.graph, &logic.outputs.lits()),
            wires: vec![None; logic.graph.len()],
            wired: Vec::new(),
            guard_slots: BTreeMap::new(),
        }
    }

    pub fn wire(&mut self, net: &mut Netlist, lit: Lit) -> Wire {
        let node = lit.node();
        if let Some(wire) = self.wires[node] {
            return wire.negated_if(lit.is_negated());
        }
        let wire = match self.logic.graph.node(node) {
            Node::Fact(fact) => net.read(FIRST_FACT + fact),
            Node::Moves(seat, set) => {
                self.grids[*seat as usize].recognise(net, set, &self.chosen[*seat as usize])
            }
            Node::And(inputs) => crate::deep(|| self.conjunction(net, inputs)),
            Node::Loop(number) => crate::deep(|| match self.loops.places[*number] {
                Some(place) => {
                    self.add_loop(net, place);
                    self.wire(net, Lit::of(node))
                }
                None => self.wire(net, self.logic.outputs.loops[*number]),
            }),
            Node::False => Wire::ZERO,
        };
        self.wires[node] = Some(wire);
        self.wired.push(node);
        wire.negated_if(lit.is_negated())
    }

    /// Gauss-Seidel iteration. Sweeps go forwards and backwards in turn, which crosses a board in a few.
    fn add_loop(&mut self, net: &mut Netlist, place: usize) {
        let this = &self.loops.all[place];
        for &input in &this.inputs {
            self.wire(net, input);
        }
        let is_needed = self.conjunction(net, &this.guards);
        let slots = self.loop_slots.start..self.loop_slots.start + this.values.len();
        net.begin_loop(slots.clone(), is_needed);
        let mut order: Vec<_> = this.values.iter().copied().zip(slots.clone()).collect();
        for _ in 0..2 {
            let (mark, wired) = (net.mark(), self.wired.len());
            // In a linear loop, the sweep before has already passed on all that the values still to come had to give.
            for &(value, slot) in &order {
                self.wires[value] = Some(if this.is_linear { Wire::ZERO } else { net.read(slot) });
            }
            let mut has_grown = Wire::ZERO;
            for &(value, slot) in &order {
                let since = self.wired.len();
                let mut new = self.wire(net, self.logic.sources(value)[0]);
                let growth = net.and(new, !net.read(slot));
                has_grown = net.or(has_grown, growth);
                if this.is_linear {
                    new = net.or(new, net.read(slot));
                    // Gates that others share may have read this value as zero.
                    self.unwire_since(since);
                }
                net.write(slot, new);
                self.wires[value] = Some(new);
            }
            net.forget_since(mark);
            net.end_sweep(slots.clone(), has_grown);
            self.unwire_since(wired);
            order.reverse();
        }
        order.iter().for_each(|&(value, slot)| self.wires[value] = Some(net.read(slot)));
    }

    fn unwire_since(&mut self, count: usize) {
        self.wired.drain(count..).for_each(|node| self.wires[node] = None);
    }

    fn conjunction(&mut self, net: &mut Netlist, inputs: &[Lit]) -> Wire {
        // One instruction takes in a private pair, or two other inputs if they stand together.
        let is_pair =
            |lit: &Lit| self.uses[lit.node()] == 1 && self.logic.graph.inputs(lit.node()).len() == 2;
        let (pairs, others): (Vec<Lit>, Vec<Lit>) = inputs.iter().partition(|lit| is_pair(lit));
        others.into_iter().chain(pairs).fold(Wire::ONE, |all, input| {
            let input = self.wire(net, input);
            net.and(all, input)
        })
    }

    /// Lets `wire` stand for `lit`, which it equals.
    pub fn provide(&mut self, lit: Lit, wire: Wire) {
        self.wires[lit.node()].get_or_insert(wire.negated_if(lit.is_negated()));
    }

    /// The binary digits of whichever number's literal holds; 0 if none does.
    pub fn encode(
        &mut self,
        net: &mut Netlist,
        numbers: impl Iterator<Item = (usize, Lit)>,
        width: usize,
    ) -> Vec<Wire> {
        let mut digits = vec![Wire::ZERO; width];
        for (number, lit) in numbers {
            let holds = self.wire(net, lit);
            for (_, digit) in digits.iter_mut().enumerate().filter(|(place, _)| number >> place & 1 == 1) {
                *digit = net.or(*digit, holds);
            }
        }
        digits
    }

    /// Writes the next state over the present one.
    pub fn advance(&mut self, net: &mut Netlist, next: &[Lit]) {
        for (fact, &lit) in next.iter().enumerate() {
            let wire = self.wire(net, lit);
            net.write(FIRST_FACT + fact, wire);
        }
    }

    /// Whether the caller must say which lanes are active.
    pub fn can_skip(&self) -> bool {
        !self.loops.all.is_empty() || !self.guard_slots.is_empty()
    }

    /// Ends a section whose values are needed beyond an optional one.
    pub fn end_section(&self, net: &mut Netlist) {
        net.end_section_clear_of(self.loop_slots.clone());
    }

    /// Ends a section that may be skipped: nothing later may rely on what came after `mark`.
    pub fn end_optional_section(&mut self, net: &mut Netlist, mark: Mark) {
        net.end_section();
        net.forget_since(mark);
        self.wires.iter_mut().for_each(|wire| *wire = wire.filter(|&wire| !mark.precedes(wire)));
    }
}
