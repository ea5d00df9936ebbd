//! Static evaluation: a position's score without search.

use std::sync::Arc;

use anygame_engine::{Role, State, Turn};

use super::score::BoundedScore;
use crate::profile::GameProfile;

pub struct Evaluator {
    profile: Arc<GameProfile>,
    role: Role,
    /// What is known of any state before it is evaluated.
    pub unknown: BoundedScore,
    /// Whether an ending's goals had another sum than the profile's, on which `unknown` relies.
    pub has_seen_other_sum: bool,
}

impl Evaluator {
    pub fn new(profile: Arc<GameProfile>, role: Role) -> Self {
        let game = &profile.game;
        let opponents = game.roles().filter(|&other| other != role);
        let their_ceiling: f64 = opponents.map(|other| game.goal_ceiling(other)).sum();
        let floor = profile.constant_sum.map_or(f64::NEG_INFINITY, |sum| sum - their_ceiling);
        let unknown = BoundedScore { value: 0.0, low: floor as f32, high: game.goal_ceiling(role) as f32 };
        Self { profile, role, unknown, has_seen_other_sum: false }
    }

    /// The role's goal at an ending, and elsewhere the value function's estimate of it.
    pub fn evaluate(&mut self, state: &State, turn: &Turn) -> BoundedScore {
        if turn.ending.is_some() {
            self.has_seen_other_sum |= self.profile.constant_sum != Some(turn.goals.iter().sum());
            return BoundedScore::exactly(turn.goals[self.role.index()] as f32);
        }
        let value = self.profile.model.cautious_value(&self.profile.game, state, self.role.index());
        BoundedScore { value, ..self.unknown }
    }
}
