//! Information set Monte Carlo tree search, with a tree for each role (multiple-observer ISMCTS).
//!
//! Each descent starts from a sampled world, and every role picks its moves by its own history key. So a role must
//! play alike in worlds that it cannot tell apart, which is what gives information a value.
//!
//! Most information sets are met too seldom to learn from. Until one is well known, a role goes by the statistics of
//! all those with the same observations in any order.

use std::ops::Range;

use anygame_engine::random::{Random, below, chain, fraction};
use anygame_engine::{Game, JointMove, Machine, Move, Role, Scores, State};

use super::population::Population;
use super::world::World;
use crate::hash_index::HashIndex;
use crate::limits::{Limits, RoundTimer};
use crate::math::ln;
use crate::mcts::variance::RunningVariance;
use crate::memory::skip_middling_sizes;
use crate::search::{MoveStats, PLAYOUT_LIMIT, SearchResult};

/// The weight of exploration, in standard deviations of the descents' values.
const EXPLORATION: f64 = 2.0;
/// An information set goes by its own statistics once it has had this many visits for each move.
const TRUSTED_VISITS: usize = 20;
/// The share of descents in which the other players move at random. They may be weaker than their trees, and the
/// role should be ready for all that they could do.
const CARELESS_SHARE: f64 = 0.3;
/// The most descents that start from decoys.
const MAX_DECOY_SHARE: f64 = 0.4;
/// How many descents share the lanes for their playouts.
const BATCH_SIZE: usize = 32;

struct Arm {
    action: Move,
    /// Includes the descents still under way, to steer the rest of their batch elsewhere.
    visits: u32,
    results: u32,
    value: f32,
}

/// An information set in which its role has a choice.
struct Node {
    key: u64,
    arms: Range<u32>,
    visits: u32,
}

/// An arm that a descent took.
struct Pull {
    arm: u32,
    role: Role,
}

/// A descent that waits for its value.
struct Descent {
    pulls: Range<usize>,
    is_own: bool,
}

/// The keys of the nodes that can guide one choice.
#[derive(Clone, Copy)]
struct Sets {
    /// The role's information set.
    own: u64,
    /// All those with the same observations in any order, and the same moves.
    bag: u64,
    is_root: bool,
}

pub struct Ismcts {
    role: Role,
    nodes: Vec<Node>,
    arms: Vec<Arm>,
    index: HashIndex,
    memory: usize,
    /// The role's keys in its own worlds. There are several only if it does not know its legal moves.
    roots: Vec<u64>,
    /// By role, as are the sums of the goals from own worlds.
    variances: Vec<RunningVariance>,
    goal_sums: Vec<f64>,
    own_descents: usize,
    /// Scratch space, as is all below.
    pulls: Vec<Pull>,
    worlds: [World; 2],
    observed: Vec<u64>,
    scores: Scores,
}

impl Ismcts {
    pub fn new(game: &Game, role: Role, memory: usize) -> Self {
        Self {
            role,
            nodes: Vec::new(),
            arms: Vec::new(),
            index: HashIndex::default(),
            memory,
            roots: Vec::new(),
            variances: vec![RunningVariance::default(); game.roles().len()],
            goal_sums: vec![0.0; game.roles().len()],
            own_descents: 0,
            pulls: Vec::new(),
            worlds: Default::default(),
            observed: Vec::new(),
            scores: Scores::default(),
        }
    }

    /// A search is used once: what it learns holds only for the worlds that it started from.
    pub fn search(
        &mut self,
        machine: &mut Machine,
        own: &Population,
        decoys: &Population,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        self.roots = own.worlds.iter().map(|world| world.keys[self.role.index()]).collect();
        self.roots.sort_unstable();
        self.roots.dedup();
        let decoy_share = (decoys.mass() / (own.mass() + decoys.mass())).min(MAX_DECOY_SHARE);
        let batch_size = if machine.lane_count() > 1 { BATCH_SIZE } else { 1 };
        let mut timer = RoundTimer::start(limits);
        let mut leaves = vec![State::default(); batch_size];
        loop {
            self.pulls.clear();
            let mut open = Vec::with_capacity(batch_size);
            for _ in 0..batch_size {
                let is_own = fraction(random) >= decoy_share;
                let is_careless = is_own && fraction(random) < CARELESS_SHARE;
                let first = self.pulls.len();
                self.descend(machine, if is_own { own } else { decoys }.draw(random), is_careless, random)?;
                let descent = Descent { pulls: first..self.pulls.len(), is_own };
                if self.worlds[0].turn.ending.is_some() {
                    self.back_up(&descent, &self.worlds[0].turn.goals.clone());
                } else {
                    leaves[open.len()].set_words(self.worlds[0].state.words());
                    open.push(descent);
                }
            }
            let playouts = self.play_out(machine, &leaves[..open.len()], &open, random)?;
            if !timer.allows_more_after(playouts.max(batch_size)) {
                return Ok(());
            }
        }
    }

