//! Runs a network, in whole numbers, so that every kernel gives the same results.

use std::sync::Arc;

use anygame_engine::{Move, Role, State, Turn};
use serde::{Deserialize, Serialize};

use super::features::{BIAS_ROW, Features, MAX_WINDOWS, mover};
use super::row::{ACTIVATION_ONE, Row, WEIGHT_ONE};
use crate::math::{exp, sigmoid};

/// The output that stands for a logit of 1.
pub const LOGIT_ONE: i32 = ACTIVATION_ONE;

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

pub struct Network {
    pub features: Arc<Features>,
    pub goals: GoalRange,
    pub rows: Vec<Row<i16>>,
}

/// The hidden layer in one position, with what it was made from.
#[derive(Clone)]
pub struct Accumulator {
    sums: Row<i16>,
    /// By window.
    patterns: [u8; MAX_WINDOWS],
    facts: Vec<u64>,
}

impl Network {
    /// That of a position without facts.
    pub fn accumulator(&self) -> Accumulator {
        let facts = vec![0; self.features.facts.len().div_ceil(64)];
        Accumulator { sums: self.rows[BIAS_ROW], patterns: [0; MAX_WINDOWS], facts }
    }

    /// Makes `accumulator` that of `state`, by what differs from `base`. Gives the logit of the mover's value.
    #[inline]
    pub fn update(
        &self,
        base: &Accumulator,
        accumulator: &mut Accumulator,
        state: &State,
        mover: Role,
    ) -> i32 {
        let features = &*self.features;
        let mut logit = 0;
        features.kernel.vectorised(
            #[inline(always)]
            || {
                // The sums wrap, so that what is added and later taken away leaves no trace.
                let mut sums = base.sums;
                let mut changed_windows = [0_u64; MAX_WINDOWS / 64];
                accumulator.patterns = base.patterns;
                let words = features.bits(state).iter().zip(&base.facts).zip(&mut accumulator.facts);
                for (word, ((&new, &old), kept)) in words.enumerate() {
                    *kept = new;
                    let mut changed = new ^ old;
                    while changed != 0 {
                        let bit = changed.trailing_zeros() as usize;
                        changed &= changed - 1;
                        let sign = 2 * (new >> bit & 1) as i16 - 1;
                        let row = &self.rows[features.fact_row(64 * word + bit)];
                        sums.combine(row, |sum, weight| sum.wrapping_add(weight.wrapping_mul(sign)));
                        for digit in features.digits(64 * word + bit) {
                            let pattern = &mut accumulator.patterns[usize::from(digit.window)];
                            *pattern = pattern.wrapping_add(digit.amount.wrapping_mul(sign as u8));
                            changed_windows[usize::from(digit.window / 64)] |= 1 << (digit.window % 64);
                        }
                    }
                }
                for (word, mut changed) in changed_windows.into_iter().enumerate() {
                    while changed != 0 {
                        let window = 64 * word + changed.trailing_zeros() as usize;
                        changed &= changed - 1;
                        let row =
                            |of: &Accumulator| &self.rows[features.pattern_row(window, of.patterns[window])];
                        sums.combine(row(base), i16::wrapping_sub);
                        sums.combine(row(accumulator), i16::wrapping_add);
                    }
                }
                accumulator.sums = sums;
                logit = self.output(&sums.activated(), features.value_row(mover.index(), mover.index()));
            },
        );
        logit
    }

    #[inline(always)]
    fn output(&self, hidden: &Row<i16>, row: usize) -> i32 {
        hidden.dot(&self.rows[row]) / i32::from(WEIGHT_ONE)
    }

    /// Replaces `logits` by the policy's for each of a role's moves.
    #[inline]
    pub fn policy(&self, accumulator: &Accumulator, role: Role, moves: &[Move], logits: &mut Vec<i32>) {
        let features = &*self.features;
        logits.clear();
        logits.resize(moves.len(), 0);
        features.kernel.vectorised(
            #[inline(always)]
            || {
                let hidden = accumulator.sums.activated();
                for (logit, &action) in logits.iter_mut().zip(moves) {
                    for action in features.actions_of(action).iter() {
                        *logit += self.output(&hidden, features.policy_row(role.index(), action));
                    }
                }
            },
        );
    }
}

/// Judges positions that come in any order, each by how it differs from the one before.
pub struct Guide {
    network: Arc<Network>,
    latest: Box<Accumulator>,
    spare: Box<Accumulator>,
    logits: Vec<i32>,
}

impl Guide {
    pub fn new(network: Arc<Network>) -> Self {
        let latest = Box::new(network.accumulator());
        Self { spare: latest.clone(), latest, network, logits: Vec::new() }
    }

    /// Fills in the goal that each role can expect in a position that is no ending.
    pub fn judge(&mut self, state: &State, turn: &Turn, goals: &mut [f32]) {
        let Self { network, latest, spare, .. } = self;
        let mover = mover(turn);
        network.update(latest, spare, state, mover);
        std::mem::swap(latest, spare);
        network.features.kernel.vectorised(
            #[inline(always)]
            || {
                let hidden = latest.sums.activated();
                for (role, goal) in goals.iter_mut().enumerate() {
                    *goal = network
                        .goals
                        .goal(network.output(&hidden, network.features.value_row(mover.index(), role)));
                }
            },
        );
    }

    /// The probability of each of a role's moves in the position that was last judged.
    pub fn priors(&mut self, role: Role, moves: &[Move]) -> impl Iterator<Item = f32> {
        self.network.policy(&self.latest, role, moves, &mut self.logits);
        let highest = self.logits.iter().copied().max().unwrap_or(0);
        let weight = move |&logit: &i32| exp((logit - highest) as f32 / LOGIT_ONE as f32);
        let total: f32 = self.logits.iter().map(weight).sum();
        self.logits.iter().map(move |logit| weight(logit) / total)
    }
}
