//! Finding and loading a game, and what can be asked of it as a whole.

use std::path::PathBuf;
use std::sync::Arc;

use anygame_board::{PlaneLayout, Scene};
use anygame_catalog::{Catalog, CatalogError, GameFiles};
use anygame_engine::{self as engine, CircuitOptions, is_hidden, with_hidden_information};
use anygame_referee::{fresh_seed, salted};
use anygame_rules::{Dialect, Rules, unflatten};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors;
use crate::interrupt::abandonable;
use crate::loaded::{Identity, Loaded, await_circuit};
use crate::state::State;

#[pyclass(frozen, module = "anygame._native")]
pub struct Game {
    pub loaded: Arc<Loaded>,
    /// Why it has no circuit.
    #[pyo3(get)]
    obstacle: Option<String>,
}

impl From<Arc<Loaded>> for Game {
    fn from(loaded: Arc<Loaded>) -> Self {
        Self { loaded, obstacle: None }
    }
}

pub fn data_folder(data: Option<PathBuf>) -> PathBuf {
    data.unwrap_or_else(anygame_cli::default_data_folder)
}

pub fn find(reference: &str, data: Option<PathBuf>) -> PyResult<GameFiles> {
    Catalog::new(data_folder(data)).find(reference, "".as_ref()).map_err(|error| match error {
        CatalogError::NoSuchGame { .. }
        | CatalogError::NoSuchVariant { .. }
        | CatalogError::NoRulesheet(_) => errors::no_such_game(error),
        _ => errors::refusal(error),
    })
}

#[pymethods]
impl Game {
    /// The name, origin, rules and board of a `GAME`, and any warning about its file.
    #[staticmethod]
    fn find(reference: &str, data: Option<PathBuf>) -> PyResult<String> {
        let files = find(reference, data)?;
        let texts = &files.texts;
        Ok(json!([texts.name, files.origin, texts.rulesheet, texts.board, files.warning()]).to_string())
    }

    #[staticmethod]
    fn names(data: Option<PathBuf>) -> PyResult<Vec<String>> {
        let games = Catalog::new(data_folder(data)).list().map_err(errors::refusal)?;
        Ok(games.into_iter().map(|game| game.name).collect())
    }

    /// Rules that do not parse stay as they are, so that the error points into what was written.
    #[staticmethod]
    fn hiding(rules: String) -> String {
        match Rules::parse(&rules).is_ok_and(|rules| !is_hidden(&rules)) {
            true => with_hidden_information(&rules),
            false => rules,
        }
    }

    #[new]
    fn new(
        py: Python<'_>,
        name: String,
        origin: String,
        rules: String,
        board: Option<String>,
        data: Option<PathBuf>,
    ) -> PyResult<Self> {
        let source = rules.clone();
        let game = abandonable(py, move || {
            let game = engine::Game::interpreted(&Rules::parse(&source)?)?;
            // Rules without an end are refused here, before the grounder spends its budget on them.
            game.machine().turn(&game.initial_state()).map(|_| game)
        })?;
        let game = game.map_err(|diagnostic| errors::in_rules(diagnostic, &origin, &rules))?;
        let grounding = game.grounding_in_background(CircuitOptions::cached_in(&data_folder(data)));
        let compiled = await_circuit(py, &grounding)?.unwrap_or(Ok(game.clone()));
        let obstacle = compiled.as_ref().err().map(ToString::to_string);
        let game = salted(&compiled.unwrap_or(game), fresh_seed(), None);
        Ok(Self { loaded: Loaded::new(Identity { name, origin, board }, game), obstacle })
    }

    /// The same for all handles of one game.
    #[getter]
    fn key(&self) -> usize {
        Arc::as_ptr(&self.loaded).addr()
    }

    #[getter]
    fn digest(&self) -> u64 {
        self.loaded.digest
    }

    /// Its name, origin, rules and board.
    #[getter]
    fn texts(&self) -> (&str, &str, &str, Option<&str>) {
        let Identity { name, origin, board } = &self.loaded.identity;
        (name, origin, self.loaded.game.rules().source(), board.as_deref())
    }

    #[getter]
    fn roles(&self) -> Vec<String> {
        self.loaded.game.roles().map(|role| self.loaded.game.role_name(role)).collect()
    }

    #[getter]
    fn chance(&self) -> Option<usize> {
        self.loaded.game.chance().map(|role| role.index())
    }

    #[getter]
    fn is_hidden(&self) -> bool {
        self.loaded.game.is_hidden()
    }

    #[getter]
    fn is_kif(&self) -> bool {
        self.loaded.game.rules().dialect() == Dialect::Kif
    }

    #[getter]
    fn kernel(&self) -> Option<String> {
        self.loaded.game.circuit_summary().map(|summary| summary.kernel.to_string())
    }

    #[getter]
    fn fallback(&self) -> Option<String> {
        self.loaded.game.fallback().map(|reason| reason.to_string())
    }

    /// Gives JSON.
    fn encoding(&self, py: Python<'_>) -> PyResult<String> {
        let encoding = self.loaded.encoding(py)?;
        let described = json!({
            "facts": encoding.columns().iter().map(ToString::to_string).collect::<Vec<_>>(),
            "moves": encoding.actions(),
            "fingerprint": format!("{:016x}", encoding.fingerprint()),
            "is_complete": encoding.is_complete(),
            "has_parts": encoding.has_parts(),
        });
        Ok(described.to_string())
    }

    fn planes(&self, py: Python<'_>) -> PyResult<String> {
        let encoding = Arc::clone(self.loaded.encoding(py)?);
        abandonable(py, move || json!(PlaneLayout::of(&encoding)).to_string())
    }

    /// The actions that make a move, unless it has no number.
    fn actions(&self, py: Python<'_>, text: &str) -> PyResult<Option<Vec<usize>>> {
        let encoding = self.loaded.encoding(py)?;
        let term = anygame_rules::parse_term(text, self.loaded.game.rules().dialect()).ok();
        let action = term.and_then(|term| self.loaded.with_machine(|machine| machine.move_with(&term)));
        Ok(action.and_then(|action| encoding.actions_of(action)).map(Iterator::collect))
    }

    fn initial_state(&self, py: Python<'_>) -> PyResult<State> {
        State::new(py, &self.loaded, self.loaded.with_machine(|machine| machine.varied_initial_state()))
    }

    fn restore_state(
        &self,
        py: Python<'_>,
        symbols: Vec<(String, usize)>,
        path: Vec<u64>,
    ) -> PyResult<State> {
        let state = unflatten(symbols)
            .and_then(|facts| self.loaded.with_machine(|machine| machine.state_with(&facts)));
        let state = state.ok_or_else(|| errors::refusal("this is not a saved state"))?;
        State::new(py, &self.loaded, self.loaded.game.with_path(&state, &path))
    }

    /// The picture of some facts, as JSON and as text.
    fn draw(&self, py: Python<'_>, facts: Vec<String>) -> PyResult<(String, String)> {
        let picture = py.detach(|| self.loaded.board().draw(Scene { state: &facts, ..Scene::default() }));
        let picture = picture.map_err(|fault| {
            errors::in_rules(fault, "the board", self.loaded.identity.board.as_deref().unwrap_or_default())
        })?;
        Ok((json!(picture).to_string(), picture.text()))
    }
}
