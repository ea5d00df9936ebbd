//! Steps as people write them: `mark(1,1)`, or `[a,b]` when several roles have a choice.

use anygame_engine::{JointMove, Machine, Move, Role, State};
use anygame_rules::{Diagnostic, Term, infix, names, parse_terms};

use crate::{Match, MatchError};

/// Plays the steps in `text`. If one is refused, the match is left as it was before the first.
pub fn play_all(game: &mut Match, text: &str) -> Result<(), MatchError> {
    let steps = parse(game, text)?;
    let before = game.steps().len();
    for (number, step) in steps.iter().enumerate() {
        if let Err(error) = resolve(game, step).and_then(|moves| game.play(&moves)) {
            game.rewind(before)?;
            return Err(match error {
                MatchError::Refused(reason) => MatchError::Refused(format!("move {}: {reason}", number + 1)),
                other => other,
            });
        }
    }
    Ok(())
}

/// The legal move of `role` that `text` spells, with any spacing.
pub fn read_move(game: &mut Match, role: Role, text: &str) -> Result<Move, MatchError> {
    match &parse(game, text)?[..] {
        [action] => find(game, role, action),
        _ => Err(MatchError::Refused("give exactly one move".to_owned())),
    }
}

fn parse(game: &Match, text: &str) -> Result<Vec<Term>, MatchError> {
    let terms = parse_terms(text, game.game().rules().dialect());
    terms.map_err(|error| {
        let error =
            if error.message.ends_with("`,`") { error.with_help("put spaces between moves") } else { error };
        MatchError::Refused(format!("cannot read the move at {error}"))
    })
}

fn find(game: &mut Match, role: Role, action: &Term) -> Result<Move, MatchError> {
    let text = infix(action, game.game().rules().dialect());
    if let Some(variable) = action.variables().next() {
        return Err(MatchError::Refused(format!("`{text}` is not legal: `{}` is a variable", variable.name)));
    }
    game.find_move(role, &text)
}

fn resolve(game: &mut Match, step: &Term) -> Result<Vec<Move>, MatchError> {
    let actors = game.actors()?;
    let legal: Vec<_> = actors.iter().map(|&role| game.legal(role)).collect();
    let choosers: Vec<_> = (0..actors.len()).filter(|&seat| legal[seat].len() > 1).collect();
    let mut written = Vec::new();
    let mut rest = step;
    while let (true, Some([first, tail])) = (actors.len() > 1, rest.args_of(names::CONS)) {
        written.push(first);
        rest = tail;
    }
    if written.is_empty() {
        written.push(step);
    }
    let seats = match written.len() {
        count if count == actors.len() => (0..count).collect(),
        count if count == choosers.len() => choosers,
        // Where all are forced, any role's move names the step.
        1 if choosers.is_empty() => {
            vec![actors.iter().position(|&role| find(game, role, step).is_ok()).unwrap_or(0)]
        }
        _ => {
            let names: Vec<_> = actors.iter().map(|&role| game.game().role_name(role)).collect();
            return Err(MatchError::Refused(format!(
                "write this step as a list of moves for [{}]",
                names.join(",")
            )));
        }
    };
    let mut moves: Vec<_> = legal.iter().map(|moves| moves[0].1).collect();
    for (seat, action) in seats.into_iter().zip(written) {
        moves[seat] = find(game, actors[seat], action)?;
    }
    Ok(moves)
}

/// Steps from `state`, as [`play_all`] reads them. Forced moves are left out where one role chooses.
pub fn write_line(
    machine: &mut Machine,
    state: &State,
    steps: &[JointMove],
) -> Result<Vec<String>, Diagnostic> {
    let (mut state, mut line) = (state.clone(), Vec::new());
    for moves in steps {
        let turn = machine.turn(&state)?;
        let mut texts: Vec<_> = moves.iter().map(|&action| machine.move_text(action)).collect();
        line.push(match turn.seats().position(|(_, moves)| moves.len() > 1) {
            Some(seat) if turn.choosers().count() == 1 => texts.swap_remove(seat),
            _ if texts.len() == 1 => texts.swap_remove(0),
            _ => format!("[{}]", texts.join(",")),
        });
        state = machine.advance(&state, moves)?;
    }
    Ok(line)
}
