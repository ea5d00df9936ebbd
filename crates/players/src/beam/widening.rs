//! Iterative widening over a portfolio of heuristics. None suits every game, so they share the work evenly.

use anygame_engine::random::Random;
use anygame_engine::{Machine, Role, State};

use super::pass::{Pass, PassEnd, Plan, Progress};
use super::ranking::{Heuristic, Ranker};
use super::target::Target;
use super::tree::Tree;
use crate::limits::Limits;
use crate::memory::drop_in_background;
use crate::proof::Proof;
use crate::search::{MoveStats, Search, SearchResult};
use crate::successors::Successors;

/// A tree with more positions than this is slow to free.
const LARGE_TREE: usize = 1 << 16;
/// The share of the time that is left that finding a target may take.
const TARGET_SHARE: f64 = 0.5;

/// How far one heuristic has got.
struct Effort {
    heuristic: Heuristic,
    /// Of its next pass.
    width: usize,
    /// For this move, in steps of a playout.
    work: u64,
}

pub struct BeamSearch {
    role: Role,
    memory: usize,
    portfolio: Vec<Effort>,
    /// For the present root, once it has been looked for.
    target: Option<Target>,
    progress: Progress,
    successors: Successors,
}

impl BeamSearch {
    pub fn new(role: Role, memory: usize) -> Self {
        let heuristics = [Heuristic::Playouts, Heuristic::Novelty, Heuristic::Mobility, Heuristic::Target];
        Self {
            role,
            memory,
            portfolio: heuristics.map(|heuristic| Effort { heuristic, width: 1, work: 0 }).into(),
            target: None,
            progress: Progress::default(),
            successors: Successors::default(),
        }
    }

    pub fn into_plan(self) -> Option<Plan> {
        self.progress.plan
    }

    /// Drops the part of the plan that has been played, or all of it if play has left it.
    fn follow_plan_to(&mut self, state: &State) {
        let Some(plan) = &mut self.progress.plan else { return };
        match plan.steps.iter().position(|step| step.state == *state) {
            Some(place) => drop(plan.steps.drain(..place)),
            None => self.progress.plan = None,
        }
    }

    /// Runs the heuristic that has had the least work, and widens its beam for the next time.
    fn run_pass(
        &mut self,
        machine: &mut Machine,
        root: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult<PassEnd> {
        let effort = self.portfolio.iter_mut().min_by_key(|effort| effort.work).expect("it is not empty");
        let needs_target = effort.heuristic == Heuristic::Target;
        if needs_target && self.target.is_none() {
            self.target = Target::find(machine, self.role, root, limits.with_time_share(TARGET_SHARE))?;
            if self.target.is_none() {
                self.portfolio.retain(|effort| effort.heuristic != Heuristic::Target);
                return Ok(PassEnd::Incomplete);
            }
        }
        let mut pass = Pass {
            machine,
            limits,
            role: self.role,
            memory: self.memory,
            width: effort.width,
            ranker: Ranker::new(effort.heuristic, self.role, self.target.clone().filter(|_| needs_target)),
            tree: Tree::default(),
            depth: 0,
            work: 1,
            successors: &mut self.successors,
            progress: &mut self.progress,
        };
        let outcome = pass.run(root, random);
        if pass.tree.len() > LARGE_TREE {
            drop_in_background(pass.tree);
        }
        let end = outcome?;
        if end == PassEnd::OutOfMemory {
            effort.width /= 4;
        }
        effort.width = (3 * effort.width).max(1);
        effort.work += pass.work;
        Ok(end)
    }
}

impl Search for BeamSearch {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        self.follow_plan_to(state);
        self.progress.playouts = 0;
        self.target = None;
        for effort in &mut self.portfolio {
            effort.width = (effort.width / 16).max(1);
            effort.work = 0;
        }
        while !self.progress.is_solved() {
            if self.run_pass(machine, state, limits, random)? == PassEnd::Proved {
                // Without a plan, no ending can be reached.
                if let Some(plan) = &mut self.progress.plan {
                    plan.is_optimal = true;
                }
                break;
            }
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.progress.playouts
    }

    fn move_stats(&self, _: Role) -> Vec<MoveStats> {
        let stats = |plan: &Plan| {
            let moves = &plan.steps.first()?.moves;
            let action = moves[if moves.len() > 1 { self.role.index() } else { 0 }];
            let steps = plan.steps.len().try_into().unwrap_or(u16::MAX);
            let proof = plan.is_optimal.then_some(Proof { steps, is_loss: false });
            Some(MoveStats { action, visits: 1.0, value: plan.goal, proof })
        };
        self.progress.plan.as_ref().and_then(stats).into_iter().collect()
    }
}
