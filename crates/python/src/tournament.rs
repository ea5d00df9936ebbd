//! A tournament whose matches are played one after another on the caller's thread, so that Python objects can enter.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use anygame_engine as engine;
use anygame_players::{ModelStore, SearchControl};
use anygame_protocol::PlayerConfig;
use anygame_store::Store;
use anygame_tournament::{
    Executor, Finished, FoundGame, Job, JobError, Mistake, Pairing, Plan, Request, Resolver, Tournament,
    TournamentError, Unresolved, coordinate,
};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::errors;
use crate::game::Game;
use crate::guest::{config, models, player};
use crate::interrupt::Interrupt;
use crate::loaded::Loaded;

/// In a request, games go by their places, and a player that is an object by no text at all.
struct Names<'a> {
    games: &'a [(Arc<Loaded>, engine::Game)],
    models: Arc<ModelStore>,
}

impl Resolver for Names<'_> {
    fn game(&mut self, place: &str) -> Result<FoundGame, Unresolved> {
        let (loaded, _) = self.games.get(place.parse::<usize>()?).ok_or("there is no such game")?;
        let rulesheet = loaded.game.rules().source().to_owned();
        Ok(FoundGame { name: loaded.identity.name.clone(), rulesheet, is_shipped: false })
    }

    fn player(&mut self, text: &str) -> Result<PlayerConfig, Unresolved> {
        Ok(if text.is_empty() { PlayerConfig::Guest } else { config(text)? })
    }

    fn models(&self) -> Option<&ModelStore> {
        Some(&self.models)
    }
}

struct InProcess<'a> {
    games: &'a [(Arc<Loaded>, engine::Game)],
    /// Gives the entrants of a match from their places in the plan.
    seat: &'a Py<PyAny>,
    interrupt: &'a Arc<Interrupt>,
    queue: VecDeque<(Job, Pairing)>,
}

impl Executor for InProcess<'_> {
    fn capacity(&self) -> usize {
        1
    }

    fn submit(&mut self, plan: &Plan, pairings: &[Pairing]) -> Result<usize, TournamentError> {
        self.queue.extend(pairings.iter().map(|pairing| (Job::new(plan, pairing), pairing.clone())));
        Ok(pairings.len())
    }

    fn collect(&mut self) -> Result<Vec<Finished>, TournamentError> {
        let Some((job, pairing)) = self.queue.pop_front() else { return Ok(Vec::new()) };
        let (loaded, game) = &self.games[pairing.game];
        let players = Python::attach(|py| {
            let entrants: Vec<Bound<'_, PyAny>> = self.seat.bind(py).call1((pairing.seats,))?.extract()?;
            let fixed = |(entrant, config)| match config {
                PlayerConfig::BuiltIn(text) => PyString::new(py, &text).into_any(),
                _ => entrant,
            };
            let entrants = entrants.into_iter().zip(job.fixed_players()).map(fixed);
            entrants
                .map(|entrant| player(&entrant, loaded, Some(1), Some(self.interrupt)))
                .collect::<PyResult<Vec<_>>>()
        });
        let mut players = players.map_err(|exception| {
            self.interrupt.raise(exception);
            JobError::BrokenOff
        })?;
        let transcript = job.play(game, &mut players, |_| self.interrupt.checkpoint())?;
        Ok(vec![Finished { slot: job.slot, transcript }])
    }
}

/// The request and the standings are JSON. `folder` is an empty one for the store.
#[pyfunction]
pub fn tournament(
    py: Python<'_>,
    games: Vec<PyRef<'_, Game>>,
    request: &str,
    seat: Py<PyAny>,
    folder: PathBuf,
) -> PyResult<String> {
    let games = games.iter().map(|game| Ok((Arc::clone(&game.loaded), game.loaded.fastest(py)?)));
    let games = games.collect::<PyResult<Vec<_>>>()?;
    let request: Request = serde_json::from_str(request).map_err(errors::refusal)?;
    let plan = request
        .plan(&mut Names { games: &games, models: models() }, None)
        .map_err(|mistakes| errors::refusal(Mistake::in_one_line(&mistakes)))?;
    let seed = plan.seed;
    let named = plan.games.iter().filter_map(|game| Some((game.name.clone(), json!(game.model.as_ref()?))));
    let named: serde_json::Map<_, _> = named.collect();
    let interrupt = &Arc::new(Interrupt::new());
    let finish = py.detach(|| {
        let store = Store::open(&folder)?;
        let tournament = Tournament::take_up(&store, plan, &[])?;
        let mut executor = InProcess { games: &games, seat: &seat, interrupt, queue: VecDeque::new() };
        coordinate(&store, &tournament, &mut executor, &mut |_, _| interrupt.checkpoint())
    });
    interrupt.take()?;
    let finish = finish.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let mut standings = json!(finish.results.standings());
    standings["seed"] = json!(seed);
    standings["models"] = named.into();
    standings["conclusion"] = json!(finish.conclusion);
    standings["failures"] = json!(finish.failures);
    Ok(standings.to_string())
}
