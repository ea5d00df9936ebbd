//! Finds the facts that go by the number of steps alone. Games that are played in step agree on those, so all the
//! lanes can skip what needs one that does not hold.

use super::{Logic, Node};

/// A fact's next value is looked into only if it is this simple.
const MAX_NODES: usize = 16;
const MAX_FREQUENCY: f32 = 0.9;

impl Logic {
    /// The facts on which a fact's next value depends, if they are few and no move matters.
    fn sources_of_next(&self, fact: usize) -> Option<Vec<usize>> {
        let mut facts = Vec::new();
        let mut pending = vec![self.outputs.next[fact]];
        for _ in 0..MAX_NODES {
            match pending.pop().map(|lit| self.graph.node(lit.node())) {
                None => return Some(facts),
                Some(Node::Fact(source)) => facts.push(*source),
                Some(Node::And(inputs)) if inputs.len() < MAX_NODES => pending.extend(inputs),
                Some(Node::False) => {}
                Some(_) => break,
            }
        }
        None
    }

    /// Fills in [`super::Outputs::guards`].
    pub fn note_guards(&mut self, facts: &[usize]) {
        self.outputs.guards = facts.iter().map(|&fact| self.graph.fact(fact)).collect();
    }
}

/// Those that are fairly often false, the rarest first. `matches` holds the true facts of each of their states.
pub fn clock_facts(phases: &[&Logic], matches: &[Vec<Vec<usize>>]) -> Vec<usize> {
    let fact_count = phases[0].outputs.next.len();
    let mut dependents = vec![Vec::new(); fact_count];
    let mut pending = Vec::new();
    for (phase, fact) in phases.iter().flat_map(|phase| (0..fact_count).map(move |fact| (phase, fact))) {
        match phase.sources_of_next(fact) {
            Some(sources) => sources.into_iter().for_each(|source| dependents[source].push(fact)),
            None => pending.push(fact),
        }
    }
    let mut is_clock = vec![true; fact_count];
    while let Some(fact) = pending.pop() {
        is_clock[fact] = false;
        pending.append(&mut dependents[fact]);
    }
    let mut counts = vec![0; fact_count];
    matches.iter().flatten().flatten().for_each(|&fact| counts[fact] += 1);
    let most = MAX_FREQUENCY * matches.iter().flatten().count() as f32;
    let mut clocks: Vec<_> =
        (0..fact_count).filter(|&fact| is_clock[fact] && counts[fact] as f32 <= most).collect();
    clocks.sort_by_key(|&fact| counts[fact]);
    clocks
}
