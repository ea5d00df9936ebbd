//! `anygame match`

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anygame::{Match, Player};
use anygame_arena::tally::Tally;
use anygame_arena::transcript::error_notes;
use anygame_arena::{Conditions, Contestant, Penalty, trace};
use anygame_engine::random::Random;

use indicatif::ProgressBar;
use rand_core::{RngCore, SeedableRng};
use serde_json::json;

use super::human::Human;
use super::load::{GameArgs, Loaded, warn_of_interpreter};
use super::{Outcome, Report, usage};

const HUMAN: &str = "human";
/// Past this many, players' errors are only counted.
const MAX_WARNINGS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// One for each role: best, mcts, alphabeta, uct, random, human, http://HOST:PORT or js:FILE, with options as in
    /// best:time=0.1,threads=1
    /// [default: best for each]
    #[arg(value_name = "PLAYER", help_heading = "Arguments")]
    players: Vec<String>,
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000), help_heading = "Options")]
    matches: u64,
    /// Shift the players along the roles after each match
    #[arg(long, help_heading = "Options")]
    rotate: bool,
    /// The time to prepare
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = super::seconds, help_heading = "Options")]
    start_clock: Duration,
    /// The time for each move
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = super::seconds, help_heading = "Options")]
    play_clock: Duration,
    /// Fixes all that is random [default: a new one]
    #[arg(long, help_heading = "Options")]
    seed: Option<u64>,
    /// Write every state to this file, for `verify`
    #[arg(long, value_name = "FILE", help_heading = "Options")]
    trace: Option<PathBuf>,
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
    tally: Tally,
}

