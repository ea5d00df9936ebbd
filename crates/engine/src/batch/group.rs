//! Up to 512 games of a batch: asks their roles one after another, and plays on until somebody must be asked again.

use rand_core::{RngCore, SeedableRng};

use super::actions::Actions;
use super::chance::Dice;
use super::knowledge::Knowledge;
use super::plane::{self, Plane, Rows};
use super::positions::{Ends, LooseLane, Positions, Rewards};
use super::program::Program;
use super::{BatchError, MayGoOn};
use crate::game::Move;
use crate::kernel::Vector;
use crate::machine::MAX_STEPS;
use crate::random::Random;

/// A lane that goes this many steps without asking anyone has ended several games that way, and is taken never to ask.
const MAX_UNASKED_STEPS: usize = 3 * MAX_STEPS;

pub struct Group {
    pub live: Plane,
    pub positions: Positions,
    pub actions: Actions,
    /// By seat and move, those of the step under way.
    chosen: Vec<Plane>,
    /// By seat, the lanes in which it has yet to choose.
    waiting: Vec<Plane>,
    /// By seat, those in which it is the first of them.
    asked: Vec<Plane>,
    /// Of the last step.
    pub ends: Ends,
    pub has_overflowed: bool,
    dice: Dice,
    knowledge: Knowledge,
    /// Apart from the dice, so that sampling changes no roll.
    pub sampler: Random,
    scratch: Vec<Plane>,
    rows: Rows,
}

impl Group {
    /// Its games have yet to begin.
    pub fn new(program: &Program, lanes: usize, seeds: &mut Random) -> Self {
        let seats = program.game.seat_count();
        let salt = if program.game.random_call().is_some() { seeds.next_u64() | 1 } else { 0 };
        Self {
            live: Plane::first(lanes),
            positions: Positions::new(program, program.game.salted(salt).machine()),
            actions: Actions::new(program),
            chosen: vec![Plane::NONE; program.moves_of(seats).start],
            waiting: vec![Plane::NONE; seats],
            asked: vec![Plane::NONE; seats],
            ends: Ends::default(),
            has_overflowed: false,
            dice: Dice::new(program, Random::from_rng(seeds)),
            knowledge: Knowledge::new(program),
            sampler: Random::from_rng(seeds),
            scratch: Vec::new(),
            rows: Rows::default(),
        }
    }

    /// Takes the actions that were read, or without `rewards` begins all games.
    #[inline(always)]
    pub fn step<V: Vector>(
        &mut self,
        program: &Program,
        rewards: Option<&mut [f32]>,
        may_go_on: MayGoOn<'_>,
    ) -> Result<(), BatchError> {
        let mut over = if rewards.is_some() { Plane::NONE } else { self.live };
        let mut rewards = Rewards { values: rewards.unwrap_or_default(), lanes: self.live & !over };
        rewards.values.fill(0.0);
        self.ends = Ends::default();
        let completed = self.actions.take(program, &self.asked, &mut self.chosen);
        for (waiting, &asked) in self.waiting.iter_mut().zip(&self.asked) {
            *waiting &= !(asked & completed);
        }
        let mut unasked = self.live & !plane::union(&self.waiting);
        for round in 0.. {
            if !unasked.any() {
                break;
            } else if round == MAX_UNASKED_STEPS {
                return Err(BatchError::NobodyIsAsked);
            } else if round > 0 {
                super::check(may_go_on)?;
            }
            if (unasked & !over).any() {
                over |= self.play(program, unasked & !over, &mut rewards, may_go_on)?;
            }
            self.has_overflowed |= self.positions.overflow.any();
            if over.any() {
                self.knowledge.forget(over);
                over = self.positions.restart(program, over, may_go_on)?;
            }
            self.prepare(program, unasked & !over)?;
            unasked &= !plane::union(&self.waiting);
        }
        self.has_overflowed |= self.positions.overflow.any();
        let mut earlier = Plane::NONE;
        for (asked, &waiting) in self.asked.iter_mut().zip(&self.waiting) {
            *asked = waiting & !earlier;
            earlier |= waiting;
        }
        self.actions.offer::<V>(program, &self.positions.planes[self.positions.legal.clone()], &self.asked);
        Ok(())
    }

