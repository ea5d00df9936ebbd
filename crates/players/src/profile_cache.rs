//! Keeps a game's profile and its solved strategy from one match to the next, for any number of players.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::Game;
use parking_lot::Mutex;

use crate::hidden::solve::{SolveLimits, solve_hidden};
use crate::hidden::strategy::Strategy;
use crate::limits::Limits;
use crate::profile::GameProfile;
use crate::search::SearchResult;
use crate::solve::unsolved::Unsolved;

/// Of the exploitability at which a player stops solving, and at which it prefers the result to searching.
const TARGET: f64 = 0.003;
const GOOD_ENOUGH: f64 = 0.3;

/// The last try at solving a game with hidden information.
struct Attempt {
    game: Game,
    strategy: Option<Arc<Strategy>>,
    /// The time that it had, if that is what stopped it.
    cut_short_at: Option<Duration>,
}

#[derive(Default)]
pub struct ProfileCache {
    /// The last one that was complete.
    known: Mutex<Option<Arc<GameProfile>>>,
    measuring: Mutex<()>,
    solved: Mutex<Option<Attempt>>,
}

impl ProfileCache {
    /// A strategy for all roles, if the game is small enough to solve within the limits.
    pub(crate) fn strategy(&self, game: &Game, limits: Limits<'_>, memory: usize) -> Option<Arc<Strategy>> {
        let time = limits.stop_at.saturating_duration_since(Instant::now());
        let known = self.solved.lock().as_ref().filter(|known| known.game.is_same(game)).map(|known| {
            (known.strategy.clone(), known.cut_short_at.is_some_and(|before| time > 2 * before))
        });
        let (known, is_worth_trying) = known.unwrap_or((None, true));
        let Some(_turn) = self.measuring.try_lock().filter(|_| is_worth_trying) else { return known };
        let limits = SolveLimits { limits, memory, exploitability: TARGET };
        let solution = solve_hidden(game, limits, |_| ()).ok()?;
        let is_good = solution.exploitability.is_some_and(|exploitability| exploitability <= GOOD_ENOUGH);
        let strategy = solution.strategy.filter(|_| is_good).map(Arc::new).or(known);
        let cut_short_at = matches!(solution.unsolved, Some(Unsolved::OutOfTime)).then_some(time);
        *self.solved.lock() = Some(Attempt { game: game.clone(), strategy: strategy.clone(), cut_short_at });
        strategy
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
