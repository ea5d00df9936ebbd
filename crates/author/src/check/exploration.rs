//! As much of a game's graph as a budget allows: breadth first, and then along random matches.

use std::collections::VecDeque;
use std::time::Instant;

use anygame_engine::random::{Random, below};
use anygame_engine::{
    Ending, Game, JointMove, MAX_STEPS, Machine, Move, Role, State, Turn, for_each_component,
};
use anygame_referee::notation::{write_line, write_step};
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;
use rustc_hash::FxHashMap;

/// Steps made breadth first. A game with no more is explored in full.
const BROAD_STEPS: usize = 60_000;
const RANDOM_MATCHES: usize = 2000;
const MAX_POSITIONS: usize = 250_000;
/// In words of states.
const MAX_SIZE: usize = 30_000_000;

pub type Place = usize;

struct Edge {
    /// The number of the joint move.
    joint: usize,
    to: Place,
}

pub struct Position {
    pub state: State,
    pub ending: Option<Ending>,
    /// Whether chance has a choice.
    has_lottery: bool,
    /// Those that were tried.
    steps: Vec<Edge>,
    /// The position before it on the shortest way that is known.
    parent: Option<Place>,
}

pub struct Exploration {
    pub machine: Machine,
    pub positions: Vec<Position>,
    /// Nearest to the start first.
    pub order: Vec<Place>,
    pub is_complete: bool,
    /// Where each role's move was first legal.
    pub first_legal: FxHashMap<(Role, Move), Place>,
    /// By role, the most moves that it ever had.
    pub widest: Vec<usize>,
    /// Whether a random match was still going at the limit.
    pub ran_on: bool,
    /// Where the rules went wrong: the last position before, and the step from there.
    pub failure: Option<(Diagnostic, Option<(Place, JointMove)>)>,
    places: FxHashMap<State, Place>,
    size: usize,
    deadline: Instant,
}

impl Exploration {
    pub fn new(game: &Game, deadline: Instant) -> Self {
        let (positions, order, first_legal, places) = Default::default();
        let machine = game.machine();
        let widest = vec![0; game.roles().len()];
        let mut this = Self {
            machine,
            positions,
            order,
            is_complete: false,
            first_legal,
            widest,
            ran_on: false,
            failure: None,
            places,
            size: 0,
            deadline,
        };
        // The first question may take its full allowance, so that rules without an end are named.
        match this.add(game.initial_state()) {
            Ok(_) => drop(this.explore()),
            Err(error) => this.failure = Some((error, None)),
        }
        this.machine.set_deadline(None);
        this.find_shortest_ways();
        this
    }

    fn add(&mut self, state: State) -> Result<Place, Diagnostic> {
        if let Some(&known) = self.places.get(&state) {
            return Ok(known);
        }
        let place = self.positions.len();
        let turn = self.machine.turn(&state)?;
        let has_lottery = self.machine.lottery(&state, &turn)?.is_some();
        for (role, moves) in turn.seats() {
            self.widest[role.index()] = self.widest[role.index()].max(moves.len());
            moves.iter().for_each(|&action| _ = self.first_legal.entry((role, action)).or_insert(place));
        }
        self.size += state.words().len();
        self.places.insert(state.clone(), place);
        self.positions.push(Position {
            state,
            ending: turn.ending,
            has_lottery,
            steps: Vec::new(),
            parent: None,
        });
        Ok(place)
    }

    /// Gives `None` when the budget is spent or the rules go wrong.
    fn step(&mut self, from: Place, turn: &Turn, joint: usize) -> Option<Place> {
        if self.positions.len() >= MAX_POSITIONS || self.size > MAX_SIZE || Instant::now() > self.deadline {
            return None;
        }
        let moves = turn.joint(joint);
        let reached =
            self.machine.advance(&self.positions[from].state, &moves).and_then(|state| self.add(state));
        let to = reached
            .map_err(|error| {
                self.failure = (error.code != "interrupted").then_some((error, Some((from, moves))))
            })
            .ok()?;
        self.positions[from].steps.push(Edge { joint, to });
        Some(to)
    }

    fn turn(&mut self, place: Place) -> Option<Turn> {
        self.machine.turn(&self.positions[place].state).ok()
    }