    /// Returns the number of playouts.
    fn play_out(
        &mut self,
        machine: &mut Machine,
        leaves: &[State],
        descents: &[Descent],
        random: &mut Random,
    ) -> SearchResult<usize> {
        if leaves.is_empty() {
            return Ok(0);
        }
        machine.playouts(&leaves.iter().collect::<Vec<_>>(), 1, PLAYOUT_LIMIT, random, &mut self.scores)?;
        let means: Vec<_> = self.scores.sums.iter().map(|sum| sum / self.scores.each as f64).collect();
        for (descent, goals) in descents.iter().zip(means.chunks_exact(self.variances.len())) {
            self.back_up(descent, goals);
        }
        Ok(leaves.len() * self.scores.each)
    }

    /// Plays until the role has left its tree, and leaves the world reached in `worlds[0]`. Another player that
    /// leaves its own goes on at random, as its many information sets would otherwise keep the role's tree shallow.
    fn descend(
        &mut self,
        machine: &mut Machine,
        start: &World,
        is_careless: bool,
        random: &mut Random,
    ) -> SearchResult {
        let [mut spare, mut world] = std::mem::take(&mut self.worlds);
        let own_bit = 1_u64 << self.role.index();
        let mut in_tree = if is_careless { own_bit } else { u64::MAX };
        machine.game().chance().inspect(|chance| in_tree &= !(1 << chance.index()));
        let mut has_history = in_tree;
        let mut moves = JointMove::new();
        for depth in 0..PLAYOUT_LIMIT {
            let from = if depth == 0 { start } else { &world };
            if from.turn.ending.is_some() || in_tree & own_bit == 0 {
                if depth == 0 {
                    world.clone_from(start);
                }
                break;
            }
            moves.clear();
            for (role, legal) in from.turn.seats() {
                moves.push(match legal {
                    [only] => *only,
                    _ if in_tree >> role.index() & 1 == 0 => {
                        legal[machine.draw(&from.state, role, legal, random)?]
                    }
                    _ => {
                        let sets = Sets {
                            own: from.keys[role.index()],
                            bag: chain(from.bags[role.index()], machine.moves_key(legal)),
                            is_root: depth == 0 && role == self.role,
                        };
                        let (action, is_known) = self.choose(sets, role, legal, &mut has_history, random);
                        in_tree &= !(u64::from(!is_known) << role.index());
                        action
                    }
                });
            }
            from.step_into(machine, &moves, &mut spare, &mut self.observed)?;
            std::mem::swap(&mut world, &mut spare);
        }
        self.worlds = [world, spare];
        Ok(())
    }

    fn find(&self, key: u64) -> Option<usize> {
        self.index
            .find(key >> 1, |number| self.nodes[number as usize].key == key)
            .map(|number| number as usize)
    }

    /// A move, and whether it had been tried before. `has_history` has a bit for each role whose information sets
    /// so far were all in its tree.
    fn choose(
        &mut self,
        sets: Sets,
        role: Role,
        legal: &[Move],
        has_history: &mut u64,
        random: &mut Random,
    ) -> (Move, bool) {
        let own =
            (*has_history >> role.index() & 1 == 1).then(|| self.find_or_add(sets.own, legal)).flatten();
        let is_trusted =
            |&node: &usize| sets.is_root || self.nodes[node].visits as usize >= TRUSTED_VISITS * legal.len();
        let trusted = own.filter(is_trusted);
        let shared = self.find_or_add(sets.bag, legal);
        let Some(guide) = trusted.or(shared).or(own) else {
            return (legal[below(random, legal.len())], false);
        };
        let (action, is_known) = self.pick(guide, role, random);
        let [had_own, _] = [own, shared].map(|node| node.is_some_and(|node| self.pull(node, role, action)));
        *has_history &= !(u64::from(!had_own) << role.index());
        (action, is_known)
    }

