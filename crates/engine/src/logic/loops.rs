//! The cycles of a graph as loops, each with the condition under which anything depends on it.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Lit, Logic, Node};

/// The most literals in a loop's condition.
const MAX_GUARDS: usize = 8;
/// A linear loop's values share no gates, so one that needs that much sharing is taken not to be linear.
const MAX_VISITS_PER_NODE: usize = 8;

type Guards = SmallVec<[Lit; MAX_GUARDS]>;

pub struct Loop {
    /// Its [`Node::Loop`]s, in the order of a sweep.
    pub values: Vec<usize>,
    /// What it reads from outside.
    pub inputs: Vec<Lit>,
    /// Unless all of these hold, its values change no output, so they need not be worked out. They rest on no loop.
    pub guards: Guards,
    /// Whether each value follows from single others, and never only from two together.
    pub is_linear: bool,
}

#[derive(Default)]
pub struct Loops {
    pub all: Vec<Loop>,
    /// By the number of a value, the place of its loop, if it lies on a cycle.
    pub places: Vec<Option<usize>>,
}

impl Logic {
    pub fn loops(&self) -> Loops {
        if self.outputs.loops.is_empty() {
            return Loops::default();
        }
        let results = self.outputs.results();
        let mut cycles: Vec<Vec<usize>> = Vec::new();
        let mut rests_on_loop = vec![false; self.graph.len()];
        self.for_each_cycle(&results, |members| {
            if members.len() > 1
                || self
                    .sources(members[0])
                    .iter()
                    .any(|source| rests_on_loop[source.node()] || source.node() == members[0])
            {
                members.iter().for_each(|&member| rests_on_loop[member] = true);
                cycles.push(members.to_vec());
            }
        });

        // Observability, from the outputs back: a conjunct matters only while its siblings hold, and a node only
        // under the guards that all its uses have in common.
        let mut guards: Vec<Option<Guards>> = vec![None; self.graph.len()];
        results.iter().for_each(|result| guards[result.node()] = Some(Guards::new()));
        let mut loops = Loops { all: Vec::new(), places: vec![None; self.outputs.loops.len()] };
        for members in cycles.iter().rev() {
            let mut common = None;
            members
                .iter()
                .filter_map(|&member| guards[member].as_ref())
                .for_each(|own| narrow(&mut common, own));
            let mut common = common.unwrap_or_default();
            let inputs = self.inputs_of_cycle(members);
            let is_cycle = members.len() > 1 || inputs.len() < self.sources(members[0]).len();
            if is_cycle {
                let number = |&member: &usize| {
                    if let Node::Loop(number) = self.graph.node(member) { Some(*number) } else { None }
                };
                members
                    .iter()
                    .filter_map(number)
                    .for_each(|number| loops.places[number] = Some(loops.all.len()));
                let values = members.iter().copied().filter(|member| number(member).is_some()).collect();
                loops.all.push(Loop {
                    values,
                    inputs: inputs.clone(),
                    guards: common.clone(),
                    is_linear: self.is_linear(members),
                });
            } else {
                self.add_siblings(&inputs, &rests_on_loop, &mut common);
            }
            for input in inputs.iter().filter(|input| rests_on_loop[input.node()]) {
                narrow(&mut guards[input.node()], &common);
            }
        }
        loops
    }

    fn inputs_of_cycle(&self, members: &[usize]) -> Vec<Lit> {
        let mut sorted = members.to_vec();
        sorted.sort_unstable();
        let sources = members.iter().flat_map(|&member| self.sources(member));
        sources.copied().filter(|source| sorted.binary_search(&source.node()).is_err()).collect()
    }

    fn is_linear(&self, members: &[usize]) -> bool {
        let members: FxHashSet<_> = members.iter().copied().collect();
        let is_value = |node: usize| matches!(self.graph.node(node), Node::Loop(_));
        let mut visits_left = MAX_VISITS_PER_NODE * members.len();
        let values = members.iter().copied().filter(|&member| is_value(member));
        let mut pending: Vec<_> = values.map(|value| self.sources(value)[0]).collect();
        while let Some(lit) = pending.pop() {
            let before = pending.len();
            let inner = self.graph.inputs(lit.node()).iter().filter(|input| members.contains(&input.node()));
            pending.extend(inner.map(|input| input.negated_if(lit.is_negated())));
            let needs_several = !lit.is_negated() && pending.len() > before + 1;
            if needs_several || (lit.is_negated() && is_value(lit.node())) || visits_left == 0 {
                return false;
            }
            visits_left -= 1;
        }
        true
    }

    /// Adds the conjuncts that rest on no loop, also from within the conjunctions that do.
    fn add_siblings(&self, conjuncts: &[Lit], rests_on_loop: &[bool], guards: &mut Guards) {
        let mut pending: Guards = conjuncts.iter().copied().take(MAX_GUARDS).collect();
        for _ in 0..4 * MAX_GUARDS {
            let Some(lit) = pending.pop().filter(|_| guards.len() < MAX_GUARDS) else { break };
            if !rests_on_loop[lit.node()] {
                guards.push(lit);
            } else if let Some(inner) = self.graph.conjuncts(lit) {
                pending.extend(inner.iter().copied().take(MAX_GUARDS));
            }
        }
    }
}

fn narrow(common: &mut Option<Guards>, other: &Guards) {
    common.get_or_insert_with(|| other.clone()).retain(|guard| other.contains(guard));
}
