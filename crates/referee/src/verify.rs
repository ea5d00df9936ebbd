//! Replays a trace against a game's rules.

use std::collections::BTreeSet;
use std::time::Duration;

use anygame_engine::Game;
use anygame_rules::text::{look_alike, tidy};

use crate::by_role::{ByRole, Goal};
use crate::error::MatchError;
use crate::fault::PlayerFault;
use crate::log::FaultRecord;
use crate::state_machine::Match;
use crate::trace::{self, Line, TracedError};
use crate::transcript::Transcript;
use crate::view::OpenView;

/// Where and how a trace and a game disagree.
#[derive(Debug, thiserror::Error)]
#[error("line {line} of the trace: {problem}")]
pub struct Mismatch {
    /// Counted from 1.
    pub line: usize,
    pub problem: MatchError,
}

/// Replays a trace, and gives the number of states in it.
pub fn verify(game: &Game, trace: &str) -> Result<usize, Mismatch> {
    replay(game, trace, |_| ())
}

/// Verifies a trace, and shows each of its matches to `visit` when it has been replayed.
pub fn replay(game: &Game, trace: &str, mut visit: impl FnMut(OpenView<'_>)) -> Result<usize, Mismatch> {
    let mut game_match = Match::new(game).map_err(|error| Mismatch { line: 1, problem: error.into() })?;
    let trace = tidy(trace);
    let mut states = 0;
    for (number, text) in trace.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        let at_line = |problem| Mismatch { line: number + 1, problem };
        let expected = parse_line(text.trim()).map_err(at_line)?;
        if expected.step == 0 && states > 0 {
            visit(game_match.referee_view());
        }
        verify_line(&mut game_match, &expected).map_err(at_line)?;
        verify_percepts(game_match.referee_view(), &expected).map_err(at_line)?;
        states += 1;
    }
    if states == 0 {
        return Err(Mismatch { line: 1, problem: MatchError::Refused("the trace is empty".to_owned()) });
    }
    visit(game_match.referee_view());
    Ok(states)
}

fn parse_line(text: &str) -> Result<Line, MatchError> {
    serde_json::from_str(text).map_err(|error| {
        let cause =
            error.to_string().replace(" at line 1 column", " at column").replace("usize", "a whole number");
        let suspect = look_alike(text).map_or(String::new(), |note| format!("; {note}"));
        MatchError::Refused(format!("this is not a trace line: {cause}{suspect}"))
    })
}

fn verify_line(game_match: &mut Match, expected: &Line) -> Result<(), MatchError> {
    let place = format!("match {}, step {}", expected.match_number, expected.step);
    let game = game_match.referee_view().game();
    if expected.step == 0 && expected.salt.unwrap_or(0) != game.salt() {
        *game_match = Match::new(&game.salted(expected.salt.unwrap_or(0)))?;
    } else if expected.step == 0 {
        game_match.restart()?;
    }
    let view = game_match.referee_view();
    if expected.step != view.step() {
        return Err(MatchError::Refused(format!("{place} does not follow from the lines before it")));
    }
    let mut found = trace::line(view, expected.match_number, expected.step)?;
    if expected.goals.is_some() && found.goals.is_none() {
        found.goals = Some(Goal::by_role(view.game(), view.goals()));
    }
    let differences = differences(expected, &found);
    if !differences.is_empty() {
        let report = format!(
            "{place} differs\n  {}\n  the state by the rules: {}",
            differences.join("\n  "),
            found.state.join(" ")
        );
        return Err(MatchError::Refused(report));
    }
    for TracedError { role, kind, detail, reply, at_start } in expected.errors.clone() {
        let role = Transcript::role(game_match.referee_view().game(), &role)?;
        let fault = PlayerFault::new(kind, detail);
        let fault = reply.iter().fold(fault, |fault, reply| fault.with_reply(reply));
        game_match.relay_fault(FaultRecord {
            step: (!at_start).then_some(expected.step),
            role,
            time: Duration::ZERO,
            fault,
        });
    }
    let Some(played) = &expected.moves else { return Ok(()) };
    let view = game_match.referee_view();
    let mut moves = Vec::new();
    for role in view.waiting() {
        let name = view.game().role_name(role);
        let text = played
            .get(&name)
            .ok_or_else(|| MatchError::Refused(format!("{place} has no move for {name}")))?;
        moves.push(view.read_move(role, text)?);
    }
    game_match.play_step(&moves)
}

/// They follow from the line's moves, so this comes after those have been played.
fn verify_percepts(view: OpenView<'_>, expected: &Line) -> Result<(), MatchError> {
    let (sees, hears) = trace::perceptions(view, expected.step);
    let mut differences = Vec::new();
    if expected.sees.is_some() {
        differences.extend(compare(
            "percepts",
            &with_roles(expected.sees.as_ref()),
            &with_roles(sees.as_ref()),
        ));
    }
    if let Some(in_trace) = &expected.hears {
        differences.extend(compare("roles that hear the move", in_trace, &hears.unwrap_or_default()));
    }
    let report = || {
        format!(
            "match {}, step {} differs\n  {}",
            expected.match_number,
            expected.step,
            differences.join("\n  ")
        )
    };
    if differences.is_empty() { Ok(()) } else { Err(MatchError::Refused(report())) }
}

fn compare(what: &str, in_trace: &[String], by_rules: &[String]) -> Vec<String> {
    let [in_trace, by_rules] =
        [in_trace, by_rules].map(|texts| texts.iter().map(String::as_str).collect::<BTreeSet<_>>());
    let sides =
        [("in the trace", &in_trace - &by_rules), ("by the rules", &by_rules - &in_trace)].into_iter();
    let sides = sides.filter(|(_, only)| !only.is_empty());
    sides.map(|(side, only)| format!("{what} only {side}: {}", Vec::from_iter(only).join(" "))).collect()
}

/// Each text as `role:text`.
fn with_roles(texts: Option<&ByRole<Vec<String>>>) -> Vec<String> {
    texts
        .into_iter()
        .flatten()
        .flat_map(|(role, texts)| texts.iter().map(move |text| format!("{role}:{text}")))
        .collect()
}

fn differences(expected: &Line, found: &Line) -> Vec<String> {
    let mut differences = compare("facts", &expected.state, &found.state);
    differences.extend(compare(
        "legal moves",
        &with_roles(expected.legal.as_ref()),
        &with_roles(found.legal.as_ref()),
    ));
    if let (Some(in_trace), Some(by_rules)) = (&expected.goals, &found.goals) {
        let texts = |goals: &ByRole<Goal>| {
            goals.iter().map(|(role, goal)| format!("{role}:{}", goal.0)).collect::<Vec<_>>()
        };
        differences.extend(compare("goals", &texts(in_trace), &texts(by_rules)));
    }
    if expected.terminal != found.terminal {
        differences
            .push(format!("terminal: {} in the trace, {} by the rules", expected.terminal, found.terminal));
    }
    differences
}
