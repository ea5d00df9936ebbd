//! Runs logic without loops on some sampled states, to see how often each node holds.

use rand_core::SeedableRng;

use super::{Lit, Logic, Node};
use crate::random::{Random, below};

/// A bit for each state.
pub struct Simulation {
    values: Vec<u64>,
    state_count: usize,
    /// For each state and seat, the place of a legal move, if there is one.
    pub moves: Vec<Vec<Option<u32>>>,
}

impl Logic {
    /// `states` has the true facts of up to 64 states. A random legal move is made in each.
    pub fn simulate(&self, states: &[&[usize]]) -> Simulation {
        let mut facts = vec![0_u64; self.outputs.next.len()];
        for (lane, state) in states.iter().enumerate() {
            state.iter().for_each(|&fact| facts[fact] |= 1 << lane);
        }
        let mut simulation =
            Simulation { values: vec![0; self.graph.len()], state_count: states.len(), moves: Vec::new() };
        simulation.run(self, &facts);
        let mut random = Random::seed_from_u64(0);
        let mut choose = |lane: usize, lits: &[Lit]| {
            let legal: Vec<_> =
                (0..).zip(lits).filter(|&(_, &lit)| simulation.of(lit) >> lane & 1 == 1).collect();
            (!legal.is_empty()).then(|| legal[below(&mut random, legal.len())].0)
        };
        simulation.moves = (0..states.len())
            .map(|lane| self.outputs.legal.iter().map(|lits| choose(lane, lits)).collect())
            .collect();
        simulation.run(self, &facts);
        simulation
    }
}

impl Simulation {
    fn run(&mut self, logic: &Logic, facts: &[u64]) {
        for node in 0..logic.graph.len() {
            self.values[node] = match logic.graph.node(node) {
                Node::Fact(fact) => facts[*fact],
                Node::And(inputs) => inputs.iter().fold(!0, |all, &input| all & self.of(input)),
                Node::Moves(seat, set) => self.moves.iter().rev().fold(0, |lanes, moves| {
                    lanes << 1
                        | u64::from(
                            moves[*seat as usize].is_some_and(|action| set.binary_search(&action).is_ok()),
                        )
                }),
                Node::False | Node::Loop(_) => 0,
            };
        }
    }

    fn of(&self, lit: Lit) -> u64 {
        if lit.is_negated() { !self.values[lit.node()] } else { self.values[lit.node()] }
    }

    /// A bit for each state in which all of them hold.
    pub fn states_with_all(&self, lits: &[Lit]) -> u64 {
        let states = u64::MAX.checked_shr(64 - self.state_count as u32).unwrap_or(0);
        lits.iter().fold(states, |all, &lit| all & self.of(lit))
    }

    /// The share of the states in which it holds.
    pub fn frequency(&self, lit: Lit) -> f32 {
        self.states_with_all(&[lit]).count_ones() as f32 / self.state_count.max(1) as f32
    }
}
