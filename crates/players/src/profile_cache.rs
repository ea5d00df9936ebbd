//! Keeps a game's profile from one match to the next, for any number of players.

use std::sync::Arc;
use std::time::Instant;

use anygame_engine::Game;
use parking_lot::Mutex;

use crate::hidden::strategy_cache::StrategyCache;
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::SearchResult;

#[derive(Default)]
pub struct ProfileCache {
    /// The last one that was complete.
    known: Mutex<Option<Arc<GameProfile>>>,
    measuring: Mutex<()>,
    pub(crate) strategies: Arc<StrategyCache>,
}

impl ProfileCache {
    pub(crate) fn with_strategies(strategies: Arc<StrategyCache>) -> Self {
        Self { strategies, ..Self::default() }
    }

    /// One player measures at a time. Others neither wait nor slow it down, but do without meanwhile.
    pub(crate) fn get(&self, game: &Game, limits: Limits<'_>) -> SearchResult<Arc<GameProfile>> {
        if let Some(known) = self.known.lock().clone().filter(|known| known.game.is_same(game)) {
            return Ok(known);
        }
        let turn = self.measuring.try_lock();
        let limits = if turn.is_some() { limits } else { Limits { stop_at: Instant::now(), ..limits } };
        let profile = Arc::new(GameProfile::measure(&mut game.machine(), limits)?);
        if profile.is_complete {
            *self.known.lock() = Some(Arc::clone(&profile));
        }
        Ok(profile)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use anygame_rules::Rules;

    use super::*;

    #[test]
    fn a_game_is_measured_once_and_by_one_player_at_a_time() {
        let rules = Rules::parse(include_str!("../../../games/tictactoe/rules.hrf")).unwrap();
        let game = Game::interpreted(&rules).unwrap();
        let cache = ProfileCache::default();
        let get =
            || cache.get(&game, Limits::until(Instant::now() + Duration::from_secs(600), None)).unwrap();
        let other_player = cache.measuring.lock();
        assert!(!get().is_complete);
        drop(other_player);
        assert!(get().is_complete && Arc::ptr_eq(&get(), &get()));
    }
}
