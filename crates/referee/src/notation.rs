//! Moves to and from text. Every move that a person, a player, a trace or the store spells is read here.

use std::cmp::Reverse;

use anygame_engine::{JointMove, Machine, Move, Role, State, Turn};
use anygame_rules::{Diagnostic, Dialect, infix, parse_term};

use crate::error::MatchError;

/// How many legal moves a refusal lists.
const MOVES_SHOWN: usize = 12;

#[derive(Clone, Debug)]
pub struct NamedMove {
    pub text: String,
    pub action: Move,
}

/// Sorted by their text, which no engine or kernel changes.
pub fn sorted_moves(machine: &mut Machine, moves: &[Move]) -> Vec<NamedMove> {
    let mut named: Vec<_> =
        moves.iter().map(|&action| NamedMove { text: machine.move_text(action), action }).collect();
    named.sort_unstable_by(|a, b| a.text.cmp(&b.text));
    named
}

/// Why a text names none of some moves.
#[derive(Clone, Debug)]
pub enum Unmatched {
    Unparsable(Diagnostic),
    /// `text` is the term as it is usually printed.
    Illegal {
        text: String,
        variable: Option<String>,
    },
}

/// The one of `legal` that `text` spells, with any spacing, and in KIF in either notation and any case.
pub fn find_move(machine: &mut Machine, legal: &[Move], text: &str) -> Result<Move, Unmatched> {
    let dialect = machine.game().rules().dialect();
    let mut printed_as = |text: &str| legal.iter().copied().find(|&action| machine.move_text(action) == text);
    // What we printed ourselves needs no parsing, and may be nested deeper than the parsers allow.
    if let Some(action) = printed_as(text) {
        return Ok(action);
    }
    let term = parse_term(text, dialect).map_err(Unmatched::Unparsable)?;
    let text = infix(&term, dialect);
    let found = if dialect == Dialect::Kif { printed_as(&text.to_lowercase()) } else { printed_as(&text) };
    // To KIF a word in capitals is a symbol like any other.
    let mut variables = term.variables().map(|variable| variable.name.clone());
    let variable = variables.find(|name| dialect == Dialect::Epilog || name.starts_with('?'));
    found.filter(|_| variable.is_none()).ok_or(Unmatched::Illegal { text, variable })
}

/// The legal move of `role` that `text` spells, or else a reason that a person can act on.
pub fn read_move(machine: &mut Machine, turn: &Turn, role: Role, text: &str) -> Result<Move, MatchError> {
    match find_move(machine, turn.moves_of(role), text) {
        Err(Unmatched::Illegal { text, variable: None }) => Err(illegal_move(machine, turn, role, &text)),
        found => found.or_else(|_| read_move_among(machine, turn.moves_of(role), role, text)),
    }
}

/// The same, knowing only the role's moves.
pub fn read_move_among(
    machine: &mut Machine,
    legal: &[Move],
    role: Role,
    text: &str,
) -> Result<Move, MatchError> {
    find_move(machine, legal, text).map_err(|unmatched| match unmatched {
        Unmatched::Unparsable(error) => unreadable(error),
        Unmatched::Illegal { text, variable: Some(variable) } => {
            MatchError::Refused(format!("`{text}` is not legal: `{variable}` is a variable"))
        }
        Unmatched::Illegal { text, variable: None } => not_among(machine, legal, role, &text),
    })
}

pub(crate) fn unreadable(error: Diagnostic) -> MatchError {
    MatchError::Refused(format!("cannot read the move at {error}"))
}

pub(crate) fn illegal_move(machine: &mut Machine, turn: &Turn, role: Role, text: &str) -> MatchError {
    match turn.ending {
        Some(_) => MatchError::Refused(format!("`{text}` is not legal: the game is over")),
        None => not_among(machine, turn.moves_of(role), role, text),
    }
}

fn not_among(machine: &mut Machine, legal: &[Move], role: Role, text: &str) -> MatchError {
    let name = machine.game().role_name(role);
    let mut legal = sorted_moves(machine, legal);
    if legal.is_empty() {
        return MatchError::Refused(format!("`{text}` is not legal: it is not {name}'s turn"));
    }
    // Those that begin most like it are likely what was meant.
    legal.sort_by_key(|other| {
        Reverse(other.text.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count())
    });
    let shown: Vec<_> = legal.iter().take(MOVES_SHOWN).map(|other| &*other.text).collect();
    let more = match legal.len() - shown.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    MatchError::Refused(format!(
        "`{text}` is not legal for {name} here; the legal moves are {}{more}",
        shown.join(" ")
    ))
}

/// A step as people write it: `mark(1,1)`, or `[a,b]` unless one role alone has a choice.
pub fn write_step(machine: &mut Machine, turn: &Turn, moves: &[Move]) -> String {
    let mut texts: Vec<_> = moves.iter().map(|&action| machine.move_text(action)).collect();
    match turn.seats().position(|(_, moves)| moves.len() > 1) {
        Some(seat) if turn.choosers().count() == 1 => texts.swap_remove(seat),
        _ if texts.len() == 1 => texts.swap_remove(0),
        _ => format!("[{}]", texts.join(",")),
    }
}

/// Each of some steps from `state`, as [`write_step`] has it.
pub fn write_line(
    machine: &mut Machine,
    state: &State,
    steps: &[JointMove],
) -> Result<Vec<String>, Diagnostic> {
    let mut state = state.clone();
    let mut line = Vec::new();
    for moves in steps {
        let turn = machine.turn(&state)?;
        line.push(write_step(machine, &turn, moves));
        state = machine.advance(&state, moves)?;
    }
    Ok(line)
}
