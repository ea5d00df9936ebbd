//! The solver, the checker and the command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anygame_author::check::json::CheckReport;
use anygame_author::check::{Target, check_for};
use anygame_catalog::Catalog;
use anygame_engine::{CircuitOptions, Fallback};
use anygame_players::{DEFAULT_EXPLOITABILITY, Limits, SolveLimits, solve_hidden};
use anygame_referee::notation::write_line;
use anygame_store::GameTexts;
use pyo3::prelude::*;
use serde_json::json;

use crate::game::data_folder;
use crate::interrupt::{Interrupt, abandonable};
use crate::loaded::carried;
use crate::state::State;

/// `memory` is in MB. Gives JSON.
#[pyfunction]
pub fn solve(py: Python<'_>, state: &State, seconds: f64, memory: usize) -> PyResult<String> {
    let loaded = &state.loaded;
    let game = &loaded.fastest(py)?;
    let interrupt = Interrupt::new();
    let solution = py.detach(|| {
        let mut machine = game.machine();
        let state = carried(&mut machine, &loaded.game, &state.state);
        let limits = Limits::until(Instant::now() + Duration::from_secs_f64(seconds), Some(&interrupt));
        let memory = memory << 20;
        if game.is_hidden() && state == game.initial_state() {
            let found = solve_hidden(game, SolveLimits { limits, memory, exploitability: DEFAULT_EXPLOITABILITY }, |_| ())?;
            let reason = found.unsolved.map(|reason| reason.to_string());
            return Ok(json!({ "goals": &found.goals[..], "line": [], "reason": reason, "exploitability": found.exploitability }));
        }
        let found = anygame_players::solve(game, &state, limits, memory)?;
        let reason = found.unsolved.map(|reason| reason.to_string());
        let line = write_line(&mut machine, &state, &found.line)?;
        Ok(json!({ "goals": &found.goals[..], "line": line, "reason": reason, "exploitability": null }))
    });
    interrupt.take()?;
    Ok(solution.map_err(|diagnostic| loaded.in_rules(diagnostic))?.to_string())
}

/// Checks the game that `reference` names, or else the rules with their board. Gives JSON.
#[pyfunction]
pub fn check(
    py: Python<'_>,
    reference: Option<&str>,
    rules: String,
    board: Option<String>,
    seconds: f64,
    gamemaster: bool,
    data: Option<PathBuf>,
) -> PyResult<String> {
    let files = reference.map(|reference| crate::game::find(reference, data.clone())).transpose()?;
    let home = files.as_ref().and_then(|files| Some(Path::new(&files.origin).parent()?.to_owned()));
    let texts =
        files.map_or(GameTexts { rulesheet: rules, board, ..GameTexts::default() }, |files| files.texts);
    let data = data_folder(data);
    let options = CircuitOptions::cached_in(&data);
    let cancelled = Arc::clone(&options.budget.cancelled);
    let time = Some(Duration::from_secs_f64(seconds)).filter(|time| !time.is_zero());
    let target = if gamemaster { Target::Gamemaster } else { Target::Anygame };
    let report = abandonable(py, move || {
        let report = check_for(target, &texts.rulesheet, time, Some(options));
        let others = Catalog::new(data).check_other_files(&texts, home.as_deref(), time);
        json!(CheckReport::new(&report, &others)).to_string()
    });
    cancelled.store(true, Ordering::Relaxed);
    report
}

/// Gives the exit status.
#[pyfunction]
pub fn run_command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    Fallback::leave_reports_to_caller(false);
    py.detach(|| anygame_cli::main(args))
}
