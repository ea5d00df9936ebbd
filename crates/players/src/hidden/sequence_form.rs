//! A game of two players as one sparse matrix over their *sequences*: the lists of choices that each has made.
//!
//! The tree is walked once. Chance, the states and the rules are then all in the matrix, which is what makes each
//! round of the solver quick.

use anygame_engine::random::{Random, below};
use anygame_engine::{MAX_STEPS, Machine, Move, Role};
use rand_core::SeedableRng;
use rustc_hash::FxHashMap;

use super::world::{Stepper, World};
use crate::limits::Limits;
use crate::lottery::Lottery;
use crate::solve::decision::MAX_JOINT_MOVES;
use crate::solve::unsolved::Unsolved;

pub const MAX_HISTORIES: usize = 20_000_000;
/// A game whose size is estimated at this many times the limit is not even started on.
const ESTIMATE_MARGIN: f64 = 5.0;
const PROBES: usize = 200;

pub struct InformationSet {
    pub key: u64,
    /// The sequence that leads here. That of no choices is 0.
    pub parent: u32,
    /// That of its first move. The others follow.
    pub first: u32,
    pub moves: Box<[Move]>,
    pub example: Box<[Move]>,
}

/// One player's information sets, each after its parent's.
pub struct Treeplex {
    pub role: Role,
    pub sets: Vec<InformationSet>,
    pub sequence_count: usize,
    places: FxHashMap<u64, u32>,
}

pub struct SequenceForm {
    pub players: [Treeplex; 2],
    /// A sequence of each player, and the first one's goal there times chance's share in getting there.
    pub payoffs: Vec<([u32; 2], f64)>,
    /// The sum of the two players' goals.
    pub goal_sum: f64,
    pub histories: usize,
}

struct Walker<'a> {
    machine: &'a mut Machine,
    stepper: Stepper,
    limits: Limits<'a>,
    memory: usize,
    bytes: usize,
    form: SequenceForm,
    goal_sum: Option<f64>,
    path: Vec<Move>,
}

fn too_many() -> Unsolved {
    Unsolved::BeyondLimit(format!("more than {} million histories", MAX_HISTORIES / 1_000_000))
}

impl SequenceForm {
    pub fn new(
        machine: &mut Machine,
        roles: [Role; 2],
        limits: Limits<'_>,
        memory: usize,
    ) -> Result<Self, Unsolved> {
        let opening = World::opening(machine)?;
        let estimate = estimate_histories(machine, &opening, roles, limits)?;
        if estimate > ESTIMATE_MARGIN * MAX_HISTORIES as f64 {
            return Err(Unsolved::BeyondLimit(format!(
                "some {estimate:.0e} histories, to judge by random play, and so more than {} million",
                MAX_HISTORIES / 1_000_000
            )));
        }
        let players = roles.map(|role| Treeplex {
            role,
            sets: Vec::new(),
            sequence_count: 1,
            places: FxHashMap::default(),
        });
        let form = Self { players, payoffs: Vec::new(), goal_sum: 0.0, histories: 0 };
        let mut walker = Walker {
            machine,
            stepper: Stepper::default(),
            limits,
            memory,
            bytes: 0,
            form,
            goal_sum: None,
            path: Vec::new(),
        };
        walker.walk(&opening, [0; 2], 1.0)?;
        let mut form = Self { goal_sum: walker.goal_sum.unwrap_or(0.0), ..walker.form };
        form.payoffs.sort_by_key(|&(sequences, _)| sequences);
        form.payoffs.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 += if is_same { later.1 } else { 0.0 };
            is_same
        });
        Ok(form)
    }
}

