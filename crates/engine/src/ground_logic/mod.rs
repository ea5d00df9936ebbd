//! A game's logic as the grounder made it, which a circuit keeps so that players can reason about the rules.
//!
//! The optimiser's passes favour some cells and moves over others, so they would hide the structure that is looked for here.

mod conjunctions;
mod goal_test;
mod symmetry;

use serde::{Deserialize, Serialize};

pub use goal_test::{Assignments, GoalTest};

use crate::game::Game;
use crate::logic::{Lit, Logic, Node};
use crate::terms::TermId;

/// Larger logic is not worth its memory.
const MAX_NODES: usize = 250_000;

/// How many of some literals hold. The adders that work it out depend on their order, and the result does not.
#[derive(Serialize, Deserialize)]
pub struct Count {
    pub inputs: Vec<Lit>,
    /// Lowest first.
    pub digits: Vec<Lit>,
}

/// Its facts are numbered as the bits of a state are.
#[derive(Serialize, Deserialize)]
pub struct GroundLogic {
    /// Those that nothing needs are [`Node::False`].
    nodes: Vec<Node>,
    counts: Vec<Count>,
    /// By seat.
    pub(crate) moves: Vec<Vec<TermId>>,
    /// The rest are as in [`crate::logic::Outputs`].
    terminal: Lit,
    control: Vec<Lit>,
    legal: Vec<Vec<Lit>>,
    goals: Vec<Vec<(f64, Lit)>>,
    weights: Option<(usize, Vec<Vec<Lit>>)>,
    next: Vec<Lit>,
    loops: Vec<Lit>,
}

impl GroundLogic {
    pub(crate) fn new(logic: &Logic, counts: Vec<Count>, moves: &[Vec<TermId>]) -> Option<Self> {
        let Logic { graph, outputs } = Some(logic).filter(|logic| logic.graph.len() <= MAX_NODES)?;
        let uses = crate::logic::count_uses(graph, &outputs.lits());
        let kept = |node: usize| if uses[node] > 0 { graph.node(node).clone() } else { Node::False };
        let is_whole = |count: &Count| count.inputs.iter().all(|input| uses[input.node()] > 0);
        Some(Self {
            nodes: (0..graph.len()).map(kept).collect(),
            counts: counts.into_iter().filter(is_whole).collect(),
            moves: moves.to_vec(),
            terminal: outputs.terminal,
            control: outputs.control.clone(),
            legal: outputs.legal.clone(),
            goals: outputs.goals.clone(),
            weights: outputs.weights.clone(),
            next: outputs.next.clone(),
            loops: outputs.loops.clone(),
        })
    }

    /// The nodes that these literals depend on, in rising order.
    fn cone(&self, roots: impl IntoIterator<Item = Lit>) -> Vec<usize> {
        let mut is_seen = vec![false; self.nodes.len()];
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(lit) = pending.pop() {
            match &self.nodes[lit.node()] {
                _ if std::mem::replace(&mut is_seen[lit.node()], true) => {}
                Node::And(inputs) => pending.extend(inputs),
                Node::Loop(number) => pending.push(self.loops[*number]),
                _ => {}
            }
        }
        (0..self.nodes.len()).filter(|&node| is_seen[node]).collect()
    }
}

impl Game {
    /// `None` on the interpreter, for a very large circuit, and where the interpreter works out the goals.
    pub fn ground_logic(&self) -> Option<&GroundLogic> {
        self.circuit.as_ref().filter(|circuit| !circuit.leaves_goals)?.ground_logic.as_ref()
    }
}

#[cfg(test)]
mod tests;
