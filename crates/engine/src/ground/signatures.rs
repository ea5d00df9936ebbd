//! What the grounder's conditions come to in sampled states. It shows which of them seem never to hold together.

use rustc_hash::FxHashMap;

use super::samples::Sample;
use crate::logic::{Graph, Lit, Node};
use crate::terms::TermId;

const WORDS: usize = 8;
/// Conditions that seldom hold at all would seem exclusive by luck.
const MIN_WITNESSES: u32 = 100;

/// A bit for each of 512 states.
type Signature = [u64; WORDS];

/// How many of some facts held at a time.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Exclusion {
    #[default]
    None,
    AtMostOne,
    JustOne,
}

pub struct Signatures {
    of_facts: FxHashMap<TermId, Signature>,
    /// The graph's facts, by number.
    pub facts: Vec<TermId>,
    /// `None` for a node that depends on the moves or on a loop.
    of_nodes: Vec<Option<Signature>>,
}

/// The states in which any holds, unless there is one in which several do.
fn disjoint_union(mut signatures: impl Iterator<Item = Option<Signature>>) -> Option<Signature> {
    signatures.try_fold([0; WORDS], |any, next| {
        let next = next?;
        (0..WORDS)
            .all(|word| any[word] & next[word] == 0)
            .then(|| std::array::from_fn(|word| any[word] | next[word]))
    })
}

impl Signatures {
    pub fn new(samples: &[Sample]) -> Self {
        let states: Vec<_> = samples.iter().flatten().collect();
        let mut of_facts = FxHashMap::<TermId, Signature>::default();
        for bit in 0..64 * WORDS {
            for &fact in states[bit * states.len() / (64 * WORDS)] {
                of_facts.entry(fact).or_default()[bit / 64] |= 1 << (bit % 64);
            }
        }
        Self { of_facts, facts: Vec::new(), of_nodes: Vec::new() }
    }

    fn of_fact(&self, fact: TermId) -> Signature {
        self.of_facts.get(&fact).copied().unwrap_or_default()
    }

    pub fn exclusion(&self, facts: impl Iterator<Item = TermId>) -> Exclusion {
        match disjoint_union(facts.map(|fact| Some(self.of_fact(fact)))) {
            Some(any) if any == [!0; WORDS] => Exclusion::JustOne,
            Some(_) => Exclusion::AtMostOne,
            None => Exclusion::None,
        }
    }

    /// Also that none of them depends on the moves or on a loop.
    pub fn are_exclusive(&mut self, lits: impl Iterator<Item = Lit>, graph: &Graph) -> bool {
        for node in self.of_nodes.len()..graph.len() {
            self.of_nodes.push(match graph.node(node) {
                Node::False => Some([0; WORDS]),
                Node::Fact(fact) => Some(self.of_fact(self.facts[*fact])),
                Node::And(inputs) => inputs.iter().try_fold([!0; WORDS], |all: Signature, &input| {
                    self.of_lit(input).map(|input| std::array::from_fn(|word| all[word] & input[word]))
                }),
                // A loop's definition may not be whole yet, and may name moves.
                Node::Moves(..) | Node::Loop(_) => None,
            });
        }
        let witnesses = |any: Signature| any.iter().map(|word| word.count_ones()).sum::<u32>();
        disjoint_union(lits.map(|lit| self.of_lit(lit))).is_some_and(|any| witnesses(any) >= MIN_WITNESSES)
    }

    fn of_lit(&self, lit: Lit) -> Option<Signature> {
        self.of_nodes[lit.node()].map(|words| words.map(|word| if lit.is_negated() { !word } else { word }))
    }
}
