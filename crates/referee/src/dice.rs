//! All that is random in a match: the players' seeds, chance, and the moves that replace errors.

use std::fmt;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, Odds};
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

    fn of_seed(seed: u64) -> Self {
        Self(ChaCha20Rng::seed_from_u64(seed).get_seed())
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

/// The game as one match plays it: if it calls the built-in `random`, with values of that match's own.
pub fn salted(game: &Game, seed: u64, secret: Option<Secret>) -> Game {
    if game.random_call().is_none() {
        return game.clone();
    }
    // As many bits as JSON keeps, and never 0.
    game.salted(stream(secret.unwrap_or(Secret::of_seed(seed)), SALT_STREAM).next_u64() >> 11 | 1)
}

/// Each step has the stream of its number. These are beyond them.
const SALT_STREAM: u64 = u64::MAX;
const FIRST_SEED_STREAM: u64 = 1 << 62;
const FIRST_SUBSTITUTE_STREAM: u64 = 1 << 61;

/// Numbers from a cipher, so that no stream tells of another.
fn stream(Secret(key): Secret, number: u64) -> Random {
    let mut cipher = ChaCha20Rng::from_seed(key);
    cipher.set_stream(number);
    Random::from_rng(&mut cipher)
}

pub struct Dice {
    seeded: Random,
    secret: Option<Secret>,
    /// With hidden information all comes from the cipher, since a player's seed must not tell it the deal.
    is_hidden: bool,
}

impl Dice {
    pub fn new(seed: u64, secret: Option<Secret>, is_hidden: bool) -> Self {
        let secret = secret.or(is_hidden.then(|| Secret::of_seed(seed)));
        Self { seeded: Random::seed_from_u64(seed), secret, is_hidden }
    }

    fn with_stream<T>(&mut self, number: u64, is_secret: bool, draw: impl FnOnce(&mut Random) -> T) -> T {
        match self.secret.filter(|_| is_secret) {
            Some(secret) => draw(&mut stream(secret, number)),
            None => draw(&mut self.seeded),
        }
    }

    pub fn player_seed(&mut self, role: usize) -> u64 {
        self.with_stream(FIRST_SEED_STREAM + role as u64, self.is_hidden, Random::next_u64)
    }

    /// Which of `count` moves replaces an error.
    pub fn substitute(&mut self, step: usize, role: usize, count: usize) -> usize {
        let number = FIRST_SUBSTITUTE_STREAM + ((step as u64) << 8) + role as u64;
        self.with_stream(number, self.is_hidden, |random| below(random, count))
    }

    /// Which move chance makes. With a secret, taking a move back does not roll again.
    pub fn roll(&mut self, step: usize, odds: &Odds) -> usize {
        self.with_stream(step as u64, true, |random| odds.draw(random))
    }
}
