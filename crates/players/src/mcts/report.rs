//! Reads the search's results off the graph.

use anygame_engine::JointMove;

use super::Mcts;
use super::graph::{Edge, Kind, NO_NODE};
use super::select::Picks;
use crate::choice::favourite;
use crate::search::Opinion;

const MAX_LINE: usize = 40;

impl From<&Edge> for Opinion {
    fn from(edge: &Edge) -> Self {
        Self {
            action: edge.action,
            visits: edge.visits.into(),
            value: edge.value.into(),
            is_proved: edge.is_proved,
        }
    }
}

impl Mcts {
    pub(super) fn root_edges(&self) -> &[Edge] {
        self.graph.nodes.get(self.root as usize).map_or(&[], |root| &self.graph.edges[root.edges()])
    }

    /// Each role's expected goal, and whether that is proved.
    pub fn root_goals(&self) -> Option<(Vec<f64>, bool)> {
        let root =
            self.graph.nodes.get(self.root as usize).filter(|root| root.is_proved || root.visits > 0.0)?;
        // The root's own mean includes the poor moves that were tried.
        let is_plain = root.kind == Kind::Choice && !root.is_proved;
        let best =
            self.favourite_in(root.choices()).filter(|_| is_plain).map(|edge| self.graph.edges[edge].child);
        let values = self.graph.values(best.filter(|&child| child != NO_NODE).unwrap_or(self.root));
        Some((values.iter().map(|&value| value.into()).collect(), root.is_proved))
    }

    fn favourite_in(&self, edges: std::ops::Range<usize>) -> Option<usize> {
        let tried = self.graph.edges[edges.clone()].iter().filter(|edge| edge.visits > 0.0);
        let best = favourite(&tried.map(Opinion::from).collect::<Vec<_>>())?;
        edges.into_iter().find(|&edge| self.graph.edges[edge].action == best)
    }

    /// The favourite steps from the root, for as long as they have been searched.
    pub fn expected_line(&self) -> Vec<JointMove> {
        let (mut line, mut id) = (Vec::new(), self.root);
        while let Some(node) = self.graph.nodes.get(id as usize).filter(|_| line.len() < MAX_LINE) {
            let mut first = node.edges().start;
            let next_seat = |seat: &[Edge]| {
                first += seat.len();
                self.favourite_in(first - seat.len()..first)
            };
            let picks: Option<Picks> = match node.kind {
                Kind::Choice => self.favourite_in(node.choices()).map(|pick| Picks::from_elem(pick, 1)),
                Kind::Joint => {
                    self.graph.edges[node.edges()].chunk_by(|a, b| a.role == b.role).map(next_seat).collect()
                }
            };
            let Some(picks) = picks else { break };
            line.push(self.moves_of(id, &picks));
            id = match node.kind {
                Kind::Choice => self.graph.edges[picks[0]].child,
                Kind::Joint => self.graph.joint_child(id, &picks).unwrap_or(NO_NODE),
            };
        }
        line
    }
}
