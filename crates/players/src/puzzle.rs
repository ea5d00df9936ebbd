//! Search for games in which one player alone chooses: beam search, again and again with a wider beam.
//!
//! Nobody can spoil a line here, so the best one found is kept and followed. A pass that drops no
//! position has seen them all, and proves that line the best.

use std::time::Instant;

use anygame_engine::random::{Random, fraction};
use anygame_engine::{Game, JointMove, MAX_STEPS, Machine, Role, Scores, State, Turn};

use crate::allowance::Allowance;
use crate::children::{BATCH, Children};
use crate::directory::StateSet;
use crate::search::{Answer, Opinion, PLAYOUT_LIMIT, Search, discard};

const NO_PARENT: u32 = u32::MAX;
/// A position's cost beside its words: its link, its place in a layer and its rank.
const BYTES_A_POSITION: usize = 32;

/// How a pass ranks the positions of a layer that is too wide.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guide {
    /// By the mean goal of playouts.
    Playouts,
    /// By the number of moves left open too: where a wrong move leads to a dead end, freedom is progress.
    Endurance,
    /// By the goal as it stands, and then by facts that the pass has seldom seen. It costs no playouts.
    Novelty,
}

/// A line of play to an ending.
#[derive(Clone, Default)]
pub struct Plan {
    pub steps: Vec<(State, JointMove)>,
    pub goal: f64,
    pub is_best: bool,
}

/// One beam search. It goes on where it stopped if the root is the same.
struct Pass {
    guide: Guide,
    width: usize,
    seen: StateSet,
    /// For each state seen, its parent and the number of the joint move from there.
    links: Vec<(u32, u32)>,
    /// By fact's key, how many of the states kept had it.
    fact_counts: Vec<f32>,
    is_exhaustive: bool,
}

pub struct Puzzle {
    role: Role,
    ceiling: f64,
    memory: usize,
    pub plan: Option<Plan>,
    /// For each guide, the next width and the work done.
    effort: [(Guide, usize, u64); 3],
    /// In steps of a playout.
    work: u64,
    playouts: usize,
    children: Children,
    scores: Scores,
}

impl Puzzle {
    pub fn new(game: &Game, role: Role, memory: usize) -> Self {
        Self {
            role,
            ceiling: game.goal_ceiling(role),
            memory,
            plan: None,
            effort: [Guide::Playouts, Guide::Novelty, Guide::Endurance].map(|guide| (guide, 1, 0)),
            work: 0,
            playouts: 0,
            children: Children::default(),
            scores: Scores::default(),
        }
    }

    /// Drops the part of the plan that has been played, or all of it if play has left it.
    fn follow(&mut self, state: &State) {
        let place = self.plan.as_ref().and_then(|plan| plan.steps.iter().position(|step| step.0 == *state));
        match (place, &mut self.plan) {
            (Some(place), Some(plan)) => drop(plan.steps.drain(..place)),
            _ => self.plan = None,
        }
    }

    fn run(
        &mut self,
        pass: &mut Pass,
        machine: &mut Machine,
        root: &State,
        allowance: Allowance,
        random: &mut Random,
    ) -> Answer {
        let mut layer = vec![pass.seen.add(root.words())];
        pass.links.push((NO_PARENT, 0));
        let (mut parents, mut turns) = (vec![State::default(); BATCH], vec![Turn::default(); BATCH]);
        for _ in 0..MAX_STEPS {
            let mut next = Vec::new();
            for ids in layer.chunks(BATCH) {
                parents.iter_mut().zip(ids).for_each(|(parent, &id)| parent.set_words(pass.seen.words(id)));
                machine.inspect_all(&parents[..ids.len()].iter().collect::<Vec<_>>(), &mut turns, false)?;
                let mut links =
                    (0..ids.len()).flat_map(|at| (0..turns[at].joint_count()).map(move |joint| (at, joint)));
                loop {
                    let batch: Vec<_> = links.by_ref().take(BATCH).collect();
                    if batch.is_empty() {
                        break;
                    }
                    self.check(machine, allowance)?;
                    let steps: Vec<_> =
                        batch.iter().map(|&(at, joint)| (&parents[at], turns[at].joint(joint))).collect();
                    let links: Vec<_> = batch.iter().map(|&(at, joint)| (ids[at], joint as u32)).collect();
                    self.expand(pass, machine, &steps, &links, &mut next)?;
                    if self.plan.as_ref().is_some_and(|plan| plan.is_best) {
                        return Ok(());
                    }
                }
                if pass.seen.bytes() + BYTES_A_POSITION * pass.links.len() > self.memory / 2 {
                    pass.is_exhaustive = false;
                    pass.width /= 4;
                    return Ok(());
                }
            }
            if next.len() > pass.width {
                pass.is_exhaustive = false;
                self.rank(pass, machine, &mut next, allowance, random)?;
                next.select_nth_unstable_by(pass.width, |a, b| b.1.total_cmp(&a.1));
                next.truncate(pass.width);
            }
            layer = next.into_iter().map(|(id, _)| id).collect();
            if layer.is_empty() {
                return Ok(());
            }
        }
        pass.is_exhaustive = false;
        Ok(())
    }

    fn check(&self, machine: &Machine, allowance: Allowance) -> Answer {
        let is_spent = self.playouts >= allowance.playouts || Instant::now() > allowance.stop_at;
        if is_spent { Err(machine.interrupted()) } else { Ok(()) }
    }

