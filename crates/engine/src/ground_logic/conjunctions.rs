//! The small sets of facts that end a game when they all hold, such as the lines of Connect Four.

use std::collections::BTreeSet;

use super::GroundLogic;
use crate::logic::{Lit, Node};

/// A gate with more is taken to say nothing about the facts.
const MAX_CUBES: usize = 4096;
/// In cubes, for all gates together.
const MAX_WORK: usize = 2_000_000;

/// A disjunction of conjunctions of facts, each in rising order.
type Cubes = BTreeSet<Vec<usize>>;

fn anything() -> Cubes {
    [Vec::new()].into()
}

/// Without the conjunctions of more than `most` facts.
fn product(left: &Cubes, right: &Cubes, most: usize) -> Cubes {
    let both = |(left, right): (&Vec<usize>, &Vec<usize>)| {
        let mut facts = [&left[..], right].concat();
        facts.sort_unstable();
        facts.dedup();
        (facts.len() <= most).then_some(facts)
    };
    left.iter().flat_map(|left| right.iter().map(move |right| (left, right))).filter_map(both).collect()
}

impl GroundLogic {
    /// Those of up to `most` facts in the disjunctive normal form of `terminal`. Their other conditions are left out.
    pub fn ending_conjunctions(&self, most: usize) -> Vec<Vec<usize>> {
        // By node, for when it holds and for when it does not.
        let mut known = vec![[Cubes::new(), Cubes::new()]; self.nodes.len()];
        let mut work = 0;
        for node in self.cone([self.terminal]) {
            let cubes_of = |lit: Lit| &known[lit.node()][usize::from(lit.is_negated())];
            known[node] = match &self.nodes[node] {
                Node::Fact(fact) => [[vec![*fact]].into(), anything()],
                Node::And(inputs) => {
                    let all = inputs.iter().try_fold(anything(), |all, &input| {
                        let size =
                            Some(all.len() * cubes_of(input).len()).filter(|&size| size <= MAX_CUBES)?;
                        work += size;
                        Some(product(&all, cubes_of(input), most))
                    });
                    let size: usize = inputs.iter().map(|&input| cubes_of(!input).len()).sum();
                    let any = (size <= MAX_CUBES).then(|| {
                        work += size;
                        inputs.iter().flat_map(|&input| cubes_of(!input)).cloned().collect()
                    });
                    [all, any].map(|cubes| cubes.unwrap_or_else(anything))
                }
                _ => [anything(), anything()],
            };
            if work > MAX_WORK {
                return Vec::new();
            }
        }
        let cubes = std::mem::take(&mut known[self.terminal.node()][usize::from(self.terminal.is_negated())]);
        cubes.into_iter().filter(|cube| !cube.is_empty()).collect()
    }
}
