//! Boolean functions of a state and a move, as an and-inverter graph with structural hashing,
//! so that equal conjunctions are shared.

use std::hash::BuildHasher;
use std::ops::Not;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const MIN_TRIE_WIDTH: usize = 24;

/// A node or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub const fn of(node: usize) -> Self {
        Self((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    #[must_use]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    False,
    Fact(usize),
    /// The seat plays one of these moves, in rising order.
    ///
    /// A seat plays exactly one move, so any function of its move alone is such a set. That turns
    /// KIF's frame rules, which list every move that leaves a fact alone, into single nodes.
    Moves(u32, Box<[u32]>),
    /// Sorted, and older than this node.
    And(Box<[Lit]>),
    /// An answer of a recursion. [`super::Outputs::loops`] has its definition, in which it may occur itself, but not
    /// negated. Its value is the least fixed point. To most passes it is just another input.
    Loop(usize),
}

#[derive(Clone)]
pub struct Graph {
    nodes: Vec<Node>,
    table: HashTable<u32>,
    /// How many moves each seat has.
    move_counts: Vec<usize>,
    bytes: usize,
}

impl Graph {
    pub fn new(move_counts: Vec<usize>) -> Self {
        Self { nodes: vec![Node::False], table: HashTable::new(), move_counts, bytes: 0 }
    }

    pub fn empty_like(&self) -> Self {
        Self::with_room_for(self.move_counts.clone(), self.len())
    }

    pub fn with_room_for(move_counts: Vec<usize>, nodes: usize) -> Self {
        Self { table: HashTable::with_capacity(nodes), ..Self::new(move_counts) }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn node(&self, node: usize) -> &Node {
        &self.nodes[node]
    }

    pub fn inputs(&self, node: usize) -> &[Lit] {
        match &self.nodes[node] {
            Node::And(inputs) => inputs,
            _ => &[],
        }
    }

    /// The conjuncts of `lit`, if it is a conjunction that is not negated.
    pub fn conjuncts(&self, lit: Lit) -> Option<&[Lit]> {
        match &self.nodes[lit.node()] {
            Node::And(inputs) if !lit.is_negated() => Some(inputs),
            _ => None,
        }
    }

    pub fn is_moves(&self, lit: Lit) -> bool {
        matches!(self.nodes[lit.node()], Node::Moves(..))
    }

    fn intern(&mut self, node: Node) -> Lit {
        let hash = FxBuildHasher.hash_one(&node);
        if let Some(&known) = self.table.find(hash, |&other| self.nodes[other as usize] == node) {
            return Lit::of(known as usize);
        }
        self.bytes += 80
            + 4 * match &node {
                Node::Moves(_, set) => set.len(),
                Node::And(inputs) => inputs.len(),
                _ => 0,
            };
        self.nodes.push(node);
        let number = self.nodes.len() - 1;
        self.table
            .insert_unique(hash, number as u32, |&other| FxBuildHasher.hash_one(&self.nodes[other as usize]));
        Lit::of(number)
    }

    pub fn fact(&mut self, fact: usize) -> Lit {
        self.intern(Node::Fact(fact))
    }

    /// `set` is sorted and has no repeats.
    pub fn moves(&mut self, seat: u32, set: Vec<u32>) -> Lit {
        let count = self.move_counts[seat as usize];
        if set.is_empty() {
            Lit::FALSE
        } else if set.len() * 2 > count || (set.len() * 2 == count && set[0] == 0) {
            !self.moves(seat, complement(&set, count))
        } else {
            self.intern(Node::Moves(seat, set.into()))
        }
    }

    pub fn loop_value(&mut self, number: usize) -> Lit {
        self.intern(Node::Loop(number))
    }

    pub fn and(&mut self, conjuncts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut lits: SmallVec<[Lit; 8]> = conjuncts.into_iter().collect();
        if lits.iter().filter(|&&lit| self.is_moves(lit)).count() > 1 {
            self.merge_move_sets(&mut lits);
        }
        lits.retain(|lit| *lit != Lit::TRUE);
        lits.sort_unstable();
        lits.dedup();
        match lits[..] {
            [] => Lit::TRUE,
            [only] => only,
            [Lit::FALSE, ..] => Lit::FALSE,
            _ if lits.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => self.intern(Node::And(lits[..].into())),
        }
    }

    pub fn or(&mut self, disjuncts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(disjuncts.into_iter().map(Not::not))
    }

    /// Like `or`, but wide disjunctions that differ in a few literals share most of their gates.
    pub fn shared_or(&mut self, disjuncts: impl ExactSizeIterator<Item = Lit>) -> Lit {
        if disjuncts.len() < MIN_TRIE_WIDTH {
            return self.or(disjuncts);
        }
        let mut ranked: Vec<_> = disjuncts.map(|lit| (lit.0, !lit)).collect();
        ranked.sort_unstable();
        ranked.dedup();
        !super::share::trie(&ranked, self)
    }

    pub fn xor(&mut self, left: Lit, right: Lit) -> Lit {
        let both = self.and([left, right]);
        let neither = self.and([!left, !right]);
        self.and([!both, !neither])
    }

    /// Holds if two or more of `lits` do.
    pub fn several(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut any = Lit::FALSE;
        let mut clashes = Vec::new();
        for lit in lits {
            clashes.push(self.and([any, lit]));
            any = self.or([any, lit]);
        }
        self.or(clashes)
    }

    /// Leaves one set of moves for each seat in a conjunction.
    fn merge_move_sets(&mut self, lits: &mut SmallVec<[Lit; 8]>) {
        let seat_of =
            |lit: &Lit| if let Node::Moves(seat, _) = self.nodes[lit.node()] { Some(seat) } else { None };
        let mut seats: SmallVec<[u32; 8]> = lits.iter().filter_map(seat_of).collect();
        seats.sort_unstable();
        for seat in seats.chunk_by(|a, b| a == b).filter(|equal| equal.len() > 1).map(|equal| equal[0]) {
            let mut allowed: Option<Vec<u32>> = None;
            let mut barred = Vec::new();
            lits.retain(|lit| {
                match (&self.nodes[lit.node()], &mut allowed) {
                    (Node::Moves(other, _), _) if *other != seat => return true,
                    (Node::Moves(_, set), _) if lit.is_negated() => barred.extend_from_slice(set),
                    (Node::Moves(_, set), Some(allowed)) => {
                        allowed.retain(|action| set.binary_search(action).is_ok())
                    }
                    (Node::Moves(_, set), None) => allowed = Some(set.to_vec()),
                    _ => return true,
                }
                false
            });
            barred.sort_unstable();
            barred.dedup();
            lits.push(match allowed {
                Some(mut allowed) => {
                    allowed.retain(|action| barred.binary_search(action).is_err());
                    self.moves(seat, allowed)
                }
                None => !self.moves(seat, barred),
            });
        }
    }
}

/// The numbers below `count` that the sorted `set` lacks.
pub fn complement(set: &[u32], count: usize) -> Vec<u32> {
    let mut members = set.iter().peekable();
    (0..count as u32).filter(|number| members.next_if_eq(&number).is_none()).collect()
}
