//! `anygame analyse`

use std::time::{Duration, Instant};

use anygame_players::Analyst;
use anygame_referee::Viewer;
use anygame_referee::analysis::analyse;
use serde_json::json;

use super::failure::CommandResult;
use super::options::seconds;
use super::output::{Report, labelled};
use super::show;

const MEMORY: usize = 1 << 30;

#[derive(clap::Args)]
pub struct Args {
    /// How long to search
    #[arg(long, default_value = "1", value_parser = seconds)]
    seconds: Duration,
    #[command(flatten)]
    position: show::Args,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let loaded = args.position.game.load()?;
    let game = &loaded.game;
    let position = args.position.replay(&loaded)?;
    let state = position.view(Viewer::Referee).state();
    let analysis = analyse(&mut Analyst::new(game, MEMORY), game, state, Instant::now() + args.seconds);
    let analysis = analysis.map_err(|error| loaded.fault(error))?;
    let analysis =
        analysis.ok_or_else(|| "the time was too short for one playout; raise --seconds".to_owned())?;

    let proof = |is_proved| if is_proved { "proved" } else { "" };
    let goals = analysis.goals.iter().map(|(role, goal)| format!("{role}={goal:.1}"));
    let mut text = labelled("goals", goals.chain(analysis.proved.then(|| proof(true).to_owned())));
    text += &labelled("line", &analysis.line);
    let width = analysis.moves.iter().map(|each| each.role.len() + each.action.len()).max().unwrap_or(0) + 2;
    for each in &analysis.moves {
        let name = format!("{}: {}", each.role, each.action);
        let value = each.value.map_or("-".to_owned(), |value| format!("{value:.1}"));
        text += format!(
            "\n{name:width$}  {value:>6}  {:>3.0}% of the search  {}",
            100.0 * each.share,
            proof(each.proved)
        )
        .trim_end();
    }
    Ok(Report { text, json: json!(analysis) })
}
