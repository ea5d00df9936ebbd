//! The best plan for a lone player who cannot see the state: expectimax over what it may believe.
//!
//! A *belief* here is exact: the states that fit the percepts, with their probabilities. Many histories lead to the
//! same one, so each is solved once. Where that is too much, trying only the most telling moves still gives a plan.

use std::collections::BTreeMap;
use std::rc::Rc;

use anygame_engine::random::chain;
use anygame_engine::{Goals, MAX_STEPS, Machine, Move, Role, State};
use rustc_hash::{FxHashMap, FxHashSet};

use super::population::Population;
use super::strategy::Choice;
use super::world::{Keys, Stepper, World};
use crate::limits::Limits;
use crate::lottery::Lottery;
use crate::search::SearchResult;
use crate::solve::decision::MAX_JOINT_MOVES;
use crate::solve::unsolved::Unsolved;

pub const MAX_BELIEFS: usize = 2_000_000;
/// The most steps that may be weighed in all, and the most information sets of a plan.
const MAX_WORK: usize = 300_000_000;
const MAX_CHOICES: usize = 1_000_000;
/// Goals closer than this are equal.
const TIE: f64 = 1e-9;

/// States by their numbers, in rising order, and probabilities that add up to 1.
type Belief = Vec<(u32, f64)>;

/// One way in which a state goes on.
struct Transition {
    /// The player's own move, if it acts.
    action: Option<Move>,
    /// A hash of all that the player learns.
    learnt: u64,
    child: u32,
    probability: f64,
    joint: u32,
}

struct Position {
    /// With keys of 0, so that a child's is just what the step adds.
    world: World,
    /// Sorted by their action, once they are needed.
    transitions: Option<Rc<[Transition]>>,
}

#[derive(Clone, Copy)]
struct Solved {
    goal: f64,
    action: Option<Move>,
}

/// The belief after some percepts.
struct Branch {
    probability: f64,
    belief: Belief,
    learnt: u64,
}

pub struct Planner<'a> {
    machine: &'a mut Machine,
    role: Role,
    limits: Limits<'a>,
    memory: usize,
    stepper: Stepper,
    positions: Vec<Position>,
    numbers: FxHashMap<State, u32>,
    /// By a hash of the belief. `None` while it is being solved.
    solved: FxHashMap<u64, Option<Solved>>,
    /// How many moves are tried for each belief, and whether that has left any out.
    width: usize,
    is_narrowed: bool,
    work: usize,
    bytes: usize,
}

fn key_of(belief: &Belief) -> u64 {
    belief
        .iter()
        .fold(0, |key, &(state, share)| chain(chain(key, state.into()), (share * 1e11).round() as u64))
}

impl Branch {
    fn key(&self) -> u64 {
        chain(key_of(&self.belief), (self.probability * 1e11).round() as u64)
    }
}

impl<'a> Planner<'a> {
    pub fn new(machine: &'a mut Machine, role: Role, limits: Limits<'a>, memory: usize) -> Self {
        Self {
            machine,
            role,
            limits,
            memory,
            stepper: Stepper::default(),
            positions: Vec::new(),
            numbers: FxHashMap::default(),
            solved: FxHashMap::default(),
            width: usize::MAX,
            is_narrowed: false,
            work: 0,
            bytes: 0,
        }
    }

    /// Each role's expected goal under the best plan, and its choices.
    pub fn solve(&mut self) -> Result<(Goals, Vec<Choice>), Unsolved> {
        let opening = World::opening(self.machine)?;
        let belief = vec![(self.number(opening.clone()), 1.0)];
        self.value(&belief, 0)?;
        let mut goals = Goals::from_elem(0.0, opening.keys.len());
        let mut choices = Vec::new();
        let mut pending = vec![(belief, 1.0, vec![(opening, Vec::new())])];
        // Each state of a belief has a world that leads to it, which gives the plan its keys and examples.
        while let Some((belief, reach, examples)) = pending.pop() {
            let (world, path) = &examples[0];
            if world.turn.ending.is_some() {
                for &(state, share) in &belief {
                    let ending = &self.positions[state as usize].world.turn.goals;
                    goals.iter_mut().zip(ending).for_each(|(sum, goal)| *sum += reach * share * goal);
                }
                continue;
            }
            self.check_limits(path.len())?;
            let action = self.value(&belief, 0)?.action;
            if let Some(action) = action.filter(|_| world.turn.moves_of(self.role).len() > 1) {
                let key = world.keys[self.role.index()];
                choices.push(Choice {
                    key,
                    role: self.role,
                    example: path[..].into(),
                    moves: vec![(action, 1.0)],
                });
            }
            if choices.len() > MAX_CHOICES {
                return Err(Unsolved::BeyondLimit(format!("a plan of more than {MAX_CHOICES} choices")));
            }
            for branch in self.branches(&belief, action)? {
                let examples = self.examples_after(&belief, &examples, action, &branch)?;
                pending.push((branch.belief, reach * branch.probability, examples));
            }
        }
        Ok((goals, choices))
    }

