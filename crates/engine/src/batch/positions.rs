//! The positions of 512 games, as a plane for each fact.
//!
//! A lane that leaves the circuit's reach comes *loose* until its game ends: it then has a [`State`], which a machine
//! steps. Its planes are still kept up, so that all who read them treat every lane alike.

use std::ops::Range;

use super::plane::{self, LANES, Plane};
use super::program::{Program, WidePhase};
use super::{BatchError, MayGoOn};
use crate::circuit::step_program::{self, ESCAPE_BIT, FIRST_CONTROL_BIT, StepProgram, TERMINAL_BIT};
use crate::game::State;
use crate::kernel::{Block, Memory};
use crate::machine::{JointMove, MAX_STEPS, Machine, Turn};
use crate::netlist::arithmetic::width;
use crate::question::Question;
use crate::repetition::occurrences;

/// The counter of steps overflows at the limit.
const STEP_DIGITS: usize = MAX_STEPS.ilog2() as usize + 1;
const FIRST_COUNT: usize = (1 << STEP_DIGITS) - MAX_STEPS;

/// The lanes whose games are over.
#[derive(Clone, Copy, Default)]
pub struct Ends {
    pub all: Plane,
    /// Those of them that the rules did not end.
    pub cut_short: Plane,
}

/// Where the results of games go.
pub struct Rewards<'a> {
    /// By lane and role.
    pub values: &'a mut [f32],
    /// The lanes whose results are wanted.
    pub lanes: Plane,
}

impl Rewards<'_> {
    #[inline(always)]
    pub fn give(&mut self, lane: usize, roles: usize, role: usize, goal: f64) {
        self.values[lane * roles + role] = super::reward(goal);
    }
}

#[derive(Clone, Default)]
pub struct LooseLane {
    pub state: State,
    pub turn: Turn,
    /// For the step under way.
    pub moves: JointMove,
}

pub struct Positions {
    /// The facts, and then what follows from them.
    pub planes: Vec<Plane>,
    pub facts: Range<usize>,
    /// By seat and move.
    pub legal: Range<usize>,
    /// By role, in Epilog.
    pub control: Range<usize>,
    phases: Range<usize>,
    /// The planes that are set at the start, if every game starts alike and on the circuit.
    opening: Option<Vec<usize>>,
    steps: [Plane; STEP_DIGITS],
    pub(super) at_limit: Plane,
    /// For a repetition rule: by lane, the keys of its positions so far.
    pub(super) paths: Vec<Vec<u64>>,
    pub loose: Plane,
    /// By lane, once any is loose.
    pub loose_lanes: Vec<LooseLane>,
    /// The lanes whose games have met something that has no number.
    pub overflow: Plane,
    pub machine: Machine,
    memory: Memory<8>,
}

impl Positions {
    pub fn new(program: &Program, machine: Machine) -> Self {
        let game = &program.game;
        let mut end = 0;
        let mut take = |count: usize| {
            end += count;
            end - count..end
        };
        Self {
            facts: take(program.encoding.facts.terms.len()),
            legal: take(program.moves_of(game.seat_count()).start),
            control: take(if game.definition.is_epilog() { game.roles().len() } else { 0 }),
            phases: take(program.phases.len()),
            planes: vec![Plane::NONE; end],
            opening: None,
            steps: [Plane::NONE; STEP_DIGITS],
            at_limit: Plane::NONE,
            paths: vec![Vec::new(); if program.fact_keys.is_empty() { 0 } else { LANES }],
            loose: Plane::NONE,
            loose_lanes: Vec::new(),
            overflow: Plane::NONE,
            machine,
            memory: Memory::new(
                program.phases.iter().map(|phase| phase.code.slot_count()).max().unwrap_or(0),
            ),
        }
    }

