//! A network in training, with the matches that say whether it has improved and how to search with it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::chain;
use anygame_engine::{Game, Machine};
use anygame_rules::Diagnostic;

use crate::approach::Approach;
use crate::learning::arena::{Arena, Contestant, Effort, Score};
use crate::learning::survey::Survey;
use crate::learning::trainer::{Experience, Trainer};
use crate::limits::Limits;
use crate::model::file::{Description, Model};
use crate::model::key::rules_key;
use crate::network::evaluator::Network;
use crate::network::features::{Features, Unlearnable};
use crate::search::SearchResult;

/// A test needs no more than this to be sure of any gain that matters.
const MAX_TEST_OPENINGS: usize = 2000;
/// So little that a test has time for many matches, and that they are decided by the networks.
const TEST_WORK: usize = 32;
/// A move's time in a trial of approaches is such that each pairing has room for about this many matches.
const TRIAL_MATCHES: f64 = 30.0;
const MIN_TRIAL_MOVE: Duration = Duration::from_micros(300);
const MAX_TRIAL_MOVE: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum CourseError {
    #[error(transparent)]
    Rules(#[from] Diagnostic),
    #[error(transparent)]
    Unlearnable(#[from] Unlearnable),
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
    ) -> Result<Self, CourseError> {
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

    pub fn network(&self) -> &Arc<Network> {
        &self.trainer.network
    }

    pub fn experience(&self) -> Experience {
        self.trainer.experience
    }

    pub fn symmetry_count(&self) -> usize {
        self.trainer.symmetry_count()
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
            challenger: &Contestant { network: Arc::clone(self.network()), approach },
            holder: &Contestant { network: Arc::clone(earlier), approach },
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
        let contestant = |approach| Contestant { network: Arc::clone(network), approach };
        let mut holder = contestant(usual_approach(is_duel));
        let challengers =
            &[Approach::Tree, Approach::TreeWithPlayouts, Approach::Unguided][usize::from(!is_duel)..];
        let Experience { matches, positions, .. } = self.experience();
        let moves = TRIAL_MATCHES * challengers.len() as f64 * (positions + 1) as f64 / (matches + 1) as f64;
        let all_time = limits.stop_at.saturating_duration_since(Instant::now()) * self.machines.len() as u32;
        let effort = Effort::Time(all_time.div_f64(moves).clamp(MIN_TRIAL_MOVE, MAX_TRIAL_MOVE));
        for (place, &approach) in challengers.iter().enumerate() {
            let challenger = contestant(approach);
            let limits = limits.with_time_share(1.0 / (challengers.len() - place) as f64);
            let arena =
                Arena { challenger: &challenger, holder: &holder, effort, is_duel, seed: self.seed, limits };
            if arena.play_until_clear(&mut self.machines)?.share() > 0.5 {
                holder = challenger;
            }
        }
        self.description.approach = holder.approach;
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
) -> Result<(Arc<Network>, Description), CourseError> {
    let mut features = Features::new(game, true)?;
    let survey = Survey::of(&features, machine, limits)?;
    if !survey.has_choices {
        return Err(Unlearnable::NoChoice.into());
    }
    if !survey.ends_in_lines() {
        features = Features::new(game, false)?;
    }
    let description = Description {
        rules_key: rules_key(game.rules()),
        has_lines: survey.ends_in_lines(),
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