    /// The first move of the best plan from these worlds that ever wider tries find within the limits, and the goal
    /// that it makes sure of on average.
    pub fn first_move(&mut self, worlds: &Population) -> SearchResult<Option<(Move, f64)>> {
        let mut shares = BTreeMap::<u32, f64>::new();
        for (place, world) in worlds.worlds.iter().enumerate() {
            *shares.entry(self.number(world.clone())).or_default() += worlds.weight(place) / worlds.mass();
        }
        let belief = shares.into_iter().collect();
        let mut best = None;
        (self.width, self.is_narrowed) = (1, true);
        while std::mem::take(&mut self.is_narrowed) {
            self.solved.clear();
            match self.value(&belief, 0) {
                Ok(Solved { goal, action }) => best = action.map(|action| (action, goal)),
                Err(Unsolved::Rules(error)) => return Err(error),
                Err(_) => break,
            }
            self.width += self.width.div_ceil(2);
        }
        Ok(best)
    }

    /// For each state of the branch, a world with that state and the moves that led to it.
    fn examples_after(
        &mut self,
        belief: &Belief,
        examples: &[(World, Vec<Move>)],
        action: Option<Move>,
        branch: &Branch,
    ) -> Result<Vec<(World, Vec<Move>)>, Unsolved> {
        let mut found = vec![None; branch.belief.len()];
        for (&(state, _), (world, path)) in belief.iter().zip(examples) {
            for step in self
                .transitions(state)?
                .iter()
                .filter(|step| step.action == action && step.learnt == branch.learnt)
            {
                let place = branch.belief.partition_point(|&(other, _)| other < step.child);
                if found[place].is_none() {
                    let (moves, mut next) = (world.turn.joint(step.joint as usize), World::default());
                    world.step_into(self.machine, &moves, &mut next, &mut Vec::new())?;
                    found[place] = Some((next, [path, &moves[..]].concat()));
                }
            }
        }
        Ok(found.into_iter().flatten().collect())
    }

    fn check_limits(&self, depth: usize) -> Result<(), Unsolved> {
        if self.solved.len() > MAX_BELIEFS || self.work > MAX_WORK {
            let (beliefs, steps) = (MAX_BELIEFS / 1_000_000, MAX_WORK / 1_000_000);
            Err(Unsolved::BeyondLimit(format!(
                "more than {beliefs} million beliefs or {steps} million steps between them"
            )))
        } else if depth >= MAX_STEPS {
            Err(Unsolved::Repeats)
        } else if self.bytes > self.memory / 2 {
            Err(Unsolved::TooLarge)
        } else if self.limits.are_reached(self.work) {
            Err(Unsolved::OutOfTime)
        } else {
            Ok(())
        }
    }

