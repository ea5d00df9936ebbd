//! A value function: a logistic model of each role's goal, with one weight for each fact.

use anygame_engine::random::{Random, fraction};
use anygame_engine::{Game, State};
use rand_core::SeedableRng;

const LEARNING_RATE: f32 = 0.15;
/// The model's range is wider than the goals' by this share on each side, which keeps the weights finite.
const HEADROOM: f32 = 0.05;
/// The share of itself by which a seed may change a weight.
const JITTER: f32 = 0.05;

/// A state to learn from.
pub struct Example<'a> {
    pub state: &'a State,
    /// By role, the mean goal of some playouts.
    pub goals: &'a [f32],
}

#[derive(Clone)]
pub struct ValueModel {
    /// The lowest and highest goals that were seen.
    low: f32,
    high: f32,
    /// By role: the bias, then a weight for each fact's key.
    weights: Vec<Vec<f32>>,
}

impl ValueModel {
    pub fn new(roles: usize, low: f32, high: f32) -> Self {
        // Even if all goals seen were the same, an open position must seem better than a sure loss.
        let high = if high > low { high } else { low + 1.0 };
        Self { low, high, weights: vec![vec![0.0]; roles] }
    }

    /// Changes each weight a little, so that the seed decides between positions of nearly the same value.
    pub fn jitter(&mut self, seed: u64) {
        for weight in self.weights.iter_mut().flatten() {
            // The noise goes by the weight and not by its place, as facts' keys differ from run to run.
            let mut random = Random::seed_from_u64(seed ^ u64::from(weight.to_bits()));
            *weight *= 1.0 + JITTER * (2.0 * fraction(&mut random) as f32 - 1.0);
        }
    }

    /// From 0 to 1.
    #[inline]
    fn output(&self, game: &Game, state: &State, role: usize) -> f32 {
        let weights = &self.weights[role];
        let mut sum = weights[0];
        game.for_each_fact_key(state, |key| sum += weights.get(key + 1).copied().unwrap_or(0.0));
        // Not `exp`, whose last bit differs between systems: a seed must give the same match on all.
        0.5 + 0.5 * sum / (1.0 + sum * sum).sqrt()
    }

    /// The goal that the role can expect.
    pub fn value(&self, game: &Game, state: &State, role: usize) -> f32 {
        let share = self.output(game, state, role) * (1.0 + 2.0 * HEADROOM) - HEADROOM;
        self.low + (self.high - self.low) * share
    }

    /// Ranks states as `value` does, but is strictly between the extreme goals, so that a real win
    /// beats any estimate.
    #[inline]
    pub fn cautious_value(&self, game: &Game, state: &State, role: usize) -> f32 {
        let value = self.value(game, state, role);
        let span = self.high - self.low;
        let limited = value.clamp(self.low + 0.01 * span, self.high - 0.01 * span);
        limited + (value - limited) * 0.1
    }

    /// One pass of AdaGrad. `squares` has its sums of squared gradients, by role and weight.
    pub fn fit(&mut self, game: &Game, examples: &[Example<'_>], squares: &mut Vec<Vec<f32>>) {
        let span = (self.high - self.low).max(f32::MIN_POSITIVE);
        squares.resize(self.weights.len(), Vec::new());
        for &Example { state, goals } in examples {
            for (role, (&goal, squares)) in goals.iter().zip(squares.iter_mut()).enumerate() {
                let target = ((goal - self.low) / span + HEADROOM) / (1.0 + 2.0 * HEADROOM);
                let error = target - self.output(game, state, role);
                let weights = &mut self.weights[role];
                let mut adjust = |place: usize| {
                    if place >= squares.len() {
                        weights.resize(place + 1, 0.0);
                        squares.resize(place + 1, 0.5);
                    }
                    squares[place] += error * error;
                    weights[place] += LEARNING_RATE * error / squares[place].sqrt();
                };
                adjust(0);
                game.for_each_fact_key(state, |key| adjust(key + 1));
            }
        }
    }
}
