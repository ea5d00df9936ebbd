//! Reads a fact's next value as a change to its present one.

use super::{Graph, Lit, Logic};

/// How deep within a fact's next value the fact itself is looked for.
const MAX_FRAME_DEPTH: usize = 3;
/// Of an inner gate with more inputs than this, only they are looked at.
const MAX_FRAME_WIDTH: usize = 16;

/// A fact holds next if it is added, or holds now and is not deleted.
pub struct Change {
    pub added: Lit,
    pub deleted: Lit,
}

/// Splits `lit` into `added | fact & !deleted`.
fn change(graph: &mut Graph, lit: Lit, fact: Lit, depth: usize) -> Change {
    let unrelated = Change { added: lit, deleted: Lit::TRUE };
    if lit == fact {
        return Change { added: Lit::FALSE, deleted: Lit::FALSE };
    }
    let inputs = graph.inputs(lit.node()).to_vec();
    let is_disjunction = lit.is_negated();
    let is_wide = depth < MAX_FRAME_DEPTH && inputs.len() > MAX_FRAME_WIDTH;
    let framed = |(place, input): (usize, &Lit)| {
        let own = change(graph, input.negated_if(is_disjunction), fact, if is_wide { 0 } else { depth - 1 });
        (own.deleted != Lit::TRUE).then_some((place, own))
    };
    let Some((place, own)) = inputs.iter().enumerate().filter(|_| depth > 0).find_map(framed) else {
        return unrelated;
    };
    let others = inputs.iter().enumerate().filter(|&(other, _)| other != place).map(|(_, &input)| input);
    let rest = graph.and(others);
    if is_disjunction {
        let rest = change(graph, !rest, fact, depth);
        Change { added: graph.or([own.added, rest.added]), deleted: graph.and([own.deleted, rest.deleted]) }
    } else {
        Change { added: graph.and([own.added, rest]), deleted: graph.or([own.deleted, !rest]) }
    }
}

impl Logic {
    /// By fact.
    pub fn changes(&mut self) -> Vec<Change> {
        let of_fact = |(number, &next): (usize, &Lit)| {
            let fact = self.graph.fact(number);
            change(&mut self.graph, next, fact, MAX_FRAME_DEPTH)
        };
        self.outputs.next.iter().enumerate().map(of_fact).collect()
    }
}
