//! The reflections and rotations of the board that leave the rules as they are. They multiply the examples to learn from.
//!
//! Random play refutes most candidates at once, and the circuit's logic proves most of the rest. One that is neither is on
//! probation: self-play goes on testing it. A false one could cost strength, but never make a move illegal or a value proved.

use anygame_engine::random::Random;
use anygame_engine::{Encoding, JointMove, Machine, Move, State, Turn};
use rand_core::SeedableRng;
use rustc_hash::FxHashMap;

use super::features::{Actions, Features};
use super::grid::{Coordinates, Grid};
use super::spelling::Spelling;
use crate::bits::set_bits;
use crate::search::SearchResult;

const TESTED_STEPS: usize = 600;

#[derive(Clone, Copy)]
struct Transform {
    /// By axis.
    reverses: [bool; 2],
    transposes: bool,
    /// The axis to which a coordinate without a partner belongs.
    lone_axis: Option<usize>,
}

impl Transform {
    fn apply(self, grid: &Grid, coordinates: &Coordinates, term: &Spelling) -> Option<Spelling> {
        let mut image = term.clone();
        let mut carry = |from: usize, to: usize, axis: usize| {
            let target = &grid.axes[axis ^ usize::from(self.transposes)];
            image.args[to] = match grid.place(axis, &term.args[from]) {
                Some(place) if self.reverses[axis] => target.iter().rev().nth(place)?.clone(),
                Some(place) => target.get(place)?.clone(),
                None => term.args[from].clone(),
            };
            Some(())
        };
        for &first in &coordinates.cells {
            for axis in 0..2 {
                carry(first + axis, first + (axis ^ usize::from(self.transposes)), axis)?;
            }
        }
        if let Some(axis) = self.lone_axis {
            coordinates.lone[axis].iter().try_for_each(|&arg| carry(arg, arg, axis))?;
        }
        Some(image)
    }

    /// By term, the place of its image.
    fn permutation(self, grid: &Grid, terms: &[Spelling]) -> Vec<Option<u16>> {
        let coordinates = grid.coordinates(terms);
        let places: FxHashMap<_, _> = terms.iter().zip(0..).collect();
        let image = |term: &Spelling| self.apply(grid, &coordinates[term.shape.as_str()], term);
        terms.iter().map(|term| places.get(&image(term)?).copied()).collect()
    }
}

/// A step of play. At an ending it has no moves.
pub struct Sample {
    state: State,
    turn: Turn,
    moves: JointMove,
    next: State,
}

impl Sample {
    /// The steps from `state` to an ending, or for as long as `choose` gives moves.
    pub fn of_match(
        machine: &mut Machine,
        mut state: State,
        mut choose: impl FnMut(&mut Machine, &State, &Turn) -> SearchResult<Option<JointMove>>,
    ) -> SearchResult<Vec<Self>> {
        let mut samples = Vec::new();
        loop {
            let turn = machine.turn(&state)?;
            if turn.ending.is_some() {
                samples.push(Self { state, turn, moves: JointMove::new(), next: State::default() });
                return Ok(samples);
            }
            let Some(moves) = choose(machine, &state, &turn)? else { return Ok(samples) };
            let next = machine.advance(&state, &moves)?;
            let next = machine.game().without_path(&next);
            samples.push(Self { state: std::mem::replace(&mut state, next.clone()), turn, moves, next });
        }
    }

    fn of_random_play(machine: &mut Machine) -> SearchResult<Vec<Self>> {
        let mut random = Random::seed_from_u64(0);
        let mut samples = Vec::new();
        while samples.len() < TESTED_STEPS {
            let mut steps = samples.len()..TESTED_STEPS;
            let choose = |machine: &mut Machine, state: &State, turn: &Turn| {
                steps.next().map(|_| machine.random_joint(state, turn, &mut random)).transpose()
            };
            samples.extend(Self::of_match(machine, machine.game().initial_state(), choose)?);
        }
        Ok(samples)
    }
}

#[derive(PartialEq)]
pub struct Symmetry {
    /// The image of each, if the circuit has it.
    facts: Vec<Option<u16>>,
    actions: Vec<Option<u16>>,
    pub is_proved: bool,
}

