//! `anygame board`, and a game's board as text for the other commands.

use anygame_board::{Board, Sample, Scene, guess};
use anygame_engine::Game;
use serde_json::json;

use super::failure::CommandResult;
use super::load::{GameArgs, warn_of_board};
use super::output::Report;

pub fn run(args: &GameArgs) -> CommandResult<Report> {
    let game = args.load_for_a_glance()?.game;
    let text = guess(&game, &Sample::of(&game));
    Ok(Report { json: json!({ "board": text }), text })
}

pub fn automatic_board(game: &Game) -> Board {
    Board::new(&guess(game, &Sample::of(game)), game.rules())
        .unwrap_or_else(|_| Board::plain(game.rules().dialect()))
}

/// Empty if the board draws nothing.
pub fn drawn(board: &Board, state: &[String]) -> String {
    board
        .draw(Scene { state, ..Scene::default() })
        .inspect_err(warn_of_board)
        .map(|picture| picture.text())
        .unwrap_or_default()
}

/// Names as a list that can be read, and given to `--moves`.
pub fn listed(names: &[String]) -> Vec<String> {
    let comma = if names.iter().any(|name| name.contains(' ')) { "," } else { "" };
    let last = names.len().saturating_sub(1);
    names
        .iter()
        .enumerate()
        .map(|(place, name)| format!("{name}{}", if place < last { comma } else { "" }))
        .collect()
}
