//! Steps the lanes that the circuit cannot, with a machine, and copies what that finds into the planes.

use super::plane::{self, LANES, Plane};
use super::positions::{Ends, LooseLane, Positions, Rewards};
use super::program::Program;
use super::{BatchError, MayGoOn};
use crate::circuit::step_program::STEP_LANES;
use crate::game::State;
use crate::machine::{Turn, append_path};

impl Positions {
    /// That of any lane.
    pub fn state(&self, lane: usize) -> State {
        if self.loose.has(lane) {
            return self.loose_lanes[lane].state.clone();
        }
        let word =
            |facts: &[Plane]| facts.iter().rev().fold(0, |word, fact| 2 * word + u64::from(fact.has(lane)));
        let mut state = State(self.planes[self.facts.clone()].chunks(64).map(word).collect());
        append_path(&mut state, self.paths.get(lane).map_or(&[], Vec::as_slice), None);
        state
    }

    /// Their turns are yet to be found.
    fn loosen(&mut self, lanes: Plane) {
        self.loose_lanes.resize_with(LANES, LooseLane::default);
        (lanes & !self.loose).for_each(|lane| self.loose_lanes[lane].state = self.state(lane));
        self.loose |= lanes;
    }

    /// For lanes that are inspected already.
    #[inline(never)]
    pub fn loosen_with_turns(&mut self, lanes: Plane) -> Result<(), BatchError> {
        let newly = lanes & !self.loose;
        self.loosen(lanes);
        for lane in newly.to_vec() {
            let LooseLane { state, turn, .. } = &mut self.loose_lanes[lane];
            self.machine.inspect(state, turn)?;
        }
        Ok(())
    }

    pub(super) fn open_loose(&mut self, lanes: Plane) {
        self.loose_lanes.resize_with(LANES, LooseLane::default);
        self.loose |= lanes;
        lanes.for_each(|lane| self.loose_lanes[lane].state = self.machine.varied_initial_state());
    }

    #[inline(never)]
    pub(super) fn advance_loose(&mut self, lanes: Plane, may_go_on: MayGoOn<'_>) -> Result<(), BatchError> {
        for lanes in lanes.to_vec().chunks(STEP_LANES) {
            super::check(may_go_on)?;
            let loose = lanes.iter().map(|&lane| &self.loose_lanes[lane]);
            let steps: Vec<_> = loose.map(|each| (&each.state, &each.moves[..])).collect();
            let mut next = vec![State::default(); lanes.len()];
            self.machine.advance_all(&steps, &mut next)?;
            lanes.iter().zip(next).for_each(|(&lane, state)| self.loose_lanes[lane].state = state);
        }
        Ok(())
    }

    /// Loosens the lanes that are not loose yet.
    #[inline(never)]
    pub(super) fn inspect_loose(
        &mut self,
        program: &Program,
        lanes: Plane,
        ends: &mut Ends,
        rewards: &mut Rewards<'_>,
        may_go_on: MayGoOn<'_>,
    ) -> Result<(), BatchError> {
        self.loosen(lanes);
        plane::clear(&mut self.planes, lanes);
        let mut turns = vec![Turn::default(); STEP_LANES];
        for lanes in lanes.to_vec().chunks(STEP_LANES) {
            super::check(may_go_on)?;
            let states: Vec<_> = lanes.iter().map(|&lane| &self.loose_lanes[lane].state).collect();
            self.machine.inspect_all(&states, &mut turns[..lanes.len()], false)?;
            for (&lane, turn) in lanes.iter().zip(&mut turns) {
                let can_go_on = self.copy_to_planes(program, lane, turn) && !self.at_limit.has(lane);
                if turn.ending.is_some() || !can_go_on {
                    ends.all.insert(lane);
                }
                if turn.ending.is_none() && !can_go_on {
                    ends.cut_short.insert(lane);
                }
                std::mem::swap(&mut self.loose_lanes[lane].turn, turn);
            }
        }
        self.score_singly(lanes & ends.all & rewards.lanes, rewards)
    }

    /// Gives whether each seat that is asked has a move with a number.
    fn copy_to_planes(&mut self, program: &Program, lane: usize, turn: &Turn) -> bool {
        let encoding = &*program.encoding;
        let state = &self.loose_lanes[lane].state;
        let mut has_all = encoding.for_each_fact(&program.game, state, |fact| self.planes[fact].insert(lane))
            || program.game.is_hidden();
        let mut can_go_on = true;
        for seat in encoding.asked_seats(turn) {
            let moves = turn.seat(seat).1;
            let numbers = moves.iter().filter_map(|action| encoding.moves.number(action.0));
            let legal = &mut self.planes[self.legal.start + program.moves_of(seat).start..];
            let of_players = numbers.filter(|&number| number < encoding.parts.of_move.len());
            let count = of_players.map(|number| legal[number].insert(lane)).count();
            has_all &= count == moves.len();
            can_go_on &= count > 0;
        }
        if let Some((role, _)) = turn.seats().next().filter(|_| !self.control.is_empty()) {
            self.planes[self.control.start + role.index()].insert(lane);
        }
        if !has_all {
            self.overflow.insert(lane);
        }
        can_go_on
    }

    #[inline(never)]
    pub(super) fn score_singly(&mut self, lanes: Plane, rewards: &mut Rewards<'_>) -> Result<(), BatchError> {
        for lane in lanes.to_vec() {
            let goals = self.machine.goals(&self.state(lane))?;
            goals.iter().enumerate().for_each(|(role, &goal)| rewards.give(lane, goals.len(), role, goal));
        }
        Ok(())
    }
}
