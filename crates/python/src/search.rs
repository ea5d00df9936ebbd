//! Tree search and self-play under a Python function that evaluates positions.

use std::time::{Duration, Instant};

use anygame_engine::Encoding;
use anygame_players::{
    Estimates, GuidedError, GuidedSearch, GuidedSettings, PlayerError, RowEvaluator, Rows,
};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::errors;
use crate::game::Game;
use crate::loaded::{Loaded, carried};
use crate::state::State;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    simulations: usize,
    batch_size: usize,
    exploration: f32,
    noise: f32,
    noise_concentration: f32,
    temperature: f64,
    seconds: Option<f64>,
    seed: u64,
}

/// It gets flat arrays, and gives flat arrays whose sizes and values it has checked.
struct Function(Py<PyAny>);

impl RowEvaluator for Function {
    fn evaluate(&mut self, Rows { observations, legal, roles }: Rows) -> Result<Estimates, PlayerError> {
        let evaluate = |py: Python<'_>| -> PyResult<_> {
            py.check_signals()?;
            if roles.is_empty() {
                return Ok(Estimates::default());
            }
            let arrays = (observations.into_pyarray(py), legal.into_pyarray(py), roles.into_pyarray(py));
            let (priors, values): (PyReadonlyArray1<'_, f32>, PyReadonlyArray1<'_, f32>) =
                self.0.bind(py).call1(arrays)?.extract()?;
            Ok(Estimates { priors: priors.as_slice()?.to_vec(), values: values.as_slice()?.to_vec() })
        };
        Ok(Python::attach(evaluate)?)
    }
}

/// Also gives whether it met something that has no number.
fn run<T: Send>(
    py: Python<'_>,
    loaded: &Loaded,
    evaluate: Py<PyAny>,
    settings: Settings,
    work: impl FnOnce(&mut GuidedSearch<'_>) -> Result<T, GuidedError> + Send,
) -> PyResult<(T, bool)> {
    let Settings {
        simulations,
        batch_size,
        exploration,
        noise,
        noise_concentration,
        temperature,
        seconds,
        seed,
    } = settings;
    let stop_at = seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
    let settings = GuidedSettings {
        simulations,
        batch_size,
        exploration,
        noise,
        noise_concentration,
        temperature,
        stop_at,
    };
    let encoding: &Encoding = loaded.encoding(py)?;
    let mut function = Function(evaluate);
    let outcome = py.detach(|| {
        let mut search = GuidedSearch::new(encoding, &mut function, settings, seed)?;
        Ok((work(&mut search)?, search.has_overflowed))
    });
    outcome.map_err(|error| match error {
        GuidedError::Rules(diagnostic) => loaded.in_rules(diagnostic),
        GuidedError::Evaluator(error) => {
            error.downcast::<PyErr>().map_or_else(errors::refusal, |raised| *raised)
        }
        refusal => errors::refusal(refusal),
    })
}

/// The role, its move, its policy, and each role's value.
type Advice<'py> = (usize, String, Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<f32>>);

#[pyfunction]
pub fn search<'py>(
    py: Python<'py>,
    game: &Game,
    states: Vec<PyRef<'py, State>>,
    role: Option<usize>,
    by_alpha_beta: bool,
    evaluate: Py<PyAny>,
    settings: Settings,
) -> PyResult<(Vec<Advice<'py>>, bool)> {
    let loaded = &game.loaded;
    let role = role.map(|role| loaded.role(role)).transpose()?;
    let mut machine = loaded.encoding(py)?.game().machine();
    let states = states.iter().map(|each| carried(&mut machine, &loaded.game, &each.state)).collect();
    let (advice, has_overflowed) = run(py, loaded, evaluate, settings, |search| {
        if by_alpha_beta { search.advise_by_alpha_beta(states, role) } else { search.advise(states, role) }
    })?;
    let advice = advice.into_iter().map(|each| {
        let text = machine.move_text(each.action);
        (each.role.index(), text, each.policy.into_pyarray(py), PyArray1::from_slice(py, &each.values))
    });
    Ok((advice.collect(), has_overflowed))
}

/// Gives flat arrays: observations, legal, role, policy, rewards, action and game.
#[pyfunction]
pub fn self_play<'py>(
    py: Python<'py>,
    game: &Game,
    games: usize,
    temperature_steps: usize,
    evaluate: Py<PyAny>,
    settings: Settings,
) -> PyResult<(Bound<'py, PyTuple>, bool)> {
    let (examples, has_overflowed) =
        run(py, &game.loaded, evaluate, settings, |search| search.self_play(games, temperature_steps))?;
    let arrays = (
        examples.rows.observations.into_pyarray(py),
        examples.rows.legal.into_pyarray(py),
        examples.rows.roles.into_pyarray(py),
        examples.policies.into_pyarray(py),
        examples.rewards.into_pyarray(py),
        examples.actions.into_pyarray(py),
        examples.games.into_pyarray(py),
    );
    Ok((arrays.into_pyobject(py)?, has_overflowed))
}
