//! Keeps a game's solved strategy from one match to the next, or the news that it has none.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::Game;
use parking_lot::Mutex;

use super::solve::{SolveLimits, solve_hidden};
use super::strategy::Strategy;
use crate::limits::Limits;
use crate::solve::unsolved::Unsolved;

/// The exploitability at which a player stops solving, and that at which it prefers the result to searching.
const TARGET: f64 = 0.003;
const GOOD_ENOUGH: f64 = 0.3;

#[derive(Clone, Debug)]
struct Attempt {
    game: Game,
    strategy: Option<Arc<Strategy>>,
    /// The time that it had, if that is what stopped it.
    cut_short_at: Option<Duration>,
}

#[derive(Debug, Default)]
pub struct StrategyCache {
    last: Mutex<Option<Attempt>>,
}

impl StrategyCache {
    /// A strategy for all roles, if the game is small enough. Solving is tried again only with far more time.
    pub fn get(&self, game: &Game, limits: Limits<'_>, memory: usize) -> Option<Arc<Strategy>> {
        let time = limits.stop_at.saturating_duration_since(Instant::now());
        let known = self.last.lock().clone().filter(|known| known.game.is_same(game));
        if let Some(known) =
            known.as_ref().filter(|known| known.cut_short_at.is_none_or(|before| time < 2 * before))
        {
            return known.strategy.clone();
        }
        let solution =
            solve_hidden(game, SolveLimits { limits, memory, exploitability: TARGET }, |_| ()).ok()?;
        let is_good = solution.exploitability.is_some_and(|exploitability| exploitability <= GOOD_ENOUGH);
        let strategy =
            solution.strategy.filter(|_| is_good).map(Arc::new).or(known.and_then(|known| known.strategy));
        // A search that its control has ended has not had its time.
        let spent = time.saturating_sub(limits.stop_at.saturating_duration_since(Instant::now()));
        let cut_short_at = matches!(solution.unsolved, Some(Unsolved::OutOfTime)).then_some(spent);
        *self.last.lock() = Some(Attempt { game: game.clone(), strategy: strategy.clone(), cut_short_at });
        strategy
    }
}
