//! Reduces recursion to the cycles that are really there, and unrolls the short ones.

use super::{Graph, Lit, Logic, Node, image, same_leaf};
use crate::components::for_each_component;

/// A cycle that is sure to settle within this many sweeps is cheaper unrolled than as a loop.
const MAX_UNROLLED_SWEEPS: usize = 3;

/// The copy of a graph that is being made.
struct Tidying<'a> {
    old: &'a Logic,
    graph: Graph,
    images: Vec<Lit>,
    loops: Vec<Lit>,
}

impl Logic {
    /// What a node is computed from, which for a loop's value is its definition.
    pub fn sources(&self, node: usize) -> &[Lit] {
        match self.graph.node(node) {
            Node::Loop(number) => std::slice::from_ref(&self.outputs.loops[*number]),
            _ => self.graph.inputs(node),
        }
    }

    /// Visits the nodes that `roots` need, sources first, with those that depend on each other together.
    pub fn for_each_cycle(&self, roots: &[Lit], visit: impl FnMut(&[usize])) {
        let sources = |node| self.sources(node).iter().map(|source| source.node());
        for_each_component(self.graph.len(), roots.iter().map(|root| root.node()), sources, visit);
    }

    /// The same logic, in which each loop value is needed, can be true, and lies on a cycle.
    #[must_use]
    pub fn with_tidy_loops(self) -> Self {
        // Dropping the values that cannot be true may break a cycle up.
        (0..2).fold(self, |logic, _| if logic.outputs.loops.is_empty() { logic } else { logic.tidied() })
    }

    fn tidied(&self) -> Self {
        let images = vec![Lit::FALSE; self.graph.len()];
        let mut tidying = Tidying { old: self, graph: self.graph.empty_like(), images, loops: Vec::new() };
        self.for_each_cycle(&self.outputs.results(), |members| tidying.add(members));
        let mut outputs = self.outputs.map(|lit| image(&tidying.images, lit));
        outputs.loops = tidying.loops;
        Self { outputs, graph: tidying.graph }
    }
}

impl Tidying<'_> {
    /// Gives whether the node's image has changed.
    fn update(&mut self, node: usize) -> bool {
        let lit = match self.old.graph.node(node) {
            Node::And(_) | Node::Loop(_) => {
                self.graph.and(self.old.sources(node).iter().map(|&source| image(&self.images, source)))
            }
            leaf => same_leaf(leaf, &mut self.graph),
        };
        std::mem::replace(&mut self.images[node], lit) != lit
    }

    fn update_all(&mut self, nodes: &[usize]) -> bool {
        nodes.iter().filter(|&&node| self.update(node)).count() > 0
    }

    fn add(&mut self, members: &[usize]) {
        if let [only] = members {
            self.update(*only);
            return;
        }
        let (values, mut gates): (Vec<_>, Vec<_>) =
            members.iter().partition(|&&node| matches!(self.old.graph.node(node), Node::Loop(_)));
        gates.sort_unstable();
        let sweeps = self.most_sweeps(members);
        if sweeps <= MAX_UNROLLED_SWEEPS {
            // Start from what holds while every value is false.
            self.update_all(&gates);
            for _ in 0..sweeps {
                self.update_all(members);
            }
            return;
        }
        let possible = self.possible(&values, &gates);
        for (place, &value) in possible.iter().enumerate() {
            self.images[value] = self.graph.loop_value(self.loops.len() + place);
        }
        self.update_all(&gates);
        self.loops.extend(possible.iter().map(|&value| image(&self.images, self.old.sources(value)[0])));
    }

    /// A shortest proof meets no node twice. A sweep carries it over all its forward edges and one backward edge, so
    /// the backward edges' targets bound the number of sweeps.
    fn most_sweeps(&self, members: &[usize]) -> usize {
        let mut unswept: rustc_hash::FxHashSet<_> = members.iter().copied().collect();
        let mut targets = rustc_hash::FxHashSet::default();
        for &node in members {
            targets.extend(
                self.old
                    .sources(node)
                    .iter()
                    .map(|source| source.node())
                    .filter(|source| unswept.contains(source)),
            );
            unswept.remove(&node);
        }
        targets.len() + 1
    }

    /// Those of a cycle's values that something outside it can make true, found by simulation in three values.
    fn possible(&mut self, values: &[usize], gates: &[usize]) -> Vec<usize> {
        let unknown = Lit::of(1);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &gate in gates {
                let inputs = || self.old.graph.inputs(gate).iter().map(|&input| image(&self.images, input));
                self.images[gate] = match inputs().all(|input| input == Lit::TRUE) {
                    true => Lit::TRUE,
                    false if inputs().any(|input| input == Lit::FALSE) => Lit::FALSE,
                    false => unknown,
                };
            }
            for &value in values {
                if self.images[value] == Lit::FALSE
                    && image(&self.images, self.old.sources(value)[0]) != Lit::FALSE
                {
                    self.images[value] = unknown;
                    has_grown = true;
                }
            }
        }
        values.iter().copied().filter(|&value| self.images[value] != Lit::FALSE).collect()
    }
}
