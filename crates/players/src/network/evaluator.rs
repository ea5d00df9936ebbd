//! Runs a network, in whole numbers, so that every kernel gives the same results.

use std::sync::Arc;

use anygame_engine::{Role, State, Turn};

use super::features::{BIAS_ROW, Features};
use super::row::{ACTIVATION_ONE, Row, WEIGHT_ONE};
use super::windows::MAX_WINDOWS;
use crate::evaluator::{Evaluator, GoalRange, LOGIT_ONE, Position};
use crate::search::SearchResult;

const _: () = assert!(ACTIVATION_ONE == LOGIT_ONE);

pub struct Network {
    pub features: Arc<Features>,
    pub goals: GoalRange,
    pub rows: Vec<Row<i16>>,
}

/// The hidden layer in one position, with what it was made from.
#[derive(Clone)]
struct Accumulator {
    /// Without the gates, which all change with the mover.
    sums: Row<i16>,
    hidden: Row<i16>,
    /// By window.
    patterns: Box<[u8]>,
    facts: Box<[u64]>,
}

impl Network {
    /// That of a position without facts.
    fn accumulator(&self) -> Accumulator {
        Accumulator {
            sums: self.rows[BIAS_ROW],
            hidden: Row::default(),
            patterns: vec![0; self.features.windows.all.len()].into(),
            facts: vec![0; self.features.facts.len().div_ceil(64)].into(),
        }
    }

    /// Makes `accumulator` that of the position, by what differs from `base`.
    #[inline(always)]
    fn update(&self, base: &Accumulator, accumulator: &mut Accumulator, position: Position<'_>) {
        let features = &*self.features;
        // The sums wrap, so that what is added and later taken away leaves no trace.
        let mut sums = base.sums;
        let mut changed_windows = [0_u64; MAX_WINDOWS / 64];
        accumulator.patterns.copy_from_slice(&base.patterns);
        let words = features.bits(position.state).iter().zip(&base.facts).zip(&mut accumulator.facts);
        for (word, ((&new, &old), kept)) in words.enumerate() {
            *kept = new;
            let mut changed = new ^ old;
            while changed != 0 {
                let bit = changed.trailing_zeros() as usize;
                changed &= changed - 1;
                let sign = 2 * (new >> bit & 1) as i16 - 1;
                let row = &self.rows[features.fact_row(64 * word + bit)];
                sums.combine(row, |sum, weight| sum.wrapping_add(weight.wrapping_mul(sign)));
                for digit in features.windows.digits(64 * word + bit) {
                    let pattern = &mut accumulator.patterns[usize::from(digit.window)];
                    *pattern = pattern.wrapping_add(digit.amount.wrapping_mul(sign as u8));
                    changed_windows[usize::from(digit.window / 64)] |= 1 << (digit.window % 64);
                }
            }
        }
        for (word, &(mut changed)) in changed_windows[..base.patterns.len().div_ceil(64)].iter().enumerate() {
            while changed != 0 {
                let window = 64 * word + changed.trailing_zeros() as usize;
                if window >= features.windows.feature_count() {
                    break;
                }
                changed &= changed - 1;
                let row = |of: &Accumulator| &self.rows[features.pattern_row(window, of.patterns[window])];
                sums.combine(row(base), i16::wrapping_sub);
                sums.combine(row(accumulator), i16::wrapping_add);
            }
        }
        accumulator.sums = sums;
        for &action in features.open_gates(position.turn, position.mover) {
            for action in features.actions_of(action).iter() {
                sums.combine(
                    &self.rows[features.gate_row(position.mover.index(), action)],
                    i16::wrapping_add,
                );
            }
        }
        accumulator.hidden = sums.activated();
    }

    #[inline(always)]
    fn output(&self, accumulator: &Accumulator, row: usize) -> i32 {
        accumulator.hidden.dot(&self.rows[row]) / i32::from(WEIGHT_ONE)
    }
}

/// Judges a position by how it differs from its parent, or at depth 0 from the one before.
pub struct NetworkEvaluator {
    network: Arc<Network>,
    /// One to spare, and then one for each depth.
    accumulators: Vec<Accumulator>,
}

impl NetworkEvaluator {
    pub fn new(network: Arc<Network>) -> Self {
        Self { accumulators: vec![network.accumulator(); 2], network }
    }
}

impl Evaluator for NetworkEvaluator {
    fn goal_range(&self) -> GoalRange {
        self.network.goals
    }

    fn prefers_batches(&self) -> bool {
        false
    }

    #[inline]
    fn announce(&mut self, depth: usize, _: &[State], _: &[Turn]) -> SearchResult {
        if self.accumulators.len() < depth + 2 {
            self.accumulators.resize(depth + 2, self.network.accumulator());
        }
        Ok(())
    }

    #[inline]
    fn judge(&mut self, position: Position<'_>) -> i32 {
        let Self { network, accumulators } = self;
        if position.depth == 0 {
            accumulators.swap(0, 1);
        }
        let (above, own) = accumulators.split_at_mut(position.depth + 1);
        let mover = position.mover.index();
        let mut score = 0;
        network.features.kernel.vectorised(
            #[inline(always)]
            || {
                network.update(&above[position.depth], &mut own[0], position);
                score = network.output(&own[0], network.features.value_row(mover, mover));
            },
        );
        score
    }

    fn goals(&self, position: Position<'_>, goals: &mut [f32]) {
        let Self { network, accumulators } = self;
        network.features.kernel.vectorised(
            #[inline(always)]
            || {
                for (role, goal) in goals.iter_mut().enumerate() {
                    let row = network.features.value_row(position.mover.index(), role);
                    *goal = network.goals.goal(network.output(&accumulators[position.depth + 1], row));
                }
            },
        );
    }

    #[inline]
    fn policy(&self, position: Position<'_>, role: Role, logits: &mut Vec<i32>) {
        let Self { network, accumulators } = self;
        let accumulator = &accumulators[position.depth + 1];
        let moves = position.turn.moves_of(role);
        let around = &network.rows[network.features.first_surroundings_row(role.index())..];
        logits.clear();
        logits.resize(moves.len(), 0);
        network.features.kernel.vectorised(
            #[inline(always)]
            || {
                for (logit, &action) in logits.iter_mut().zip(moves) {
                    for action in network.features.actions_of(action).iter() {
                        *logit +=
                            network.output(accumulator, network.features.policy_row(role.index(), action));
                        for lookup in network.features.surroundings.lookups(action) {
                            let (row, unit) = lookup.weight_of(&accumulator.patterns);
                            *logit += i32::from(around[row].0[unit]) * (LOGIT_ONE / i32::from(WEIGHT_ONE));
                        }
                    }
                }
            },
        );
    }
}
