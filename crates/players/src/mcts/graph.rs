//! The searched positions, in a few flat arrays. Transpositions share a node.
//!
//! Nothing here pauses for long: no table is ever rehashed, and clearing frees a few blocks.

use std::collections::VecDeque;
use std::ops::Range;

use anygame_engine::{Game, JointMove, Move, Odds, State, Turn};
use smallvec::SmallVec;

use crate::hash_index::{HashIndex, hash_of};
use crate::memory::skip_middling_sizes;
use crate::proof::{Proof, is_loss};
use crate::state_set::StateSet;

pub type NodeId = u32;
pub const NO_NODE: NodeId = NodeId::MAX;

/// The edges taken at a node: the chosen one, or at a joint node one for each seat.
pub type Picks = SmallVec<[usize; 2]>;

/// One step of a descent.
pub struct PathStep {
    pub node: NodeId,
    pub picks: Picks,
}

/// A seat's move at a node.
#[derive(Clone, Copy)]
pub struct Edge {
    pub action: Move,
    /// Known only where one seat alone has a choice.
    pub child: NodeId,
    /// Includes the virtual loss of the descents still under way.
    pub visits: u32,
    /// The seat's expected goal.
    pub value: f32,
    pub is_proved: bool,
    /// Whether its child is being made in the present batch.
    pub is_pending: bool,
    pub role: u8,
    /// In a guided search, the square root of its prior, in 255ths. One byte keeps an edge as small as it is without.
    root_of_prior: u8,
}

impl Edge {
    pub fn prior(&self) -> f32 {
        (f32::from(self.root_of_prior) / 255.0) * (f32::from(self.root_of_prior) / 255.0)
    }

    pub fn set_prior(&mut self, prior: f32) {
        self.root_of_prior = ((255.0 * prior.sqrt()) as u8).saturating_add(1);
    }

    /// Marks a move that has turned out to be illegal, so that it is never tried again.
    pub fn ban(&mut self) {
        *self = Self { visits: 0, value: f32::NEG_INFINITY, is_proved: true, is_pending: false, ..*self };
    }

