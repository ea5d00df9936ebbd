//! `anygame solve`

use std::time::{Duration, Instant};

use anygame_players::solve;
use anygame_referee::notation::write_line;
use anygame_referee::{Goal, Viewer};
use serde_json::json;

use super::failure::CommandResult;
use super::options::seconds;
use super::output::{Report, labelled, warn};
use super::show;

#[derive(clap::Args)]
pub struct Args {
    /// How long to try
    #[arg(long, default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// The memory that the solver may take
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=32_000))]
    memory: u32,
    #[command(flatten)]
    position: show::Args,
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let loaded = args.position.game.load()?;
    let game = &loaded.game;
    let mut game_match = args.position.replay(&loaded)?;
    let state = game_match.view(Viewer::Referee).state().clone();
    let began = Instant::now();
    let solution = solve(game, &state, began + args.seconds, (args.memory as usize) << 20);
    let seconds = began.elapsed().as_secs_f64();
    let solution = solution.map_err(|error| loaded.fault(error))?;
    solution
        .line
        .iter()
        .try_for_each(|moves| game_match.play_step(moves))
        .map_err(|error| loaded.fault(error))?;
    game_match
        .view(Viewer::Referee)
        .game_fault()
        .inspect(|fault| warn(&format!("the line ends in a fault of the game: {fault}")));
    let line =
        write_line(&mut game.machine(), &state, &solution.line).map_err(|error| loaded.fault(error))?;
    // Mixed strategies leave noise in the last digits.
    let goals: Vec<_> = solution.goals.iter().map(|goal| (goal * 1e9).round() / 1e9).collect();
    let goals = (!goals.is_empty()).then(|| Goal::by_role(game, &goals));
    let reason = solution.unsolved.map(|reason| reason.to_string());

    let mut text = match (&reason, &goals) {
        (None, _) => format!("solved in {seconds:.3} s\n"),
        (Some(reason), None) => format!("not solved: {reason}\n"),
        (Some(reason), _) => format!("not solved: {reason}; this is the best that was found\n"),
    };
    if let Some(goals) = &goals {
        text += &labelled("goals", goals.iter().map(|(role, goal)| format!("{role}={}", goal.0)));
        text += &labelled("line", &line);
    }
    Ok(Report {
        text,
        json: json!({ "solved": reason.is_none(), "goals": goals, "line": line, "reason": reason, "seconds": seconds }),
    })
}
