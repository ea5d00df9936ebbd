//! What a role could be facing: a particle filter over the histories that fit its percepts.
//!
//! Beside those *own* worlds it keeps *decoys*: worlds that the role knows to be false, but that another player
//! cannot tell from an own one. A search without them would let the others know the role's secrets, and so see no
//! point in keeping any.

use std::collections::VecDeque;
use std::time::Instant;

use anygame_engine::random::{Random, below, fraction};
use anygame_engine::{Game, JointMove, Machine, Move, Observation, Role, State};
use rand_core::SeedableRng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::population::Population;
use super::world::{Outcome, Stepper, World};
use crate::limits::Limits;
use crate::search::SearchResult;
use crate::shuffle::shuffle;
use crate::successors::BATCH;

/// How many worlds are kept, on a circuit and on the interpreter.
const WORLDS: [usize; 2] = [4096, 256];
/// How many steps are tried for each world that is kept.
const STEPS_PER_WORLD: usize = 12;
/// How many of the last generations are kept to go back to.
const RECENT: usize = 6;
/// Each retry from further back has twice as many worlds, up to so many retries.
const MAX_RETRIES: usize = 7;
/// The most that the decoys may weigh, as a multiple of the own worlds.
const MAX_DECOY_MASS: f64 = 4.0;

/// What the role has learnt from a step, or before the first.
#[derive(Clone, Copy)]
struct Clue {
    /// Its key, unless it was missed.
    observation: Option<u64>,
    action: Option<Move>,
    is_over: bool,
    /// The key of its legal moves afterwards, if it was told them.
    legal: Option<u64>,
}

/// The worlds that fit the first `clues` clues.
#[derive(Clone, Default)]
struct Generation {
    clues: usize,
    own: Population,
    decoys: Population,
    /// Whether `own` has every state that fits.
    is_exact: bool,
    /// Whether `own` has worlds that do not fit, for lack of any that do.
    is_lost: bool,
}

pub struct Belief {
    machine: Machine,
    role: Role,
    clues: Vec<Clue>,
    /// The present one is last.
    recent: VecDeque<Generation>,
    last_exact: Generation,
    size: usize,
    has_decoys: bool,
    stepper: Stepper,
    random: Random,
}

impl Belief {
    /// One that only tells what is possible, and is no base for a search.
    pub fn new(game: &Game, role: Role, seed: u64) -> Self {
        Self {
            machine: game.machine(),
            role,
            clues: Vec::new(),
            recent: VecDeque::from([Generation::default()]),
            last_exact: Generation::default(),
            size: WORLDS[usize::from(game.circuit_summary().is_none())],
            has_decoys: false,
            stepper: Stepper::default(),
            random: Random::seed_from_u64(seed),
        }
    }

    /// With decoys, and no more worlds than a search of so many playouts can use.
    pub(crate) fn for_search(mut self, playouts: usize) -> Self {
        self.has_decoys = self.machine.game().player_roles().len() > 1;
        self.size = self.size.min(playouts.max(WORLDS[1]));
        self
    }

    pub fn game(&self) -> &Game {
        self.machine.game()
    }

    /// Takes over the clues of a belief about the same match, on another engine.
    #[must_use]
    pub fn with_clues_of(self, other: &Self) -> Self {
        Self { clues: other.clues.clone(), ..self }
    }

    /// Notes the opening, and then each step. The work waits for [`Belief::catch_up`].
    pub fn perceive(&mut self, observation: &Observation) {
        let Observation { action, is_over, ref legal, .. } = *observation;
        let legal = legal.as_ref().map(|moves| self.machine.moves_key(moves));
        self.clues.push(Clue {
            observation: (!observation.is_missed).then(|| self.machine.observation_key(observation)),
            action,
            is_over,
            legal,
        });
    }

