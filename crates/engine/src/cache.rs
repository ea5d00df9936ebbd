//! Loaded games by their rulesheets, so that each is parsed and compiled once.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anygame_rules::{Diagnostic, Dialect, Rules};
use lru::LruCache;
use parking_lot::Mutex;

use crate::budget::NoCircuit;
use crate::game::{CircuitOptions, Game};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Source {
    rulesheet: Arc<str>,
    dialect: Dialect,
}

/// A rulesheet, and as much of its game as has been asked for.
pub struct CachedGame {
    source: Source,
    data: Option<PathBuf>,
    interpreted: OnceLock<Result<Game, Diagnostic>>,
    grounding: OnceLock<Game>,
}

impl CachedGame {
    /// The game on the interpreter, which is ready at once.
    pub fn interpreted(&self) -> Result<&Game, Diagnostic> {
        self.interpreted.get_or_init(|| self.unshared()).as_ref().map_err(Clone::clone)
    }

    /// A copy with terms of its own, for questions whose terms should not stay in memory.
    pub fn unshared(&self) -> Result<Game, Diagnostic> {
        Game::interpreted(&Rules::parse_as(&self.source.rulesheet, self.source.dialect)?)
    }

    /// The game on the interpreter, while its circuit is built in the background.
    pub fn grounding(&self) -> Result<&Game, Diagnostic> {
        let game = self.interpreted()?;
        let options = || self.data.as_deref().map(CircuitOptions::cached_in).unwrap_or_default();
        Ok(self.grounding.get_or_init(|| game.grounding_in_background(options())))
    }

    /// Waits for the circuit. A game that gets none is given on the interpreter.
    pub fn compiled(&self) -> Result<Game, Diagnostic> {
        let grounding = self.grounding()?;
        loop {
            if let Some(outcome) = grounding.await_circuit(Instant::now() + Duration::from_secs(60)) {
                return Ok(outcome.unwrap_or_else(|_| grounding.without_circuit()));
            }
        }
    }

    /// Why the game got no circuit, if one was tried.
    pub fn circuit_failure(&self) -> Option<NoCircuit> {
        self.grounding.get()?.await_circuit(Instant::now())?.err()
    }
}

/// Keeps the games that were used last.
pub struct GameCache {
    games: Mutex<LruCache<Source, Arc<CachedGame>>>,
    /// Those whose circuits [`GameCache::grounding_within`] has ordered, until they are ready.
    groundings: Mutex<Vec<Game>>,
    data: Option<PathBuf>,
}

impl GameCache {
    pub fn new(capacity: usize) -> Self {
        let capacity = NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN);
        Self { games: Mutex::new(LruCache::new(capacity)), groundings: Mutex::default(), data: None }
    }

    /// Its circuits are also kept in this data folder.
    #[must_use]
    pub fn kept_in(self, data: Option<&Path>) -> Self {
        Self { data: data.map(Path::to_owned), ..self }
    }

    pub fn get(&self, rulesheet: &str) -> Arc<CachedGame> {
        self.get_as(rulesheet, Dialect::of(rulesheet))
    }

    pub fn get_as(&self, rulesheet: &str, dialect: Dialect) -> Arc<CachedGame> {
        let key = Source { rulesheet: rulesheet.into(), dialect };
        let mut games = self.games.lock();
        if let Some(known) = games.get(&key) {
            return Arc::clone(known);
        }
        let game = Arc::new(CachedGame {
            source: key.clone(),
            data: self.data.clone(),
            interpreted: OnceLock::new(),
            grounding: OnceLock::new(),
        });
        let evicted = games.push(key, Arc::clone(&game));
        // Freeing a large game takes a while, for which nobody else should wait.
        drop(games);
        drop(evicted);
        game
    }

    /// Like [`CachedGame::grounding`], but orders no circuit while `limit` others are being built.
    pub fn grounding_within(&self, cached: &CachedGame, limit: usize) -> Result<Game, Diagnostic> {
        let interpreted = cached.interpreted()?;
        let mut groundings = self.groundings.lock();
        groundings.retain(|game| game.await_circuit(Instant::now()).is_none());
        if cached.grounding.get().is_none() && groundings.len() < limit {
            groundings.push(cached.grounding()?.clone());
        }
        Ok(cached.grounding.get().unwrap_or(interpreted).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_is_loaded_once_until_others_displace_it() {
        let cache = GameCache::new(2);
        let load = |role: &str| cache.get(&format!("role({role})")).interpreted().unwrap().clone();
        let first = load("a");
        load("b");
        assert!(load("a").has_same_rules(&first));
        load("c");
        assert!(load("a").has_same_rules(&first));
        load("d");
        load("e");
        assert!(!load("a").has_same_rules(&first));
    }
}
