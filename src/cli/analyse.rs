//! `anygame analyse`

use std::time::{Duration, Instant};

use anygame_arena::appraisal::appraise;
use anygame_players::Analyst;
use serde_json::json;

use super::show::{self, labelled};
use super::{Outcome, Report};

const MEMORY: usize = 1 << 30;

#[derive(clap::Args)]
pub struct Args {
    /// How long to search
    #[arg(long, default_value = "1", value_parser = super::seconds)]
    seconds: Duration,
    #[command(flatten)]
    position: show::Args,
}

pub fn run(args: &Args) -> Outcome<Report> {
    let loaded = args.position.game.load()?;
    let (game, record) = (&loaded.game, args.position.replay(&loaded)?);
    let appraisal =
        appraise(&mut Analyst::new(game, MEMORY), game, record.state(), Instant::now() + args.seconds);
    let appraisal = appraisal.map_err(|error| loaded.fault(error))?;
    let appraisal =
        appraisal.ok_or_else(|| "the time was too short for one playout; raise --seconds".to_owned())?;

    let proof = |is_proved| if is_proved { "proved" } else { "" };
    let goals = appraisal.goals.0.iter().map(|(role, goal)| format!("{role}={goal:.1}"));
    let mut text = labelled("goals", goals.chain(appraisal.proved.then(|| proof(true).to_owned())));
    text += &labelled("line", &appraisal.line);
    let width = appraisal.moves.iter().map(|each| each.role.len() + each.action.len()).max().unwrap_or(0) + 2;
    for each in &appraisal.moves {
        let (name, value) = (
            format!("{}: {}", each.role, each.action),
            each.value.map_or("-".to_owned(), |value| format!("{value:.1}")),
        );
        text += format!(
            "\n{name:width$}  {value:>6}  {:>3.0}% of the search  {}",
            100.0 * each.share,
            proof(each.proved)
        )
        .trim_end();
    }
    Ok(Report { text, json: json!(appraisal) })
}