    /// Plays the moves that are chosen. Gives the lanes whose games that ends.
    #[inline(always)]
    fn play(
        &mut self,
        program: &Program,
        lanes: Plane,
        rewards: &mut Rewards<'_>,
        may_go_on: MayGoOn<'_>,
    ) -> Result<Plane, BatchError> {
        if (lanes & self.positions.loose).any() {
            self.exchange_with_loose(program, lanes & self.positions.loose);
        }
        if program.game.is_hidden() {
            self.knowledge.hear(program, &mut self.positions, lanes, &self.chosen)?;
        }
        self.positions.advance(program, lanes, &self.chosen, may_go_on)?;
        let ends = self.positions.inspect(program, lanes, rewards, may_go_on)?;
        // A game that ends before anybody has been asked is passed over.
        self.ends.all |= ends.all & rewards.lanes;
        self.ends.cut_short |= ends.cut_short & rewards.lanes;
        rewards.lanes &= !ends.all;
        Ok(ends.all)
    }

    /// Gives loose lanes the moves that their players chose, and the planes those that were drawn or forced.
    #[inline(never)]
    fn exchange_with_loose(&mut self, program: &Program, lanes: Plane) {
        let moves = &program.encoding.moves;
        let loose = &mut self.positions.loose_lanes;
        for seat in 0..self.waiting.len() {
            let chosen = &mut self.chosen[program.moves_of(seat)];
            for (&chosen, &action) in chosen.iter().zip(&moves.terms) {
                (chosen & lanes).for_each(|lane| loose[lane].moves[seat] = Move(action));
            }
            lanes.for_each(|lane| match moves.number(loose[lane].moves[seat].0) {
                Some(number) => chosen[number].insert(lane),
                None if program.game.is_hidden() => self.positions.overflow.insert(lane),
                None => {}
            });
        }
    }

