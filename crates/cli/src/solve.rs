//! `anygame solve`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anygame_board::line_names;
use anygame_engine::{Game, is_hidden};
use anygame_players::{DEFAULT_EXPLOITABILITY, Limits, Progress, SolveLimits, Unsolved, solve, solve_hidden};
use anygame_referee::Goal;
use anygame_referee::notation::write_line;
use anygame_rules::Rules;
use serde_json::json;

use super::board::listed;
use super::failure::{CommandResult, Failure};
use super::load::LoadedGame;
use super::options::seconds;
use super::output::{Report, labelled, say, warn, write_file};
use super::position::PositionArgs;

const GROUNDING_PATIENCE: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// How long to try
    #[arg(long, default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// The memory that the solver may take
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=32_000))]
    memory: u32,
    /// With hidden information, write the strategy to this file, which the player strategy:FILE follows
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// With hidden information, stop once a best response gains no more than this many goal points [default: 0.00005]
    #[arg(long, value_name = "POINTS", value_parser = points)]
    exploitability: Option<f64>,
    #[command(flatten)]
    position: PositionArgs,
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|points: &f64| *points > 0.0 && points.is_finite())
        .ok_or("expected a number above 0, such as 0.01")
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let is_hidden =
        Rules::parse(&args.position.game().files()?.texts.rulesheet).is_ok_and(|rules| is_hidden(&rules));
    // A game that is slow to ground is far too large to solve unseen, and the user should soon hear so.
    let loaded = match is_hidden {
        true => args.position.game().load_within(GROUNDING_PATIENCE)?,
        false => args.position.game().load()?,
    };
    let game = &loaded.game;
    let mut game_match = args.position.replay(&loaded)?;
    if game.is_hidden() && game_match.referee_view().step() == 0 {
        return run_hidden(args, &loaded);
    } else if args.save.is_some() || args.exploitability.is_some() {
        return Err(Failure::usage(
            "--save and --exploitability are for a game with hidden information, from its start",
        ));
    }
    let state = game_match.referee_view().state().clone();
    let began = Instant::now();
    let solution =
        solve(game, &state, Limits::until(began + args.seconds, None), (args.memory as usize) << 20);
    let seconds = began.elapsed().as_secs_f64();
    let solution = solution.map_err(|error| loaded.fault(error))?;
    solution
        .line
        .iter()
        .try_for_each(|moves| game_match.play_step(moves))
        .map_err(|error| loaded.fault(error))?;
    game_match
        .referee_view()
        .game_fault()
        .inspect(|fault| warn(&format!("the line ends in a fault of the game: {fault}")));
    let line =
        write_line(&mut game.machine(), &state, &solution.line).map_err(|error| loaded.fault(error))?;
    let mut report = report(game, &solution.goals, solution.unsolved, seconds, 9);
    if !solution.goals.is_empty() {
        report.text += &labelled(
            "line",
            listed(&line_names(loaded.namer(), game, &state, &line).map_err(|error| loaded.fault(error))?),
        );
    }
    report.json["line"] = json!(line);
    Ok(report)
}

fn run_hidden(args: &Args, loaded: &LoadedGame) -> CommandResult<Report> {
    loaded.protect_from(args.save.as_deref())?;
    let began = Instant::now();
    let limits = SolveLimits {
        limits: Limits::until(began + args.seconds, None),
        memory: (args.memory as usize) << 20,
        exploitability: args.exploitability.unwrap_or(DEFAULT_EXPLOITABILITY),
    };
    let mut told_at = began;
    let solution = solve_hidden(&loaded.game, limits, |Progress { rounds, exploitability, .. }| {
        if told_at.elapsed() >= PROGRESS_INTERVAL {
            told_at = Instant::now();
            say(&format!(
                "{:>5.0} s  {rounds} rounds, exploitability {exploitability:.2e}\n",
                began.elapsed().as_secs_f64()
            ));
        }
    });
    let seconds = began.elapsed().as_secs_f64();
    let solution = solution.map_err(|error| loaded.fault(error))?;
    let mut report = report(
        &loaded.game,
        &solution.goals,
        solution.unsolved,
        seconds,
        if solution.progress.is_some() { 6 } else { 9 },
    );
    if let Some((Progress { histories, information_sets, rounds, .. }, exploitability)) =
        solution.progress.zip(solution.exploitability)
    {
        report.text += &format!(
            "The exploitability is {exploitability:.2e} goal points, so the true value is within twice that of these goals.\n\
             It took {rounds} rounds over {information_sets} information sets, from {histories} histories.\n"
        );
    }
    report.json["exploitability"] = json!(solution.exploitability);
    match (&args.save, solution.strategy) {
        (Some(path), Some(strategy)) => {
            write_file(path, strategy.write(&loaded.game).map_err(|error| loaded.fault(error))?)?;
            report.text += &format!("The strategy is saved; play it as strategy:{}\n", path.display());
        }
        (Some(path), None) => {
            warn(&format!("{} was not written, since no strategy was found", path.display()))
        }
        (None, _) => {}
    }
    Ok(report)
}

/// Mixed strategies leave noise in the goals beyond some `digits`.
fn report(game: &Game, goals: &[f64], unsolved: Option<Unsolved>, seconds: f64, digits: i32) -> Report {
    let scale = 10_f64.powi(digits);
    let goals: Vec<_> = goals.iter().map(|goal| (goal * scale).round() / scale).collect();
    let goals = (!goals.is_empty()).then(|| Goal::by_role(game, &goals));
    let reason = unsolved.map(|reason| reason.to_string());
    let mut text = match (&reason, &goals) {
        (None, _) => format!("solved in {seconds:.3} s\n"),
        (Some(reason), None) => format!("not solved: {reason}\n"),
        (Some(reason), _) => format!("not solved: {reason}; this is the best that was found\n"),
    };
    if let Some(goals) = &goals {
        let players = game.roles().zip(goals).filter(|&(role, _)| !game.is_chance(role));
        text += &labelled("goals", players.map(|(_, (role, goal))| format!("{role}={}", goal.0)));
        if game.chance().is_some() {
            text += &labelled("", ["These are expected values, since chance has a say."]);
        }
    }
    let json = json!({ "solved": reason.is_none(), "goals": goals, "line": [], "reason": reason, "seconds": seconds });
    Report { text, json }
}
