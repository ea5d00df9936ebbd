//! Lowers logic to a netlist on demand, depth first, which keeps few values alive.

use super::grid::Grid;
use crate::logic::{Graph, Lit, Node, count_uses};
use crate::netlist::{FIRST_FREE_SLOT, Mark, Netlist, Slot, Wire};

/// Both programs keep the state's facts in the slots from here.
pub const FIRST_FACT: Slot = FIRST_FREE_SLOT;

pub struct Wiring<'a> {
    graph: &'a Graph,
    grids: Vec<&'a Grid>,
    uses: Vec<u32>,
    wires: Vec<Option<Wire>>,
    /// For each seat, whether each row and each column holds its move.
    pub chosen: Vec<[Vec<Wire>; 2]>,
}

impl<'a> Wiring<'a> {
    pub fn new(graph: &'a Graph, roots: &[Lit], grids: Vec<&'a Grid>) -> Self {
        let chosen = vec![Default::default(); grids.len()];
        Self { graph, grids, uses: count_uses(graph, roots), wires: vec![None; graph.len()], chosen }
    }

    pub fn wire(&mut self, net: &mut Netlist, lit: Lit) -> Wire {
        let wire = self.wires[lit.node()].unwrap_or_else(|| match self.graph.node(lit.node()) {
            Node::Fact(fact) => net.read(FIRST_FACT + fact),
            Node::Moves(seat, set) => {
                self.grids[*seat as usize].recognise(net, set, &self.chosen[*seat as usize])
            }
            Node::And(inputs) => crate::deep(|| self.conjunction(net, inputs)),
            Node::False | Node::Recursive(_) => Wire::ZERO,
        });
        self.wires[lit.node()] = Some(wire);
        wire.negated_if(lit.is_negated())
    }

    fn conjunction(&mut self, net: &mut Netlist, inputs: &[Lit]) -> Wire {
        // One instruction takes in a private pair, or two other inputs if they stand together.
        let is_pair = |lit: &Lit| self.uses[lit.node()] == 1 && self.graph.inputs(lit.node()).len() == 2;
        let (pairs, others): (Vec<Lit>, Vec<Lit>) = inputs.iter().partition(|lit| is_pair(lit));
        others.into_iter().chain(pairs).fold(Wire::ONE, |all, input| {
            let input = self.wire(net, input);
            net.and(all, input)
        })
    }

    /// Lets `wire` stand for any node that says just that none of `lits` holds.
    pub fn provide_none_of(&mut self, lits: &[Lit], wire: Wire) {
        let mut wanted: Vec<_> = lits.iter().map(|&lit| !lit).collect();
        wanted.sort_unstable();
        wanted.dedup();
        for node in (0..self.graph.len()).filter(|&node| self.graph.inputs(node) == wanted) {
            self.wires[node].get_or_insert(wire);
        }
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

    /// Ends a section that may be skipped: nothing later may rely on what came after `mark`.
    pub fn end_optional_section(&mut self, net: &mut Netlist, mark: Mark) {
        net.end_section();
        net.forget_since(mark);
        self.wires.iter_mut().for_each(|wire| *wire = wire.filter(|&wire| !mark.precedes(wire)));
    }
}