    fn explore(&mut self) -> Option<()> {
        let began = Instant::now();
        let mut random = Random::seed_from_u64(0);
        self.machine.set_deadline(Some(self.deadline + std::time::Duration::from_secs(5)));
        let broad_until = began + self.deadline.saturating_duration_since(began) / 4;
        let mut steps = 0_usize;
        let mut next = 0;
        while next < self.positions.len() && Instant::now() < broad_until {
            let turn = self.turn(next)?;
            steps = steps.saturating_add(turn.joint_count());
            if steps > BROAD_STEPS {
                break;
            }
            (0..turn.joint_count()).try_for_each(|joint| self.step(next, &turn, joint).map(drop))?;
            next += 1;
        }
        self.is_complete = next == self.positions.len();
        for _ in 0..if self.is_complete { 0 } else { RANDOM_MATCHES } {
            let mut place = 0;
            let mut length = 0;
            while self.positions[place].ending.is_none() && length < MAX_STEPS {
                let turn = self.turn(place)?;
                place =
                    self.step(place, &turn, below(&mut random, turn.joint_count().min(u32::MAX as usize)))?;
                length += 1;
            }
            self.ran_on |= length == MAX_STEPS;
        }
        Some(())
    }

    fn find_shortest_ways(&mut self) {
        let mut queue = VecDeque::from_iter((!self.positions.is_empty()).then_some(0));
        while let Some(from) = queue.pop_front() {
            self.order.push(from);
            for at in 0..self.positions[from].steps.len() {
                let to = self.positions[from].steps[at].to;
                if to != 0 && self.positions[to].parent.is_none() {
                    self.positions[to].parent = Some(from);
                    queue.push_back(to);
                }
            }
        }
    }

    /// The positions from the start to this one.
    pub fn way_to(&self, place: Place) -> Vec<Place> {
        let mut way: Vec<_> =
            std::iter::successors(Some(place), |&place| self.positions[place].parent).collect();
        way.reverse();
        way
    }

    /// By position, whether it may lead to an ending, for all that is known.
    fn may_end(&self) -> Vec<bool> {
        let targets = |place: Place| self.positions[place].steps.iter().map(|step| step.to);
        let mut may_end = vec![!self.is_complete; self.positions.len()];
        for_each_component(self.positions.len(), self.order.first().copied(), targets, |members| {
            let leads_out = |&member: &Place| {
                self.positions[member].ending.is_some() || targets(member).any(|to| may_end[to])
            };
            if members.iter().any(leads_out) {
                members.iter().for_each(|&member| may_end[member] = true);
            }
        });
        may_end
    }

    /// A short way whose last position has come before in it, and the number of steps since. A circle that needs the
    /// same luck each time round is no fault, since chance leaves it in the end.
    pub fn repetition(&self) -> Option<(Vec<Place>, usize)> {
        let may_end = self.may_end();
        let targets = |place: Place| {
            let position = &self.positions[place];
            let steps = if position.has_lottery && may_end[place] { &[] } else { &position.steps[..] };
            steps.iter().map(|step| step.to)
        };
        let mut is_on_cycle = vec![false; self.positions.len()];
        for_each_component(self.positions.len(), self.order.iter().copied(), targets, |members| {
            members.iter().for_each(|&member| {
                is_on_cycle[member] = members.len() > 1 || targets(member).any(|to| to == member)
            });
        });
        let start = *self.order.iter().find(|&&place| is_on_cycle[place])?;
        let mut before = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while !before.contains_key(&start) {
            let from = queue.pop_front()?;
            queue.extend(
                targets(from)
                    .filter(|&to| !before.contains_key(&to))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .filter(|&to| before.insert(to, from).is_none()),
            );
        }
        let mut circle: Vec<_> =
            std::iter::successors(Some(start), |place| Some(before[place]).filter(|&from| from != start))
                .collect();
        circle.reverse();
        Some(([self.way_to(start), circle.clone()].concat(), circle.len()))
    }

    /// The steps along a way, and then `last` if it is given, as `show --moves` reads them.
    pub fn line(&mut self, way: &[Place], last: Option<JointMove>) -> Option<Vec<String>> {
        let mut steps = Vec::new();
        for pair in way.windows(2) {
            let joint = self.positions[pair[0]].steps.iter().find(|step| step.to == pair[1])?.joint;
            steps.push(self.turn(pair[0])?.joint(joint));
        }
        let mut line = write_line(&mut self.machine, &self.positions[0].state, &steps).ok()?;
        if let Some(moves) = last {
            let turn = self.turn(*way.last()?)?;
            line.push(write_step(&mut self.machine, &turn, &moves));
        }
        Some(line)
    }
}
