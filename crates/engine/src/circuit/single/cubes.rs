//! Flattens logic to a few levels of sums of products, since a word program gets wide conjunctions for nothing.

use smallvec::SmallVec;

use crate::logic::{Graph, Lit, Node};

/// A conjunction that others use too is copied into a cube only while it has this few literals.
const MAX_SHARED_WIDTH: u32 = 8;
/// Likewise for a disjunction, in cubes.
const MAX_SHARED_CUBES: usize = 4;
/// The literals beside a disjunction are repeated in each of its cubes only while they are this few.
const MAX_REPEATED: usize = 10;
const MAX_RESULT_USES: u32 = 3;

/// A conjunction of facts, sets of moves, and nodes that get a bit of their own.
pub type Cube = SmallVec<[Lit; 6]>;

pub struct Flattener<'a> {
    graph: &'a Graph,
    uses: &'a [u32],
    /// By node, its literals once the conjunctions that may be copied into it are.
    widths: Vec<u32>,
    /// By node, whether it has a bit already, and so is not worked out again.
    pub is_stored: Vec<bool>,
}

impl<'a> Flattener<'a> {
    pub fn new(graph: &'a Graph, uses: &'a [u32]) -> Self {
        let mut this = Self { graph, uses, widths: Vec::new(), is_stored: vec![false; graph.len()] };
        for node in 0..graph.len() {
            let width = |&input: &Lit| if this.is_copied(input) { this.widths[input.node()] } else { 1 };
            this.widths.push(graph.inputs(node).iter().map(width).fold(0, u32::saturating_add));
        }
        this
    }

    fn is_gate(&self, lit: Lit) -> bool {
        matches!(self.graph.node(lit.node()), Node::And(_)) && !self.is_stored[lit.node()]
    }

    fn is_copied(&self, lit: Lit) -> bool {
        let node = lit.node();
        self.is_gate(lit)
            && !lit.is_negated()
            && (self.uses[node] <= 1 || self.widths[node] <= MAX_SHARED_WIDTH)
    }

    /// Whether a node is better worked out as the cubes of its negation: whether it is an OR of ANDs.
    pub fn is_disjunction(&self, node: usize) -> bool {
        let inputs = self.graph.inputs(node);
        2 * inputs.iter().filter(|&&input| self.is_copied(!input)).count() >= inputs.len()
            && inputs.iter().all(|&input| input.is_negated() || !self.is_gate(input))
    }

    /// Cubes whose disjunction is the gate or its negation.
    pub fn cubes_of_gate(&self, lit: Lit) -> Vec<Cube> {
        let mut cubes = Vec::new();
        self.open(lit, &Cube::new(), &mut cubes);
        cubes
    }

    /// Likewise for any literal. A gate that many results have in common is left to get a bit of its own.
    pub fn cubes_of_result(&self, lit: Lit) -> Vec<Cube> {
        let node = lit.node();
        if self.is_gate(lit)
            && self.uses[node] <= MAX_RESULT_USES
            && (!lit.is_negated() || self.is_disjunction(node))
        {
            return self.cubes_of_gate(lit);
        }
        let mut cubes = Vec::new();
        self.expand(&[lit], Cube::new(), &mut cubes);
        cubes
    }

    fn open(&self, gate: Lit, beside: &Cube, cubes: &mut Vec<Cube>) {
        let inputs = self.graph.inputs(gate.node());
        crate::deep(|| match gate.is_negated() {
            true => inputs.iter().for_each(|&input| self.expand(&[!input], beside.clone(), cubes)),
            false => self.expand(inputs, beside.clone(), cubes),
        });
    }

    /// Of the disjunctions among `lits`, it multiplies out one.
    fn expand(&self, lits: &[Lit], mut cube: Cube, cubes: &mut Vec<Cube>) {
        let first_own = cube.len();
        let mut pending: Cube = lits.into();
        while let Some(lit) = pending.pop() {
            match lit {
                Lit::FALSE => return,
                Lit::TRUE => {}
                _ if self.is_copied(lit) => pending.extend_from_slice(self.graph.inputs(lit.node())),
                _ => cube.push(lit),
            }
        }
        let is_worth_opening = |&place: &usize| {
            let node = cube[place].node();
            let is_small = || {
                let inputs = self.graph.inputs(node);
                first_own == 0 && inputs.len() <= MAX_SHARED_CUBES && self.uses[node] <= 3
            };
            cube[place].is_negated()
                && self.is_gate(cube[place])
                && (self.uses[node] <= 1 || is_small())
                && (self.is_disjunction(node) || self.graph.inputs(node).len() <= 2 * MAX_SHARED_CUBES)
        };
        let widest = (first_own..cube.len())
            .filter(is_worth_opening)
            .max_by_key(|&place| self.graph.inputs(cube[place].node()).len());
        match widest.filter(|_| cube.len() <= MAX_REPEATED) {
            Some(place) => {
                let disjunction = cube.swap_remove(place);
                self.open(disjunction, &cube, cubes);
            }
            None => {
                cube.sort_unstable();
                cube.dedup();
                if cube.windows(2).all(|pair| pair[0] != !pair[1]) {
                    cubes.push(cube);
                }
            }
        }
    }
}
