//! Learning in the start clock, for a game that has no model. Each match goes on from what the last one learnt.

use std::fmt;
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
use crate::memory::drop_in_background;
use crate::model::file::{Description, Model};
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
/// The examples may take one part in so many of a player's memory.
const MEMORY_PARTS: usize = 4;

/// What players have learnt.
#[derive(Default)]
pub struct WarmUps(Mutex<Learnt>);

#[derive(Default)]
struct Learnt {
    /// The latest last.
    models: Vec<Arc<Model>>,
    /// That of the latest model, and what it was given. Going on from a model alone means playing for new examples
    /// before any can be fitted, which soon takes all of a start clock.
    course: Option<(Course, Resources)>,
}

impl fmt::Debug for WarmUps {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WarmUps").finish_non_exhaustive()
    }
}

impl WarmUps {
    pub fn known(&self, game: &Game) -> Option<Arc<Model>> {
        let key = rules_key(game.rules());
        self.0.lock().models.iter().find(|model| model.description().rules_key == key).cloned()
    }

    /// What the kept examples leave for a search.
    pub fn spare(&self, resources: Resources) -> Resources {
        let taken = self.0.lock().course.as_ref().map_or(0, |_| resources.memory / MEMORY_PARTS);
        Resources { memory: resources.memory - taken, ..resources }
    }

    /// Frees their memory, and keeps the models.
    pub fn forget_examples(&self) {
        drop_in_background(self.0.lock().course.take());
    }

    /// Takes the kept course if it can go on, and otherwise drops it to make room for another.
    fn resume(&self, game: &Game, resources: Resources) -> Option<Course> {
        let (course, given) = self.0.lock().course.take()?;
        if given == resources && course.description.rules_key == rules_key(game.rules()) {
            return Some(course);
        }
        drop_in_background(course);
        None
    }

    fn keep(&self, course: Course, resources: Resources) {
        let description = Description { experience: course.experience(), ..course.description.clone() };
        let model = Arc::new(Model::new(course.network(), description));
        let learnt = &mut *self.0.lock();
        learnt.models.retain(|other| other.description().rules_key != model.description().rules_key);
        learnt.models.push(model);
        learnt.models.drain(..learnt.models.len().saturating_sub(GAMES_KEPT));
        if let Some(other_players) = learnt.course.replace((course, resources)) {
            drop_in_background(other_players);
        }
    }

    /// Learns more of the game, if there is time and it needs that.
    pub fn learn(
        &self,
        game: &Game,
        resources: Resources,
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
        let Resources { threads, memory } = resources;
        let begin = || Course::new(game, known.as_deref(), threads, memory / MEMORY_PARTS, seed, limits);
        let mut course = match self.resume(game, resources).map_or_else(begin, Ok) {
            Ok(course) => course.with_seed(seed),
            Err(TrainingError::Rules(error)) => return unless_interrupted::<()>(Err(error)).map(drop),
            Err(_) => return Ok(()),
        };
        course.train(limits.with_time_share(TRAINING_SHARE))?;
        let network = Arc::clone(course.network());
        course.choose_approach(&network, limits)?;
        if course.experience().steps > 0 {
            self.keep(course, resources);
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

    const CONNECT_FOUR: &str = include_str!("../../../games/connectfour/rules.hrf");

    /// The matches of self-play that are known of the game after one more start clock.
    fn learn(warm_ups: &WarmUps, move_time: Duration) -> Option<u64> {
        let game = Game::new(&Rules::parse(CONNECT_FOUR).unwrap()).unwrap();
        let limits = Limits::until(Instant::now() + Duration::from_secs(100_000), None);
        warm_ups.learn(&game, Resources::alone(1 << 28), Some(move_time), limits, 1).unwrap();
        warm_ups.known(&game).map(|model| model.description().experience.matches)
    }

    #[test]
    fn each_start_clock_goes_on_from_the_last_unless_moves_are_to_be_quick() {
        let warm_ups = WarmUps::default();
        let enough = MIN_TIME / MAX_MOVES;
        assert_eq!(learn(&warm_ups, enough / 2), None);
        let first = (0..10).find_map(|_| learn(&warm_ups, enough));
        assert!(first.is_some());
        assert_eq!(learn(&warm_ups, enough / 2), first);
        assert!((0..10).any(|_| learn(&warm_ups, enough) > first));
    }

    #[test]
    fn examples_are_kept_for_the_same_game_and_resources_and_count_as_memory() {
        let [game, other] = [CONNECT_FOUR, include_str!("../../../games/tictactoe/rules.hrf")]
            .map(|source| Game::new(&Rules::parse(source).unwrap()).unwrap());
        let limits = Limits::until(Instant::now() + Duration::from_secs(100_000), None);
        let resources = Resources::alone(4000);
        let warm_ups = WarmUps::default();
        let keep = || warm_ups.keep(Course::new(&game, None, 1, 1000, 1, limits).unwrap(), resources);

        keep();
        assert_eq!(warm_ups.spare(resources).memory, 3000);
        assert!(warm_ups.resume(&game, resources).is_some());
        assert!(warm_ups.resume(&game, resources).is_none(), "a second player must not have it too");
        keep();
        assert!(warm_ups.resume(&other, resources).is_none());
        keep();
        assert!(warm_ups.resume(&game, Resources { threads: 2, ..resources }).is_none());
        keep();
        warm_ups.forget_examples();
        assert_eq!(warm_ups.spare(resources).memory, 4000);
        assert!(warm_ups.known(&game).is_some());
    }
}
