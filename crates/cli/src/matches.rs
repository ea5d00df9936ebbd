//! `anygame match`

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_board::Narration;
use anygame_players::{ModelStore, Player, Unlearnable};
use anygame_protocol::{ConfigError, PlayerConfig};
use anygame_referee::driver::{self, Conditions, DiceSource};
use anygame_referee::series::{Fixture, Series};
use anygame_referee::tally::Tally;
use anygame_referee::transcript::ErrorNote;
use anygame_referee::{ByRole, Ending, Match, OpenView, Penalty, SEATED_CHANCE, View, fresh_seed, trace};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::board::automatic_board;
use super::failure::{CommandResult, Failure};
use super::human::Human;
use super::load::{LoadedGame, warn_of_interpreter};
use super::match_log::MatchLog;
use super::options::{cores, seconds};
use super::output::{Report, progress_bar, say, warn};
use super::position::PositionArgs;

const HUMAN: &str = "human";
/// Past this many, players' errors are only counted.
const MAX_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    /// One for each role: best, mcts, alphabeta, uct, random, human, http://HOST:PORT, js:FILE, python:FILE or strategy:FILE, with
    /// options as in best:time=0.1,threads=1
    /// [default: best for each]
    #[arg(value_name = "PLAYER", help_heading = "Arguments")]
    players: Vec<String>,
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000), help_heading = "Options")]
    matches: u64,
    /// Shift the players along the roles after each match
    #[arg(long, help_heading = "Options")]
    rotate: bool,
    /// Begin with this many random steps, the same for each rotation
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1000), help_heading = "Options")]
    openings: u16,
    /// The time to prepare
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, help_heading = "Options")]
    start_clock: Duration,
    /// The time for each move
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds, help_heading = "Options")]
    play_clock: Duration,
    /// Fixes all that is random [default: a new one, and dice from a secret]
    #[arg(long, help_heading = "Options")]
    seed: Option<u64>,
    /// Write every state to this file, for `verify`
    #[arg(long, value_name = "FILE", help_heading = "Options")]
    trace: Option<PathBuf>,
    /// Write what each js: or python: player prints to a file in this folder, step by step and with its errors
    #[arg(long, value_name = "DIR", help_heading = "Options")]
    log: Option<PathBuf>,
    /// What an error in a move costs: a random move in its place, or the match
    #[arg(long, default_value = "random", value_name = "random|forfeit", help_heading = "Options")]
    penalty: Penalty,
    /// The folder with Gamemaster's JavaScript libraries, for js: players
    #[arg(long, value_name = "DIR", env = "ANYGAME_JS_LIBRARY", help_heading = "Options")]
    js_library: Option<PathBuf>,
}

struct Entrant {
    name: String,
    player: Box<dyn Player>,
    /// The name of its model.
    model: Option<String>,
    tally: Tally,
}

/// What has gone wrong in the matches so far.
#[derive(Default)]
struct Faults {
    of_game: usize,
    of_players: Vec<Value>,
    warnings_given: usize,
}

impl Faults {
    /// `entrants` are in the order of their roles.
    fn add(&mut self, view: OpenView<'_>, number: usize, entrants: &[Entrant], progress: &ProgressBar) {
        let mut warnings: Vec<_> =
            view.game_fault().iter().map(|fault| format!("a fault of the game: {fault}")).collect();
        self.of_game += warnings.len();
        for (entrant, role) in entrants.iter().zip(view.game().player_roles()) {
            for record in view.faults().filter(|record| record.role == role) {
                let mut note = json!(ErrorNote::new(view.game(), record));
                note["match"] = json!(number);
                note["player"] = json!(entrant.name);
                self.of_players.push(note);
                let when = record.step.map_or("the start".to_owned(), |step| format!("step {step}"));
                warnings.push(format!("{} at {when}: {}", entrant.name, record.fault));
            }
        }
        for warning in warnings.iter().take(MAX_WARNINGS - self.warnings_given) {
            progress.suspend(|| warn(&format!("match {number}: {warning}")));
            self.warnings_given += 1;
        }
    }
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let mut loaded = args.position.game().load_without_waiting()?;
    if let Some(seated) =
        loaded.game.with_chance_seated().filter(|game| args.players.len() == game.roles().len())
    {
        warn(SEATED_CHANCE);
        loaded.game = seated;
    }
    let mut entrants = entrants(args, &loaded)?;
    loaded.protect_from(args.trace.as_deref())?;
    let cannot_write = |error: std::io::Error| {
        format!("cannot write {}: {error}", args.trace.clone().unwrap_or_default().display())
    };
    let mut trace_file = args.trace.as_ref().map(File::create).transpose().map_err(cannot_write)?;
    let log = args.log.as_deref().map(MatchLog::new).transpose()?;
    let seed = args.seed.unwrap_or_else(fresh_seed);
    let mut series = Series::new(&loaded.game, seed, args.rotate, args.openings.into());
    let announces = args.matches == 1 || entrants.iter().any(|entrant| entrant.name == HUMAN);
    let progress = if announces { ProgressBar::hidden() } else { progress_bar(args.matches, "{eta} left") };
    let mut faults = Faults::default();

