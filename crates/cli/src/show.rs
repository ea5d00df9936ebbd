//! `anygame show`

use anygame_referee::trace::{self, Line};
use anygame_referee::viewpoint::Deductions;
use anygame_referee::{ByRole, OpenView, Viewer, by_role};
use serde_json::json;

use super::board::{automatic_board, drawn, listed};
use super::failure::{CommandResult, Failure};
use super::load::LoadedGame;
use super::output::{Report, labelled};
use super::position::PositionArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    /// With hidden information, draw the board as this role sees it
    #[arg(long)]
    role: Option<String>,
}

pub fn run(args: &Args, as_json: bool) -> CommandResult<Report> {
    let loaded = args.position.game().load_for_a_glance()?;
    let game_match = args.position.replay(&loaded)?;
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
    let known = args.role.as_ref().map(|name| known_facts(view, name)).transpose()?;
    // Guessing a board takes a while.
    let text = match as_json {
        true => String::new(),
        false => board(&loaded, known.as_ref().unwrap_or(&line.state)) + &describe(&loaded, &line, &percepts),
    };
    Ok(Report { text, json })
}

fn known_facts(view: OpenView<'_>, name: &str) -> CommandResult<Vec<String>> {
    let role = view.game().role_named(name).filter(|&role| !view.game().is_chance(role));
    let role = role.ok_or_else(|| Failure::usage(format!("the game has no player called `{name}`")))?;
    Ok(match view.game().is_hidden() {
        true => Deductions::default().position(view.as_seen_by(Viewer::Seat(role)), view.step()).state,
        false => view.facts(view.state()),
    })
}

fn board(loaded: &LoadedGame, state: &[String]) -> String {
    let text =
        loaded.board().map_or_else(|| drawn(&automatic_board(&loaded.game), state), |own| drawn(own, state));
    if text.is_empty() { text } else { text + "\n" }
}

fn describe(loaded: &LoadedGame, line: &Line, percepts: &ByRole<Vec<String>>) -> String {
    let mut text = labelled("step", [line.step.to_string()]) + &labelled("state", &line.state);
    if let Some(goals) = &line.goals {
        text += &labelled("goals", goals.iter().map(|(role, goal)| format!("{role}={}", goal.0)));
    }
    for (role, percepts) in percepts {
        text += &labelled("sees", [&format!("{role}:")].into_iter().chain(percepts));
    }
    for (role, moves) in line.legal.iter().flatten() {
        text += &labelled("legal", [&format!("{role}:")].into_iter().chain(moves));
        let names = loaded.namer().names(&line.state, moves);
        if names.all() != moves {
            text += &labelled("named", [format!("{role}:")].into_iter().chain(listed(names.all())));
        }
    }
    text + line.fault.as_deref().unwrap_or(if line.terminal { "the game is over" } else { "" })
}
