//! `anygame perft`

use std::time::Instant;

use anygame_engine::{MAX_STEPS, perft_while};
use serde_json::json;

use super::failure::CommandResult;
use super::load::warn_of_interpreter;
use super::output::Report;
use super::position::PositionArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    /// The longest sequences to count
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_STEPS as u64), help_heading = "Arguments")]
    depth: u64,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let mut loaded = args.position.game().load_without_waiting()?;
    // The interpreter counts until there is a circuit, which then starts again.
    let counts = loop {
        let circuit = || loaded.game.await_circuit(Instant::now());
        let start = args.position.replay(&loaded)?;
        let counted = perft_while(&loaded.game, start.referee_view().state(), args.depth as usize, &|| {
            circuit().is_none()
        });
        if let Some(counts) = counted.map_err(|error| loaded.fault(error))? {
            break counts;
        }
        loaded.game = circuit()
            .and_then(|outcome| {
                outcome.inspect_err(|reason| warn_of_interpreter(&loaded.files.texts.name, reason)).ok()
            })
            .unwrap_or_else(|| loaded.game.without_circuit());
    };
    let text = counts.iter().map(u128::to_string).collect::<Vec<_>>().join(" ");
    // JSON's integers end at 64 bits.
    let counts: Vec<_> = counts
        .iter()
        .map(|&count| u64::try_from(count).map_or(json!(count as f64), |count| json!(count)))
        .collect();
    Ok(Report { text, json: json!({ "counts": counts, "engine": loaded.game.engine_name() }) })
}