    /// Brings the worlds up to date. Once the time is out it takes as few as it can, so it gets there unless
    /// the rules are so slow that `give_up_at` interrupts it. A later call goes on from there.
    pub fn catch_up(&mut self, limits: Limits<'_>, give_up_at: Instant) -> SearchResult {
        self.machine.set_deadline(Some(give_up_at));
        while self.present().clues < self.clues.len() {
            let share = 1.0 / (self.clues.len() - self.present().clues) as f64;
            let present = self.recent.pop_back().unwrap_or_default();
            let next = self.successor(&present, self.size, limits.with_time_share(share));
            self.recent.push_back(present);
            let next = match next? {
                next if next.own.is_empty() => self.recover(limits)?,
                next => next,
            };
            if next.is_exact {
                self.last_exact = next.clone();
            }
            self.recent.push_back(next);
            self.recent.drain(..self.recent.len().saturating_sub(RECENT));
        }
        Ok(())
    }

    /// Whether every state that fits is among [`Belief::states`].
    pub fn is_exact(&self) -> bool {
        self.present().is_exact
    }

    /// Whether no world was found that fits, so that its states are only stand-ins.
    pub fn is_lost(&self) -> bool {
        self.present().is_lost
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.present().own.worlds.iter().map(|world| &world.state)
    }

    /// The role's moves that are legal in all its worlds, or else those that are legal in the most.
    pub fn likely_moves(&mut self) -> Vec<Move> {
        let own = &self.present().own;
        let mut counts = FxHashMap::<Move, usize>::default();
        for &action in own.worlds.iter().flat_map(|world| world.turn.moves_of(self.role)) {
            *counts.entry(action).or_default() += 1;
        }
        let most = counts.values().copied().max().unwrap_or(0);
        let mut moves: Vec<_> =
            counts.into_iter().filter(|&(_, count)| count == most).map(|(action, _)| action).collect();
        moves.sort_by_cached_key(|&action| self.machine.move_text(action));
        moves
    }

    pub(super) fn own(&self) -> &Population {
        &self.present().own
    }

    pub(super) fn decoys(&self) -> &Population {
        &self.present().decoys
    }

    fn present(&self) -> &Generation {
        &self.recent[self.recent.len() - 1]
    }

    /// When no world fits the next clue, filters again from ever further back, with ever more worlds.
    fn recover(&mut self, limits: Limits<'_>) -> SearchResult<Generation> {
        let wanted = self.present().clues + 1;
        let limits = limits.with_time_share(0.8);
        // If the worlds were all that fit, only more of chance's and the others' moves can help.
        let retries = if self.present().is_exact { MAX_RETRIES / 2 } else { MAX_RETRIES };
        for retry in (0..retries).take_while(|_| !limits.is_out_of_time()) {
            let start = self
                .recent
                .iter()
                .rev()
                .nth((1 << retry) - 1)
                .filter(|start| start.clues > self.last_exact.clues && !start.is_lost);
            let mut generation = start.unwrap_or(&self.last_exact).clone();
            while generation.clues < wanted
                && (generation.clues == 0 || !generation.own.is_empty())
                && !limits.is_out_of_time()
            {
                let share = 1.0 / (wanted - generation.clues) as f64;
                generation = self.successor(
                    &generation,
                    self.size << (retry + 1).min(4),
                    limits.with_time_share(share),
                )?;
            }
            if generation.clues == wanted && !generation.own.is_empty() {
                generation.is_exact &= generation.own.thin(self.size, &mut self.random);
                return Ok(generation);
            }
        }
        self.stand_in()
    }

    /// Worlds that take the step but do not fit its percepts. They keep the role playing until a retry does better.
    fn stand_in(&mut self) -> SearchResult<Generation> {
        let present = self.present().clone();
        let clue = self.clues[present.clues];
        let mut next = Generation { clues: present.clues + 1, is_lost: true, ..Generation::default() };
        if present.clues == 0 {
            next.own.push(World::opening(&mut self.machine)?, 1.0);
            return Ok(next);
        }
        let mut steps = Vec::new();
        for world in present.own.worlds.iter().filter(|world| world.turn.ending.is_none()).take(BATCH) {
            let known = self.known_seat(world, clue).flatten();
            steps.push((world, self.random_joint(world, known)?));
        }
        self.stepper.step(&mut self.machine, &steps, |machine, _, outcome| {
            if outcome.turn.ending.is_none() {
                next.own.push(outcome.world(machine), 1.0);
            }
        })?;
        if next.own.is_empty() {
            next.own = present.own;
        }
        Ok(next)
    }