    pub fn is_banned(&self) -> bool {
        self.value == f32::NEG_INFINITY
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// At most one seat has a choice, and it is a player.
    Choice,
    /// Several seats choose at once, or chance does.
    Joint,
}

#[derive(Clone)]
pub struct Node {
    /// Seat by seat.
    edges: Range<u32>,
    /// Those of the seat with the choice, at a node of that kind.
    choices: Range<u32>,
    pub kind: Kind,
    pub visits: u32,
    /// Whether its values are exact. Endings are.
    pub is_proved: bool,
    /// If so, the steps from here to the ending of its proof.
    pub steps: u16,
    /// Whether any of its moves is proved.
    pub has_proved_move: bool,
    /// Marks the nodes of the present descent, to notice a cycle.
    pub descent: u32,
}

fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Node {
    pub fn edges(&self) -> Range<usize> {
        span(&self.edges)
    }

    pub fn choices(&self) -> Range<usize> {
        span(&self.choices)
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// By node and role, the expected goal.
    values: Vec<f32>,
    states: StateSet,
    /// By node, chance's odds. Empty unless the game has some.
    pub odds: Vec<Odds>,
    /// The children of joint nodes, by a hash of the parent and the moves.
    by_moves: HashIndex,
    /// By role, the highest goal.
    ceilings: Vec<f32>,
}

impl Graph {
    pub fn new(game: &Game) -> Self {
        let ceilings = game.roles().map(|role| game.goal_ceiling(role) as f32).collect();
        Self { ceilings, ..Self::default() }
    }

    /// An empty graph for the same game.
    pub fn emptied(&self) -> Self {
        Self { ceilings: self.ceilings.clone(), ..Self::default() }
    }

    pub fn role_count(&self) -> usize {
        self.ceilings.len()
    }

    /// The highest goal of an edge's role.
    pub fn ceiling(&self, edge: &Edge) -> f32 {
        self.ceilings[usize::from(edge.role)]
    }

    /// How a proved edge leads to its ending. That counts as far off if the child was not carried over.
    pub fn proof(&self, edge: &Edge) -> Proof {
        let Some(child) = self.get(edge.child) else { return Proof { steps: u16::MAX, is_loss: false } };
        let highest = self.values(edge.child).iter().copied().fold(edge.value, f32::max);
        Proof {
            steps: child.steps.saturating_add(1),
            is_loss: is_loss(edge.value.into(), highest.into(), self.ceiling(edge).into()),
        }
    }

    pub fn bytes(&self) -> usize {
        let arrays = size_of_val(&self.nodes[..])
            + size_of_val(&self.edges[..])
            + 4 * self.values.len()
            + size_of_val(&self.odds[..]);
        arrays + self.states.bytes() + self.by_moves.bytes()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// Gives `None` for `NO_NODE`.
    pub fn get(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id as usize)
    }

    /// A node's edges, seat by seat.
    pub fn seats(&self, node: &Node) -> impl Iterator<Item = &[Edge]> {
        self.edges[node.edges()].chunk_by(|a, b| a.role == b.role)
    }

    /// The move of every seat at a step; those without a pick are forced.
    pub fn joint_move(&self, id: NodeId, picks: &[usize]) -> JointMove {
        let node = self.node(id);
        let action = |edge: usize| self.edges[edge].action;
        if node.kind == Kind::Joint {
            return picks.iter().copied().map(action).collect();
        }
        let forced_before = node.edges().start..node.choices().start;
        let forced_after = node.choices().end..node.edges().end;
        forced_before.chain([picks[0]]).chain(forced_after).map(action).collect()
    }

    pub fn words(&self, id: NodeId) -> &[u64] {
        self.states.words(id)
    }

    pub fn values(&self, id: NodeId) -> &[f32] {
        &self.values[id as usize * self.ceilings.len()..][..self.ceilings.len()]
    }

    pub fn values_mut(&mut self, id: NodeId) -> &mut [f32] {
        let roles = self.role_count();
        &mut self.values[id as usize * roles..][..roles]
    }

    pub fn find(&self, state: &State) -> Option<NodeId> {
        self.states.find(state.words())
    }

    /// A joint node's child. Only the hash is compared: a rare mix-up costs one wrong sample.
    pub fn joint_child(&self, parent: NodeId, edges: &[usize]) -> Option<NodeId> {
        self.by_moves.find(hash_of((parent, edges)), |_| true)
    }

    pub fn set_joint_child(&mut self, parent: NodeId, edges: &[usize], child: NodeId) {
        self.by_moves.insert(hash_of((parent, edges)), child);
    }

    /// `is_chance` is by role.
    pub fn add(&mut self, state: &State, turn: &Turn, is_chance: &[bool]) -> NodeId {
        skip_middling_sizes(&mut self.nodes);
        skip_middling_sizes(&mut self.edges);
        skip_middling_sizes(&mut self.values);
        let id = self.states.add(state.words());
        let first_edge = self.edges.len() as u32;
        let mut choices = first_edge..first_edge + u32::from(turn.ending.is_none());
        let mut choosers = 0;
        for (role, moves) in turn.seats() {
            if moves.len() > 1 {
                choices = self.edges.len() as u32..(self.edges.len() + moves.len()) as u32;
                choosers += if is_chance[role.index()] { 2 } else { 1 };
            }
            let role = role.index() as u8;
            let edge = |&action| Edge {
                action,
                child: NO_NODE,
                visits: 0,
                value: 0.0,
                is_proved: false,
                is_pending: false,
                role,
                root_of_prior: 0,
            };
            self.edges.extend(moves.iter().map(edge));
        }
        self.values.extend(
            (0..self.ceilings.len()).map(|role| turn.goals.get(role).map_or(0.0, |&goal| goal as f32)),
        );
        self.nodes.push(Node {
            edges: first_edge..self.edges.len() as u32,
            choices,
            kind: if choosers > 1 { Kind::Joint } else { Kind::Choice },
            visits: 0,
            is_proved: turn.ending.is_some(),
            steps: 0,
            has_proved_move: false,
            descent: 0,
        });
        id
    }

    /// A breadth-first copy from `root`, which becomes node 0, for as long as `may_grow` holds.
    pub fn subgraph(&self, root: NodeId, mut may_grow: impl FnMut(&Self) -> bool) -> Self {
        /// A node to copy, and the edge in the copy that is to lead to it.
        struct Visit {
            id: NodeId,
            from_edge: Option<usize>,
            is_edge_proved: bool,
        }

        let mut kept = self.emptied();
        let mut queue = VecDeque::from([Visit { id: root, from_edge: None, is_edge_proved: false }]);
        let mut state = State::default();
        while let Some(Visit { id, from_edge, is_edge_proved }) = queue.pop_front()
            && (kept.nodes.is_empty() || may_grow(&kept))
        {
            state.set_words(self.words(id));
            let copy = kept.find(&state).unwrap_or_else(|| {
                let node = self.node(id);
                let first_edge = kept.edges.len() as u32;
                for edge in &self.edges[node.edges()] {
                    if edge.child != NO_NODE {
                        queue.push_back(Visit {
                            id: edge.child,
                            from_edge: Some(kept.edges.len()),
                            is_edge_proved: edge.is_proved,
                        });
                    }
                    // An open node must not be proved by way of a child that is left behind.
                    let is_proved = (edge.is_proved && node.is_proved) || edge.is_banned();
                    kept.edges.push(Edge { child: NO_NODE, is_proved, ..*edge });
                }
                kept.values.extend_from_slice(self.values(id));
                kept.odds.extend(self.odds.get(id as usize).cloned());
                let moved = |edges: &Range<u32>| {
                    edges.start - node.edges.start + first_edge..edges.end - node.edges.start + first_edge
                };
                kept.nodes.push(Node { edges: moved(&node.edges), choices: moved(&node.choices), ..*node });
                kept.states.add(state.words())
            });
            if let Some(edge) = from_edge {
                kept.edges[edge].child = copy;
                kept.edges[edge].is_proved = is_edge_proved;
            }
        }
        kept
    }
}
