//! Makes the package's exceptions, which `_errors.py` defines.

use std::fmt::Display;

use anygame_rules::Diagnostic;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn exception(name: &str, args: impl for<'py> PyCallArgs<'py>) -> PyErr {
    Python::attach(|py| {
        match py.import("anygame._errors").and_then(|errors| errors.call_method1(name, args)) {
            Ok(exception) => PyErr::from_value(exception),
            Err(error) => error,
        }
    })
}

/// `origin` is what to call the rulesheet.
pub fn in_rules(diagnostic: Diagnostic, origin: &str, source: &str) -> PyErr {
    let Diagnostic { message, code, line, column, help, .. } = diagnostic;
    let text = source.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    exception("RulesError", (message, code, origin, line, column, text, help))
}

pub fn illegal_move(message: impl Display, lane: Option<usize>) -> PyErr {
    exception("IllegalMoveError", (message.to_string(), lane))
}

pub fn no_such_game(message: impl Display) -> PyErr {
    exception("GameNotFoundError", (message.to_string(),))
}

pub fn refusal(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}