    fn successor(
        &mut self,
        before: &Generation,
        size: usize,
        limits: Limits<'_>,
    ) -> SearchResult<Generation> {
        let clue = self.clues[before.clues];
        let mut next =
            Generation { clues: before.clues + 1, is_lost: before.is_lost, ..Generation::default() };
        if before.clues == 0 {
            next.own.push(World::opening(&mut self.machine)?, 1.0);
            // The outcomes of the built-in `random` cannot be listed.
            next.is_exact = self.game().random_call().is_none();
            return Ok(next);
        }
        let is_whole = self.filter(
            &before.own,
            clue,
            size * STEPS_PER_WORLD,
            limits.with_time_share(0.75),
            &mut next.own,
        )?;
        next.is_exact = next.own.thin(size, &mut self.random) && is_whole && before.is_exact;
        if self.has_decoys && !next.own.is_empty() {
            next.decoys = self.decoys_after(before, &next.own, clue, limits)?;
        }
        let own_mass = next.own.mass();
        next.decoys.scale(1.0 / own_mass.max(next.decoys.mass() / MAX_DECOY_MASS));
        next.own.scale(1.0 / own_mass);
        Ok(next)
    }

    /// The seat whose move the clue tells, and that move. `None` if the move cannot be made in this world.
    fn known_seat(&self, world: &World, clue: Clue) -> Option<Option<(usize, Move)>> {
        let seat = if self.machine.game().seat_count() == 1 { 0 } else { self.role.index() };
        match clue.action {
            _ if world.turn.ending.is_some() => None,
            Some(action) => world.turn.seat(seat).1.contains(&action).then_some(Some((seat, action))),
            None => Some(None),
        }
    }

    fn random_joint(&mut self, world: &World, known: Option<(usize, Move)>) -> SearchResult<JointMove> {
        let mut moves = self.machine.random_joint(&world.state, &world.turn, &mut self.random)?;
        known.into_iter().for_each(|(seat, action)| moves[seat] = action);
        Ok(moves)
    }

    /// The joint moves that agree with `known`, each with its probability if players move at random: all of them,
    /// or `most` samples. Also gives whether they are all.
    fn joints(
        &mut self,
        world: &World,
        known: Option<(usize, Move)>,
        most: usize,
    ) -> SearchResult<(Vec<(JointMove, f64)>, bool)> {
        let lottery = self.machine.lottery(&world.state, &world.turn)?;
        let probability = |seat: usize, place: usize| match &lottery {
            Some((chance, odds)) if *chance == seat => odds.probability(place),
            _ => 1.0 / world.turn.seat(seat).1.len() as f64,
        };
        let place_of = |(seat, action)| world.turn.seat(seat).1.iter().position(|&other| other == action);
        let given = known.map_or(1.0, |known| probability(known.0, place_of(known).unwrap_or(0)));
        let is_free = |seat: &usize| known.is_none_or(|(own, _)| own != *seat);
        let free: Vec<_> = (0..world.turn.seats().len()).filter(is_free).collect();
        let count = free.iter().map(|&seat| world.turn.seat(seat).1.len()).fold(1, usize::saturating_mul);
        let mut first = world.turn.joint(0);
        known.into_iter().for_each(|(seat, action)| first[seat] = action);
        let mut joints = Vec::with_capacity(count.min(most));
        for mut number in 0..count.min(most) {
            let (mut moves, mut weight) =
                (first.clone(), if count > most { given / most as f64 } else { given });
            for &seat in &free {
                let legal = world.turn.seat(seat).1;
                let place = match &lottery {
                    _ if count <= most => number % legal.len(),
                    Some((chance, odds)) if *chance == seat => odds.draw(&mut self.random),
                    _ => below(&mut self.random, legal.len()),
                };
                number /= legal.len();
                moves[seat] = legal[place];
                weight *= if count > most { 1.0 } else { probability(seat, place) };
            }
            joints.extend((weight > 0.0).then_some((moves, weight)));
        }
        Ok((joints, count <= most))
    }

