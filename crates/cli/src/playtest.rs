//! `anygame playtest`

use std::path::PathBuf;
use std::time::Duration;

use anygame_author::playtest::playtest;
use anygame_catalog::GameSummary;
use anygame_referee::fresh_seed;
use indicatif::ProgressBar;
use serde_json::json;

use super::failure::CommandResult;
use super::load::GameArgs;
use super::options::seconds;
use super::output::{Report, write_file};

#[derive(clap::Args)]
pub struct Args {
    /// Write a page with charts too
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// How long to play; longer gives narrower intervals and a stronger player
    #[arg(long, default_value = "20", value_parser = seconds)]
    seconds: Duration,
    /// Fixes the random matches [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let loaded = args.game.load_within(args.seconds)?;
    loaded.protect_from(args.report.as_deref())?;
    // Better to learn now that it cannot be written.
    args.report.as_ref().filter(|path| !path.is_file()).map(|path| write_file(path, "")).transpose()?;
    let spinner = ProgressBar::new_spinner().with_message(format!("playing for about {:.0?}", args.seconds));
    spinner.enable_steady_tick(Duration::from_millis(200));
    let outcome = playtest(&loaded.game, args.seconds, args.seed.unwrap_or_else(fresh_seed));
    spinner.finish_and_clear();
    let outcome = outcome.map_err(|error| loaded.fault(error))?;
    let texts = &loaded.files.texts;
    if let Some(path) = &args.report {
        write_file(path, outcome.page(&GameSummary::new(&texts.name, &texts.description).title))?;
    }
    Ok(Report { text: outcome.summary(), json: json!(outcome) })
}