pub fn run(args: &Args) -> Outcome<Report> {
    let mut loaded = args.game.load_without_waiting()?;
    let has_left = Arc::new(AtomicBool::new(false));
    let mut entrants = entrants(args, &loaded, &has_left)?;
    let cannot_write = |error: std::io::Error| {
        format!("cannot write {}: {error}", args.trace.clone().unwrap_or_default().display())
    };
    let mut trace_file = args.trace.as_ref().map(File::create).transpose().map_err(cannot_write)?;
    let seed = args.seed.unwrap_or_else(crate::fresh_seed);
    let mut seeds = Random::seed_from_u64(seed);
    let has_person = entrants.iter().any(|entrant| entrant.name == HUMAN);
    let progress = if has_person || args.matches == 1 {
        ProgressBar::hidden()
    } else {
        super::progress_bar(args.matches, "{eta} left")
    };
    let (mut warnings, mut game_faults, mut errors) = (0, 0, Vec::new());

    for number in 0..args.matches as usize {
        let mut record = Match::new(&loaded.game).map_err(|error| loaded.fault(error))?;
        let shift = if args.rotate { number % entrants.len() } else { 0 };
        entrants.rotate_right(shift);
        let mut players: Vec<_> =
            entrants.iter_mut().map(|entrant| &mut *entrant.player as &mut dyn Player).collect();
        let watch = |record: &mut Match| {
            let goes_on = !has_left.load(Ordering::Relaxed);
            if goes_on && (has_person || args.matches == 1) {
                announce(record);
            }
            goes_on
        };
        let conditions = Conditions {
            start_clock: args.start_clock,
            play_clock: args.play_clock,
            seed: seeds.next_u64(),
            penalty: args.penalty,
        };
        record.run_watched(&mut players, conditions, watch).map_err(|error| loaded.fault(error))?;
        let is_abandoned = has_left.load(Ordering::Relaxed);
        if let Some(file) = &mut trace_file {
            // The referee's stand-in for the move that the person did not make is left out.
            record
                .rewind(record.steps().len() - usize::from(is_abandoned))
                .map_err(|error| loaded.fault(error))?;
            let lines = trace::write(&mut record, number).map_err(|error| loaded.fault(error))?;
            file.write_all(lines.as_bytes()).map_err(cannot_write)?;
        }
        if is_abandoned {
            return Err("the match was left unfinished".to_owned().into());
        }

        let seats = loaded.game.player_roles();
        let mut notes: Vec<_> =
            record.game_fault().iter().map(|fault| format!("a fault of the game: {fault}")).collect();
        game_faults += notes.len();
        for (entrant, &role) in entrants.iter_mut().zip(&seats) {
            entrant.tally.add(&record, role);
            for (foul, note) in
                record.fouls().iter().zip(error_notes(&record)).filter(|(foul, _)| foul.role == role)
            {
                let mut note = json!(note);
                (note["match"], note["player"]) = (json!(number), json!(entrant.name));
                errors.push(note);
                let when = foul.step.map_or("the start".to_owned(), |step| format!("step {step}"));
                notes.push(format!("{} at {when}: {}", entrant.name, foul.misplay));
            }
        }
        for note in notes.iter().take(MAX_WARNINGS - warnings) {
            progress.suspend(|| crate::warn(&format!("match {number}: {note}")));
            warnings += 1;
        }
        entrants.rotate_left(shift);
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
    if loaded.game.is_grounding()
        && entrants
            .iter()
            .any(|entrant| ![HUMAN, "random"].contains(&&*entrant.name) && !entrant.player.is_outside())
    {
        crate::warn(&format!(
            "{} ran on the interpreter, because its circuit was still being built",
            loaded.files.texts.name
        ));
    }
    let mut report = report(&entrants, args.matches, seed, game_faults);
    report.json["errors"] = errors.into();
    Ok(report)
}

fn entrants(args: &Args, loaded: &Loaded, has_left: &Arc<AtomicBool>) -> Outcome<Vec<Entrant>> {
    let game = &loaded.game;
    let seats: Vec<_> = game.player_roles().into_iter().map(|role| game.role_name(role)).collect();
    let mut names =
        if args.players.is_empty() { vec!["best".to_owned(); seats.len()] } else { args.players.clone() };
    if names.len() == game.roles().len() {
        // The referee plays chance, whoever is named for it.
        names = game
            .roles()
            .zip(names)
            .filter(|&(role, _)| !game.is_chance(role))
            .map(|(_, name)| name)
            .collect();
    }
    if names.len() != seats.len() || seats.is_empty() {
        let wanted = format!("{} player(s), for {}", seats.len(), seats.join(", "));
        return Err(usage(format!("{} takes {wanted}, not {}", loaded.files.texts.name, names.len())));
    }
    let entrant = |name: String| {
        let player = match &*name {
            HUMAN => Box::new(Human::new(Arc::clone(has_left))),
            spec => {
                let is_outside = spec.starts_with("js:");
                let contestant = Contestant::parse(spec, "".as_ref(), args.js_library.as_deref());
                let contestant =
                    contestant.map_err(|reason| if is_outside { reason.into() } else { usage(reason) })?;
                if let Some(objection) = contestant.objection_to(game.rules().dialect()) {
                    return Err(format!("{spec}: {objection}").into());
                }
                contestant.build(None)?
            }
        };
        Ok(Entrant { name, player, tally: Tally::default() })
    };
    names.into_iter().map(entrant).collect()
}

fn announce(record: &mut Match) {
    let step = record.steps().last().cloned().unwrap_or_default();
    let said = |(role, action)| {
        format!("{} plays {}", record.game().role_name(role), record.machine().move_text(action))
    };
    let said: Vec<_> = step.into_iter().map(said).collect();
    eprintln!("{:>4}. {}", record.steps().len(), said.join(", "));
}

fn report(entrants: &[Entrant], matches: u64, seed: u64, game_faults: usize) -> Report {
    let width = entrants.iter().map(|entrant| entrant.name.len()).max().unwrap_or(0).max("player".len());
    let mut text = format!(
        "{:width$}  {:>15}  {:>17}   wins  draws  losses  errors\n",
        "player", "mean goal", "match points"
    );
    let mut players = Vec::new();
    for Entrant { name, tally, .. } in entrants {
        let Tally { wins, draws, losses, errors, .. } = *tally;
        let (margin, [low, high]) = (tally.goal_margin(), tally.share_interval());
        let goal = format!(
            "{:.2}{}",
            tally.mean_goal(),
            margin.map_or(String::new(), |margin| format!(" ± {margin:.2}"))
        );
        let range =
            if matches > 1 { format!(" ({:.0}–{:.0})", 100.0 * low, 100.0 * high) } else { String::new() };
        let share = format!("{:.1}%{range}", 100.0 * tally.share());
        text += &format!(
            "{name:width$}  {goal:>15}  {share:>17}  {wins:>5}  {draws:>5}  {losses:>6}  {errors:>6}\n"
        );
        players.push(json!({
            "name": name, "mean_goal": tally.mean_goal(), "wins": wins, "draws": draws, "losses": losses, "errors": errors,
            "mean_goal_margin": margin, "share": tally.share(), "share_interval": [low, high],
        }));
    }
    text += &if matches > 1 {
        format!("{matches} matches, seed {seed}; the intervals are 95%")
    } else {
        format!("seed {seed}")
    };
    Report {
        text,
        json: json!({ "players": players, "matches": matches, "seed": seed, "game_faults": game_faults }),
    }
}