    fn fits(role: Role, clue: Clue, machine: &mut Machine, outcome: &Outcome<'_>) -> bool {
        clue.observation.is_none_or(|key| key == outcome.observed[role.index()])
            && clue.legal.is_none_or(|legal| legal == machine.moves_key(outcome.turn.moves_of(role)))
    }

    /// Adds the children that fit the clue to `found`, in about `work` steps. Returns whether it tried them all.
    fn filter(
        &mut self,
        parents: &Population,
        clue: Clue,
        work: usize,
        limits: Limits<'_>,
        found: &mut Population,
    ) -> SearchResult<bool> {
        // In a random order, so that those reached before the time is out are a fair sample.
        let mut order: Vec<_> = (0..parents.len()).collect();
        shuffle(&mut order, &mut self.random);
        let (role, mut is_whole, mut work_left) = (self.role, true, work);
        let (mut steps, mut weights) = (Vec::new(), Vec::new());
        for (done, &place) in order.iter().enumerate() {
            let world = &parents.worlds[place];
            if let Some(known) = self.known_seat(world, clue) {
                let (joints, are_all) =
                    self.joints(world, known, (work_left / (order.len() - done)).max(1))?;
                is_whole &= are_all;
                work_left = work_left.saturating_sub(joints.len());
                weights.extend(joints.iter().map(|(_, weight)| weight * parents.weight(place)));
                steps.extend(joints.into_iter().map(|(moves, _)| (world, moves)));
            }
            if steps.len() < BATCH && done + 1 < order.len() {
                continue;
            }
            for (batch, weights) in steps.chunks(BATCH).zip(weights.chunks(BATCH)) {
                self.stepper.step(&mut self.machine, batch, |machine, place, outcome| {
                    if Self::fits(role, clue, machine, &outcome) {
                        found.push(outcome.world(machine), weights[place]);
                    }
                })?;
                if (batch.len() == BATCH || done + 1 < order.len()) && limits.is_out_of_time() {
                    return Ok(false);
                }
            }
            steps.clear();
            weights.clear();
        }
        Ok(is_whole)
    }

    /// Takes random steps from own worlds and decoys, and keeps those that another player confuses with an own world.
    fn decoys_after(
        &mut self,
        before: &Generation,
        own: &Population,
        clue: Clue,
        limits: Limits<'_>,
    ) -> SearchResult<Population> {
        let role = self.role;
        let others: Vec<_> = self.game().player_roles().into_iter().filter(|&other| other != role).collect();
        let keys_of =
            |world: &World| others.iter().map(|other| world.keys[other.index()]).collect::<Vec<_>>();
        let confusable: FxHashSet<u64> = own.worlds.iter().flat_map(keys_of).collect();
        let own_keys: FxHashSet<u64> = own.worlds.iter().map(|world| world.keys[role.index()]).collect();
        let mass = before.own.mass() + before.decoys.mass();
        let (mut decoys, mut tries) = (Population::default(), 0);
        while tries < 2 * self.size && decoys.len() < self.size / 2 && !limits.is_out_of_time() {
            let mut steps = Vec::new();
            for _ in 0..BATCH {
                let is_own =
                    before.decoys.is_empty() || fraction(&mut self.random) * mass < before.own.mass();
                let world = if is_own { &before.own } else { &before.decoys }.draw(&mut self.random);
                if world.turn.ending.is_none() {
                    steps.push((world, self.random_joint(world, None)?));
                }
            }
            tries += BATCH;
            self.stepper.step(&mut self.machine, &steps, |machine, _, outcome| {
                let keys = outcome.keys(machine);
                if outcome.turn.ending.is_none()
                    && !clue.is_over
                    && !own_keys.contains(&keys[role.index()])
                    && others.iter().any(|other| confusable.contains(&keys[other.index()]))
                {
                    decoys.push(outcome.world(machine), 1.0);
                }
            })?;
        }
        decoys.scale(mass / tries.max(1) as f64);
        Ok(decoys)
    }
}