    /// Makes these steps. New live positions join `next` with their goals; endings may become the plan.
    fn expand(
        &mut self,
        pass: &mut Pass,
        machine: &mut Machine,
        steps: &[(&State, JointMove)],
        links: &[(u32, u32)],
        next: &mut Vec<(u32, f32)>,
    ) -> Answer {
        let first = pass.links.len() as u32;
        self.children.advance(machine, steps)?;
        self.children.retain(|place, state| {
            let is_new = pass.seen.find(state.words()).is_none();
            if is_new {
                pass.seen.add(state.words());
                pass.links.push(links[place]);
            }
            is_new
        });
        self.children.inspect(machine, pass.guide == Guide::Novelty && machine.lane_count() > 1)?;
        (self.work, self.playouts) = (
            self.work + 4 * machine.lane_count().isqrt() as u64 * steps.len() as u64,
            self.playouts + steps.len(),
        );
        let mut record = None;
        for (id, turn) in (first..).zip(self.children.turns()) {
            let goal = turn.goals.get(self.role.index()).copied().unwrap_or(0.0);
            let to_beat = record.map(|(_, goal)| goal).or(self.plan.as_ref().map(|plan| plan.goal));
            if turn.ending.is_none() {
                next.push((id, goal as f32));
            } else if to_beat.is_none_or(|best| goal > best) {
                record = Some((id, goal));
            }
        }
        if let Some((id, goal)) = record {
            self.plan = Some(Plan { steps: pass.line_to(id, machine)?, goal, is_best: goal >= self.ceiling });
        }
        Ok(())
    }

    fn rank(
        &mut self,
        pass: &mut Pass,
        machine: &mut Machine,
        layer: &mut [(u32, f32)],
        allowance: Allowance,
        random: &mut Random,
    ) -> Answer {
        let (game, lanes) = (machine.game().clone(), machine.lane_count());
        let mut states = vec![State::default(); lanes.min(layer.len())];
        for batch in layer.chunks_mut(states.len()) {
            self.check(machine, allowance)?;
            states.iter_mut().zip(&*batch).for_each(|(state, (id, _))| state.set_words(pass.seen.words(*id)));
            if pass.guide == Guide::Novelty {
                for (state, (_, rank)) in states.iter().zip(batch) {
                    *rank += pass.novelty(&game, state) * (1.0 + 0.01 * fraction(random) as f32);
                }
                continue;
            }
            let starts: Vec<_> = states[..batch.len()].iter().collect();
            machine.playouts(
                &starts,
                if lanes > 1 { 8 } else { 1 },
                PLAYOUT_LIMIT,
                random,
                &mut self.scores,
            )?;
            (self.work, self.playouts) =
                (self.work + self.scores.steps, self.playouts + self.scores.each * starts.len());
            for ((_, rank), sums) in batch.iter_mut().zip(self.scores.sums.chunks_exact(game.roles().len())) {
                *rank = (sums[self.role.index()] / self.scores.each as f64 + 0.001 * fraction(random)) as f32;
            }
            if pass.guide == Guide::Endurance {
                let mut turns = vec![Turn::default(); starts.len()];
                machine.inspect_all(&starts, &mut turns, false)?;
                batch
                    .iter_mut()
                    .zip(turns)
                    .for_each(|((_, rank), turn)| *rank += 0.01 * turn.joint_count() as f32);
            }
        }
        Ok(())
    }
}

impl Pass {
    /// From 0 to 1. Each state asked about makes its facts less novel for the next.
    fn novelty(&mut self, game: &Game, state: &State) -> f32 {
        let mut sum = 0.0;
        game.for_each_fact_key(state, |key| {
            self.fact_counts.resize(self.fact_counts.len().max(key + 1), 0.0);
            self.fact_counts[key] += 1.0;
            sum += 1.0 / self.fact_counts[key];
        });
        sum / (1.0 + sum)
    }

    fn line_to(&self, mut id: u32, machine: &mut Machine) -> Answer<Vec<(State, JointMove)>> {
        let mut steps = Vec::new();
        while let (parent, joint) = self.links[id as usize]
            && parent != NO_PARENT
        {
            let mut state = State::default();
            state.set_words(self.seen.words(parent));
            let moves = machine.turn(&state)?.joint(joint as usize);
            steps.push((state, moves));
            id = parent;
        }
        steps.reverse();
        Ok(steps)
    }
}

impl Search for Puzzle {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        allowance: Allowance,
        random: &mut Random,
    ) -> Answer {
        self.follow(state);
        self.playouts = 0;
        self.effort.iter_mut().for_each(|(_, width, work)| (*width, *work) = ((*width / 16).max(1), 0));
        while self.plan.as_ref().is_none_or(|plan| !plan.is_best) {
            let turn = (0..self.effort.len()).min_by_key(|&place| self.effort[place].2).unwrap_or(0);
            let (guide, width, _) = self.effort[turn];
            let (seen, links, fact_counts) = Default::default();
            let mut pass = Pass { guide, width, seen, links, fact_counts, is_exhaustive: true };
            self.work = 1;
            let outcome = self.run(&mut pass, machine, state, allowance, random);
            let (width, is_exhaustive) = (pass.width, pass.is_exhaustive);
            if pass.links.len() > 1 << 16 {
                discard(pass);
            }
            outcome?;
            self.effort[turn] = (guide, (3 * width).max(1), self.effort[turn].2 + self.work);
            if is_exhaustive {
                // Without a plan, no ending can be reached.
                self.plan.iter_mut().for_each(|plan| plan.is_best = true);
                break;
            }
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.playouts
    }

    fn opinions(&self, _: Role) -> Vec<Opinion> {
        let opinion = |plan: &Plan| {
            let moves = &plan.steps.first()?.1;
            let action = moves[if moves.len() > 1 { self.role.index() } else { 0 }];
            Some(Opinion { action, visits: 1.0, value: plan.goal, is_proved: plan.is_best })
        };
        self.plan.as_ref().and_then(opinion).into_iter().collect()
    }
}
