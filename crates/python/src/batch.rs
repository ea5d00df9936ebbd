//! A batch of games, which writes straight into arrays that NumPy owns.

use std::sync::Arc;

use anygame_engine::{self as engine, BatchError, Flag, MayGoOn};
use anygame_players::SearchControl;
use numpy::ndarray::{Dimension, IntoDimension};
use numpy::{PyArray, PyArray1, PyArray2, PyReadonlyArray1};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::arrays::{Plain, filled};
use crate::errors;
use crate::game::Game;
use crate::interrupt::Interrupt;
use crate::loaded::{Loaded, carried};
use crate::state::State;

#[pyclass(frozen, module = "anygame._native")]
pub struct Batch {
    loaded: Arc<Loaded>,
    size: usize,
    /// It is locked only without the GIL.
    batch: Mutex<engine::Batch>,
}

/// Runs without the GIL.
fn run<T: Send>(
    py: Python<'_>,
    loaded: &Loaded,
    work: impl FnOnce(MayGoOn<'_>) -> Result<T, BatchError> + Send,
) -> PyResult<T> {
    let interrupt = Interrupt::new();
    let outcome = py.detach(|| work(&|| interrupt.checkpoint()));
    interrupt.take()?;
    outcome.map_err(|error| exception(py, loaded, error))
}

fn exception(py: Python<'_>, loaded: &Loaded, error: BatchError) -> PyErr {
    match error {
        BatchError::Illegal { lane, action } => {
            let encoding = loaded.encoding(py).ok();
            let name = encoding.and_then(|encoding| encoding.actions().get(usize::try_from(action).ok()?));
            let reason =
                name.map_or("the game has no such action".to_owned(), |name| format!("it is `{name}`"));
            errors::illegal_move(format!("{error}: {reason}"), Some(lane))
        }
        BatchError::Rules(diagnostic) => loaded.in_rules(diagnostic),
        BatchError::NobodyIsAsked => {
            errors::refusal(format!("{} makes no batch: {error}", loaded.identity.name))
        }
        BatchError::Interrupted | BatchError::HalfStepped => PyRuntimeError::new_err(error.to_string()),
    }
}

type Column<'py, T> = Bound<'py, PyArray1<T>>;
type Table<'py, T> = Bound<'py, PyArray2<T>>;

impl Batch {
    fn array<'py, T: Plain, D: Dimension>(
        &self,
        py: Python<'py>,
        shape: impl IntoDimension<Dim = D>,
        write: impl FnOnce(&mut engine::Batch, &mut [T::Raw]) -> Result<(), BatchError> + Send,
    ) -> PyResult<Bound<'py, PyArray<T, D>>> {
        let fill = |array: &mut [T::Raw]| {
            py.detach(|| write(&mut self.batch.lock(), array))
                .map_err(|error| exception(py, &self.loaded, error))
        };
        Ok(filled(py, shape, fill)?.0)
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, game: &Game, size: usize, threads: usize, seed: u64) -> PyResult<Self> {
        let loaded = &game.loaded;
        let encoding = loaded.encoding(py)?;
        let batch = run(py, loaded, |may_go_on| {
            engine::Batch::new(encoding.game(), Arc::clone(encoding), size, threads, seed, may_go_on)
        })?;
        Ok(Self { loaded: Arc::clone(loaded), size, batch: Mutex::new(batch) })
    }

    fn reset(&self, py: Python<'_>, seed: u64) -> PyResult<()> {
        run(py, &self.loaded, |may_go_on| self.batch.lock().reset(seed, may_go_on))
    }

    /// Gives the rewards, which lanes are done, and whether any has met something that has no number.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
    ) -> PyResult<(Table<'py, f32>, Column<'py, bool>, bool)> {
        let actions = actions.as_slice()?;
        let (rewards, (done, has_overflowed)) =
            filled(py, [self.size, self.loaded.game.roles().len()], |rewards| {
                filled(py, self.size, |done| {
                    run(py, &self.loaded, |may_go_on| {
                        let mut batch = self.batch.lock();
                        batch.step(actions, rewards, may_go_on)?;
                        batch.write_flags(Flag::Done, done).map(|()| batch.has_overflowed())
                    })
                })
            })?;
        Ok((rewards, done, has_overflowed))
    }

    fn sample<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        self.array(py, self.size, engine::Batch::sample)
    }

    fn observations<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, u8>> {
        self.array(
            py,
            [self.size, self.loaded.encoding(py)?.columns().len()],
            engine::Batch::write_observations,
        )
    }

    fn legal<'py>(&self, py: Python<'py>) -> PyResult<Table<'py, bool>> {
        self.array(py, [self.size, self.loaded.encoding(py)?.actions().len()], engine::Batch::write_legal)
    }

    fn roles<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        self.array(py, self.size, engine::Batch::write_roles)
    }

    fn truncated<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, bool>> {
        self.array(py, self.size, |batch, flags| batch.write_flags(Flag::CutShort, flags))
    }

    fn overflow<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, bool>> {
        self.array(py, self.size, |batch, flags| batch.write_flags(Flag::Overflow, flags))
    }

    fn state(&self, py: Python<'_>, lane: usize) -> PyResult<State> {
        let state = run(py, &self.loaded, |_| self.batch.lock().state(lane))?;
        let from = self.loaded.encoding(py)?.game();
        State::new(py, &self.loaded, self.loaded.with_machine(|machine| carried(machine, from, &state)))
    }
}