impl Symmetry {
    /// All but the identity.
    pub fn find_all(features: &Features, machine: &mut Machine) -> SearchResult<Vec<Self>> {
        let [facts, actions] = [&features.facts, &features.actions]
            .map(|texts| texts.iter().map(|text| Spelling::of(text)).collect::<Vec<_>>());
        let Some(grid) = Grid::find(&facts) else { return Ok(Vec::new()) };
        let samples = Sample::of_random_play(machine)?;
        let encoding = Encoding::new(&features.game);
        let moves = encoding.player_moves().map(|each| (features.actions_of(each), each)).collect();
        let mut found = Vec::new();
        for number in 1..if grid.axes[0].len() == grid.axes[1].len() { 8 } else { 4 } {
            let mut last = None;
            for lone_axis in [None, Some(0), Some(1)] {
                let transform = Transform {
                    reverses: [number & 1 != 0, number & 2 != 0],
                    transposes: number >= 4,
                    lone_axis,
                };
                let candidate = Self {
                    facts: transform.permutation(&grid, &facts),
                    actions: transform.permutation(&grid, &actions),
                    is_proved: false,
                };
                if last.as_ref() != Some(&candidate) && candidate.holds_in_all(&samples, features, machine) {
                    found.push(Self { is_proved: candidate.can_be_proved(features, &moves), ..candidate });
                    break;
                }
                last = Some(candidate);
            }
        }
        Ok(found)
    }

    /// `moves` are the players', by their actions.
    fn can_be_proved(&self, features: &Features, moves: &FxHashMap<Actions, Move>) -> bool {
        let of_move = |action: Move| match features.actions_of(action) {
            Actions::NONE => Some(action),
            actions => moves.get(&self.of_actions(actions)?).copied(),
        };
        features
            .game
            .ground_logic()
            .is_some_and(|logic| logic.proves_symmetry(|fact| self.of_fact(fact), of_move))
    }

    pub fn holds_in_all(&self, samples: &[Sample], features: &Features, machine: &mut Machine) -> bool {
        samples.iter().all(|sample| self.holds_in(sample, features, machine).is_some())
    }

    #[inline(always)]
    pub fn of_fact(&self, fact: usize) -> Option<usize> {
        self.facts[fact].map(usize::from)
    }

    #[inline(always)]
    pub fn of_actions(&self, actions: Actions) -> Option<Actions> {
        actions.try_map(|action| self.actions[action].map(usize::from))
    }

    /// Facts beyond the circuit's stay as they are.
    fn of_state(&self, state: &State, features: &Features) -> Option<State> {
        let bits = features.bits(state);
        let mut words = state.words().to_vec();
        words[..bits.len()].fill(0);
        for fact in set_bits(bits) {
            let image = self.of_fact(fact)?;
            words[image / 64] |= 1 << (image % 64);
        }
        let mut image = State::default();
        image.set_words(&words);
        Some(image)
    }

    /// Whether the step's image has the same goals, and the images of its legal moves and of its next state.
    /// The rules may fail in an image that play cannot reach, which refutes the symmetry too.
    fn holds_in(&self, sample: &Sample, features: &Features, machine: &mut Machine) -> Option<()> {
        let state = self.of_state(&sample.state, features)?;
        let turn = machine.turn(&state).ok()?;
        (turn.ending == sample.turn.ending && turn.goals == sample.turn.goals).then_some(())?;
        let mut moves = JointMove::new();
        for (((role, legal), (own_role, own)), &played) in
            turn.seats().zip(sample.turn.seats()).zip(&sample.moves)
        {
            let image = |&action: &Move| self.of_actions(features.actions_of(action));
            let mut expected = own.iter().map(image).collect::<Option<Vec<_>>>()?;
            let mut found: Vec<_> = legal.iter().map(|&action| features.actions_of(action)).collect();
            let wanted = image(&played)?;
            let is_image = |place: &usize| {
                found[*place] == wanted && (wanted != Actions::NONE || legal[*place] == played)
            };
            moves.push(legal[(0..legal.len()).find(is_image)?]);
            expected.sort_unstable();
            found.sort_unstable();
            (role == own_role && expected == found).then_some(())?;
        }
        if turn.ending.is_some() {
            return Some(());
        }
        let next = machine.advance(&state, &moves).ok()?;
        (features.game.without_path(&next) == self.of_state(&sample.next, features)?).then_some(())
    }
}
