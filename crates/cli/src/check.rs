//! `anygame check`

use std::path::Path;
use std::time::Duration;

use anygame_author::check::json::CheckReport;
use anygame_author::check::{Basis, Extent, Finding, Target, check_for};
use anygame_rules::Severity;
use serde_json::json;

use super::failure::{CommandResult, Failure, render};
use super::load::{Engine, GameArgs};
use super::options::seconds;
use super::output::{Report, counted};

#[derive(clap::Args)]
pub struct Args {
    /// How long to play it, at most
    #[arg(long, default_value = "2.5", value_parser = seconds)]
    seconds: Duration,
    /// Also warn of what works here but not in Stanford's Gamemaster
    #[arg(long)]
    gamemaster: bool,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: &Args, as_json: bool) -> CommandResult<()> {
    let files =
        if args.game.engine == Engine::Circuit { args.game.load()?.files } else { args.game.files()? };
    let options = (args.game.engine != Engine::Interpreter).then(|| args.game.options()).transpose()?;
    let target = if args.gamemaster { Target::Gamemaster } else { Target::Anygame };
    let report = check_for(target, &files.texts.rulesheet, Some(args.seconds), options);
    let mut others = args.game.data.catalog().check_other_files(
        &files.texts,
        Path::new(&files.origin).parent(),
        Some(args.seconds),
    );
    others.retain(|(_, fault)| fault.severity == Severity::Error || report.shows(fault));

    let in_rules = report.findings.iter().map(|finding| {
        render(&files.origin, &files.texts.rulesheet, &finding.diagnostic, note(finding), &std::io::stdout())
    });
    let in_others = others.iter().map(|(file, fault)| {
        let source = match *file {
            "stylesheet" => files.texts.stylesheet.as_deref(),
            "board" => files.texts.board.as_deref(),
            _ => Some(&*files.texts.description),
        };
        render(&format!("the {file}"), source.unwrap_or_default(), fault, None, &std::io::stdout())
    });
    let mut text: String = in_rules.chain(in_others).map(|each| each + "\n\n").collect();
    if !report.silenced.is_empty() {
        text +=
            &format!("Comments in the rulesheet silence these warnings: {}.\n", report.silenced.join(", "));
    }
    text.extend(report.speed.iter().map(|remark| format!("{remark}\n")));
    let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| {
        report.count(severity) + others.iter().filter(|(_, fault)| fault.severity == severity).count()
    });
    text +=
        &format!("{}: {} and {}. ", files.texts.name, counted(errors, "error"), counted(warnings, "warning"));
    text += &match report.extent {
        Some(Extent { positions, complete: true }) => {
            format!("All {positions} positions were explored, so this is proved.")
        }
        Some(Extent { positions, .. }) => {
            let verb = if positions == 1 { "was" } else { "were" };
            format!("{} {verb} sampled; others may have faults.", counted(positions, "position"))
        }
        None => "It was not played, since it does not load.".to_owned(),
    };
    Report { text, json: json!(CheckReport::new(&report, &others)) }.print(as_json)?;
    if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
}

fn note(finding: &Finding) -> Option<String> {
    match (finding.moves.as_deref(), finding.basis) {
        (Some([]), _) => Some("proved: it is so at the start".to_owned()),
        (Some(moves), _) => {
            Some(format!("proved by this line: --moves '{}'", moves.join(" ").replace('\'', "'\\''")))
        }
        (None, Basis::Sampled) => Some("only sampled: it was so in the positions that were tried".to_owned()),
        (None, Basis::Proved) => None,
    }
}
