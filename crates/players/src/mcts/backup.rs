//! Backpropagation: carries values, and MCTS-Solver's proofs, back up a descent.

use smallvec::SmallVec;

use super::graph::{Edge, Graph, Kind, NO_NODE, NodeId, PathStep};

/// A goal for each role.
pub type Sample = SmallVec<[f32; 4]>;

/// Backs `sample` up the path that led to `child`. `ceilings` has each role's highest goal.
pub fn back_up(
    graph: &mut Graph,
    path: &[PathStep],
    mut child: Option<NodeId>,
    mut sample: Sample,
    ceilings: &[f32],
) {
    for &PathStep { node: id, ref picks } in path.iter().rev() {
        // 1. Update the edges taken.
        let is_choice = graph.node(id).kind == Kind::Choice;
        let is_exact = is_choice && child.is_some_and(|child| graph.node(child).is_proved);
        for &pick in picks {
            let role = usize::from(graph.edges[pick].role);
            // The child's own value has the samples that came by transpositions too.
            let known = child.filter(|_| is_choice).map(|child| graph.values(child)[role]);
            let edge = &mut graph.edges[pick];
            edge.value = known.unwrap_or(edge.value + (sample[role] - edge.value) / edge.visits);
            edge.is_proved = is_exact;
            edge.is_pending = false;
        }

        // 2. Update the node, unless its values are exact already.
        if !graph.node(id).is_proved {
            graph.nodes[id as usize].has_proved_move |= is_exact;
            // The mover would play a proved move rather than one that seems worse.
            if let Some(sure) = best_proved(graph, id).filter(|sure| sure.value > graph.edges[picks[0]].value)
            {
                sample = graph.values(sure.child).into();
            }
            graph.nodes[id as usize].visits += 1.0;
            let visits = graph.node(id).visits;
            for (value, goal) in graph.values_mut(id).iter_mut().zip(&sample) {
                *value += (goal - *value) / visits;
            }
            if is_exact {
                try_to_prove(graph, id, ceilings);
            }
        }
        child = Some(id);
    }
}

/// Takes back the virtual loss of descents that gave no sample.
pub fn revert_virtual_loss(graph: &mut Graph, steps: impl Iterator<Item = PathStep>) {
    for pick in steps.flat_map(|step| step.picks) {
        graph.edges[pick].visits -= 1.0;
        graph.edges[pick].is_pending = false;
    }
}

fn best_proved(graph: &Graph, id: NodeId) -> Option<&Edge> {
    let node = Some(graph.node(id)).filter(|node| node.has_proved_move)?;
    let proved = graph.edges[node.choices()].iter().filter(|edge| edge.is_proved && edge.child != NO_NODE);
    proved.reduce(|best, edge| if edge.value > best.value { edge } else { best })
}

/// MCTS-Solver: a choice is proved once a move reaches the mover's highest goal, or all moves are proved.
fn try_to_prove(graph: &mut Graph, id: NodeId, ceilings: &[f32]) {
    let edges = &graph.edges[graph.node(id).choices()];
    let Some(best) = best_proved(graph, id) else { return };
    if best.value >= ceilings[usize::from(best.role)] || edges.iter().all(|edge| edge.is_proved) {
        let values: Sample = graph.values(best.child).into();
        graph.values_mut(id).copy_from_slice(&values);
        graph.nodes[id as usize].is_proved = true;
    }
}
