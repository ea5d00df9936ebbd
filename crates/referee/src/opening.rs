//! Random first steps, so that players who always answer alike still play different matches.

use anygame_engine::JointMove;
use anygame_engine::random::Random;
use rand_core::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::error::MatchError;
use crate::state_machine::Match;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    pub steps: usize,
    pub seed: u64,
}

impl Opening {
    /// Stops short of a step that would end the match, which would leave the players nothing to show.
    pub fn play(self, game_match: &mut Match) -> Result<(), MatchError> {
        let mut random = Random::seed_from_u64(self.seed);
        for _ in 0..self.steps {
            let view = game_match.referee_view();
            let step = view.step();
            if view.is_over() {
                break;
            }
            let moves = view.waiting().into_iter().map(|role| view.random_move(role, &mut random));
            let moves = moves.collect::<Result<JointMove, _>>()?;
            game_match.play_step(&moves)?;
            if game_match.referee_view().is_over() {
                return Ok(game_match.rewind(step, Time::ZERO)?);
            }
        }
        Ok(())
    }
}
