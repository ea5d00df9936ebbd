//! Walks down the graph to the next position worth evaluating.

use anygame_engine::random::{Random, below, fraction};
use smallvec::SmallVec;

use super::Mcts;
use super::graph::{Edge, Kind, NO_NODE, NodeId};

/// The weight of exploration, in standard deviations of the leaves' values.
const EXPLORATION: f32 = 1.0;
/// How often a seat at a joint node moves at random. Seats that always took their best bound would
/// fall into step with each other, and never meet some pairs of moves.
const JOINT_NOISE: f64 = 0.1;

/// The edges taken at a node: the chosen one, or at a joint node one for each seat.
pub type Picks = SmallVec<[usize; 2]>;

pub enum Arrival {
    /// The last step's position is not known yet.
    Frontier,
    /// At a node whose value is taken as it stands: it is proved, or closes a cycle.
    Settled(NodeId),
    /// All that is worth trying there is already in this batch.
    Collision,
}

impl Mcts {
    /// Appends one descent to `self.steps`, and counts it on its edges, to steer the next elsewhere.
    pub(super) fn descend(&mut self, random: &mut Random) -> Arrival {
        self.descent = self.descent.wrapping_add(1);
        let mut id = self.root;
        loop {
            let node = &mut self.graph.nodes[id as usize];
            if node.is_proved || std::mem::replace(&mut node.descent, self.descent) == self.descent {
                return Arrival::Settled(id);
            }
            let node = self.graph.node(id);
            let mut picks = Picks::new();
            let child = if node.kind == Kind::Choice {
                let Some(pick) = self.best_edge(&self.graph.edges[node.choices()], id, random) else {
                    return Arrival::Collision;
                };
                picks.push(node.choices().start + pick);
                Some(self.graph.edges[picks[0]].child).filter(|&child| child != NO_NODE)
            } else {
                let mut first = node.edges().start;
                for seat in self.graph.edges[node.edges()].chunk_by(|a, b| a.role == b.role) {
                    let is_random =
                        self.is_chance[usize::from(seat[0].role)] || fraction(random) < JOINT_NOISE;
                    let best = if is_random { None } else { self.best_edge(seat, id, random) };
                    picks.push(first + best.unwrap_or_else(|| below(random, seat.len())));
                    first += seat.len();
                }
                self.graph.joint_child(id, &picks)
            };
            let is_pending = child.is_none() && node.kind == Kind::Choice;
            for &pick in &picks {
                self.graph.edges[pick].visits += 1.0;
                self.graph.edges[pick].is_pending = is_pending;
            }
            self.steps.push((id, picks));
            match child {
                Some(child) => id = child,
                None => return Arrival::Frontier,
            }
        }
    }

    /// An untried edge if there is one, or else that with the highest upper confidence bound. A proved
    /// one has nothing more to teach, and would keep the search from the others for ever.
    fn best_edge(&self, edges: &[Edge], id: NodeId, random: &mut Random) -> Option<usize> {
        let (role, visits) = (usize::from(edges[0].role), self.graph.node(id).visits);
        let spread = EXPLORATION * self.spreads[role].deviation() * (visits + 2.0).ln().sqrt();
        let (mut best, mut highest) = (None, f32::NEG_INFINITY);
        let mut untried = 0;
        let fair_share =
            if self.is_even_handed && id == self.root { visits / (2 * edges.len()) as f32 } else { 0.0 };
        for (place, edge) in edges.iter().enumerate() {
            let bound = if edge.visits < fair_share {
                f32::MAX / edge.visits
            } else {
                edge.value + spread / edge.visits.sqrt()
            };
            if edge.visits == 0.0 {
                untried += 1;
            } else if bound > highest && !edge.is_pending && !edge.is_proved {
                (best, highest) = (Some(place), bound);
            }
        }
        match untried {
            0 => best,
            _ => (0..edges.len()).filter(|&place| edges[place].visits == 0.0).nth(below(random, untried)),
        }
    }
}
