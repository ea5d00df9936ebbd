//! A network in training, with the matches that say whether it has improved and how to search with it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::chain;
use anygame_engine::{Game, Machine};
use anygame_rules::Diagnostic;

use crate::approach::Approach;
use crate::learning::arena::{Arena, Effort, Score};
use crate::learning::survey::Survey;
use crate::learning::trainer::{Experience, Trainer};
use crate::limits::Limits;
use crate::model::file::{Description, Model};
use crate::model::key::rules_key;
use crate::model::store::StoreError;
use crate::network::evaluator::Network;
use crate::network::features::{Features, Unlearnable};
use crate::network::symmetry::Symmetry;
use crate::search::SearchResult;

/// With more legal moves in a mean position, their gates cost more as features than they tell.
const MAX_GATED_MOVES: usize = 16;
/// A test needs no more than this to be sure of any gain that matters.
const MAX_TEST_OPENINGS: usize = 2000;
/// So little that a test has time for many matches, and that they are decided by the networks.
const TEST_WORK: usize = 32;
/// A move's time in a trial of approaches is such that each pairing has room for about this many matches.
const TRIAL_MATCHES: f64 = 30.0;
const MIN_TRIAL_MOVE: Duration = Duration::from_micros(300);
const MAX_TRIAL_MOVE: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error(transparent)]
    Rules(#[from] Diagnostic),
    #[error("the game cannot be trained, because {0}")]
    Unlearnable(#[from] Unlearnable),
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub struct Course {
    trainer: Trainer,
    /// One for each thread.
    machines: Vec<Machine>,
    pub description: Description,
    seed: u64,
}

impl Course {
    /// Goes on from a model of this game, or else begins with nothing. `memory` is for the examples.
    pub fn new(
        game: &Game,
        from: Option<&Model>,
        threads: usize,
        memory: usize,
        seed: u64,
        limits: Limits<'_>,
    ) -> Result<Self, TrainingError> {
        // The built-in `random` varies from match to match only in a salted game.
        let game = &game.salted(if game.random_call().is_some() { seed | 1 } else { 0 });
        let mut machines: Vec<_> = (0..threads).map(|_| game.machine()).collect();
        machines[0].set_deadline(Some(limits.stop_at));
        let (network, description) = match from {
            Some(model) => (model.network(game)?, model.description().clone()),
            None => untrained(game, &mut machines[0], seed, limits)?,
        };
        let Description { experience, is_duel, .. } = description;
        let trainer = Trainer::new(&mut machines[0], network, experience, is_duel, memory, seed)?;
        Ok(Self { trainer, machines, description, seed })
    }

    /// Gives its tests and trials other openings.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub fn network(&self) -> &Arc<Network> {
        &self.trainer.network
    }

    pub fn experience(&self) -> Experience {
        self.trainer.experience
    }

    /// Without the identity.
    pub fn symmetries(&self) -> &[Symmetry] {
        self.trainer.symmetries()
    }

    pub fn train(&mut self, limits: Limits<'_>) -> SearchResult {
        while !limits.is_out_of_time() {
            self.trainer.round(&mut self.machines, limits)?;
        }
        Ok(())
    }

    /// In some duels alpha-beta teaches worse than lookahead, and only a test can tell. If it is teaching, this goes back
    /// to an earlier network and to lookahead.
    pub fn give_up_deep_search(&mut self, earlier: &Arc<Network>) {
        if self.trainer.searches_deeply() {
            self.trainer.may_search_deeply = false;
            self.trainer.go_back_to(earlier);
        }
    }

    /// The network as it stands against an earlier one, with the same work for both.
    pub fn test(&mut self, earlier: &Arc<Network>, limits: Limits<'_>) -> SearchResult<Score> {
        let approach = usual_approach(self.description.is_duel);
        let arena = Arena {
            challenger: &approach.contestant(self.network()),
            holder: &approach.contestant(earlier),
            effort: Effort::Work(TEST_WORK),
            is_duel: self.description.is_duel,
            seed: chain(self.seed, self.experience().matches),
            limits,
        };
        arena.play(&mut self.machines, 0..MAX_TEST_OPENINGS)
    }

    /// Has each approach in turn challenge the best so far, with the same time for both, and notes the last winner.
    pub fn choose_approach(&mut self, network: &Arc<Network>, limits: Limits<'_>) -> SearchResult {
        let is_duel = self.description.is_duel;
        let mut winner = usual_approach(is_duel);
        let challengers =
            &[Approach::Tree, Approach::TreeWithPlayouts, Approach::Unguided][usize::from(!is_duel)..];
        let Experience { matches, positions, .. } = self.experience();
        let moves = TRIAL_MATCHES * challengers.len() as f64 * (positions + 1) as f64 / (matches + 1) as f64;
        let all_time = limits.stop_at.saturating_duration_since(Instant::now()) * self.machines.len() as u32;
        let effort = Effort::Time(all_time.div_f64(moves).clamp(MIN_TRIAL_MOVE, MAX_TRIAL_MOVE));
        for (place, &approach) in challengers.iter().enumerate() {
            let [challenger, holder] = &[approach, winner].map(|approach| approach.contestant(network));
            // The last pairing matters most, and has half of the time.
            let left = challengers.len() - 1 - place;
            let limits = limits.with_time_share(if left == 0 {
                1.0
            } else {
                1.0 / (left + challengers.len() - 1) as f64
            });
            let arena = Arena { challenger, holder, effort, is_duel, seed: self.seed, limits };
            let score = arena.play_until_clear(&mut self.machines)?;
            // Moves this quick flatter a network, so playouts get the benefit of the doubt.
            let benefit =
                if approach == Approach::Unguided && score.openings > 0 { score.margin() / 2.0 } else { 0.0 };
            if score.share() + benefit > 0.5 {
                winner = approach;
            }
        }
        self.description.approach = winner;
        Ok(())
    }
}

fn usual_approach(is_duel: bool) -> Approach {
    if is_duel { Approach::AlphaBeta } else { Approach::Tree }
}

fn untrained(
    game: &Game,
    machine: &mut Machine,
    seed: u64,
    limits: Limits<'_>,
) -> Result<(Arc<Network>, Description), TrainingError> {
    Features::check(game)?;
    let survey = Survey::of(machine, limits)?;
    if !survey.has_choices {
        return Err(Unlearnable::NoChoice.into());
    }
    let features = Features::new(game, survey.mean_moves() <= MAX_GATED_MOVES)?;
    let description = Description {
        rules_key: rules_key(game.rules()),
        has_gates: features.has_gates,
        goals: survey.goal_range(game),
        is_duel: survey.is_duel(),
        approach: usual_approach(survey.is_duel()),
        experience: Experience::default(),
        checkpoints: Vec::new(),
    };
    Ok((Arc::new(Trainer::first_network(Arc::new(features), description.goals, seed)), description))
}

#[cfg(test)]
mod tests;
