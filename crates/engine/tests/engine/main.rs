//! The engine, from rulesheet text to answers.

mod agreement;
mod batches;
mod boards;
mod cache;
mod games;
mod generator;
mod language;
mod limits;
mod playouts;
mod repetition;
mod scaling;
mod secrets;
mod visited;
mod wide;

use anygame_engine::{CircuitOptions, Game, Machine, State};
use anygame_rules::Rules;

fn interpreted(source: &str) -> Game {
    Game::interpreted(&Rules::parse(source).unwrap()).unwrap()
}

fn compiled(source: &str) -> Game {
    interpreted(source).compiled(&CircuitOptions::default()).unwrap()
}

fn shipped(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../games/{name}/rules.hrf", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Each role's moves, as text.
fn legal(machine: &mut Machine, state: &State) -> Vec<Vec<String>> {
    let roles = machine.game().roles();
    let of_role = |role| {
        let moves = machine.legal_moves(state, role).unwrap();
        moves.into_iter().map(|action| machine.move_text(action)).collect()
    };
    roles.map(of_role).collect()
}

/// The state after a step, given as the text of each acting role's move.
fn after(machine: &mut Machine, state: &State, texts: &[&str]) -> State {
    let turn = machine.turn(state).unwrap();
    let find = |((_, moves), text): ((_, &[_]), &&str)| {
        *moves.iter().find(|&&action| machine.move_text(action) == *text).expect(text)
    };
    let moves: Vec<_> = turn.seats().zip(texts).map(find).collect();
    machine.play(state, &moves).unwrap().unwrap()
}
