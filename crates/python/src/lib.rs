//! The module `anygame._native`. It is no interface: the package in `python/anygame` checks the arguments, and has the
//! names and the docs that users see. `_native.pyi` lists what is here.

mod arrays;
mod batch;
mod episode;
mod errors;
mod game;
mod guest;
mod interrupt;
mod loaded;
mod matches;
mod search;
mod served;
mod state;
mod tools;
mod tournament;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        batch::Batch,
        episode::Episode,
        game::Game,
        guest::View,
        matches::play,
        search::{search, self_play},
        served::{Host, Server},
        state::State,
        tools::{check, run_command, solve},
        tournament::tournament,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        anygame_engine::Fallback::leave_reports_to_caller(true);
        if let Ok(interpreter) = module.py().import("sys")?.getattr("executable")?.extract() {
            anygame_protocol::set_own_python(interpreter);
        }
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
