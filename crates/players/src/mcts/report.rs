//! Reads the search's results off the graph. A root that is not in it has none.

use std::ops::Range;

use anygame_engine::{JointMove, Role};

use super::graph::{Edge, Graph, Kind, NO_NODE, NodeId, Picks};
use crate::choice::best_move;
use crate::search::MoveStats;

const MAX_LINE: usize = 40;

pub struct RootValue {
    /// Each role's expected goal.
    pub goals: Vec<f64>,
    pub is_proved: bool,
}

fn stats_of(graph: &Graph, edge: &Edge) -> MoveStats {
    MoveStats {
        action: edge.action,
        visits: edge.visits.into(),
        value: edge.value.into(),
        proof: edge.is_proved.then(|| graph.proof(edge)),
    }
}

pub(super) fn move_stats(graph: &Graph, root: NodeId, role: Role) -> Vec<MoveStats> {
    let Some(node) = graph.get(root) else { return Vec::new() };
    graph.edges[node.edges()]
        .iter()
        .filter(|edge| usize::from(edge.role) == role.index() && !edge.is_banned())
        .map(|edge| stats_of(graph, edge))
        .collect()
}

pub(super) fn root_value(graph: &Graph, root: NodeId) -> Option<RootValue> {
    let node = graph.get(root).filter(|node| node.is_proved || node.visits > 0)?;
    // The root's own mean includes the poor moves that were tried, so its best child's is preferred.
    let is_open_choice = node.kind == Kind::Choice && !node.is_proved;
    let best =
        best_edge(graph, node.choices()).filter(|_| is_open_choice).map(|edge| graph.edges[edge].child);
    let values = graph.values(best.filter(|&child| child != NO_NODE).unwrap_or(root));
    Some(RootValue { goals: values.iter().map(|&value| value.into()).collect(), is_proved: node.is_proved })
}

/// The best steps from the root, for as long as they have been searched.
pub(super) fn principal_variation(graph: &Graph, root: NodeId) -> Vec<JointMove> {
    let mut line = Vec::new();
    let mut id = root;
    while let Some(node) = graph.get(id).filter(|_| line.len() < MAX_LINE) {
        let mut end = node.edges().start;
        let best_of_seat = |seat: &[Edge]| {
            end += seat.len();
            best_edge(graph, end - seat.len()..end)
        };
        let picks: Option<Picks> = match node.kind {
            Kind::Choice => best_edge(graph, node.choices()).map(|pick| Picks::from_elem(pick, 1)),
            Kind::Joint => graph.seats(node).map(best_of_seat).collect(),
        };
        let Some(picks) = picks else { break };
        line.push(graph.joint_move(id, &picks));
        id = match node.kind {
            Kind::Choice => graph.edges[picks[0]].child,
            Kind::Joint => graph.joint_child(id, &picks).unwrap_or(NO_NODE),
        };
    }
    line
}

fn best_edge(graph: &Graph, mut edges: Range<usize>) -> Option<usize> {
    let tried = graph.edges[edges.clone()].iter().filter(|edge| edge.visits > 0);
    let best = best_move(&tried.map(|edge| stats_of(graph, edge)).collect::<Vec<_>>())?;
    edges.find(|&edge| graph.edges[edge].action == best)
}
