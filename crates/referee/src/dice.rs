//! All that is random in a match: the players' seeds, chance, and the moves that replace errors.

use std::fmt;

use anygame_engine::random::{Random, below};
use rand_chacha::ChaCha20Rng;
use rand_core::{RngCore, SeedableRng};

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the system gives no random numbers: {0}")]
pub struct NoEntropy(getrandom::Error);

/// 256 random bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Secret(pub [u8; 32]);

impl Secret {
    pub fn fresh() -> Result<Self, NoEntropy> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(NoEntropy)?;
        Ok(Self(bytes))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// A seed for when the user gives none. It is small enough to type again, and so too small for dice.
pub fn fresh_seed() -> u64 {
    getrandom::u32().unwrap_or_else(|_| std::process::id()).into()
}

pub struct Dice {
    seeded: Random,
    secret: Option<Secret>,
}

impl Dice {
    pub fn new(seed: u64, secret: Option<Secret>) -> Self {
        Self { seeded: Random::seed_from_u64(seed), secret }
    }

    pub fn player_seed(&mut self) -> u64 {
        self.seeded.next_u64()
    }

    /// Which of `count` moves replaces an error.
    pub fn substitute(&mut self, count: usize) -> usize {
        below(&mut self.seeded, count)
    }

    /// Which of `count` moves chance makes. With a secret, each step has its own stream of a cipher,
    /// so no roll tells of another, and taking a move back does not roll again.
    pub fn roll(&mut self, step: usize, count: usize) -> usize {
        let Some(Secret(key)) = self.secret else { return below(&mut self.seeded, count) };
        let mut cipher = ChaCha20Rng::from_seed(key);
        cipher.set_stream(step as u64);
        below(&mut Random::from_rng(&mut cipher), count)
    }
}
