//! `anygame verify`

use std::path::PathBuf;

use anygame_catalog::read_text;
use anygame_referee::MatchError;
use anygame_referee::verify::{Mismatch, verify};
use serde_json::json;

use super::failure::CommandResult;
use super::load::GameArgs;
use super::output::Report;

const MAX_TRACE_BYTES: usize = 1 << 30;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// One JSON object a line, as `match --trace` writes
    #[arg(help_heading = "Arguments")]
    trace: PathBuf,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let trace = read_text(&args.trace, MAX_TRACE_BYTES)?;
    let loaded = args.game.load()?;
    let states = verify(&loaded.game, &trace).map_err(|mismatch| match mismatch {
        Mismatch { problem: problem @ MatchError::Rules(_), .. } => loaded.fault(problem),
        other => other.to_string().into(),
    })?;
    let engine = loaded.game.engine_name();
    let is_whole = loaded
        .game
        .circuit_summary()
        .is_some_and(|circuit| !circuit.leaves_goals && !circuit.leaves_percepts);
    Ok(Report {
        text: format!("all {states} states agree with the rules, on the {engine}"),
        json: json!({ "states": states, "engine": engine, "wholly_compiled": is_whole }),
    })
}
