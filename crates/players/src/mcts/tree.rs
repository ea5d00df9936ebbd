//! The graph with its root, and the changes that a round makes to it.

use std::ops::Range;

use anygame_engine::random::Random;
use anygame_engine::{Game, Odds, State, Turn};
use smallvec::SmallVec;

use super::backup::{Sample, back_up, revert_virtual_loss};
use super::graph::{Graph, Kind, NO_NODE, NodeId, PathStep};
use super::select::{Leaf, TreePolicy};
use crate::limits::Limits;
use crate::memory::drop_in_background;

/// The share of a move's time that carrying the graph over from the last move may take.
const CARRY_SHARE: f64 = 0.2;
const COPIES_BETWEEN_CHECKS: usize = 256;

pub type ByLeaf<T> = SmallVec<[T; 64]>;

/// A position that a round has made.
pub struct NewLeaf<'a> {
    pub state: &'a State,
    pub turn: &'a Turn,
    /// `None` for an ending or a transposition.
    pub sample: Option<Sample>,
    /// Seat by seat. Empty without an evaluator.
    pub priors: &'a [f32],
    pub odds: Option<&'a Odds>,
}

pub struct Tree {
    pub graph: Graph,
    pub root: NodeId,
    pub policy: TreePolicy,
    memory: usize,
}

impl Tree {
    pub fn new(game: &Game, memory: usize) -> Self {
        Self { graph: Graph::new(game), root: NO_NODE, policy: TreePolicy::new(game), memory }
    }

    /// Tree reuse: keeps what is known below `state`. The rest is dropped only once memory is half used.
    pub fn make_room(&mut self, state: &State, limits: Limits<'_>) {
        if self.graph.bytes() > self.memory / 2 {
            let limits = limits.with_time_share(CARRY_SHARE);
            let may_grow = |kept: &Graph| {
                kept.bytes() < self.memory / 8
                    && !(kept.nodes.len().is_multiple_of(COPIES_BETWEEN_CHECKS) && limits.is_out_of_time())
            };
            let empty = self.graph.emptied();
            let kept = self.graph.find(state).map_or(empty, |root| self.graph.subgraph(root, may_grow));
            drop_in_background(std::mem::replace(&mut self.graph, kept));
        }
    }

    pub fn add(&mut self, leaf: &NewLeaf<'_>) -> NodeId {
        self.graph.odds.extend(leaf.odds.cloned());
        let id = self.graph.add(leaf.state, leaf.turn, &self.policy.is_chance);
        leaf.sample.iter().for_each(|sample| self.graph.values_mut(id).copy_from_slice(sample));
        let edges = self.graph.node(id).edges();
        self.graph.edges[edges].iter_mut().zip(leaf.priors).for_each(|(edge, &prior)| edge.set_prior(prior));
        id
    }

    /// The paths to at most `wanted` new leaves, as ranges of `steps`.
    pub fn select(
        &mut self,
        wanted: usize,
        steps: &mut Vec<PathStep>,
        random: &mut Random,
    ) -> ByLeaf<Range<usize>> {
        steps.clear();
        let mut paths = ByLeaf::new();
        for _ in 0..2 * wanted {
            let start = steps.len();
            match self.policy.descend(&mut self.graph, self.root, steps, random) {
                Leaf::Unexpanded => paths.push(start..steps.len()),
                Leaf::Collision => {
                    revert_virtual_loss(&mut self.graph, &steps[start..]);
                    steps.truncate(start);
                }
                Leaf::Settled(node) => {
                    let sample = Sample::from(self.graph.values(node));
                    back_up(&mut self.graph, &steps[start..], Some(node), sample);
                    steps.truncate(start);
                }
            }
            if paths.len() == wanted {
                break;
            }
        }
        paths
    }

    /// Adds the leaf to the graph if there is room, and backs its value up.
    pub fn record(&mut self, path: &[PathStep], leaf: &NewLeaf<'_>) {
        let mut child = self.graph.find(leaf.state);
        let sample = leaf.sample.clone().unwrap_or_else(|| match child {
            Some(known) => self.graph.values(known).into(),
            None => leaf.turn.goals.iter().map(|&goal| goal as f32).collect(),
        });
        self.policy.observe(&sample);
        let has_room = self.graph.bytes() < self.memory / 4 * 3;
        if child.is_none() && has_room {
            let new = self.add(leaf);
            self.graph.nodes[new as usize].visits = 1;
            child = Some(new);
        }
        if let Some((child, last)) = child.zip(path.last()) {
            match self.graph.node(last.node).kind {
                Kind::Choice => self.graph.edges[last.picks[0]].child = child,
                Kind::Joint if has_room => self.graph.set_joint_child(last.node, &last.picks, child),
                Kind::Joint => {}
            }
        }
        back_up(&mut self.graph, path, child, sample);
    }

    /// The last move of the path has turned out to be illegal.
    pub fn ban(&mut self, path: &[PathStep]) {
        revert_virtual_loss(&mut self.graph, path);
        self.graph.edges[path[path.len() - 1].picks[0]].ban();
    }
}
