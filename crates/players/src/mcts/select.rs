//! Selection: walks down the graph by UCB1, or by PUCT where there are priors, to the next position worth evaluating.

use anygame_engine::Game;
use anygame_engine::random::{Random, below, fraction};

use super::graph::{Edge, Graph, Kind, NO_NODE, NodeId, PathStep, Picks};
use super::variance::RunningVariance;
use crate::math::ln;

/// The weight of exploration, in standard deviations of the leaves' values.
const EXPLORATION: f32 = 1.0;
/// The same for PUCT, and how much worse than its position it takes an untried move to be.
const PRIOR_WEIGHT: f32 = 3.5;
const UNTRIED_PENALTY: f32 = 0.2;
/// How often a seat at a joint node moves at random. Seats that always took their best bound would
/// fall into step with each other, and never meet some pairs of moves.
const JOINT_NOISE: f64 = 0.1;
/// At a root with no more joint moves than this, all get the same search, so that their values can be compared.
pub const MAX_MATRIX_SIZE: usize = 32;

/// Where a descent ended.
pub enum Leaf {
    /// The last step's position is not known yet.
    Unexpanded,
    /// At a node whose value is taken as it stands: it is proved, or closes a cycle.
    Settled(NodeId),
    /// All that is worth trying there is already in this batch.
    Collision,
}

pub struct TreePolicy {
    /// Whether half of the search is spread evenly over the root's moves, so that each gets a fair value.
    pub explores_root_evenly: bool,
    pub has_priors: bool,
    /// By role.
    pub is_chance: Vec<bool>,
    /// By role.
    variances: Vec<RunningVariance>,
    root_noise: f64,
    /// The number of the present descent.
    descent: u32,
}

impl TreePolicy {
    pub fn new(game: &Game) -> Self {
        Self {
            explores_root_evenly: false,
            has_priors: false,
            is_chance: game.roles().map(|role| game.is_chance(role)).collect(),
            variances: vec![RunningVariance::default(); game.roles().len()],
            root_noise: JOINT_NOISE,
            descent: 0,
        }
    }

    /// Suits the policy to a new root.
    pub fn begin(&mut self, graph: &Graph, root: NodeId) {
        let is_matrix = self.simultaneous_moves(graph, root).is_some_and(|count| count <= MAX_MATRIX_SIZE);
        self.root_noise = if is_matrix && !self.explores_root_evenly { 1.0 } else { JOINT_NOISE };
    }

    /// The number of joint moves at a node, if several players have a choice there.
    pub fn simultaneous_moves(&self, graph: &Graph, id: NodeId) -> Option<usize> {
        let node = graph.get(id)?;
        let choosers =
            graph.seats(node).filter(|seat| seat.len() > 1 && !self.is_chance[usize::from(seat[0].role)]);
        (choosers.count() > 1).then(|| graph.seats(node).map(<[Edge]>::len).fold(1, usize::saturating_mul))
    }

    /// How far a role's leaf values spread.
    pub fn deviation(&self, role: usize) -> f32 {
        self.variances[role].deviation()
    }

    /// Notes a new leaf's goal for each role.
    pub fn observe(&mut self, sample: &[f32]) {
        self.variances.iter_mut().zip(sample).for_each(|(variance, &value)| variance.add(value));
    }

