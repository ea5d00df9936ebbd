//! Plays a line as people write it: `mark(1,1) mark(2,2)`, with `[a,b]` where several roles have a choice.

use anygame_engine::{Machine, Move, Turn};
use anygame_rules::{Term, infix, parse_term, parse_terms};

use crate::error::MatchError;
use crate::notation::{read_move, unreadable};
use crate::state_machine::Match;

/// Relays the steps in `text`, up to any that is refused.
pub fn play_line(game_match: &mut Match, text: &str) -> Result<(), MatchError> {
    let dialect = game_match.referee_view().game().rules().dialect();
    let steps = parse_terms(text, dialect).map_err(|error| {
        unreadable(if error.message.ends_with("`,`") {
            error.with_help("put spaces between moves")
        } else {
            error
        })
    })?;
    for (number, step) in (1..).zip(&steps) {
        play_term(game_match, step).map_err(|error| match error {
            MatchError::Rules(_) => error,
            _ => MatchError::Refused(format!("move {number}: {error}")),
        })?;
    }
    Ok(())
}

/// Relays one step.
pub fn play_step(game_match: &mut Match, text: &str) -> Result<(), MatchError> {
    let dialect = game_match.referee_view().game().rules().dialect();
    play_term(game_match, &parse_term(text, dialect).map_err(unreadable)?)
}

/// The moves of one step, for each role that acts.
pub fn read_step(machine: &mut Machine, turn: &Turn, text: &str) -> Result<Vec<Move>, MatchError> {
    let step = parse_term(text, machine.game().rules().dialect()).map_err(unreadable)?;
    resolve(machine, turn, &step)
}

fn play_term(game_match: &mut Match, step: &Term) -> Result<(), MatchError> {
    let view = game_match.referee_view();
    if view.is_over() {
        return Err(MatchError::Over);
    }
    let moves = resolve(&mut view.history.machine.lock(), view.turn(), step)?;
    game_match.play_step(&moves)
}

/// A move for each role that acts. Those that `step` leaves out are forced.
fn resolve(machine: &mut Machine, turn: &Turn, step: &Term) -> Result<Vec<Move>, MatchError> {
    let game = machine.game().clone();
    let actors = turn.seats().len();
    let mut read =
        |seat: usize, term| read_move(machine, turn, turn.seat(seat).0, &infix(term, game.rules().dialect()));
    let choosers: Vec<_> = (0..actors).filter(|&seat| turn.seat(seat).1.len() > 1).collect();
    let mut written: Vec<_> = step.elements().filter(|_| actors > 1).collect();
    if written.is_empty() {
        written.push(step);
    }
    let seats = match written.len() {
        count if count == actors => (0..count).collect(),
        count if count == choosers.len() => choosers,
        // Where all are forced, any role's move names the step.
        1 if choosers.is_empty() => vec![(0..actors).find(|&seat| read(seat, step).is_ok()).unwrap_or(0)],
        _ => {
            let names: Vec<_> = turn.seats().map(|(role, _)| game.role_name(role)).collect();
            return Err(MatchError::Refused(format!(
                "write this step as a list of moves for [{}]",
                names.join(",")
            )));
        }
    };
    let mut moves: Vec<_> = turn.seats().map(|(_, moves)| moves[0]).collect();
    for (seat, term) in seats.into_iter().zip(written) {
        moves[seat] = read(seat, term)?;
    }
    Ok(moves)
}
