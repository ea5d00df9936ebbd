//! One way that a match may have gone: its state, and what each role then knows.

use anygame_engine::random::chain;
use anygame_engine::{JointMove, Machine, Move, Passage, State, Turn};
use smallvec::SmallVec;

use crate::search::SearchResult;
use crate::successors::{BATCH, Step, Successors};

/// A history key for each role.
pub type Keys = SmallVec<[u64; 4]>;

#[derive(Clone, Default)]
pub struct World {
    pub state: State,
    pub turn: Turn,
    /// They include the legal moves of `turn`.
    pub keys: Keys,
    /// By role, a hash of its observations that takes no notice of their order.
    pub bags: Keys,
}

impl World {
    /// The world before the first step.
    pub fn opening(machine: &mut Machine) -> SearchResult<Self> {
        let state = machine.initial_state();
        let turn = machine.turn(&state)?;
        let mut observed = Vec::new();
        machine.observation_keys(&[Passage { before: None, state: &state, turn: &turn }], &mut observed)?;
        let mut keys: Keys = (0..observed.len() as u64).collect();
        learn(machine, &mut keys, &observed, &turn);
        Ok(Self { state, turn, bags: keys.clone(), keys })
    }

    /// Makes `next` the world after `moves`. `observed` is scratch space.
    pub fn step_into(
        &self,
        machine: &mut Machine,
        moves: &[Move],
        next: &mut Self,
        observed: &mut Vec<u64>,
    ) -> SearchResult {
        machine.advance_all(&[(&self.state, moves)], std::slice::from_mut(&mut next.state))?;
        machine.inspect(&next.state, &mut next.turn)?;
        machine.observation_keys(&[self.passage(moves, &next.state, &next.turn)], observed)?;
        next.keys.clone_from(&self.keys);
        next.bags = self.bags_after(observed);
        learn(machine, &mut next.keys, observed, &next.turn);
        Ok(())
    }

    fn bags_after(&self, observed: &[u64]) -> Keys {
        self.bags.iter().zip(observed).map(|(bag, &observation)| bag.wrapping_add(observation)).collect()
    }

    pub fn passage<'a>(&'a self, moves: &'a [Move], state: &'a State, turn: &'a Turn) -> Passage<'a> {
        Passage { before: Some((&self.state, self.turn.seat(0).0, moves)), state, turn }
    }
}

/// Adds each role's observation to its key, and its legal moves if it has a choice.
fn learn(machine: &mut Machine, keys: &mut [u64], observed: &[u64], turn: &Turn) {
    keys.iter_mut().zip(observed).for_each(|(key, &observation)| *key = chain(*key, observation));
    for (role, moves) in turn.choosers() {
        if !machine.game().is_chance(role) {
            keys[role.index()] = chain(keys[role.index()], machine.moves_key(moves));
        }
    }
}

/// Reusable space for stepping many worlds at once, each in a lane of the circuit.
#[derive(Default)]
pub struct Stepper {
    successors: Successors,
    observed: Vec<u64>,
}

/// Where a step has led.
pub struct Outcome<'a> {
    parent: &'a World,
    pub state: &'a State,
    pub turn: &'a Turn,
    /// By role, the key of its observation.
    pub observed: &'a [u64],
}

impl Outcome<'_> {
    pub fn keys(&self, machine: &mut Machine) -> Keys {
        let mut keys = self.parent.keys.clone();
        learn(machine, &mut keys, self.observed, self.turn);
        keys
    }

    pub fn world(&self, machine: &mut Machine) -> World {
        World {
            state: self.state.clone(),
            turn: self.turn.clone(),
            keys: self.keys(machine),
            bags: self.parent.bags_after(self.observed),
        }
    }
}

impl Stepper {
    /// Calls `visit` with the place of each step, and its outcome.
    pub fn step(
        &mut self,
        machine: &mut Machine,
        steps: &[(&World, JointMove)],
        mut visit: impl FnMut(&mut Machine, usize, Outcome<'_>),
    ) -> SearchResult {
        let roles = machine.game().roles().len();
        for (batch, first) in steps.chunks(BATCH).zip((0..).step_by(BATCH)) {
            let bare: Vec<_> = batch
                .iter()
                .map(|(world, moves)| Step { state: &world.state, moves: moves.clone() })
                .collect();
            self.successors.make(machine, &bare)?;
            let passages: Vec<_> = batch
                .iter()
                .zip(self.successors.iter())
                .map(|((world, moves), (state, turn))| world.passage(moves, state, turn))
                .collect();
            machine.observation_keys(&passages, &mut self.observed)?;
            for (place, (passage, observed)) in
                passages.iter().zip(self.observed.chunks_exact(roles)).enumerate()
            {
                let outcome =
                    Outcome { parent: batch[place].0, state: passage.state, turn: passage.turn, observed };
                visit(machine, first + place, outcome);
            }
        }
        Ok(())
    }

    /// The worlds after each joint move, in the order of their numbers.
    pub fn children(&mut self, machine: &mut Machine, world: &World) -> SearchResult<Vec<World>> {
        let steps: Vec<_> =
            (0..world.turn.joint_count()).map(|joint| (world, world.turn.joint(joint))).collect();
        let mut children = Vec::with_capacity(steps.len());
        self.step(machine, &steps, |machine, _, outcome| children.push(outcome.world(machine)))?;
        Ok(children)
    }
}
