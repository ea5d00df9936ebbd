//! `anygame tournament`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_catalog::{Catalog, read_text};
use anygame_players::{ModelChoice, ModelStore};
use anygame_protocol::PlayerConfig;
use anygame_protocol::sandbox::{self, Limits};
use anygame_rules::text::tidy;
use anygame_store::{GameTexts, Store};
use anygame_tournament::nats::{Access, Dispatcher};
use anygame_tournament::{
    Entrant, Executor, FoundGame, Local, Plan, Resolver, Results, Schedule, Standings, Tournament,
    TournamentError, Unresolved, coordinate, file, try_players,
};
use indicatif::HumanDuration;
use serde_json::json;

use super::data::DataArgs;
use super::failure::{CommandResult, Failure};
use super::grades::Grades;
use super::interrupt;
use super::options::{DEFAULT_SITE, cores, site};
use super::output::{Report, progress_bar, say, warn, write_file};
use super::player_folder::{PlayerFolder, leave_out};
use super::standings;
use super::worker::NatsArgs;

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
    /// Write a gauntlet's grades for a spreadsheet, with a row for each player
    #[arg(long, value_name = "FILE")]
    grades: Option<PathBuf>,
    /// Write the matches behind those, each with a link to its replay
    #[arg(long, value_name = "FILE")]
    match_grades: Option<PathBuf>,
    /// The server to which those links lead
    #[arg(long, default_value = DEFAULT_SITE, value_parser = site)]
    url: String,
    /// The cores to keep busy on this machine [default: all]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=500))]
    cores: Option<u16>,
    /// The folder with Gamemaster's JavaScript libraries, if the file names none
    #[arg(long, value_name = "DIR", env = "ANYGAME_JS_LIBRARY")]
    js_library: Option<PathBuf>,
    /// Play the matches that failed once more
    #[arg(long)]
    retry_failed: bool,
    /// Play nothing, and take the jobs that a killed run left off the NATS server
    #[arg(long, requires = "nats", conflicts_with_all = ["retry_failed", "csv", "grades", "match_grades"])]
    cancel: bool,
    #[command(flatten)]
    nats: NatsArgs,
}

struct Files<'a> {
    catalog: Catalog,
    models: Arc<ModelStore>,
    base: &'a Path,
    js_library: Option<PathBuf>,
    sandbox: Option<bool>,
    plays_here: bool,
    found: Vec<GameTexts>,
}

impl Resolver for Files<'_> {
    fn game(&mut self, reference: &str) -> Result<FoundGame, Unresolved> {
        let files = self.catalog.find(reference, self.base)?;
        files.warning().inspect(|warning| warn(warning));
        self.found.push(files.texts.clone());
        Ok(FoundGame {
            name: files.texts.name,
            rulesheet: files.texts.rulesheet,
            is_shipped: files.is_shipped,
        })
    }

    fn player(&mut self, text: &str) -> Result<PlayerConfig, Unresolved> {
        let config = PlayerConfig::parse(text, self.base, self.js_library.as_deref())?;
        let config = if self.sandbox == Some(true) { config.sandboxed(Limits::default()) } else { config };
        // A file may change or be missing on a worker, so the plan has the model's name in its place.
        let ModelChoice::File(path) = config.model_choice() else { return Ok(config) };
        let model = self.models.read(&self.base.join(path))?;
        self.models.keep_by_name(&model)?;
        Ok(config.with_model(Some(&model.name())))
    }

    fn folder(&mut self, path: &str) -> Result<Vec<Entrant>, Unresolved> {
        PlayerFolder {
            js_library: self.js_library.as_deref(),
            is_confined: self.sandbox != Some(false),
            plays_here: self.plays_here,
        }
        .entrants(&self.base.join(path))
    }

    fn leave_out(&mut self, reason: &str) {
        leave_out(reason);
    }

    fn models(&self) -> Option<&ModelStore> {
        Some(&self.models)
    }
}

