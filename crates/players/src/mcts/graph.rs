//! The searched positions, in a few flat arrays. Move orders that meet share a node.
//!
//! Nothing here pauses for long: no table is ever rehashed, and clearing frees a few blocks.

use std::hash::BuildHasher;
use std::ops::Range;

use anygame_engine::{Move, Role, State, Turn};
use rustc_hash::FxBuildHasher;

pub type NodeId = u32;
pub const NO_NODE: NodeId = NodeId::MAX;

/// A seat's move at a node.
#[derive(Clone, Copy)]
pub struct Edge {
    pub action: Move,
    /// Known only where one seat alone has a choice.
    pub child: NodeId,
    /// Counts the descents still under way too.
    pub visits: f32,
    /// The seat's expected goal.
    pub value: f32,
    pub is_proved: bool,
    /// Whether its child is being made in the present batch.
    pub is_pending: bool,
    pub role: u8,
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
    state: Range<u32>,
    /// Seat by seat.
    edges: Range<u32>,
    /// Those of the seat with the choice, at a node of that kind.
    choices: Range<u32>,
    pub kind: Kind,
    pub visits: f32,
    /// Whether its values are exact. Endings are.
    pub is_proved: bool,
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

/// Maps 64-bit hashes to nodes. When it fills, a table four times the size is added beside it.
#[derive(Default)]
struct Directory {
    /// A bucket has the hash's high half, and the node plus one.
    tables: Vec<Vec<u64>>,
    room: usize,
}

impl Directory {
    fn bytes(&self) -> usize {
        self.tables.iter().map(|table| 8 * table.len()).sum()
    }

    fn find(&self, hash: u64, is_it: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        self.tables.iter().rev().find_map(|table| {
            let buckets =
                (hash as usize..).map(|at| table[at & (table.len() - 1)]).take_while(|&bucket| bucket != 0);
            buckets
                .filter(|bucket| bucket >> 32 == hash >> 32)
                .map(|bucket| bucket as NodeId - 1)
                .find(|&node| is_it(node))
        })
    }

    fn insert(&mut self, hash: u64, node: NodeId) {
        if self.room == 0 {
            let size = self
                .tables
                .last()
                .map_or(1 << 12, |table| table.len() * if table.len() < 1 << 22 { 4 } else { 1 });
            self.tables.push(vec![0; size]);
            self.room = size / 2;
        }
        self.room -= 1;
        let Some(table) = self.tables.last_mut() else { return };
        let mask = table.len() - 1;
        if let Some(free) = (hash as usize & mask..).map(|at| at & mask).find(|&at| table[at] == 0) {
            table[free] = hash >> 32 << 32 | u64::from(node + 1);
        }
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// By node and role, the expected goal.
    values: Vec<f32>,
    words: Vec<u64>,
    by_state: Directory,
    /// The children of joint nodes, by a hash of the parent and the moves.
    by_moves: Directory,
    roles: usize,
}

fn hash_of(key: impl std::hash::Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(key);
    // The top bit is cleared so that probing cannot overflow.
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) >> 1
}

impl Graph {
    pub fn new(roles: usize) -> Self {
        Self { roles, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        let arrays = size_of_val(&self.nodes[..])
            + size_of_val(&self.edges[..])
            + 4 * self.values.len()
            + 8 * self.words.len();
        arrays + self.by_state.bytes() + self.by_moves.bytes()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn words(&self, id: NodeId) -> &[u64] {
        &self.words[span(&self.node(id).state)]
    }

    pub fn values(&self, id: NodeId) -> &[f32] {
        &self.values[id as usize * self.roles..][..self.roles]
    }

    pub fn values_mut(&mut self, id: NodeId) -> &mut [f32] {
        &mut self.values[id as usize * self.roles..][..self.roles]
    }

    pub fn find(&self, state: &State) -> Option<NodeId> {
        self.by_state.find(hash_of(state.words()), |node| self.words(node) == state.words())
    }

    /// A joint node's child. Only the hash is compared: a rare mix-up costs one wrong sample.
    pub fn joint_child(&self, parent: NodeId, edges: &[usize]) -> Option<NodeId> {
        self.by_moves.find(hash_of((parent, edges)), |_| true)
    }

    pub fn set_joint_child(&mut self, parent: NodeId, edges: &[usize], child: NodeId) {
        self.by_moves.insert(hash_of((parent, edges)), child);
    }

    pub fn add(&mut self, state: &State, turn: &Turn, is_chance: impl Fn(Role) -> bool) -> NodeId {
        let (id, first_edge, first_word) =
            (self.nodes.len() as NodeId, self.edges.len() as u32, self.words.len() as u32);
        let (mut choices, mut choosers) = (first_edge..first_edge + u32::from(turn.ending.is_none()), 0);
        for (role, moves) in turn.seats() {
            if moves.len() > 1 {
                choices = self.edges.len() as u32..(self.edges.len() + moves.len()) as u32;
                choosers += if is_chance(role) { 2 } else { 1 };
            }
            let role = role.index() as u8;
            let edge = |&action| Edge {
                action,
                child: NO_NODE,
                visits: 0.0,
                value: 0.0,
                is_proved: false,
                is_pending: false,
                role,
            };
            self.edges.extend(moves.iter().map(edge));
        }
        self.words.extend_from_slice(state.words());
        self.values.extend((0..self.roles).map(|role| turn.goals.get(role).map_or(0.0, |&goal| goal as f32)));
        self.by_state.insert(hash_of(state.words()), id);
        self.nodes.push(Node {
            state: first_word..self.words.len() as u32,
            edges: first_edge..self.edges.len() as u32,
            choices,
            kind: if choosers > 1 { Kind::Joint } else { Kind::Choice },
            visits: 0.0,
            is_proved: turn.ending.is_some(),
            descent: 0,
        });
        id
    }

    /// A copy of the nodes nearest to `root`, which becomes node 0, for as long as `may_grow` holds.
    pub fn around(&self, root: NodeId, mut may_grow: impl FnMut(&Self) -> bool) -> Self {
        let mut kept = Self::new(self.roles);
        let mut queue = std::collections::VecDeque::from([(root, None)]);
        let mut state = State::default();
        while let Some((id, from_edge)) =
            queue.pop_front().filter(|_| kept.nodes.is_empty() || may_grow(&kept))
        {
            state.set_words(self.words(id));
            let copy = kept.find(&state).unwrap_or_else(|| {
                let node = self.node(id);
                let (copy, first_edge, first_word) =
                    (kept.nodes.len() as NodeId, kept.edges.len() as u32, kept.words.len() as u32);
                for edge in &self.edges[node.edges()] {
                    queue.extend((edge.child != NO_NODE).then_some((edge.child, Some(kept.edges.len()))));
                    kept.edges.push(Edge { child: NO_NODE, ..*edge });
                }
                kept.words.extend_from_slice(state.words());
                kept.values.extend_from_slice(self.values(id));
                kept.by_state.insert(hash_of(state.words()), copy);
                let moved = |edges: &Range<u32>| {
                    edges.start - node.edges.start + first_edge..edges.end - node.edges.start + first_edge
                };
                let (state, edges, choices) =
                    (first_word..kept.words.len() as u32, moved(&node.edges), moved(&node.choices));
                kept.nodes.push(Node { state, edges, choices, ..*node });
                copy
            });
            if let Some(edge) = from_edge {
                kept.edges[edge].child = copy;
            }
        }
        kept
    }
}