/// Knuth's estimate of the size of a tree, from random paths. They also show up most goals that are not opposed.
fn estimate_histories(
    machine: &mut Machine,
    opening: &World,
    roles: [Role; 2],
    limits: Limits<'_>,
) -> Result<f64, Unsolved> {
    let mut random = Random::seed_from_u64(0);
    let (mut total, mut goal_sum) = (0.0, None);
    for _ in 0..PROBES {
        let (mut state, mut turn, mut width) = (opening.state.clone(), opening.turn.clone(), 1.0);
        for _ in 0..MAX_STEPS {
            if turn.ending.is_some() {
                check_opposed(&mut goal_sum, &turn.goals, roles)?;
                break;
            } else if limits.is_out_of_time() {
                return Err(Unsolved::OutOfTime);
            }
            if turn.joint_count() > MAX_JOINT_MOVES {
                return Err(too_many());
            }
            let lottery = Lottery::of(machine, &state, &turn)?;
            let possible: Vec<_> =
                (0..turn.joint_count()).filter(|&joint| lottery.probability(joint) > 0.0).collect();
            width *= possible.len() as f64;
            total += width / PROBES as f64;
            state = machine.advance(&state, &turn.joint(possible[below(&mut random, possible.len())]))?;
            machine.inspect(&state, &mut turn)?;
        }
        if total > 1e6 * MAX_HISTORIES as f64 {
            break;
        }
    }
    Ok(total.min(f64::MAX))
}

fn check_opposed(goal_sum: &mut Option<f64>, goals: &[f64], roles: [Role; 2]) -> Result<(), Unsolved> {
    let sum = goals[roles[0].index()] + goals[roles[1].index()];
    if (sum - *goal_sum.get_or_insert(sum)).abs() > 1e-9 { Err(Unsolved::NotOpposed) } else { Ok(()) }
}

impl Walker<'_> {
    fn walk(&mut self, world: &World, sequences: [u32; 2], reach: f64) -> Result<(), Unsolved> {
        self.form.histories += 1;
        let roles = self.form.players.each_ref().map(|player| player.role);
        if world.turn.ending.is_some() {
            self.form.payoffs.push((sequences, reach * world.turn.goals[roles[0].index()]));
            return check_opposed(&mut self.goal_sum, &world.turn.goals, roles);
        } else if self.form.histories > MAX_HISTORIES || world.turn.joint_count() > MAX_JOINT_MOVES {
            return Err(too_many());
        } else if self.path.len() >= MAX_STEPS {
            return Err(Unsolved::Repeats);
        } else if self.bytes + 2 * size_of_val(&self.form.payoffs[..]) > self.memory {
            return Err(Unsolved::TooLarge);
        } else if self.limits.is_out_of_time() {
            return Err(Unsolved::OutOfTime);
        }
        let sets = [0, 1].map(|player| self.information_set(world, player, sequences[player]));
        let lottery = Lottery::of(self.machine, &world.state, &world.turn)?;
        for (joint, child) in self.stepper.children(self.machine, world)?.iter().enumerate() {
            let moves = world.turn.joint(joint);
            let after = [0, 1].map(|player| {
                let Some((seat, place)) = sets[player] else { return sequences[player] };
                let set = &self.form.players[player].sets[place];
                set.first + set.moves.iter().position(|&action| action == moves[seat]).unwrap_or(0) as u32
            });
            if lottery.probability(joint) > 0.0 {
                self.path.extend_from_slice(&moves);
                anygame_engine::deep(|| self.walk(child, after, reach * lottery.probability(joint)))?;
                self.path.truncate(self.path.len() - moves.len());
            }
        }
        Ok(())
    }

    /// The player's seat and the place of its information set, if it has a choice.
    fn information_set(&mut self, world: &World, player: usize, parent: u32) -> Option<(usize, usize)> {
        let Treeplex { role, sets, sequence_count, places } = &mut self.form.players[player];
        let seat = world.turn.seat_of(*role)?;
        let moves = Some(world.turn.seat(seat).1).filter(|moves| moves.len() > 1)?;
        let key = world.keys[role.index()];
        let place = *places.entry(key).or_insert_with(|| {
            let first = *sequence_count as u32;
            *sequence_count += moves.len();
            // With what the solver and the strategy will keep for it.
            self.bytes += 250 + 80 * moves.len() + size_of_val(&self.path[..]);
            sets.push(InformationSet {
                key,
                parent,
                first,
                moves: moves.into(),
                example: self.path[..].into(),
            });
            sets.len() as u32 - 1
        });
        Some((seat, place as usize))
    }
}
