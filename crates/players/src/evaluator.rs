//! What the tree search and alpha-beta ask of whatever judges their positions: a network, or a function in Python.

use anygame_engine::{Role, State, Turn};
use serde::{Deserialize, Serialize};

use crate::math::{exp, sigmoid};
use crate::search::SearchResult;

/// The score that stands for a logit of 1.
pub const LOGIT_ONE: i32 = 1024;

/// The goals that a value of 0 and a value of 1 stand for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalRange {
    pub low: f32,
    pub high: f32,
    /// What an output is multiplied by to give a logit. It is below 1 where goals keep to a small part of their range,
    /// so that their differences are not lost in the rounding of the weights.
    pub slope: f32,
}

impl GoalRange {
    pub fn share(self, goal: f64) -> f32 {
        ((goal as f32 - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    pub fn goal(self, logit: i32) -> f32 {
        self.low + (self.high - self.low) * sigmoid(self.slope * logit as f32 / LOGIT_ONE as f32)
    }
}

/// A position in a batch. It is no ending.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    /// That of its batch.
    pub depth: usize,
    pub place: usize,
    pub state: &'a State,
    pub turn: &'a Turn,
    pub mover: Role,
}

/// A search announces a batch of positions, and then has those judged that it turns out to need. So an evaluator
/// may work on the whole batch at once, or on one position at a time.
///
/// Each depth has a batch of its own. One that is deeper than 0 follows from the position last judged at the depth above.
pub trait Evaluator: Send {
    fn goal_range(&self) -> GoalRange;

    /// Whether a batch costs little more than one position does.
    fn prefers_batches(&self) -> bool;

    fn announce(&mut self, depth: usize, states: &[State], turns: &[Turn]) -> SearchResult;

    /// Gives the mover's score. The next two are about the position that was last judged at its depth.
    fn judge(&mut self, position: Position<'_>) -> i32;

    /// Fills in the goal that each role can expect.
    fn goals(&self, position: Position<'_>, goals: &mut [f32]);

    /// Replaces `logits` by the policy's for each of a role's moves.
    fn policy(&self, position: Position<'_>, role: Role, logits: &mut Vec<i32>);
}

/// The probabilities that some logits stand for.
fn softmax(logits: &[i32]) -> impl Iterator<Item = f32> {
    let highest = logits.iter().copied().max().unwrap_or(0);
    let weight = move |&logit: &i32| exp((logit - highest) as f32 / LOGIT_ONE as f32);
    let total: f32 = logits.iter().map(weight).sum();
    logits.iter().map(move |logit| weight(logit) / total)
}

/// The goals and priors of a batch of positions, for a search that wants them all.
#[derive(Default)]
pub struct Judgements {
    role_count: usize,
    /// By position and role.
    goals: Vec<f32>,
    /// By position, seat and move.
    priors: Vec<f32>,
    /// By position, where its priors end.
    ends: Vec<usize>,
    logits: Vec<i32>,
}

impl Judgements {
    pub fn new(role_count: usize) -> Self {
        Self { role_count, ..Self::default() }
    }

    /// Judges the positions at these places in a batch, which are then numbered in that order.
    pub fn make(
        &mut self,
        evaluator: &mut (impl Evaluator + ?Sized),
        (states, turns): (&[State], &[Turn]),
        places: &[usize],
        wants_priors: bool,
    ) -> SearchResult {
        evaluator.announce(0, states, turns)?;
        self.goals.resize(places.len() * self.role_count, 0.0);
        self.priors.clear();
        self.ends.clear();
        for (&place, goals) in places.iter().zip(self.goals.chunks_exact_mut(self.role_count)) {
            let turn = &turns[place];
            let position = Position { depth: 0, place, state: &states[place], turn, mover: mover(turn) };
            evaluator.judge(position);
            evaluator.goals(position, goals);
            for (role, _) in turn.seats().filter(|_| wants_priors) {
                evaluator.policy(position, role, &mut self.logits);
                self.priors.extend(softmax(&self.logits));
            }
            self.ends.push(self.priors.len());
        }
        Ok(())
    }

    pub fn goals(&self, number: usize) -> &[f32] {
        &self.goals[number * self.role_count..][..self.role_count]
    }

    /// Seat by seat.
    pub fn priors(&self, number: usize) -> &[f32] {
        &self.priors[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }
}

/// The role from whose side a position is judged: the first that has a choice.
#[inline]
pub fn mover(turn: &Turn) -> Role {
    (if turn.seats().len() > 1 { turn.choosers().next() } else { None }).unwrap_or_else(|| turn.seat(0)).0
}