    /// Starts new games. Gives those that are over at once.
    #[inline(always)]
    pub fn restart(
        &mut self,
        program: &Program,
        lanes: Plane,
        may_go_on: MayGoOn<'_>,
    ) -> Result<Plane, BatchError> {
        for (place, digit) in self.steps.iter_mut().enumerate() {
            digit.assign(lanes, if FIRST_COUNT >> place & 1 == 1 { Plane::ALL } else { Plane::NONE });
        }
        self.at_limit &= !lanes;
        self.loose &= !lanes;
        self.overflow &= !lanes;
        plane::clear(&mut self.planes, lanes);
        if !self.paths.is_empty() {
            lanes.for_each(|lane| self.paths[lane].clear());
        }
        let Some(opening) = &self.opening else { return self.open(program, lanes, may_go_on) };
        for &place in opening {
            self.planes[place] |= lanes;
        }
        self.extend_paths(program, lanes);
        Ok(Plane::NONE)
    }

    /// Works the opening out, and keeps it if it can serve again.
    #[inline(never)]
    fn open(&mut self, program: &Program, lanes: Plane, may_go_on: MayGoOn<'_>) -> Result<Plane, BatchError> {
        let state = program.game.initial_state();
        let is_on_circuit = !program.phases.is_empty()
            && program.game.random_call().is_none()
            && program.encoding.for_each_fact(&program.game, &state, |fact| self.planes[fact] |= lanes);
        if !is_on_circuit {
            self.open_loose(lanes);
        }
        let ends =
            self.inspect(program, lanes, &mut Rewards { values: &mut [], lanes: Plane::NONE }, may_go_on)?;
        if let Some(&lane) = (lanes & !self.loose & !ends.all).to_vec().first() {
            self.opening =
                Some((0..self.planes.len()).filter(|&place| self.planes[place].has(lane)).collect());
        }
        Ok(ends.all)
    }

