//! What a literal implies by its form alone, and what is left of it once that is taken for granted.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Graph, Lit};

/// Past this many, only the facts are kept of what a gate's largest inputs imply.
const MAX_IMPLIED: usize = 64;

#[derive(Default)]
pub struct Implications(FxHashMap<Lit, Rc<[Lit]>>);

impl Implications {
    /// Some literals that hold whenever `lit` does. They are sorted.
    pub fn of(&mut self, lit: Lit, graph: &Graph) -> Rc<[Lit]> {
        if let Some(known) = self.0.get(&lit) {
            return Rc::clone(known);
        }
        let is_leaf = |lit: &Lit| graph.inputs(lit.node()).is_empty();
        let of_input = |input: &Lit| crate::deep(|| self.of(input.negated_if(lit.is_negated()), graph));
        let mut lists: Vec<_> = graph.inputs(lit.node()).iter().map(of_input).collect();
        lists.sort_by_key(|list| list.len());
        let mut implied = Vec::new();
        for (place, list) in lists.iter().enumerate() {
            if lit.is_negated() && place > 0 {
                implied.retain(|other| list.binary_search(other).is_ok());
            } else if implied.len() + list.len() <= MAX_IMPLIED {
                implied.extend_from_slice(list);
            } else {
                implied.extend(list.iter().copied().filter(is_leaf).take(MAX_IMPLIED));
            }
        }
        implied.extend(graph.conjuncts(lit).into_iter().flatten().take(MAX_IMPLIED).chain([&lit]));
        // These are many, and the conjunction that they stand in says as much.
        implied.retain(|other| !(other.is_negated() && is_leaf(other)));
        implied.sort_unstable();
        implied.dedup();
        let implied = Rc::from(implied);
        self.0.insert(lit, Rc::clone(&implied));
        implied
    }

    /// The cofactor: a literal that equals `lit` wherever all of the sorted `given` hold.
    pub fn given(&mut self, lit: Lit, given: &[Lit], graph: &mut Graph) -> Lit {
        self.cofactor(lit, given, graph, &mut FxHashMap::default())
    }

    fn cofactor(
        &mut self,
        lit: Lit,
        given: &[Lit],
        graph: &mut Graph,
        done: &mut FxHashMap<Lit, Lit>,
    ) -> Lit {
        let is_given = |lit: &Lit| given.binary_search(lit).is_ok();
        if is_given(&lit) {
            return Lit::TRUE;
        } else if !self.of(lit, graph).iter().any(is_given) {
            return lit;
        } else if let Some(&known) = done.get(&lit) {
            return known;
        }
        let flip = |other: Lit| other.negated_if(lit.is_negated());
        let mut inputs = graph.inputs(lit.node()).to_vec();
        for input in &mut inputs {
            *input = flip(crate::deep(|| self.cofactor(flip(*input), given, graph, done)));
        }
        *done.entry(lit).or_insert(flip(graph.and(inputs)))
    }

    /// The conjunction of `lits`, without those that another of them implies.
    pub fn all(&mut self, lits: &[Lit], graph: &mut Graph) -> Lit {
        let mut needed = lits.to_vec();
        for &lit in lits {
            let implied = self.of(lit, graph);
            needed.retain(|other| *other == lit || implied.binary_search(other).is_err());
        }
        graph.and(needed)
    }
}
