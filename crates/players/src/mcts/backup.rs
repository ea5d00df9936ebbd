//! Backpropagation: carries values, and MCTS-Solver's proofs, back up a descent.

use smallvec::SmallVec;

use super::graph::{Edge, Graph, Kind, NO_NODE, NodeId, PathStep};

/// Beyond this many samples a mean is exponentially weighted, since a smaller step would be rounded away.
const MAX_SAMPLES: u32 = 1 << 20;

/// A goal for each role.
pub type Sample = SmallVec<[f32; 4]>;

/// Backs `sample` up the path that led to `child`.
pub fn back_up(graph: &mut Graph, path: &[PathStep], mut child: Option<NodeId>, mut sample: Sample) {
    for &PathStep { node: id, ref picks } in path.iter().rev() {
        // 1. Update the edges taken.
        let is_choice = graph.node(id).kind == Kind::Choice;
        let is_exact = is_choice && child.is_some_and(|child| graph.node(child).is_proved);
        for &pick in picks {
            let role = usize::from(graph.edges[pick].role);
            // The child's own value has the samples that came by transpositions too.
            let known = child.filter(|_| is_choice).map(|child| graph.values(child)[role]);
            let edge = &mut graph.edges[pick];
            edge.value = known.unwrap_or(running_mean(edge.value, sample[role], edge.visits));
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
            let visits = graph.node(id).visits.saturating_add(1);
            graph.nodes[id as usize].visits = visits;
            for (value, &goal) in graph.values_mut(id).iter_mut().zip(&sample) {
                *value = running_mean(*value, goal, visits);
            }
            if is_exact {
                try_to_prove(graph, id);
            }
        }
        child = Some(id);
    }
}

/// Takes back the virtual loss of descents that gave no sample.
pub fn revert_virtual_loss(graph: &mut Graph, steps: &[PathStep]) {
    for &pick in steps.iter().flat_map(|step| &step.picks) {
        graph.edges[pick].visits -= 1;
        graph.edges[pick].is_pending = false;
    }
}

/// `count` includes the new sample.
fn running_mean(mean: f32, sample: f32, count: u32) -> f32 {
    mean + (sample - mean) / count.min(MAX_SAMPLES) as f32
}

fn best_proved(graph: &Graph, id: NodeId) -> Option<&Edge> {
    let node = Some(graph.node(id)).filter(|node| node.has_proved_move)?;
    let proved = graph.edges[node.choices()].iter().filter(|edge| edge.is_proved && edge.child != NO_NODE);
    proved.reduce(|best, edge| if edge.value > best.value { edge } else { best })
}

/// Of the proved moves that are worth as much as `best`, the shortest win or the longest loss.
fn preferred<'a>(graph: &Graph, edges: &'a [Edge], best: &'a Edge) -> &'a Edge {
    let equals =
        edges.iter().filter(|edge| edge.is_proved && edge.child != NO_NODE && edge.value == best.value);
    equals.max_by_key(|edge| graph.proof(edge).preference()).unwrap_or(best)
}

/// MCTS-Solver: a choice is proved once a move reaches the mover's highest goal, or all moves are proved.
fn try_to_prove(graph: &mut Graph, id: NodeId) {
    let edges = &graph.edges[graph.node(id).choices()];
    let Some(best) = best_proved(graph, id) else { return };
    if best.value >= graph.ceiling(best) || edges.iter().all(|edge| edge.is_proved) {
        let best = preferred(graph, edges, best);
        let steps = graph.proof(best).steps;
        let values: Sample = graph.values(best.child).into();
        graph.nodes[id as usize].steps = steps;
        graph.values_mut(id).copy_from_slice(&values);
        graph.nodes[id as usize].is_proved = true;
    }
}

#[cfg(test)]
mod tests {
    use anygame_engine::Game;
    use anygame_engine::random::Random;
    use anygame_rules::Rules;
    use rand_core::SeedableRng;

    use super::*;
    use crate::mcts::select::TreePolicy;

    #[test]
    fn visits_and_values_still_move_beyond_the_precision_of_a_float() {
        const MANY: u32 = 1 << 26;
        let rules = Rules::parse(include_str!("../../../../games/tictactoe/rules.hrf")).unwrap();
        let game = Game::interpreted(&rules).unwrap();
        let state = game.initial_state();
        let mut policy = TreePolicy::new(&game);
        let mut graph = Graph::new(&game);
        let root = graph.add(&state, &game.machine().turn(&state).unwrap(), &policy.is_chance);
        graph.nodes[0].visits = MANY;
        graph.edges.iter_mut().for_each(|edge| edge.visits = MANY);
        graph.values_mut(root).fill(50.0);

        let mut path = Vec::new();
        policy.descend(&mut graph, root, &mut path, &mut Random::seed_from_u64(0));
        back_up(&mut graph, &path, None, Sample::from_slice(&[100.0, 0.0]));
        assert_eq!(graph.node(root).visits, MANY + 1);
        assert_eq!(graph.edges[path[0].picks[0]].visits, MANY + 1);
        assert!(graph.values(root)[0] > 50.0);
    }
}
