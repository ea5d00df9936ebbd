//! Retrograde analysis: lists every reachable position, and works back from the endings.
//!
//! Unlike a depth-first search it copes with cycles, and finds the shortest wins. Play without an end has
//! no value, so a position in which a player might prefer it stays unsolved.

mod iteration;

use std::collections::VecDeque;
use std::ops::Range;

use anygame_engine::{Game, Machine, State};

use super::decision::{Choosers, Decision, MAX_JOINT_MOVES, Value};
use super::unsolved::Unsolved;
use crate::limits::Limits;
use crate::lottery::Lottery;
use crate::state_set::StateSet;
use crate::successors::{Step, Successors};

const ROOT: usize = 0;
const NO_LINK: u32 = u32::MAX;

/// A position whose successors have been listed.
struct Position {
    choosers: Choosers,
    /// Its place among the lotteries.
    lottery: u32,
    /// By joint move.
    links: Range<u32>,
    /// How many of those lead to a position that is not yet solved.
    open_links: u32,
    decision: Option<Decision>,
}

/// A joint move. Those that lead to the same position form a linked list.
#[derive(Clone, Copy)]
struct Link {
    parent: u32,
    child: u32,
    next_to_child: u32,
}

pub struct Retrograde {
    states: StateSet,
    /// By state. The states beyond these are the queue of a breadth-first search.
    positions: Vec<Position>,
    links: Vec<Link>,
    /// By state, the first of the links that lead to it.
    first_links: Vec<u32>,
    /// The first is the sure one, which all positions without chance share.
    lotteries: Vec<Lottery>,
}

impl Retrograde {
    pub fn new(root: &State) -> Self {
        let mut states = StateSet::default();
        states.add(root.words());
        Self {
            states,
            positions: Vec::new(),
            links: Vec::new(),
            first_links: vec![NO_LINK],
            lotteries: vec![Lottery::sure()],
        }
    }

    /// Lists more positions, until it has made about `steps` in all. It can go on after any error.
    pub fn explore(
        &mut self,
        machine: &mut Machine,
        steps: usize,
        limits: Limits<'_>,
        memory: usize,
    ) -> Result<(), Unsolved> {
        machine.set_deadline(Some(limits.stop_at));
        let mut successors = Successors::default();
        while !self.is_complete() && self.links.len() <= steps {
            if limits.is_out_of_time() {
                return Err(Unsolved::OutOfTime);
            } else if self.bytes() > memory {
                return Err(Unsolved::TooLarge);
            }
            self.expand_next(machine, &mut successors)?;
        }
        Ok(())
    }

    /// Whether every reachable position is listed.
    pub fn is_complete(&self) -> bool {
        self.positions.len() == self.first_links.len()
    }

    /// The root's value, once the list is complete. Positions are solved first in, first out, so the first
    /// win that a player is offered is its shortest.
    pub fn solve(&mut self, game: &Game, limits: Limits<'_>) -> Result<Value, Unsolved> {
        let mut obstacle = Unsolved::Repeats;
        let mut solved: VecDeque<_> =
            (0..self.positions.len()).filter(|&id| self.positions[id].decision.is_some()).collect();
        while let Some(child) = solved.pop_front() {
            let mut link = self.first_links[child];
            while let Some(&Link { parent, next_to_child, .. }) = self.links.get(link as usize) {
                match self.close_link(game, link) {
                    Ok(true) => solved.push_back(parent as usize),
                    Ok(false) => {}
                    Err(reason) => obstacle = reason,
                }
                link = next_to_child;
            }
        }
        if self.value(ROOT).is_none() && matches!(obstacle, Unsolved::Repeats) && self.lotteries.len() > 1 {
            self.iterate_values(game, limits)?;
        }
        self.value(ROOT).cloned().ok_or(obstacle)
    }

    /// The number of the joint move that best play makes in a state that has been solved.
    pub fn best_joint(&self, state: &State) -> Option<u32> {
        let position = &self.positions[self.states.find(state.words())? as usize];
        position.decision.as_ref().filter(|_| !position.links.is_empty()).map(|decision| decision.joint)
    }

    fn bytes(&self) -> usize {
        let arrays = size_of_val(&self.positions[..]) + size_of_val(&self.links[..]);
        arrays + size_of_val(&self.first_links[..]) + size_of_val(&self.lotteries[..]) + self.states.bytes()
    }

    fn state(&self, id: usize) -> State {
        let mut state = State::default();
        state.set_words(self.states.words(id as u32));
        state
    }

    fn value(&self, id: usize) -> Option<&Value> {
        self.positions[id].decision.as_ref().map(|decision| &decision.value)
    }

    fn children(&self, id: usize) -> impl Iterator<Item = usize> {
        self.positions[id].links.clone().map(|link| self.links[link as usize].child as usize)
    }

    /// Best play in a position whose children all have values.
    fn decide(&self, game: &Game, id: usize) -> Result<Decision, Unsolved> {
        let values: Vec<_> = self.children(id).filter_map(|child| self.value(child).cloned()).collect();
        let position = &self.positions[id];
        position.choosers.decide(game, &self.lotteries[position.lottery as usize], &values)
    }

    fn expand_next(&mut self, machine: &mut Machine, successors: &mut Successors) -> Result<(), Unsolved> {
        let parent = self.positions.len() as u32;
        let state = self.state(parent as usize);
        let turn = machine.turn(&state)?;
        if turn.joint_count() > MAX_JOINT_MOVES {
            return Err(Unsolved::TooLarge);
        }
        let steps: Vec<_> =
            (0..turn.joint_count()).map(|joint| Step { state: &state, moves: turn.joint(joint) }).collect();
        successors.advance(machine, &steps)?;
        let lottery = Some(Lottery::of(machine, &state, &turn)?).filter(|lottery| !lottery.is_sure());
        let lottery_place = if lottery.is_some() { self.lotteries.len() as u32 } else { 0 };
        self.lotteries.extend(lottery);

        let first_link = self.links.len() as u32;
        for successor in successors.states() {
            let child = self.states.find(successor.words()).unwrap_or_else(|| {
                self.first_links.push(NO_LINK);
                self.states.add(successor.words())
            });
            let next_to_child =
                std::mem::replace(&mut self.first_links[child as usize], self.links.len() as u32);
            self.links.push(Link { parent, child, next_to_child });
        }
        self.positions.push(Position {
            choosers: Choosers::of(machine.game(), &turn),
            lottery: lottery_place,
            links: first_link..self.links.len() as u32,
            open_links: steps.len() as u32,
            decision: turn.ending.map(|_| Decision { value: Value::of_ending(&turn), joint: 0 }),
        });
        Ok(())
    }

    /// Notes that a link's child is solved. Returns whether that solves its parent.
    fn close_link(&mut self, game: &Game, link: u32) -> Result<bool, Unsolved> {
        let Link { parent, child, .. } = self.links[link as usize];
        self.positions[parent as usize].open_links -= 1;
        let position = &self.positions[parent as usize];
        let ideal = self.value(child as usize).filter(|value| {
            position.choosers.is_ideal(game, &self.lotteries[position.lottery as usize], value)
        });
        let decision = if position.decision.is_some() {
            return Ok(false);
        } else if let Some(value) = ideal {
            Decision { value: value.one_step_earlier(), joint: link - position.links.start }
        } else if position.open_links == 0 {
            self.decide(game, parent as usize)?
        } else {
            return Ok(false);
        };
        self.positions[parent as usize].decision = Some(decision);
        Ok(true)
    }
}
