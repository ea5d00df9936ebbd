//! Takes for granted that a counter, or a piece's place, always has some value.
//!
//! Rules often pass the turn only together with a step of such a counter. The order of turns can then be proved only
//! if it is known to have a value. The circuit tests that, and leaves any other state to the interpreter.

use super::{Lit, Logic, Node, copy, count_uses, image, same_leaf};

const MIN_VALUES: usize = 3;

impl Logic {
    /// `None` if the samples suggest no such counter. `matches` holds the true facts of each of their states.
    pub(super) fn assuming_counters(&self, matches: &[Vec<Vec<usize>>]) -> Option<Self> {
        let fact_of = |input: &Lit| match self.graph.node(input.node()) {
            Node::Fact(fact) if input.is_negated() => Some(*fact),
            _ => None,
        };
        let always_has_one = |facts: Vec<usize>| {
            let count = |state: &Vec<usize>| state.iter().filter(|fact| facts.contains(fact)).count();
            facts.len() >= MIN_VALUES && matches.iter().flatten().all(|state| count(state) == 1)
        };
        // Each says that none of a group of facts holds.
        let is_empty_counter = |lit: &Lit| {
            self.graph
                .inputs(lit.node())
                .iter()
                .map(fact_of)
                .collect::<Option<_>>()
                .is_some_and(always_has_one)
        };
        let uses = count_uses(&self.graph, &self.outputs.lits());
        let live = (0..self.graph.len()).filter(|&node| uses[node] > 0);
        let empty: Vec<_> = live.map(Lit::of).filter(is_empty_counter).collect();
        if empty.is_empty() {
            return None;
        }
        let mut graph = self.graph.empty_like();
        let images = copy(&self.graph, &self.outputs.lits(), &empty, &mut graph, same_leaf);
        let mut outputs = self.outputs.map(|lit| image(&images, lit));
        let tests = empty
            .iter()
            .map(|lit| graph.and(self.graph.inputs(lit.node()).iter().map(|&input| image(&images, input))));
        let tests: Vec<_> = tests.chain([outputs.escape]).collect();
        outputs.escape = graph.or(tests);
        Some(Self { graph, outputs })
    }
}