    for number in 0..args.matches as usize {
        let fixture = series.next_fixture();
        entrants.rotate_right(fixture.shift);
        let played = play(args, &loaded, &mut entrants, fixture, announces)?;
        let view = played.referee_view();
        if let Some(file) = &mut trace_file {
            let lines = trace::write(view, number).map_err(|error| loaded.fault(error))?;
            file.write_all(lines.as_bytes()).map_err(cannot_write)?;
        }
        if let Some(log) = &log {
            for (entrant, role) in entrants
                .iter_mut()
                .zip(view.game().player_roles())
                .filter(|(each, _)| each.player.is_remote())
            {
                log.write(view, number, role, &entrant.name, &mut *entrant.player)?;
            }
        }
        if view.end().is_some_and(|end| end.ending == Ending::Abort) {
            return Err("the match was left unfinished".to_owned().into());
        }
        series.count(fixture, view, entrants.iter_mut().map(|entrant| &mut entrant.tally));
        faults.add(view, number, &entrants, &progress);
        entrants.rotate_left(fixture.shift);
        progress.inc(1);
        match loaded.game.await_circuit(Instant::now()) {
            Some(Ok(compiled)) => loaded.game = compiled,
            Some(Err(reason)) => {
                progress.suspend(|| warn_of_interpreter(&loaded.files.texts.name, &reason));
                loaded.game = loaded.game.without_circuit();
            }
            None => {}
        }
    }
    progress.finish_and_clear();
    let searches =
        |entrant: &Entrant| ![HUMAN, "random"].contains(&&*entrant.name) && !entrant.player.is_remote();
    if loaded.game.is_grounding() && entrants.iter().any(searches) {
        warn(&format!(
            "{} ran on the interpreter, because its circuit was still being built",
            loaded.files.texts.name
        ));
    }
    let mut report = report(&entrants, args.matches, seed, faults);
    report.json["distinct_matches"] = json!(series.distinct_matches());
    if args.seed.is_none() && (series.has_dice() || loaded.game.is_hidden()) {
        report.text += "\nThe dice came from a secret. With --seed, they follow the seed too.";
    }
    Ok(report)
}

fn play(
    args: &Args,
    loaded: &LoadedGame,
    entrants: &mut [Entrant],
    Fixture { seed, opening, .. }: Fixture,
    announces: bool,
) -> CommandResult<Match> {
    let Args { start_clock, play_clock, penalty, .. } = *args;
    let conditions =
        Conditions { start_clock, play_clock, seed, penalty, dice: DiceSource::for_request(args.seed) };
    let has = |is_wanted: fn(&str) -> bool| entrants.iter().any(|entrant| is_wanted(&entrant.name));
    if has(|name| name == HUMAN) && has(|name| ![HUMAN, "random"].contains(&name)) {
        say(&format!("The computer prepares, for up to {} s.\n", start_clock.as_secs_f64()));
    }
    let mut players: Vec<_> =
        entrants.iter_mut().map(|entrant| &mut *entrant.player as &mut dyn Player).collect();
    let mut game_match = conditions.new_match(&loaded.game).map_err(|error| loaded.fault(error))?;
    args.position.play(loaded, &mut game_match)?;
    opening.play(&mut game_match).map_err(|error| loaded.fault(error))?;
    let (mut announced, mut narration) = (game_match.referee_view().step(), Narration::default());
    let announce_news = |view: View<'_>| {
        // What a game hides is announced only once the match is over.
        if let Some(view) = view.open().filter(|_| announces) {
            let first = std::mem::replace(&mut announced, view.step());
            if view.step() < first {
                narration = Narration::default();
            }
            (1..).zip(narration.of_truth(loaded.namer(), view)).skip(first).for_each(announce);
        }
        true
    };
    driver::run(&mut game_match, &mut players, conditions, announce_news)
        .map_err(|error| loaded.fault(error))?;
    Ok(game_match)
}

fn entrants(args: &Args, loaded: &LoadedGame) -> CommandResult<Vec<Entrant>> {
    let game = &loaded.game;
    let seats: Vec<_> = game.player_roles().into_iter().map(|role| game.role_name(role)).collect();
    let mut names =
        if args.players.is_empty() { vec!["best".to_owned(); seats.len()] } else { args.players.clone() };
    if names.len() == game.roles().len() && game.chance().is_some() {
        warn("the referee plays the role `random`, so the player that is named for it is left out");
        names = game
            .roles()
            .zip(names)
            .filter(|&(role, _)| !game.is_chance(role))
            .map(|(_, name)| name)
            .collect();
    }
    if seats.is_empty() {
        return Err(Failure::usage(format!("{} has no role for a player", loaded.files.texts.name)));
    } else if names.len() != seats.len() {
        let wanted = format!("{} player(s), for {}", seats.len(), seats.join(", "));
        return Err(Failure::usage(format!(
            "{} takes {wanted}, not {}",
            loaded.files.texts.name,
            names.len()
        )));
    }
    let models = args.position.game().data.models();
    let has_idle_core = names.iter().any(|name| name == HUMAN) && cores(None) > 1;
    let programs =
        names.iter().map(|name| (name != HUMAN).then(|| program(name, args, loaded, &models, has_idle_core)));
    let programs = programs.map(Option::transpose).collect::<CommandResult<Vec<_>>>()?;
    let has_remote = programs.iter().flatten().any(|entrant| entrant.player.is_remote());
    let human = || {
        let board = loaded.board().cloned().unwrap_or_else(|| Arc::new(automatic_board(game)));
        let model = models.find(game.rules()).ok().flatten();
        let player = Box::new(Human::new(board, model, has_remote));
        Entrant { name: HUMAN.to_owned(), player, model: None, tally: Tally::default() }
    };
    Ok(programs.into_iter().map(|program| program.unwrap_or_else(human)).collect())
}

