//! `anygame solve`

use std::time::{Duration, Instant};

use anygame_arena::notation::write_line;
use anygame_arena::trace::{ByRole, Goal};
use anygame_players::solve;
use serde_json::json;

use super::show::{self, labelled};
use super::{Outcome, Report};

#[derive(clap::Args)]
pub struct Args {
    /// How long to try
    #[arg(long, default_value = "10", value_parser = super::seconds)]
    seconds: Duration,
    /// The memory that the solver may take
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=32_000))]
    memory: u32,
    #[command(flatten)]
    position: show::Args,
}

pub fn run(args: &Args) -> Outcome<Report> {
    let loaded = args.position.game.load()?;
    let (game, state) = (&loaded.game, args.position.replay(&loaded)?.state().clone());
    let began = Instant::now();
    let solution = solve(game, &state, began + args.seconds, (args.memory as usize) << 20);
    let (solution, seconds) = (solution.map_err(|error| loaded.fault(error))?, began.elapsed().as_secs_f64());
    let mut end = args.position.replay(&loaded)?;
    solution.line.iter().try_for_each(|moves| end.play(moves)).map_err(|error| loaded.fault(error))?;
    end.game_fault().inspect(|fault| crate::warn(&format!("the line ends in a fault of the game: {fault}")));
    let line =
        write_line(&mut game.machine(), &state, &solution.line).map_err(|error| loaded.fault(error))?;
    // Mixed strategies leave noise in the last digits.
    let goals = solution.goals.iter().map(|goal| Goal((goal * 1e9).round() / 1e9));
    let goals = (!solution.goals.is_empty()).then(|| ByRole::new(game, game.roles().zip(goals)));
    let reason = solution.unsolved.map(|reason| reason.to_string());

    let mut text = match (&reason, &goals) {
        (None, _) => format!("solved in {seconds:.3} s\n"),
        (Some(reason), None) => format!("not solved: {reason}\n"),
        (Some(reason), _) => format!("not solved: {reason}; this is the best that was found\n"),
    };
    if let Some(goals) = &goals {
        text += &labelled("goals", goals.0.iter().map(|(role, goal)| format!("{role}={}", goal.0)));
        text += &labelled("line", &line);
    }
    Ok(Report {
        text,
        json: json!({ "solved": reason.is_none(), "goals": goals, "line": line, "reason": reason, "seconds": seconds }),
    })
}
