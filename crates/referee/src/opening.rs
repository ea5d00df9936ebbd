//! Random first steps, so that players who always answer alike still play different matches.

use anygame_engine::JointMove;
use anygame_engine::random::{Random, below};
use rand_core::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::clock::Time;
use crate::error::MatchError;
use crate::state_machine::Match;
use crate::view::Viewer;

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
            let view = game_match.view(Viewer::Referee);
            let step = view.step();
            if view.is_over() {
                break;
            }
            let legal = view.waiting().iter().map(|&role| view.legal(role));
            let moves: JointMove = legal.map(|legal| legal[below(&mut random, legal.len())].action).collect();
            game_match.play_step(&moves)?;
            if game_match.view(Viewer::Referee).is_over() {
                return Ok(game_match.rewind(step, Time::ZERO)?);
            }
        }
        Ok(())
    }
}