    /// Plays the moves that are chosen, by seat and move, and those of the loose lanes.
    #[inline(always)]
    pub fn advance(
        &mut self,
        program: &Program,
        lanes: Plane,
        chosen: &[Plane],
        may_go_on: MayGoOn<'_>,
    ) -> Result<(), BatchError> {
        for (number, (phase, step)) in program.phases().enumerate() {
            let own = lanes & !self.loose & self.planes[self.phases.start + number];
            if own.any() {
                let slots = self.memory.slots();
                WidePhase::load(step, own, &self.planes, slots);
                phase.set_moves(step, chosen, slots);
                phase.code.run(step_program::ADVANCE, slots);
                for (fact, &slot) in self.planes.iter_mut().zip(&slots[step.facts.clone()]) {
                    fact.assign(own, Plane(slot));
                }
            }
        }
        let mut carry = lanes;
        for digit in &mut self.steps {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
        self.at_limit |= carry;
        if (lanes & self.loose).any() {
            self.advance_loose(lanes & self.loose, may_go_on)?;
        }
        Ok(())
    }

    /// Finds the legal moves in new positions, or else their results.
    #[inline(always)]
    pub fn inspect(
        &mut self,
        program: &Program,
        lanes: Plane,
        rewards: &mut Rewards<'_>,
        may_go_on: MayGoOn<'_>,
    ) -> Result<Ends, BatchError> {
        plane::clear(&mut self.planes[self.facts.end..], lanes);
        let repeated = self.extend_paths(program, lanes & !self.loose);
        let bounds = program.game.circuit.as_ref().map_or(0, |circuit| circuit.within_bounds);
        let fit = lanes & !self.loose & !plane::union(&self.planes[bounds..self.facts.end]);
        let mut ends = Ends::default();
        let mut left = lanes;
        for (number, (phase, step)) in program.phases().enumerate() {
            let own = phase.among(fit & left, &self.planes);
            if !own.any() {
                continue;
            }
            WidePhase::load(step, own, &self.planes, self.memory.slots());
            phase.code.run(step_program::INSPECT, self.memory.slots());
            let own = own & !Plane(self.memory.slots()[step.findings.start + ESCAPE_BIT]);
            left &= !own;
            self.planes[self.phases.start + number] |= own;
            let over = own & (repeated | self.take_findings(phase, step, own));
            let ended = over | (own & self.at_limit);
            ends.all |= ended;
            ends.cut_short |= ended & !over;
            if (ended & rewards.lanes).any() {
                phase.code.run(step_program::SCORE, self.memory.slots());
                let unscored = score(step, self.memory.slots(), ended & rewards.lanes, rewards);
                if unscored.any() {
                    self.score_singly(unscored, rewards)?;
                }
            }
        }
        if left.any() {
            self.inspect_loose(program, left, &mut ends, rewards, may_go_on)?;
        }
        Ok(ends)
    }

    /// Gives the lanes in which play cannot go on.
    #[inline(always)]
    fn take_findings(&mut self, phase: &WidePhase, step: &StepProgram, own: Plane) -> Plane {
        let findings = &self.memory.slots()[step.findings.clone()];
        let mut over = Plane(findings[TERMINAL_BIT]);
        let (control, mut moves) = findings[FIRST_CONTROL_BIT..].split_at(self.control.len());
        let mut has_mover = if control.is_empty() { Plane::ALL } else { Plane::NONE };
        for (plane, &found) in self.planes[self.control.clone()].iter_mut().zip(control) {
            *plane |= own & Plane(found);
            has_mover |= Plane(found);
        }
        let legal = &mut self.planes[self.legal.clone()];
        for seat in &phase.seats {
            let mut has_move = Plane::NONE;
            for (action, &found) in seat.iter().zip(moves) {
                legal[action.plane] |= own & Plane(found);
                has_move |= Plane(found);
            }
            moves = &moves[seat.len()..];
            over |= !has_move;
        }
        over | !has_mover
    }

    /// Adds the lanes' positions to their paths. Gives those that have come up often enough to end the game.
    #[inline(always)]
    fn extend_paths(&mut self, program: &Program, lanes: Plane) -> Plane {
        let mut repeated = Plane::NONE;
        let rule = program.game.definition.repetition.as_ref().filter(|_| !self.paths.is_empty());
        let Some(limit) = rule.and_then(|rule| rule.ends_at) else { return repeated };
        let mut keys = [0_u64; LANES];
        for (&fact, &key) in self.planes.iter().zip(&program.fact_keys).filter(|&(_, &key)| key != 0) {
            (fact & lanes).for_each(|lane| keys[lane] = keys[lane].wrapping_add(key));
        }
        lanes.for_each(|lane| {
            self.paths[lane].push(keys[lane]);
            if occurrences(&self.paths[lane]) >= limit {
                repeated.insert(lane);
            }
        });
        repeated
    }

    /// Replaces `answers` by a plane for each that the circuit can give. Gives the lanes that a machine must answer.
    ///
    /// Only `Told` needs the moves that are chosen.
    #[inline(always)]
    pub fn ask(
        &mut self,
        program: &Program,
        question: Question,
        mut lanes: Plane,
        chosen: &[Plane],
        answers: &mut Vec<Plane>,
    ) -> Plane {
        answers.clear();
        for (number, (phase, step)) in program.phases().enumerate() {
            let places = step.answers[question as usize].clone();
            let own = lanes & !self.loose & self.planes[self.phases.start + number];
            if places.is_empty() || !own.any() {
                continue;
            }
            let slots = self.memory.slots();
            WidePhase::load(step, own, &self.planes, slots);
            if question == Question::Told {
                phase.set_moves(step, chosen, slots);
            }
            phase.code.run(step_program::FIRST_QUESTION + question as usize, slots);
            let own = own & !Plane(slots[places.start]);
            lanes &= !own;
            answers.resize(places.len() - 1, Plane::NONE);
            for (answer, &slot) in answers.iter_mut().zip(&slots[places.start + 1..]) {
                *answer |= own & Plane(slot);
            }
        }
        lanes
    }
}

/// Gives the lanes whose goals only the interpreter knows.
#[inline(always)]
fn score(step: &StepProgram, slots: &[Block], lanes: Plane, rewards: &mut Rewards<'_>) -> Plane {
    let unscored = lanes & Plane(slots[step.scores.start]);
    let mut digits = &slots[step.scores.start + 1..];
    for (role, values) in step.values.iter().enumerate() {
        let own;
        (own, digits) = digits.split_at(width(values.len() - 1));
        // The first value is 0, which the rewards are already.
        for (place, &goal) in values.iter().enumerate().skip(1) {
            let mut scorers = lanes & !unscored;
            for (bit, &digit) in own.iter().enumerate() {
                scorers &= if place >> bit & 1 == 1 { Plane(digit) } else { !Plane(digit) };
            }
            scorers.for_each(|lane| rewards.give(lane, step.values.len(), role, goal));
        }
    }
    unscored
}
