//! Plays a line as people write it: `mark(1,1) mark(2,2)`, with `[a,b]` where several roles have a choice.

use anygame_engine::Move;
use anygame_rules::{Term, infix, parse_terms};

use crate::error::MatchError;
use crate::notation::unreadable;
use crate::state_machine::Match;
use crate::view::OpenView;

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
        let moves = resolve(game_match.referee_view(), step);
        moves.and_then(|moves| game_match.play_step(&moves)).map_err(|error| match error {
            MatchError::Rules(_) => error,
            _ => MatchError::Refused(format!("move {number}: {error}")),
        })?;
    }
    Ok(())
}

/// A move for each role that acts. Those that `step` leaves out are forced.
fn resolve(view: OpenView<'_>, step: &Term) -> Result<Vec<Move>, MatchError> {
    if view.is_over() {
        return Err(MatchError::Over);
    }
    let turn = view.turn();
    let actors = turn.seats().len();
    let read =
        |seat: usize, term| view.read_move(turn.seat(seat).0, &infix(term, view.game().rules().dialect()));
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
            let names: Vec<_> = turn.seats().map(|(role, _)| view.game().role_name(role)).collect();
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
