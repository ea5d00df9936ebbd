//! Some random play, from which the automatic board is guessed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_engine::random::Random;
use anygame_referee::{Match, MatchError, Viewer};
use rand_core::SeedableRng;
use schemars::JsonSchema;
use serde::Serialize;

const MAX_STEPS: usize = 1500;
const MAX_LENGTH: usize = 150;
const MAX_TERMS: usize = 5000;
const MAX_CHANGES: usize = 300;
const TIME: Duration = Duration::from_millis(600);

#[derive(Clone, Serialize, JsonSchema)]
pub struct SampleStep {
    /// 0 is the first of a match.
    pub(crate) step: usize,
    pub(crate) moves: Vec<String>,
    pub(crate) added: Vec<String>,
    pub(crate) removed: Vec<String>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Sample {
    pub(crate) roles: Vec<String>,
    pub(crate) initial: Vec<String>,
    /// All that were seen.
    pub(crate) facts: BTreeSet<String>,
    pub(crate) moves: BTreeSet<String>,
    /// Those of all roles, if the game hides information.
    pub(crate) percepts: BTreeSet<String>,
    /// What some steps did.
    pub(crate) changes: Vec<SampleStep>,
}

/// Those of `all` that `other`, which is sorted, lacks.
fn missing_from(all: &[String], other: &[String]) -> Vec<String> {
    all.iter().filter(|fact| other.binary_search(fact).is_err()).take(MAX_TERMS).cloned().collect()
}

impl Sample {
    pub fn of(game: &Game) -> Self {
        Self::within(game, MAX_STEPS, Some(Instant::now() + TIME))
    }

    /// One that is the same on every machine, however long it takes.
    pub fn repeatable(game: &Game) -> Self {
        Self::within(game, if game.circuit_summary().is_some() { MAX_STEPS } else { MAX_CHANGES }, None)
    }

    fn within(game: &Game, steps: usize, deadline: Option<Instant>) -> Self {
        let roles = game.roles().map(|role| game.role_name(role)).collect();
        let initial = game.machine().facts(&game.initial_state());
        let mut sample = Self { roles, facts: initial.iter().cloned().collect(), initial, ..Self::default() };
        // What was seen before the rules went wrong, or the time ran out, still serves.
        let _ = sample.gather(game, steps, deadline);
        sample
    }

    fn gather(&mut self, game: &Game, steps: usize, deadline: Option<Instant>) -> Result<(), MatchError> {
        let mut random = Random::seed_from_u64(0);
        let mut game_match = Match::new(game)?;
        deadline.inspect(|&deadline| game_match.limit_rules(deadline + TIME));
        let mut facts = self.initial.clone();
        for _ in (0..steps).take_while(|_| deadline.is_none_or(|deadline| Instant::now() < deadline)) {
            let view = game_match.referee_view();
            let step = view.step();
            for role in game.player_roles() {
                let seen = view.as_seen_by(Viewer::Seat(role)).observations_from(step);
                let percepts = seen.iter().flat_map(|observation| view.percept_texts(&observation.percepts));
                self.percepts.extend(percepts.take(MAX_TERMS.saturating_sub(self.percepts.len())));
            }
            if view.is_over() || step == MAX_LENGTH {
                game_match.restart()?;
                facts.clone_from(&self.initial);
                continue;
            }
            let legal = view
                .turn()
                .seats()
                .flat_map(|(_, moves)| moves)
                .take(MAX_TERMS.saturating_sub(self.moves.len()));
            self.moves.extend(legal.map(|&action| view.move_text(action)));
            let moves = view.random_joint(&mut random)?;
            game_match.play_step(&moves)?;
            let view = game_match.referee_view();
            let before = std::mem::replace(&mut facts, view.facts(view.state()));
            let change = SampleStep {
                step,
                moves: moves.iter().map(|&action| view.move_text(action)).collect(),
                added: missing_from(&facts, &before),
                removed: missing_from(&before, &facts),
            };
            self.facts.extend(change.added.iter().take(MAX_TERMS.saturating_sub(self.facts.len())).cloned());
            self.changes.extend((self.changes.len() < MAX_CHANGES).then_some(change));
        }
        Ok(())
    }
}