fn program(
    name: &str,
    args: &Args,
    loaded: &LoadedGame,
    models: &Arc<ModelStore>,
    ponders: bool,
) -> CommandResult<Entrant> {
    let config = PlayerConfig::parse(name, "".as_ref(), args.js_library.as_deref());
    let config = config.map_err(|error| match error {
        ConfigError::Script(_) | ConfigError::Strategy { .. } => error.into(),
        _ => Failure::usage(error),
    })?;
    if let Some(objection) = config.objection_to(loaded.game.rules()) {
        return Err(format!("{name}: {objection}").into());
    }
    let may_have_circuit = loaded.game.circuit_summary().is_some() || loaded.game.is_grounding();
    if config.model_choice().is_explicit() && !may_have_circuit {
        return Err(format!("{name}: {}", Unlearnable::Interpreted).into());
    }
    let model = config.model(models, loaded.game.rules())?.filter(|_| may_have_circuit);
    let spec = config.spec();
    if let Some(model) = model.as_ref().filter(|_| spec.as_ref().is_some_and(|spec| spec.has_fixed_work()))
        && let Err(error) = models.keep_by_name(model)
    {
        warn(&format!("further training may keep these matches from being repeated: {error}"));
    }
    let player = match spec.filter(|_| ponders) {
        Some(spec) => spec.pondering_by_default().with_models(models).build(),
        None => config.build(None, models)?,
    };
    Ok(Entrant {
        name: name.to_owned(),
        player,
        model: model.map(|model| model.name()),
        tally: Tally::default(),
    })
}

fn announce((number, moves): (usize, &ByRole<String>)) {
    let said: Vec<_> = moves.iter().map(|(role, name)| format!("{role} plays {name}")).collect();
    say(&format!("{number:>4}. {}\n", said.join(", ")));
}

fn report(entrants: &[Entrant], matches: u64, seed: u64, faults: Faults) -> Report {
    let distinct = matches - entrants[0].tally.repeats as u64;
    let width = entrants.iter().map(|entrant| entrant.name.len()).max().unwrap_or(0).max("player".len());
    // Alone, a player has a score, and nobody to win or lose against.
    let if_rivals = |columns: String| if entrants.len() > 1 { columns } else { String::new() };
    let heading = if_rivals(format!("  {:>17}   wins  draws  losses", "match points"));
    let mut text = format!("{:width$}  {:>15}{heading}  errors\n", "player", "mean goal");
    let mut players = Vec::new();
    for Entrant { name, tally, model, .. } in entrants {
        let Tally { wins, draws, losses, errors, .. } = *tally;
        let margin = tally.goal_margin();
        let [low, high] = tally.share_interval();
        let goal = format!(
            "{:.2}{}",
            tally.goal.value(),
            margin.map_or(String::new(), |margin| format!(" ± {margin:.2}"))
        );
        let range =
            if distinct > 1 { format!(" ({:.0}–{:.0})", 100.0 * low, 100.0 * high) } else { String::new() };
        let share = format!("{:.1}%{range}", 100.0 * tally.share());
        let results = if_rivals(format!("  {share:>17}  {wins:>5}  {draws:>5}  {losses:>6}"));
        text += &format!("{name:width$}  {goal:>15}{results}  {errors:>6}\n");
        players.push(json!({
            "name": name, "mean_goal": tally.goal.value(), "wins": wins, "draws": draws, "losses": losses, "errors": errors,
            "mean_goal_margin": margin, "share": tally.share(), "share_interval": [low, high], "model": model,
        }));
    }
    text += &match (matches, distinct) {
        (1, _) => format!("seed {seed}"),
        (_, 1) => format!("{matches} matches, seed {seed}"),
        _ => format!("{matches} matches, seed {seed}; the intervals are 95%"),
    };
    let models: BTreeMap<_, _> =
        entrants.iter().filter_map(|each| Some((&each.name, each.model.as_ref()?))).collect();
    for (name, model) in models {
        text += &format!("\n{name} had the model {model}.");
    }
    if distinct < matches {
        text += &format!(
            "\nOnly {distinct} of them were distinct, and repeats are no evidence. --openings N varies them."
        );
    }
    let json = json!({
        "players": players, "matches": matches, "distinct_matches": distinct, "independent_matches": distinct, "seed": seed,
        "game_faults": faults.of_game, "errors": faults.of_players,
    });
    Report { text, json }
}
