//! The heuristics that choose which positions stay in the beam.

use anygame_engine::random::{Random, fraction};
use anygame_engine::{Game, Machine, Role, Scores, State, Turn};

use super::target::Target;
use crate::search::{PLAYOUT_LIMIT, SearchResult};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heuristic {
    /// Monte Carlo evaluation: the mean goal of playouts.
    Playouts,
    /// Playouts, and the number of moves left open: where a wrong move leads to a dead end,
    /// freedom is progress.
    Mobility,
    /// The goal as it stands, and then count-based novelty: facts that the pass has seldom seen. It costs
    /// no playouts.
    Novelty,
    /// Nearness to a [`Target`], and then novelty.
    Target,
}

/// A position that may join the beam.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub id: u32,
    /// At first, the goal as it stands.
    pub rank: f32,
}

/// What ranking some candidates took.
#[derive(Default)]
pub struct Cost {
    pub playouts: usize,
    /// In all the playouts together.
    pub steps: u64,
}

/// Applies one heuristic throughout a pass.
pub struct Ranker {
    pub heuristic: Heuristic,
    role: Role,
    target: Option<Target>,
    /// By fact's key, how many of the states ranked had it.
    fact_counts: Vec<f32>,
    scores: Scores,
}

impl Ranker {
    pub fn new(heuristic: Heuristic, role: Role, target: Option<Target>) -> Self {
        Self { heuristic, role, target, fact_counts: Vec::new(), scores: Scores::default() }
    }

    /// `states` are those of the candidates. A little noise breaks ties.
    pub fn rank(
        &mut self,
        machine: &mut Machine,
        candidates: &mut [Candidate],
        states: &[State],
        random: &mut Random,
    ) -> SearchResult<Cost> {
        if matches!(self.heuristic, Heuristic::Novelty | Heuristic::Target) {
            for (candidate, state) in candidates.iter_mut().zip(states) {
                candidate.rank =
                    self.target.as_ref().map_or(candidate.rank, |target| -(target.distance(state) as f32));
                candidate.rank +=
                    self.novelty(machine.game(), state) * (1.0 + 0.01 * fraction(random) as f32);
            }
            return Ok(Cost::default());
        }
        let starts: Vec<_> = states.iter().collect();
        let each = if machine.lane_count() > 1 { 8 } else { 1 };
        machine.playouts(&starts, each, PLAYOUT_LIMIT, random, &mut self.scores)?;
        let roles = machine.game().roles().len();
        for (candidate, sums) in candidates.iter_mut().zip(self.scores.sums.chunks_exact(roles)) {
            let mean = sums[self.role.index()] / self.scores.each as f64;
            candidate.rank = (mean + 0.001 * fraction(random)) as f32;
        }
        if self.heuristic == Heuristic::Mobility {
            let mut turns = vec![Turn::default(); starts.len()];
            machine.inspect_all(&starts, &mut turns, false)?;
            for (candidate, turn) in candidates.iter_mut().zip(turns) {
                candidate.rank += 0.01 * turn.joint_count() as f32;
            }
        }
        Ok(Cost { playouts: self.scores.each * starts.len(), steps: self.scores.steps })
    }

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
}
