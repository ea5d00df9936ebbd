//! `anygame show`

use anygame_referee::line::play_line;
use anygame_referee::trace::{self, Line};
use anygame_referee::{ByRole, Match, Viewer, by_role};
use serde_json::json;

use super::failure::CommandResult;
use super::load::{GameArgs, LoadedGame};
use super::output::{Report, labelled};

/// A game, and a position in it.
#[derive(clap::Args)]
#[group(id = "position")]
pub struct Args {
    /// The moves from the start, such as "mark(1,1) mark(2,2)"; [a,b] if several roles choose at once
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    moves: String,
    #[command(flatten)]
    pub game: GameArgs,
}

impl Args {
    pub fn replay(&self, loaded: &LoadedGame) -> CommandResult<Match> {
        let mut game_match = Match::new(&loaded.game).map_err(|error| loaded.fault(error))?;
        play_line(&mut game_match, &self.moves).map_err(|error| loaded.fault(error))?;
        Ok(game_match)
    }
}

pub fn run(args: &Args) -> CommandResult<Report> {
    let loaded = args.game.load_for_a_glance()?;
    let game_match = args.replay(&loaded)?;
    let view = game_match.referee_view();
    let line = trace::line(view, 0, view.step()).map_err(|error| loaded.fault(error))?;
    let mut json = json!(line);
    let game = &loaded.game;
    let percepts = |role| {
        let last = view.as_seen_by(Viewer::Seat(role)).observations_from(view.step()).pop()?;
        Some((role, view.percept_texts(&last.percepts)))
    };
    let percepts = by_role(game, game.player_roles().into_iter().filter_map(percepts));
    if game.is_hidden() {
        json["percepts"] = json!(percepts);
    }
    Ok(Report { text: describe(&line, &percepts), json })
}

fn describe(line: &Line, percepts: &ByRole<Vec<String>>) -> String {
    let mut text = labelled("step", [line.step.to_string()]) + &labelled("state", &line.state);
    if let Some(goals) = &line.goals {
        text += &labelled("goals", goals.iter().map(|(role, goal)| format!("{role}={}", goal.0)));
    }
    for (role, percepts) in percepts {
        text += &labelled("sees", [&format!("{role}:")].into_iter().chain(percepts));
    }
    for (role, moves) in line.legal.iter().flatten() {
        text += &labelled("legal", [&format!("{role}:")].into_iter().chain(moves));
    }
    text + line.fault.as_deref().unwrap_or(if line.terminal { "the game is over" } else { "" })
}
