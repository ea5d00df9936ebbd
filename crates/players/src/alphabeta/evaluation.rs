//! Static evaluation: a position's score without search.

use std::sync::Arc;

use anygame_engine::{Role, State, Turn};

use super::score::BoundedScore;
use crate::profile::GameProfile;
use crate::proof::{Proof, is_loss};
use crate::value::ValueModel;

/// Where the sum of the goals varies, a goal below half of this counts as a loss.
const USUAL_SUM: f64 = 100.0;

pub struct Evaluator {
    profile: Arc<GameProfile>,
    role: Role,
    /// A copy of the profile's, which other players share.
    pub model: ValueModel,
    /// What is known of any state before it is evaluated. Its floor is the goal that is left when the others
    /// have their highest, so they have no reason to look further.
    pub unknown: BoundedScore,
    /// Whether an ending's goals had another sum than the profile's, on which `unknown` relies.
    pub has_seen_other_sum: bool,
    /// Whether such an ending was at or below the floor, where it could close a proof.
    is_floor_refuted: bool,
}

impl Evaluator {
    pub fn new(profile: Arc<GameProfile>, role: Role) -> Self {
        let game = &profile.game;
        let opponents = game.roles().filter(|&other| other != role);
        let their_ceiling: f64 = opponents.map(|other| game.goal_ceiling(other)).sum();
        let ceiling = game.goal_ceiling(role);
        // A floor at the ceiling would make every score exact on the strength of the sample alone.
        let floor = profile.constant_sum.map(|sum| sum - their_ceiling).filter(|&floor| floor < ceiling);
        let low = floor.unwrap_or(f64::NEG_INFINITY) as f32;
        let unknown = BoundedScore::between(low, ceiling as f32);
        let model = profile.model.clone();
        Self { profile, role, model, unknown, has_seen_other_sum: false, is_floor_refuted: false }
    }

    /// Gives up the floor if an ending has refuted it. Returns whether it did, which voids earlier bounds.
    pub fn drop_refuted_floor(&mut self) -> bool {
        let is_refuted = std::mem::take(&mut self.is_floor_refuted);
        if is_refuted {
            self.unknown.low = f32::NEG_INFINITY;
        }
        is_refuted
    }

    /// How an exact score leads to its ending, for the role or else for the others.
    pub fn proof(&self, score: BoundedScore, is_min: bool) -> Proof {
        let own = f64::from(score.value);
        let theirs = self.profile.constant_sum.unwrap_or(USUAL_SUM) - own;
        let is_loss = if is_min { theirs < own } else { is_loss(own, theirs, self.unknown.high.into()) };
        let score = score.negated_if(is_min);
        Proof { steps: if is_loss { score.high_steps } else { score.low_steps }, is_loss }
    }

    /// The role's goal at an ending, and elsewhere the value function's estimate of it.
    pub fn evaluate(&mut self, state: &State, turn: &Turn) -> BoundedScore {
        if turn.ending.is_some() {
            let goal = turn.goals[self.role.index()] as f32;
            let has_other_sum = self.profile.constant_sum != Some(turn.goals.iter().sum());
            self.has_seen_other_sum |= has_other_sum;
            self.is_floor_refuted |= has_other_sum && goal <= self.unknown.low;
            return BoundedScore::exactly(goal);
        }
        let value = self.model.cautious_value(&self.profile.game, state, self.role.index());
        BoundedScore { value, ..self.unknown }
    }
}