    /// Appends one descent to `steps`. Its edges get a virtual loss, here a visit that has no value yet,
    /// to steer the rest of the batch elsewhere.
    pub fn descend(
        &mut self,
        graph: &mut Graph,
        root: NodeId,
        steps: &mut Vec<PathStep>,
        random: &mut Random,
    ) -> Leaf {
        self.descent = self.descent.wrapping_add(1);
        let mut id = root;
        loop {
            let node = &mut graph.nodes[id as usize];
            if node.is_proved || std::mem::replace(&mut node.descent, self.descent) == self.descent {
                return Leaf::Settled(id);
            }
            let node = graph.node(id);
            let is_root = id == root;
            let mut picks = Picks::new();
            let child = if node.kind == Kind::Choice {
                let Some(pick) = self.best_edge(graph, id, &graph.edges[node.choices()], is_root, random)
                else {
                    return Leaf::Collision;
                };
                picks.push(node.choices().start + pick);
                Some(graph.edges[picks[0]].child).filter(|&child| child != NO_NODE)
            } else {
                // Decoupled UCT: each seat picks by its own statistics, blind to the others' moves.
                let noise = if is_root { self.root_noise } else { JOINT_NOISE };
                let mut first = node.edges().start;
                for seat in graph.seats(node) {
                    let best = if self.is_chance[usize::from(seat[0].role)] {
                        graph.odds.get(id as usize).map(|odds| odds.draw(random))
                    } else if fraction(random) < noise {
                        None
                    } else {
                        self.best_edge(graph, id, seat, is_root, random)
                    };
                    picks.push(first + best.unwrap_or_else(|| below(random, seat.len())));
                    first += seat.len();
                }
                graph.joint_child(id, &picks)
            };
            let is_pending = child.is_none() && node.kind == Kind::Choice;
            for &pick in &picks {
                let edge = &mut graph.edges[pick];
                edge.visits = edge.visits.saturating_add(1);
                edge.is_pending = is_pending;
            }
            steps.push(PathStep { node: id, picks });
            match child {
                Some(child) => id = child,
                None => return Leaf::Unexpanded,
            }
        }
    }

    /// UCB1: an untried edge if there is one, or else that with the highest upper confidence bound. A
    /// proved one has nothing more to teach, and would keep the search from the others for ever. So would
    /// one that leads straight back to its node `id`, which is only taken when nothing else is left.
    fn best_edge(
        &self,
        graph: &Graph,
        id: NodeId,
        edges: &[Edge],
        is_root: bool,
        random: &mut Random,
    ) -> Option<usize> {
        let visits = graph.node(id).visits;
        let fair_share =
            if self.explores_root_evenly && is_root { visits as f32 / (2 * edges.len()) as f32 } else { 0.0 };
        if self.has_priors {
            return self.best_edge_by_priors(graph, id, edges, fair_share);
        }
        let deviation = self.variances[usize::from(edges[0].role)].deviation();
        let exploration = EXPLORATION * deviation * (ln(f64::from(visits) + 2.0) as f32).sqrt();
        let mut best = None;
        let mut highest = f32::NEG_INFINITY;
        let mut untried = 0;
        for (place, edge) in edges.iter().enumerate() {
            let tries = edge.visits as f32;
            let bound =
                if tries < fair_share { f32::MAX / tries } else { edge.value + exploration / tries.sqrt() };
            if edge.visits == 0 {
                untried += 1;
            } else if bound > highest && !edge.is_pending && !edge.is_proved && edge.child != id {
                best = Some(place);
                highest = bound;
            }
        }
        match untried {
            0 if best.is_some() || edges.iter().any(|edge| edge.is_pending) => best,
            0 => edges.iter().position(|edge| edge.child == id && !edge.is_proved),
            _ => (0..edges.len()).filter(|&place| edges[place].visits == 0).nth(below(random, untried)),
        }
    }

    /// PUCT. Moves that have had less than `fair_share` go first, the likeliest of them first.
    fn best_edge_by_priors(
        &self,
        graph: &Graph,
        id: NodeId,
        edges: &[Edge],
        fair_share: f32,
    ) -> Option<usize> {
        let role = usize::from(edges[0].role);
        let deviation = self.variances[role].deviation();
        let exploration = PRIOR_WEIGHT * deviation * (graph.node(id).visits as f32 + 1.0).sqrt();
        let untried = graph.values(id)[role] - UNTRIED_PENALTY * deviation;
        let even_prior = fair_share / (graph.node(id).visits as f32 + 1.0);
        let mut best = None;
        let mut highest = f32::NEG_INFINITY;
        for (place, edge) in edges.iter().enumerate() {
            let tries = edge.visits as f32;
            let value = if edge.visits == 0 { untried } else { edge.value };
            let bound = match tries + 1.0 <= fair_share {
                true => f32::MAX / (2.0 + tries - edge.prior()),
                false => value + exploration * (edge.prior() + even_prior) / (1.0 + tries),
            };
            if bound > highest && !edge.is_pending && !edge.is_proved && edge.child != id {
                best = Some(place);
                highest = bound;
            }
        }
        let is_waiting = || edges.iter().any(|edge| edge.is_pending);
        best.or_else(|| {
            edges.iter().position(|edge| edge.child == id && !edge.is_proved).filter(|_| !is_waiting())
        })
    }
}
