//! Lines of play in which moves go by their names.

use anygame_engine::{Game, State};
use anygame_referee::analysis::AnalysisReport;
use anygame_referee::{Match, MatchError, line};
use anygame_rules::Diagnostic;

use crate::board::Board;
use crate::narration::legal_texts;

/// The most words that a name in a line may have.
const MAX_WORDS: usize = 8;
/// Between the names of moves that are made at once. A comma will not do, since names have those.
const AND: &str = " + ";

/// Splits at the gaps outside brackets. A comma after a move is dropped.
fn words(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_gap = |c: char| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c.is_whitespace() && depth <= 0
    };
    text.split(is_gap).map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty()).collect()
}

/// Plays a line from the start of a match. Each step is a move's name, or its terms as the referee reads them.
pub fn play_line(board: &Board, game_match: &mut Match, text: &str) -> Result<(), MatchError> {
    let words = words(text);
    match line::play_line(game_match, text) {
        Err(MatchError::Refused(_))
            if text.contains(AND) || words.iter().any(|word| !word.contains(['(', '['])) =>
        {
            game_match.restart()?
        }
        outcome => return outcome,
    }
    let mut rest = &words[..];
    while let [first, ..] = rest {
        let view = game_match.referee_view();
        let number = view.step() + 1;
        let legal = legal_texts(view, view.state());
        let names = board.names(&view.facts(view.state()), &legal);
        // Gaps count in a name of several words, or else `1 2` would be taken for `12`.
        let several = (2..=rest.len().min(MAX_WORDS)).rev().find_map(|length| {
            let place = names.find(&rest[..length].join(" ")).ok()?;
            (names.all()[place].split_whitespace().count() == length).then_some((place, length))
        });
        let (found, length) =
            several.map_or_else(|| (names.find(first), 1), |(place, length)| (Ok(place), length));
        let step = match (&found, first.strip_prefix('[').and_then(|list| list.strip_suffix(']'))) {
            (&Ok(place), _) => legal[place].clone(),
            (_, Some(list)) => {
                let terms: Vec<_> = list
                    .split(AND)
                    .map(|name| names.find(name).map_or(name, |place| &legal[place]))
                    .collect();
                format!("[{}]", terms.join(","))
            }
            _ => (*first).to_owned(),
        };
        line::play_step(game_match, &step).map_err(|error| {
            let reason = match (&found, error) {
                (_, error @ MatchError::Rules(_)) => return error,
                (Err(reason), _) if !legal.is_empty() && !first.contains(['(', '[']) => {
                    names.refusal(first, reason)
                }
                (_, error) => error.to_string(),
            };
            MatchError::Refused(format!("move {number}: {reason}"))
        })?;
        rest = &rest[length..];
    }
    Ok(())
}

/// The names of a line's steps, which are terms as the referee writes them, from `state` on.
pub fn line_names(
    board: &Board,
    game: &Game,
    state: &State,
    steps: &[String],
) -> Result<Vec<String>, Diagnostic> {
    let (mut machine, mut state) = (game.machine(), state.clone());
    let mut names = Vec::new();
    for step in steps {
        let turn = machine.turn(&state)?;
        let Ok(moves) = line::read_step(&mut machine, &turn, step) else { break };
        let next = machine.advance(&state, &moves)?;
        let legal: Vec<_> =
            turn.seats().flat_map(|(_, moves)| moves).map(|&action| machine.move_text(action)).collect();
        let [before, after] = [&state, &next].map(|state| machine.facts(state));
        let name =
            |action: &String| board.name(action, || before.clone(), || legal.clone(), || after.clone());
        let moves: Vec<_> = moves.iter().map(|&action| machine.move_text(action)).collect();
        names.push(match moves.contains(step) {
            true => name(step),
            false => format!("[{}]", moves.iter().map(name).collect::<Vec<_>>().join(AND)),
        });
        state = next;
    }
    Ok(names)
}

/// Gives an analysis the names of its moves. `facts` are those that its role knows, and `state` is `None` if that is not all.
pub fn name_analysis(
    board: &Board,
    game: &Game,
    facts: &[String],
    state: Option<&State>,
    report: &mut AnalysisReport,
) -> Result<(), Diagnostic> {
    let mut legal: Vec<_> = report.moves.iter().map(|each| each.action.clone()).collect();
    legal.sort();
    legal.dedup();
    let names = board.names(facts, &legal);
    for each in &mut report.moves {
        each.name.clone_from(&names.all()[legal.partition_point(|other| *other < each.action)]);
    }
    report.notation = state.map_or(Ok(Vec::new()), |state| line_names(board, game, state, &report.line))?;
    Ok(())
}