    fn arms_of(&self, node: usize) -> Range<usize> {
        self.nodes[node].arms.start as usize..self.nodes[node].arms.end as usize
    }

    /// An untried move if there is one, and else the best by UCB1. Also gives which of the two it is.
    fn pick(&self, node: usize, role: Role, random: &mut Random) -> (Move, bool) {
        let arms = &self.arms[self.arms_of(node)];
        let mut untried = arms.iter().filter(|arm| arm.visits == 0);
        let count = untried.clone().count();
        if let Some(arm) = (count > 0).then(|| untried.nth(below(random, count))).flatten() {
            return (arm.action, false);
        }
        let deviation = f64::from(self.variances[role.index()].deviation());
        let exploration = (EXPLORATION * deviation * ln(self.nodes[node].visits.into()).sqrt()) as f32;
        let bounds =
            arms.iter().map(|arm| (arm.action, arm.value + exploration / (arm.visits as f32).sqrt()));
        (
            bounds
                .reduce(|best, other| if other.1 > best.1 { other } else { best })
                .map_or(arms[0].action, |best| best.0),
            true,
        )
    }

    /// Notes a visit, and returns whether the move had had one.
    fn pull(&mut self, node: usize, role: Role, action: Move) -> bool {
        let Some(arm) = self.arms_of(node).find(|&arm| self.arms[arm].action == action) else { return false };
        self.nodes[node].visits = self.nodes[node].visits.saturating_add(1);
        self.arms[arm].visits = self.arms[arm].visits.saturating_add(1);
        self.pulls.push(Pull { arm: arm as u32, role });
        self.arms[arm].visits > 1
    }

    fn find_or_add(&mut self, key: u64, legal: &[Move]) -> Option<usize> {
        self.find(key).or_else(|| self.add(key, legal))
    }

    fn add(&mut self, key: u64, legal: &[Move]) -> Option<usize> {
        if size_of_val(&self.nodes[..]) + size_of_val(&self.arms[..]) + self.index.bytes() > self.memory / 2 {
            return None;
        }
        skip_middling_sizes(&mut self.nodes);
        skip_middling_sizes(&mut self.arms);
        let first = self.arms.len() as u32;
        self.arms.extend(legal.iter().map(|&action| Arm { action, visits: 0, results: 0, value: 0.0 }));
        self.index.insert(key >> 1, self.nodes.len() as u32);
        self.nodes.push(Node { key, arms: first..self.arms.len() as u32, visits: 0 });
        Some(self.nodes.len() - 1)
    }

    fn back_up(&mut self, descent: &Descent, goals: &[f64]) {
        for Pull { arm, role } in &self.pulls[descent.pulls.clone()] {
            let arm = &mut self.arms[*arm as usize];
            // Later results count more, since the play below has improved. A smaller step would be rounded away.
            arm.results = (arm.results + 1).min(1 << 20);
            arm.value += (goals[role.index()] as f32 - arm.value) * 2.0 / (arm.results + 1) as f32;
        }
        self.variances.iter_mut().zip(goals).for_each(|(variance, &goal)| variance.add(goal as f32));
        if descent.is_own {
            self.own_descents += 1;
            self.goal_sums.iter_mut().zip(goals).for_each(|(sum, goal)| *sum += goal);
        }
    }

    /// The role's moves. One may come several times.
    pub fn move_stats(&self) -> impl Iterator<Item = MoveStats> {
        let arms = self
            .roots
            .iter()
            .filter_map(|&key| self.find(key))
            .flat_map(|node| &self.arms[self.arms_of(node)]);
        arms.filter(|arm| arm.results > 0).map(|arm| MoveStats {
            action: arm.action,
            visits: arm.visits.into(),
            value: arm.value.into(),
            proof: None,
        })
    }

    /// Each role's mean goal from the own worlds, if any descent has finished.
    pub fn mean_goals(&self) -> Option<Vec<f64>> {
        (self.own_descents > 0)
            .then(|| self.goal_sums.iter().map(|sum| sum / self.own_descents as f64).collect())
    }

    pub fn deviation(&self) -> f64 {
        self.variances[self.role.index()].deviation().into()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }
}
