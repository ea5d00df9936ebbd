//! `anygame tournament`

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anygame_arena::Contestant;
use anygame_arena::tournament::{self, Plan, Results, Schedule, Standings, Surroundings};
use anygame_rules::Diagnostic;
use anygame_rules::text::tidy;
use anygame_store::nats::Dispatcher;
use anygame_store::{Executor, GameTexts, Local, coordinate};
use indicatif::HumanDuration;
use serde_json::json;

use super::data::DataArgs;
use super::worker::NatsArgs;
use super::{Failure, Outcome, Report, standings};
use crate::catalog::{Catalog, read_text};

const MAX_FILE_BYTES: usize = 1 << 20;
/// Without a terminal, progress is a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// The games, players and format; paths in it are relative to it
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    /// Write the standings, the cross table and the errors for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// The cores to keep busy on this machine [default: all]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=500))]
    cores: Option<u16>,
    /// The folder with Gamemaster's JavaScript libraries, if the file names none
    #[arg(long, value_name = "DIR", env = "ANYGAME_JS_LIBRARY")]
    js_library: Option<PathBuf>,
    #[command(flatten)]
    nats: NatsArgs,
}

struct Files<'a> {
    catalog: Catalog,
    base: &'a Path,
    js_library: Option<PathBuf>,
    games: HashMap<String, GameTexts>,
}

impl Surroundings for Files<'_> {
    fn game(&mut self, reference: &str) -> Result<(String, String), String> {
        let files = self.catalog.find(reference, self.base)?;
        files.warning().inspect(|warning| crate::warn(warning));
        self.games.insert(files.texts.name.clone(), files.texts.clone());
        Ok((files.texts.name, files.texts.rulesheet))
    }

    fn player(&mut self, text: &str) -> Result<Contestant, String> {
        Contestant::parse(text, self.base, self.js_library.as_deref())
    }
}

pub fn run(args: &Args) -> Outcome<Report> {
    let (origin, text) = (args.file.display().to_string(), tidy(&read_text(&args.file, MAX_FILE_BYTES)?));
    let request = tournament::parse(&text).map_err(|error| Failure::located(&origin, &text, error))?;
    let base = args.file.parent().unwrap_or("".as_ref());
    let js_library = request.js_library.as_ref().map(|folder| base.join(folder)).or(args.js_library.clone());
    let mut files = Files { catalog: args.data.catalog(), base, js_library, games: HashMap::new() };
    let mut plan = request.plan(&mut files, crate::fresh_seed()).map_err(|faults| {
        let diagnostics = faults.into_iter().map(|(setting, message)| {
            Diagnostic::error("tournament-file", &text, setting.span_in(&text), message)
        });
        Failure::Located { origin, diagnostics: diagnostics.collect(), source: text.clone() }
    })?;
    if args.nats.access().is_none() {
        plan.players.iter().try_for_each(|player| player.contestant.build(Some(1)).map(drop))?;
    }
    args.csv.as_ref().filter(|path| !path.is_file()).map(|path| super::write_file(path, "")).transpose()?;

    let store = args.data.open()?;
    if let Some((_, earlier)) = store.tournament_named(&plan.name).map_err(String::from)? {
        plan.seed = request.seed.unwrap_or(earlier.seed);
    }
    let versions = plan
        .games
        .iter()
        .map(|game| store.keep_texts(&files.games[&game.name]))
        .collect::<Result<Vec<_>, _>>()
        .map_err(String::from)?;
    let tournament = store.take_tournament(plan).map_err(String::from)?;
    let mut executor: Box<dyn Executor> = match args.nats.access() {
        Some(access) => Box::new(Dispatcher::connect(&access, &tournament.tag, crate::warn)?),
        None => Box::new(Local::new(args.cores.map_or_else(crate::cores, usize::from), crate::warn)),
    };
    let finish = coordinate(
        &store,
        &tournament,
        &versions,
        &mut *executor,
        &mut progress(&tournament.plan, args.nats.access().is_some()),
    )?;
    let standings = finish.results.standings();
    if let Some(path) = &args.csv {
        super::write_file(path, standings.csv())?;
    }
    Ok(report(&tournament.plan, &standings, finish.conclusion.unwrap_or_default(), finish.played))
}

fn progress(plan: &Plan, needs_workers: bool) -> impl FnMut(&Results, usize) -> bool {
    let (total, began) = (Schedule::most_matches(plan), Instant::now());
    let bar = super::progress_bar(total as u64, "{msg}").with_finish(indicatif::ProgressFinish::AndClear);
    let mut logged_at = began;
    move |results, played| {
        let left = match played {
            0 if needs_workers => "waiting for a worker that may play them".to_owned(),
            0 => "starting".to_owned(),
            _ => format!(
                "{} left",
                HumanDuration(
                    began.elapsed().mul_f64(total.saturating_sub(results.matches) as f64 / played as f64)
                )
            ),
        };
        if !std::io::stderr().is_terminal() && logged_at.elapsed() > LOG_INTERVAL {
            logged_at = Instant::now();
            eprintln!("{}/{total} matches, {left}", results.matches);
        }
        bar.set_position(results.matches as u64);
        bar.set_message(left);
        true
    }
}

fn report(plan: &Plan, standings: &Standings, conclusion: String, played: usize) -> Report {
    let failed = if standings.failed > 0 {
        format!(" ({} failed, and count for nobody)", standings.failed)
    } else {
        String::new()
    };
    let text = format!(
        "{}\n{}: {} matches{failed}, {played} of them new; seed {}. {conclusion}",
        standings::describe(standings),
        plan.name,
        standings.matches,
        plan.seed
    );
    let mut json = json!(standings);
    (json["name"], json["seed"], json["conclusion"], json["played"]) =
        (json!(plan.name), json!(plan.seed), json!(conclusion), json!(played));
    Report { text, json }
}