pub fn run(args: &Args, as_json: bool) -> CommandResult<()> {
    let origin = args.file.display().to_string();
    let text = tidy(&read_text(&args.file, MAX_FILE_BYTES)?);
    let request = file::parse(&text).map_err(|error| Failure::located(&origin, &text, error))?;
    let base = args.file.parent().unwrap_or("".as_ref());
    let js_library = request.js_library.as_ref().map(|folder| base.join(folder)).or(args.js_library.clone());
    let nats = args.nats.access();
    let mut files = Files {
        catalog: args.data.catalog(),
        models: args.data.models(),
        base,
        js_library,
        sandbox: request.sandbox,
        plays_here: nats.is_none(),
        found: Vec::new(),
    };
    // A file with mistakes makes no store.
    let earlier =
        Store::peek(&args.data.folder())?.map(|store| store.tournament_named::<Plan>(&request.name));
    let earlier = earlier.transpose()?.flatten().map(|stored| stored.plan);
    if let Some(access) = nats.as_ref().filter(|_| args.cancel) {
        let plan = earlier.ok_or_else(|| {
            format!("no tournament called `{}` has been begun with this data folder", request.name)
        })?;
        return cancel(&*args.data.open()?, plan, access)?.print(as_json);
    }
    let plan = request.plan(&mut files, earlier.as_ref()).map_err(|mistakes| {
        let diagnostics = mistakes.into_iter().map(|mistake| file::locate(mistake, &text)).collect();
        Failure::Located { origin, diagnostics, source: text.clone() }
    })?;
    if plan.gauntlet.is_none() && (args.grades.is_some() || args.match_grades.is_some()) {
        return Err(Failure::usage("only a tournament with format = \"gauntlet\" has grades"));
    }
    sandbox::hide(&args.data.folder());
    match try_players(&plan, cores(args.cores)) {
        Err(error @ TournamentError::Job(_)) if nats.is_some() => {
            warn(&format!("the outside players are left to the workers untried: {error}"));
        }
        tried => tried?.iter().for_each(|warning| warn(warning)),
    }
    let exports = [&args.csv, &args.grades, &args.match_grades];
    exports.into_iter().flatten().filter(|path| !path.is_file()).try_for_each(|path| write_file(path, ""))?;

    let store = args.data.open()?;
    let mut tournament = Tournament::take_up(&store, plan, &files.found)?;
    for name in &tournament.absent {
        warn(&format!(
            "{name} is not among the players of this run, so its row is of an earlier one, and is marked as outdated"
        ));
    }
    if args.retry_failed {
        tournament.retry_failures(&store)?;
    }
    for game in &tournament.plan.games {
        game.model
            .as_ref()
            .inspect(|model| say(&format!("best plays {} with the model {model}\n", game.name)));
    }
    let mut executor: Box<dyn Executor> = match &nats {
        Some(access) => Box::new(Dispatcher::connect(access, &tournament, &args.data.models(), warn)?),
        None => Box::new(Local::new(cores(args.cores), Some(store.folder()), warn)),
    };
    // Local matches end with the process, but jobs would stay on the server.
    if nats.is_some() {
        interrupt::catch();
    }
    let finish =
        coordinate(&store, &tournament, &mut *executor, &mut progress(&tournament.plan, nats.is_some()))?;
    let Some(conclusion) = finish.conclusion else {
        say("stopped, and its jobs are withdrawn; the same command resumes it\n");
        return Err(Failure::Interrupted);
    };
    for reason in &finish.failures {
        warn(&reason.escape_debug().to_string());
    }
    let standings = finish.results.standings();
    if let Some(path) = &args.csv {
        write_file(path, standings.csv())?;
    }
    let grades = tournament.plan.gauntlet.as_ref().map(|_| Grades::of(&store, &tournament)).transpose()?;
    if let Some(grades) = &grades {
        args.grades.as_ref().map(|path| write_file(path, grades.players_csv())).transpose()?;
        args.match_grades.as_ref().map(|path| write_file(path, grades.matches_csv(&args.url))).transpose()?;
    }
    report(&tournament.plan, &standings, grades.as_ref(), conclusion, finish.played).print(as_json)?;
    if standings.failed == 0 {
        return Ok(());
    }
    let advice = if args.retry_failed {
        "a match is played again only until a later round has been drawn from it and begun"
    } else {
        "once the cause is mended, --retry-failed plays them again"
    };
    say(&format!("error: {} of the matches failed; {advice}\n", standings.failed));
    Err(Failure::Reported)
}

fn cancel(store: &Store, plan: Plan, access: &Access) -> CommandResult<Report> {
    let dispatcher =
        Dispatcher::connect(access, &Tournament::take_up(store, plan, &[])?, &ModelStore::default(), warn)?;
    let count = dispatcher.withdraw()?;
    Ok(Report { text: format!("{count} jobs withdrawn"), json: json!({ "withdrawn": count }) })
}

fn progress(plan: &Plan, needs_workers: bool) -> impl FnMut(&Results, usize) -> bool {
    let total = Schedule::most_matches(plan);
    let began = Instant::now();
    let bar = progress_bar(total as u64, "{msg}").with_finish(indicatif::ProgressFinish::AndClear);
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
            say(&format!("{}/{total} matches, {left}\n", results.matches));
        }
        bar.set_position(results.matches as u64);
        bar.set_message(left);
        !interrupt::has_come()
    }
}

fn report(
    plan: &Plan,
    standings: &Standings,
    grades: Option<&Grades<'_>>,
    conclusion: String,
    played: usize,
) -> Report {
    let failed = if standings.failed > 0 {
        format!(" ({} failed, and count for nobody)", standings.failed)
    } else {
        String::new()
    };
    let repeats = if standings.independent_matches < standings.matches {
        format!(
            "\nOnly {} of them were distinct, and repeats are no evidence. `openings = N` varies them.",
            standings.independent_matches
        )
    } else {
        String::new()
    };
    let text = format!(
        "{}\n{}: {} matches{failed}, {played} of them new; seed {}. {conclusion}{repeats}",
        grades.map_or_else(|| standings::describe(standings), Grades::table),
        plan.name,
        standings.matches,
        plan.seed
    );
    let mut json = json!(standings);
    json["name"] = json!(plan.name);
    json["seed"] = json!(plan.seed);
    json["conclusion"] = json!(conclusion);
    json["played"] = json!(played);
    json["new_matches"] = json!(played);
    grades.inspect(|grades| grades.add_to(&mut json));
    Report { text, json }
}
