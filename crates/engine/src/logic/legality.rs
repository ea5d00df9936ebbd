//! Simplifies the effects of moves by what their being legal implies.
//!
//! Rules often test in an effect what legality has settled: a move never captures a piece of its
//! own side, or marks a cell that is taken.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lit, Logic, Node, complement, count_uses, image, same_leaf};

/// The most literals noted for one move.
const MAX_IMPLIED: usize = 100;

impl Logic {
    fn none_legal(&mut self, seat: usize) -> Lit {
        self.graph.and(self.outputs.legal[seat].iter().map(|&lit| !lit))
    }

    /// Fills in [`super::Outputs::stuck`].
    pub fn note_stuck_seats(&mut self) {
        let uses = count_uses(&self.graph, &self.outputs.lits());
        for seat in 0..self.outputs.legal.len() {
            let stuck = self.none_legal(seat);
            let is_asked = uses.get(stuck.node()).is_some_and(|&uses| uses > 0);
            if is_asked
                && self.outputs.weights_of(seat).is_none()
                && self.outputs.legal[seat].len() > 1
                && self.graph.conjuncts(stuck).is_some()
            {
                self.outputs.stuck.insert(seat, stuck);
            }
        }
    }

    /// Gives a seat's moves other literals that mean the same, and lets go of the old ones.
    pub fn replace_legal(&mut self, seat: usize, legal: Vec<Lit>) {
        self.outputs.legal[seat] = legal;
        let Some(&old) = self.outputs.stuck.get(&seat) else { return };
        let new = self.none_legal(seat);
        let mut images: Vec<_> = (0..self.graph.len()).map(Lit::of).collect();
        images[old.node()] = new;
        for node in old.node() + 1..images.len() {
            let inputs = self.graph.inputs(node);
            if inputs.iter().any(|&input| image(&images, input) != input) {
                let inputs: Vec<_> = inputs.iter().map(|&input| image(&images, input)).collect();
                images[node] = self.graph.and(inputs);
            }
        }
        self.outputs = self.outputs.map(|lit| image(&images, lit));
    }

    /// The same logic, provided that the moves played are legal.
    #[must_use]
    pub fn assuming_legal_moves(&self) -> Self {
        let old = &self.graph;
        // For a seat and a literal: the moves that are legal only if it holds, in rising order.
        let mut needing: FxHashMap<(u32, Lit), Vec<u32>> = FxHashMap::default();
        for (legal, seat) in self.outputs.legal.iter().zip(0..) {
            for (&is_legal, action) in legal.iter().zip(0..) {
                let mut pending = vec![is_legal];
                let mut seen = FxHashSet::default();
                while let Some(lit) = pending.pop().filter(|_| seen.len() < MAX_IMPLIED) {
                    if seen.insert(lit) {
                        needing.entry((seat, lit)).or_default().push(action);
                        pending.extend(old.conjuncts(lit).into_iter().flatten());
                    }
                }
            }
        }
        let is_implied = |moves: Lit, lit: Lit| {
            let Node::Moves(seat, set) = old.node(moves.node()) else { return false };
            needing.get(&(*seat, lit)).is_some_and(|implying| {
                let are_all = |set: &[u32]| set.iter().all(|action| implying.binary_search(action).is_ok());
                let count = self.outputs.legal[*seat as usize].len();
                if moves.is_negated() {
                    implying.len() + set.len() >= count && are_all(&complement(set, count))
                } else {
                    are_all(set)
                }
            })
        };

        let uses = count_uses(old, &self.outputs.lits());
        let mut graph = old.empty_like();
        let mut images = vec![Lit::FALSE; old.len()];
        for node in (1..old.len()).filter(|&node| uses[node] > 0) {
            let Node::And(inputs) = old.node(node) else {
                images[node] = same_leaf(old.node(node), &mut graph);
                continue;
            };
            let moves = inputs.iter().copied().find(|&input| old.is_moves(input)).unwrap_or(Lit::TRUE);
            let settled = |&input: &Lit| match input {
                _ if is_implied(moves, input) => Lit::TRUE,
                _ if is_implied(moves, !input) => Lit::FALSE,
                _ => image(&images, input),
            };
            images[node] = graph.and(inputs.iter().map(settled));
        }
        Self { outputs: self.outputs.map(|lit| image(&images, lit)), graph }
    }
}
