//! One beam search: breadth first, keeping only the best positions of each layer.

use anygame_engine::random::Random;
use anygame_engine::{MAX_STEPS, Machine, Role, State, Turn};

use super::ranking::{Candidate, Heuristic, Ranker};
use super::tree::{LineStep, Link, Tree};
use crate::limits::Limits;
use crate::search::SearchResult;
use crate::successors::{BATCH, Step, Successors};

/// A line of play to an ending.
pub struct Plan {
    pub steps: Vec<LineStep>,
    pub goal: f64,
    pub is_optimal: bool,
}

/// What the passes have found so far, which stands even if one is interrupted.
#[derive(Default)]
pub struct Progress {
    pub plan: Option<Plan>,
    /// Each position made counts as one too.
    pub playouts: usize,
}

impl Progress {
    pub fn is_solved(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.is_optimal)
    }
}

/// Why a pass ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PassEnd {
    /// It reached the highest goal or saw every position, so no pass can do better.
    Proved,
    /// It left positions out.
    Incomplete,
    OutOfMemory,
}

pub struct Pass<'a> {
    pub machine: &'a mut Machine,
    pub limits: Limits<'a>,
    pub role: Role,
    pub memory: usize,
    pub width: usize,
    pub ranker: Ranker,
    pub tree: Tree,
    /// The steps from the root to the layer that is being made.
    pub depth: usize,
    /// In steps of a playout.
    pub work: u64,
    /// Scratch space.
    pub successors: &'a mut Successors,
    pub progress: &'a mut Progress,
}

/// The best ending in a batch.
#[derive(Clone, Copy)]
struct Record {
    id: u32,
    goal: f64,
}

impl Pass<'_> {
    pub fn run(&mut self, root: &State, random: &mut Random) -> SearchResult<PassEnd> {
        self.tree.insert(root, Link::ROOT);
        let mut layer = vec![Candidate { id: 0, rank: 0.0 }];
        let mut has_pruned = false;
        let mut states = vec![State::default(); BATCH];
        let mut turns = vec![Turn::default(); BATCH];
        for depth in 1..=MAX_STEPS {
            self.depth = depth;

            // 1. Expand the layer, a batch of parents at a time.
            let mut next = Vec::new();
            for parents in layer.chunks(BATCH) {
                let states = self.load(parents, &mut states);
                self.machine.inspect_all(&states.iter().collect::<Vec<_>>(), &mut turns, false)?;
                self.expand(parents, states, &turns, &mut next)?;
                if self.progress.is_solved() {
                    return Ok(PassEnd::Proved);
                } else if self.tree.bytes() > self.memory / 2 {
                    return Ok(PassEnd::OutOfMemory);
                }
            }

            // 2. Prune the next one to the width of the beam.
            if next.len() > self.width {
                has_pruned = true;
                self.prune(&mut next, random)?;
            }
            if next.is_empty() {
                return Ok(if has_pruned { PassEnd::Incomplete } else { PassEnd::Proved });
            }
            layer = next;
        }
        Ok(PassEnd::Incomplete)
    }

    fn check_limits(&self) -> SearchResult {
        if self.limits.are_reached(self.progress.playouts) { Err(self.machine.interrupted()) } else { Ok(()) }
    }

    /// The candidates' states, copied into `buffer`.
    fn load<'s>(&self, candidates: &[Candidate], buffer: &'s mut [State]) -> &'s [State] {
        for (state, candidate) in buffer.iter_mut().zip(candidates) {
            state.set_words(self.tree.words(candidate.id));
        }
        &buffer[..candidates.len()]
    }

    /// Makes every step from these parents, a batch at a time, unless the game is solved first.
    fn expand(
        &mut self,
        parents: &[Candidate],
        states: &[State],
        turns: &[Turn],
        next: &mut Vec<Candidate>,
    ) -> SearchResult {
        let mut steps = Vec::with_capacity(BATCH);
        let mut links = Vec::with_capacity(BATCH);
        let mut pending =
            (0..parents.len()).flat_map(|at| (0..turns[at].joint_count()).map(move |joint| (at, joint)));
        while !self.progress.is_solved() {
            steps.clear();
            links.clear();
            for (at, joint) in pending.by_ref().take(BATCH) {
                steps.push(Step { state: &states[at], moves: turns[at].joint(joint) });
                links.push(Link { parent: parents[at].id, joint: joint as u32 });
            }
            if steps.is_empty() {
                break;
            }
            self.check_limits()?;
            self.make_steps(&steps, &links, next)?;
        }
        Ok(())
    }

    /// New live positions join `next` with their goals; endings may become the plan.
    fn make_steps(&mut self, steps: &[Step<'_>], links: &[Link], next: &mut Vec<Candidate>) -> SearchResult {
        let first_id = self.tree.len() as u32;
        let lanes = self.machine.lane_count();
        let wants_goals = self.ranker.heuristic == Heuristic::Novelty && lanes > 1;
        self.successors.advance(self.machine, steps)?;
        self.successors.retain(|place, state| self.tree.insert(state, links[place]));
        self.successors.inspect(self.machine, wants_goals)?;
        self.work += 4 * lanes.isqrt() as u64 * steps.len() as u64;
        self.progress.playouts += steps.len();

        let beats_plan = |goal: f64| {
            let is_shorter = |plan: &Plan| goal == plan.goal && self.depth < plan.steps.len();
            self.progress.plan.as_ref().is_none_or(|plan| goal > plan.goal || is_shorter(plan))
        };
        let mut record: Option<Record> = None;
        for (id, turn) in (first_id..).zip(self.successors.turns()) {
            let goal = turn.goals.get(self.role.index()).copied().unwrap_or(0.0);
            if turn.ending.is_none() {
                next.push(Candidate { id, rank: goal as f32 });
            } else if record.map_or_else(|| beats_plan(goal), |record| goal > record.goal) {
                record = Some(Record { id, goal });
            }
        }
        if let Some(Record { id, goal }) = record {
            let steps = self.tree.line_to(id, self.machine)?;
            let is_optimal = goal >= self.machine.game().goal_ceiling(self.role);
            self.progress.plan = Some(Plan { steps, goal, is_optimal });
        }
        Ok(())
    }

    fn prune(&mut self, layer: &mut Vec<Candidate>, random: &mut Random) -> SearchResult {
        let mut states = vec![State::default(); self.machine.lane_count().min(layer.len())];
        for batch in layer.chunks_mut(states.len()) {
            self.check_limits()?;
            let states = self.load(batch, &mut states);
            let cost = self.ranker.rank(self.machine, batch, states, random)?;
            self.work += cost.steps;
            self.progress.playouts += cost.playouts;
        }
        layer.select_nth_unstable_by(self.width, |a, b| b.rank.total_cmp(&a.rank));
        layer.truncate(self.width);
        Ok(())
    }
}