    /// In new positions, finds whom to ask, as [`crate::Encoding::asked_seats`] does, and chooses for the others.
    #[inline(always)]
    fn prepare(&mut self, program: &Program, lanes: Plane) -> Result<(), BatchError> {
        let game = &program.game;
        if game.is_hidden() {
            self.knowledge.see(program, &mut self.positions, lanes)?;
        }
        plane::clear(&mut self.chosen, lanes);
        let mut sliced = lanes & !self.positions.loose;
        let chance = game.chance().map(|role| role.index());
        let (chance_seat, mut rolling) = match (game.definition.is_epilog(), chance) {
            (true, Some(role)) => (0, sliced & self.positions.planes[self.positions.control.start + role]),
            (false, Some(role)) => (role, sliced),
            (_, None) => (0, Plane::NONE),
        };
        if rolling.any() {
            let left = self.dice.draw(program, &mut self.positions, chance_seat, rolling, &mut self.chosen);
            if left.any() {
                self.positions.loosen_with_turns(left)?;
                sliced &= !left;
                rolling &= !left;
            }
        }
        match game.definition.is_epilog() {
            true => self.waiting[0] |= sliced & !rolling,
            false => self.prepare_simultaneous(program, sliced, chance),
        }
        if (lanes & !sliced).any() {
            self.prepare_loose(program, lanes & !sliced)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn prepare_simultaneous(&mut self, program: &Program, lanes: Plane, chance: Option<usize>) {
        let encoding = &*program.encoding;
        let legal = &self.positions.planes[self.positions.legal.clone()];
        let mut without_choice = lanes;
        for (seat, waiting) in self.waiting.iter_mut().enumerate() {
            let mut has_one = Plane::NONE;
            let mut has_choice = Plane::NONE;
            for &legal in &legal[program.moves_of(seat)] {
                has_choice |= has_one & legal;
                has_one |= legal & lanes;
            }
            without_choice &= !has_choice;
            *waiting |= if Some(seat) == chance { Plane::NONE } else { has_choice };
        }
        let noop = encoding.noop.and_then(|noop| encoding.moves.number(noop));
        for (seat, waiting) in self.waiting.iter_mut().enumerate().filter(|&(seat, _)| Some(seat) != chance) {
            let legal = &legal[program.moves_of(seat)];
            let is_idle = noop.map_or(Plane::NONE, |noop| legal[noop]);
            *waiting |= without_choice & !is_idle;
            without_choice &= is_idle;
            for (chosen, &legal) in self.chosen[program.moves_of(seat)].iter_mut().zip(legal) {
                *chosen |= legal & lanes & !*waiting;
            }
        }
    }

    #[inline(never)]
    fn prepare_loose(&mut self, program: &Program, lanes: Plane) -> Result<(), BatchError> {
        let Positions { loose_lanes, machine, .. } = &mut self.positions;
        for lane in lanes.to_vec() {
            let LooseLane { state, turn, moves } = &mut loose_lanes[lane];
            *moves = machine.random_joint(state, turn, &mut self.dice.random)?;
            program.encoding.asked_seats(turn).into_iter().for_each(|seat| self.waiting[seat].insert(lane));
        }
        Ok(())
    }

    /// By role, the lanes in which it is asked.
    #[inline(always)]
    fn asked_roles(&self) -> &[Plane] {
        let control = self.positions.control.clone();
        if control.is_empty() { &self.asked } else { &self.positions.planes[control] }
    }

    #[inline(always)]
    pub fn write_roles<V: Vector>(&mut self, roles: &mut [i64]) {
        let mut digits = [Plane::NONE; 8];
        for (role, &lanes) in self.asked_roles().iter().enumerate() {
            for (place, digit) in digits.iter_mut().enumerate() {
                *digit |= if role >> place & 1 == 1 { lanes } else { Plane::NONE };
            }
        }
        self.rows.gather::<V>(&digits);
        for (role, &word) in roles.iter_mut().zip(self.rows.words[0].lanes()) {
            *role = word as i64;
        }
    }

    #[inline(always)]
    pub fn write_flags<V: Vector>(&mut self, lanes: Plane, flags: &mut [u8]) {
        self.rows.gather::<V>(&[lanes]);
        self.rows.spread::<V>(flags);
    }

    #[inline(always)]
    pub fn write_observations<V: Vector>(&mut self, program: &Program, observations: &mut [u8]) {
        let encoding = &*program.encoding;
        if program.game.is_hidden() || encoding.has_parts() {
            self.compose_observations(program);
        }
        let facts = &self.positions.planes[self.positions.facts.clone()];
        self.rows.gather::<V>(if program.game.is_hidden() || encoding.has_parts() {
            &self.scratch
        } else {
            facts
        });
        self.rows.spread::<V>(observations);
    }

    /// Puts each column in the scratch planes.
    #[inline(always)]
    fn compose_observations(&mut self, program: &Program) {
        let encoding = &*program.encoding;
        let mut columns = std::mem::take(&mut self.scratch);
        columns.clear();
        columns.extend_from_slice(&self.positions.planes[encoding.columns.facts.clone()]);
        columns.resize(encoding.columns().len(), Plane::NONE);
        for (known, &lanes) in self.knowledge.known.iter().zip(self.asked_roles()) {
            for (column, &known) in columns.iter_mut().zip(known) {
                *column |= known & lanes;
            }
        }
        for (&begun, arguments) in self.actions.begun.iter().zip(&encoding.parts.arguments) {
            for argument in arguments {
                columns[encoding.columns.begun.start + argument] |= begun;
            }
        }
        self.scratch = columns;
    }
}