    fn value(&mut self, belief: &Belief, depth: usize) -> Result<Solved, Unsolved> {
        let turn = &self.positions[belief[0].0 as usize].world.turn;
        if turn.ending.is_some() {
            let goal = |&(state, share): &(u32, f64)| {
                share * self.positions[state as usize].world.turn.goals[self.role.index()]
            };
            return Ok(Solved { goal: belief.iter().map(goal).sum(), action: None });
        }
        let key = key_of(belief);
        if let Some(known) = self.solved.get(&key) {
            return known.ok_or(Unsolved::Repeats);
        }
        let mut actions: Vec<_> = turn.moves_of(self.role).iter().copied().map(Some).collect();
        actions.extend(actions.is_empty().then_some(None));
        self.check_limits(depth)?;
        self.solved.insert(key, None);
        let mut options = Vec::new();
        for action in actions {
            options.push((action, self.branches(belief, action)?));
        }
        // The move that tells most comes first: if it reaches the ceiling, no other need be tried.
        let blur =
            |branches: &[Branch]| branches.iter().map(|branch| branch.probability.powi(2)).sum::<f64>();
        options.sort_by(|a, b| blur(&a.1).total_cmp(&blur(&b.1)));
        // Moves with the same outcomes, such as questions whose answers are known, are one.
        let mut seen = FxHashSet::default();
        options.retain(|(_, branches)| {
            seen.insert(branches.iter().fold(0_u64, |sum, branch| sum.wrapping_add(branch.key())))
        });
        self.is_narrowed |= options.len() > self.width;
        options.truncate(self.width);
        let ceiling = self.machine.game().goal_ceiling(self.role);
        let mut best = Solved { goal: f64::NEG_INFINITY, action: None };
        'options: for (action, branches) in options {
            let (mut goal, mut open) = (0.0, 1.0);
            for branch in branches {
                if goal + open * ceiling <= best.goal + TIE {
                    continue 'options;
                }
                goal +=
                    branch.probability * anygame_engine::deep(|| self.value(&branch.belief, depth + 1))?.goal;
                open -= branch.probability;
            }
            if goal > best.goal + TIE {
                best = Solved { goal, action };
            }
        }
        self.solved.insert(key, Some(best));
        Ok(best)
    }

    fn branches(&mut self, belief: &Belief, action: Option<Move>) -> Result<Vec<Branch>, Unsolved> {
        let mut outcomes = Vec::new();
        for &(state, share) in belief {
            let all = self.transitions(state)?;
            let own = &all[all.partition_point(|step| step.action.map(Move::key) < action.map(Move::key))..];
            let own = own.iter().take_while(|step| step.action == action);
            outcomes.extend(own.map(|step| (step.learnt, step.child, share * step.probability)));
        }
        self.work += outcomes.len();
        outcomes.sort_by_key(|&(learnt, child, _)| (learnt, child));
        let branch = |alike: &[(u64, u32, f64)]| {
            let probability: f64 = alike.iter().map(|each| each.2).sum();
            let merged = |same: &[(u64, u32, f64)]| {
                (same[0].1, same.iter().map(|each| each.2).sum::<f64>() / probability)
            };
            Branch {
                probability,
                belief: alike.chunk_by(|a, b| a.1 == b.1).map(merged).collect(),
                learnt: alike[0].0,
            }
        };
        Ok(outcomes.chunk_by(|a, b| a.0 == b.0).map(branch).collect())
    }

    fn transitions(&mut self, state: u32) -> Result<Rc<[Transition]>, Unsolved> {
        let Position { world, transitions } = &self.positions[state as usize];
        if let Some(known) = transitions {
            return Ok(Rc::clone(known));
        } else if world.turn.joint_count() > MAX_JOINT_MOVES {
            return Err(Unsolved::TooLarge);
        }
        self.check_limits(0)?;
        let (lottery, turn) = (Lottery::of(self.machine, &world.state, &world.turn)?, world.turn.clone());
        let mut transitions = Vec::new();
        for (joint, child) in self.stepper.children(self.machine, world)?.into_iter().enumerate() {
            let moves = turn.joint(joint);
            // A forced move is in no key, but the player still knows which it is.
            let learnt =
                chain(child.keys[self.role.index()], self.machine.moves_key(child.turn.moves_of(self.role)));
            let action = turn.seat_of(self.role).map(|seat| moves[seat]);
            let (child, probability) = (self.number(child), lottery.probability(joint));
            transitions.extend((probability > 0.0).then_some(Transition {
                action,
                learnt,
                child,
                probability,
                joint: joint as u32,
            }));
        }
        transitions.sort_by_key(|step| step.action.map(Move::key));
        self.bytes += size_of_val(&transitions[..]);
        Ok(Rc::clone(self.positions[state as usize].transitions.insert(transitions.into())))
    }

    fn number(&mut self, world: World) -> u32 {
        *self.numbers.entry(world.state.clone()).or_insert_with(|| {
            self.bytes += 2 * size_of::<Position>()
                + 16 * world.state.words().len()
                + 4 * world.turn.joint_count().min(1000);
            self.positions.push(Position {
                world: World { keys: Keys::from_elem(0, world.keys.len()), ..world },
                transitions: None,
            });
            self.positions.len() as u32 - 1
        })
    }
}
