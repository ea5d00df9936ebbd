//! Keeps what has been found out about a game from one match to the next, for any number of players.

use std::sync::Arc;
use std::time::Instant;

use anygame_engine::Game;
use parking_lot::Mutex;

use crate::hidden::strategy_cache::StrategyCache;
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::{Resources, SearchResult};
use crate::warm_up::WarmUps;

#[derive(Default)]
pub struct ProfileCache {
    /// The last one that was complete.
    known: Mutex<Option<Arc<GameProfile>>>,
    measuring: Mutex<()>,
    pub(crate) strategies: Arc<StrategyCache>,
    pub(crate) warm_ups: Arc<WarmUps>,
}

impl ProfileCache {
    pub(crate) fn sharing(strategies: &Arc<StrategyCache>, warm_ups: &Arc<WarmUps>) -> Self {
        Self { strategies: Arc::clone(strategies), warm_ups: Arc::clone(warm_ups), ..Self::default() }
    }

    /// Learns more of a game on this thread, as in a start clock. It keeps no examples, since a server has a cache for
    /// each of many games.
    pub fn learn(&self, game: &Game, memory: usize, limits: Limits<'_>, seed: u64) -> SearchResult {
        let outcome = self.warm_ups.learn(game, Resources::alone(memory), None, limits, seed);
        self.warm_ups.forget_examples();
        outcome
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
