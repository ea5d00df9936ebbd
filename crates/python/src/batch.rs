//! A batch of games, which writes straight into arrays that NumPy owns.

use std::sync::Arc;

use anygame_engine::{self as engine, BatchError, Flag, MayGoOn};
use anygame_players::SearchControl;
use numpy::{PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::errors;
use crate::game::Game;
use crate::interrupt::Interrupt;
use crate::loaded::{Loaded, carried};
use crate::state::State;

#[pyclass(frozen, module = "anygame._native")]
pub struct Batch {
    loaded: Arc<Loaded>,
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
    outcome.map_err(|error| match error {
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
    })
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
        Ok(Self { loaded: Arc::clone(loaded), batch: Mutex::new(batch) })
    }

    fn reset(&self, py: Python<'_>, seed: u64) -> PyResult<()> {
        run(py, &self.loaded, |may_go_on| self.batch.lock().reset(seed, may_go_on))
    }

    /// Gives whether any lane has met something that has no number.
    fn step(
        &self,
        py: Python<'_>,
        actions: PyReadonlyArray1<'_, i64>,
        mut rewards: PyReadwriteArray2<'_, f32>,
        mut done: PyReadwriteArray1<'_, u8>,
    ) -> PyResult<bool> {
        let (actions, rewards, done) = (actions.as_slice()?, rewards.as_slice_mut()?, done.as_slice_mut()?);
        run(py, &self.loaded, |may_go_on| {
            let mut batch = self.batch.lock();
            batch.step(actions, rewards, may_go_on)?;
            batch.write_flags(Flag::Done, done).map(|()| batch.has_overflowed())
        })
    }

    fn sample(&self, py: Python<'_>, mut actions: PyReadwriteArray1<'_, i64>) -> PyResult<()> {
        let actions = actions.as_slice_mut()?;
        run(py, &self.loaded, |_| self.batch.lock().sample(actions))
    }

    fn write_observations(&self, py: Python<'_>, mut array: PyReadwriteArray2<'_, u8>) -> PyResult<()> {
        let array = array.as_slice_mut()?;
        run(py, &self.loaded, |_| self.batch.lock().write_observations(array))
    }

    fn write_legal(&self, py: Python<'_>, mut array: PyReadwriteArray2<'_, u8>) -> PyResult<()> {
        let array = array.as_slice_mut()?;
        run(py, &self.loaded, |_| self.batch.lock().write_legal(array))
    }

    fn write_roles(&self, py: Python<'_>, mut array: PyReadwriteArray1<'_, i64>) -> PyResult<()> {
        let array = array.as_slice_mut()?;
        run(py, &self.loaded, |_| self.batch.lock().write_roles(array))
    }

    fn write_truncated(&self, py: Python<'_>, mut array: PyReadwriteArray1<'_, u8>) -> PyResult<()> {
        let array = array.as_slice_mut()?;
        run(py, &self.loaded, |_| self.batch.lock().write_flags(Flag::CutShort, array))
    }

    fn write_overflow(&self, py: Python<'_>, mut array: PyReadwriteArray1<'_, u8>) -> PyResult<()> {
        let array = array.as_slice_mut()?;
        run(py, &self.loaded, |_| self.batch.lock().write_flags(Flag::Overflow, array))
    }

    fn state(&self, py: Python<'_>, lane: usize) -> PyResult<State> {
        let state = run(py, &self.loaded, |_| self.batch.lock().state(lane))?;
        let from = self.loaded.encoding(py)?.game();
        State::new(py, &self.loaded, self.loaded.with_machine(|machine| carried(machine, from, &state)))
    }
}
