//! The player that picks any legal move.

use std::time::Instant;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, Move, Role, State};
use rand_core::SeedableRng;

use crate::player::{Player, PlayerError};

pub struct RandomPlayer {
    random: Random,
}

impl Default for RandomPlayer {
    fn default() -> Self {
        Self { random: Random::seed_from_u64(0) }
    }
}

impl Player for RandomPlayer {
    fn start(&mut self, _: &Game, _: Role, seed: u64, _: Instant) -> Result<(), PlayerError> {
        self.random = Random::seed_from_u64(seed);
        Ok(())
    }

    fn choose(&mut self, _: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        Ok(legal[below(&mut self.random, legal.len())])
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn choose_unseen(&mut self, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        Ok(legal[below(&mut self.random, legal.len())])
    }
}
