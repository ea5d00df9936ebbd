//! `anygame perft`

use anygame_engine::{MAX_STEPS, perft};
use serde_json::json;

use super::failure::CommandResult;
use super::load::GameArgs;
use super::output::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The longest sequences to count
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_STEPS as u64), help_heading = "Arguments")]
    depth: u64,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let loaded = args.game.load()?;
    let counts = perft(&loaded.game, args.depth as usize).map_err(|error| loaded.fault(error))?;
    let text = counts.iter().map(u128::to_string).collect::<Vec<_>>().join(" ");
    // JSON's integers end at 64 bits.
    let counts: Vec<_> = counts
        .iter()
        .map(|&count| u64::try_from(count).map_or(json!(count as f64), |count| json!(count)))
        .collect();
    Ok(Report { text, json: json!({ "counts": counts, "engine": loaded.game.engine_name() }) })
}
