//! Learning in the start clock, for a game that has no model. Each match goes on from what the last one learnt.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_engine::random::Random;
use parking_lot::Mutex;
use rand_core::SeedableRng;

use crate::approach::is_puzzle;
use crate::course::{Course, TrainingError};
use crate::limits::Limits;
use crate::mcts::rounds::Mcts;
use crate::model::file::Model;
use crate::model::key::rules_key;
use crate::search::{Resources, Search, SearchResult, unless_interrupted};

/// In less time a network learns too little to beat playouts.
const MIN_TIME: Duration = Duration::from_secs(2);
/// A clock that is longer than this means "no hurry".
const MAX_TIME: Duration = Duration::from_secs(180);
/// Whoever allows little time for a move wants quick matches, so learning takes no longer than this many moves may.
const MAX_MOVES: u32 = 100;
const GLANCE: Duration = Duration::from_millis(40);
const GLANCE_MEMORY: usize = 64 << 20;
/// Of the time. The rest is for the trial of approaches.
const TRAINING_SHARE: f64 = 0.85;
/// Kept back for making the model and the searches.
const FINISHING_TIME: Duration = Duration::from_millis(200);
const GAMES_KEPT: usize = 8;

/// What players have learnt, the latest last.
#[derive(Debug, Default)]
pub struct WarmUps(Mutex<Vec<Arc<Model>>>);

impl WarmUps {
    pub fn known(&self, game: &Game) -> Option<Arc<Model>> {
        let key = rules_key(game.rules());
        self.0.lock().iter().find(|model| model.description().rules_key == key).cloned()
    }

    /// Learns more of the game, if there is time and it needs that.
    pub fn learn(
        &self,
        game: &Game,
        Resources { threads, memory }: Resources,
        move_time: Option<Duration>,
        limits: Limits<'_>,
        seed: u64,
    ) -> SearchResult {
        let began = Instant::now();
        let clock = limits.stop_at.saturating_duration_since(began);
        let time = clock.min(MAX_TIME).min(move_time.map_or(clock, |time| time.saturating_mul(MAX_MOVES)));
        let known = self.known(game);
        if time < MIN_TIME
            || game.circuit_summary().is_none()
            || game.is_hidden()
            || is_puzzle(game)
            || (known.is_none() && is_small(game, limits)?)
        {
            return Ok(());
        }
        let limits = Limits { stop_at: began + time - FINISHING_TIME, ..limits };
        let mut course = match Course::new(game, known.as_deref(), threads, memory / 4, seed, limits) {
            Ok(course) => course,
            Err(TrainingError::Rules(error)) => return unless_interrupted::<()>(Err(error)).map(drop),
            Err(_) => return Ok(()),
        };
        course.train(limits.with_time_share(TRAINING_SHARE))?;
        let network = Arc::clone(course.network());
        course.choose_approach(&network, limits)?;
        course.description.experience = course.experience();
        if course.experience().steps > 0 {
            let learnt = Arc::new(Model::new(&network, course.description));
            let mut models = self.0.lock();
            models.retain(|model| model.description().rules_key != learnt.description().rules_key);
            models.push(learnt);
            let excess = models.len().saturating_sub(GAMES_KEPT);
            models.drain(..excess);
        }
        Ok(())
    }
}

/// Whether a search soon proves the game's value, or runs out of new positions.
pub fn is_small(game: &Game, limits: Limits<'_>) -> SearchResult<bool> {
    let random = &mut Random::seed_from_u64(0);
    let mut machine = game.machine();
    let state = machine.initial_state();
    let mut search = Mcts::new(game, GLANCE_MEMORY);
    let mut node_count = || {
        let limits = Limits { stop_at: limits.stop_at.min(Instant::now() + GLANCE), ..limits };
        machine.set_deadline(Some(limits.stop_at));
        let is_whole = unless_interrupted(search.search(&mut machine, &state, limits, random))?.is_some();
        SearchResult::Ok(is_whole.then(|| search.node_count()))
    };
    let [first, second] = [node_count()?, node_count()?];
    Ok(first.is_some() && first == second || search.root_value().is_some_and(|root| root.is_proved))
}

#[cfg(test)]
mod tests {
    use anygame_rules::Rules;

    use super::*;

    /// The matches of self-play that are known of the game after one more start clock.
    fn learn(warm_ups: &WarmUps, source: &str, move_time: Duration) -> Option<u64> {
        let game = Game::new(&Rules::parse(source).unwrap()).unwrap();
        let limits = Limits::until(Instant::now() + Duration::from_secs(100_000), None);
        warm_ups.learn(&game, Resources::alone(1 << 28), Some(move_time), limits, 1).unwrap();
        warm_ups.known(&game).map(|model| model.description().experience.matches)
    }

    #[test]
    fn each_start_clock_goes_on_from_the_last_unless_moves_are_to_be_quick() {
        let source = include_str!("../../../games/connectfour/rules.hrf");
        let warm_ups = WarmUps::default();
        let enough = MIN_TIME / MAX_MOVES;
        assert_eq!(learn(&warm_ups, source, enough / 2), None);
        let first = (0..10).find_map(|_| learn(&warm_ups, source, enough));
        assert!(first.is_some());
        assert_eq!(learn(&warm_ups, source, enough / 2), first);
        assert!((0..10).any(|_| learn(&warm_ups, source, enough) > first));
    }
}
