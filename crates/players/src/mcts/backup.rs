//! Carries values and proofs back up a descent.

use std::ops::Range;

use super::graph::{Edge, Graph, Kind, NO_NODE, NodeId};
use super::{Mcts, Sample};

/// The running mean and variance of a role's recent leaf values. Games differ hugely in how far
/// goals spread, so exploration is scaled by it.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    count: f32,
    mean: f32,
    variance: f32,
}

impl Spread {
    const MEMORY: f32 = 5000.0;

    pub fn add(&mut self, value: f32) {
        self.count = (self.count + 1.0).min(Self::MEMORY);
        let difference = value - self.mean;
        self.mean += difference / self.count;
        self.variance += (difference * (value - self.mean) - self.variance) / self.count;
    }

    /// Never 0, so that a search that has seen only one value still explores.
    pub fn deviation(&self) -> f32 {
        self.variance.sqrt().max(0.5)
    }
}

fn best_proved(graph: &Graph, id: NodeId) -> Option<&Edge> {
    let node = Some(graph.node(id)).filter(|node| node.has_proved_move)?;
    let proved = graph.edges[node.choices()].iter().filter(|edge| edge.is_proved && edge.child != NO_NODE);
    proved.reduce(|best, edge| if edge.value > best.value { edge } else { best })
}

impl Mcts {
    /// Backs `sample`, a goal for each role, up the steps that led to `child`.
    pub(super) fn back_up(&mut self, steps: Range<usize>, mut child: Option<NodeId>, sample: &[f32]) {
        let mut sample = Sample::from(sample);
        for step in steps.rev() {
            let (id, picks) = &self.steps[step];
            let (id, graph) = (*id, &mut self.graph);
            let is_choice = graph.node(id).kind == Kind::Choice;
            let is_exact = is_choice && child.is_some_and(|child| graph.node(child).is_proved);
            for &pick in picks {
                let role = usize::from(graph.edges[pick].role);
                // The child's own value has the samples that came by other move orders too.
                let known = child.filter(|_| is_choice).map(|child| graph.values(child)[role]);

                let edge = &mut graph.edges[pick];
                edge.value = known.unwrap_or(edge.value + (sample[role] - edge.value) / edge.visits);
                (edge.is_proved, edge.is_pending) = (is_exact, false);
            }
            if !graph.node(id).is_proved {
                graph.nodes[id as usize].has_proved_move |= is_exact;
                // The mover would play a proved move rather than one that seems worse.
                if let Some(sure) =
                    best_proved(graph, id).filter(|sure| sure.value > graph.edges[picks[0]].value)
                {
                    sample = graph.values(sure.child).into();
                }
                graph.nodes[id as usize].visits += 1.0;
                let visits = graph.node(id).visits;
                graph
                    .values_mut(id)
                    .iter_mut()
                    .zip(&sample)
                    .for_each(|(value, sample)| *value += (sample - *value) / visits);
                if is_exact {
                    self.try_to_prove(id);
                }
            }
            child = Some(id);
        }
    }

    /// A choice is proved once a move reaches the mover's highest goal, or all moves are proved.
    fn try_to_prove(&mut self, id: NodeId) {
        let edges = &self.graph.edges[self.graph.node(id).choices()];
        let Some(best) = best_proved(&self.graph, id) else { return };
        if best.value >= self.ceilings[usize::from(best.role)] || edges.iter().all(|edge| edge.is_proved) {
            let values: Sample = self.graph.values(best.child).into();
            self.graph.values_mut(id).copy_from_slice(&values);
            self.graph.nodes[id as usize].is_proved = true;
        }
    }

    /// Takes back the visits of a descent that gave no sample.
    pub(super) fn retract(&mut self, from: usize) {
        for pick in self.steps.drain(from..).flat_map(|(_, picks)| picks) {
            self.graph.edges[pick].visits -= 1.0;
            self.graph.edges[pick].is_pending = false;
        }
    }
}
