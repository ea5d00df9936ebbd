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
use crate::view::{View, Viewer};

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
pub fn replay(game: &Game, trace: &str, mut visit: impl FnMut(View<'_>)) -> Result<usize, Mismatch> {
    let mut game_match = Match::new(game).map_err(|error| Mismatch { line: 1, problem: error.into() })?;
    let trace = tidy(trace);
    let mut states = 0;
    for (number, text) in trace.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        let at_line = |problem| Mismatch { line: number + 1, problem };
        let expected = parse_line(text.trim()).map_err(at_line)?;
        if expected.step == 0 && states > 0 {
            visit(game_match.view(Viewer::Referee));
        }
        verify_line(&mut game_match, expected).map_err(at_line)?;
        states += 1;
    }
    if states == 0 {
        return Err(Mismatch { line: 1, problem: MatchError::Refused("the trace is empty".to_owned()) });
    }
    visit(game_match.view(Viewer::Referee));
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

fn verify_line(game_match: &mut Match, expected: Line) -> Result<(), MatchError> {
    let place = format!("match {}, step {}", expected.match_number, expected.step);
    if expected.step == 0 {
        game_match.restart()?;
    }
    let view = game_match.view(Viewer::Referee);
    if expected.step != view.step() {
        return Err(MatchError::Refused(format!("{place} does not follow from the lines before it")));
    }
    let mut found = trace::line(view, expected.match_number, expected.step)?;
    if expected.goals.is_some() && found.goals.is_none() {
        found.goals = Some(Goal::by_role(view.game(), view.goals()));
    }
    let differences = differences(&expected, &found);
    if !differences.is_empty() {
        let report = format!(
            "{place} differs\n  {}\n  the state by the rules: {}",
            differences.join("\n  "),
            found.state.join(" ")
        );
        return Err(MatchError::Refused(report));
    }
    for TracedError { role, kind, detail, reply, at_start } in expected.errors {
        let role = Transcript::role(game_match.view(Viewer::Referee).game(), &role)?;
        let fault = PlayerFault::new(kind, detail);
        let fault = reply.iter().fold(fault, |fault, reply| fault.with_reply(reply));
        game_match.relay_fault(FaultRecord {
            step: (!at_start).then_some(expected.step),
            role,
            time: Duration::ZERO,
            fault,
        });
    }
    let Some(played) = expected.moves else { return Ok(()) };
    let view = game_match.view(Viewer::Referee);
    let mut moves = Vec::new();
    for &role in view.waiting() {
        let name = view.game().role_name(role);
        let text = played
            .get(&name)
            .ok_or_else(|| MatchError::Refused(format!("{place} has no move for {name}")))?;
        moves.push(view.read_move(role, text)?);
    }
    game_match.play_step(&moves)
}

fn differences(expected: &Line, found: &Line) -> Vec<String> {
    let mut differences = Vec::new();
    let mut compare = |what: &str, in_trace: &[String], by_rules: &[String]| {
        let [in_trace, by_rules] =
            [in_trace, by_rules].map(|texts| texts.iter().map(String::as_str).collect::<BTreeSet<_>>());
        for (side, only) in [("in the trace", &in_trace - &by_rules), ("by the rules", &by_rules - &in_trace)]
        {
            if !only.is_empty() {
                differences.push(format!("{what} only {side}: {}", Vec::from_iter(only).join(" ")));
            }
        }
    };
    compare("facts", &expected.state, &found.state);
    let [in_trace, by_rules] = [expected, found].map(|line| {
        let by_role = line.legal.iter().flatten();
        by_role
            .flat_map(|(role, moves)| moves.iter().map(move |action| format!("{role}:{action}")))
            .collect::<Vec<_>>()
    });
    compare("legal moves", &in_trace, &by_rules);
    if let (Some(in_trace), Some(by_rules)) = (&expected.goals, &found.goals) {
        let texts = |goals: &ByRole<Goal>| {
            goals.iter().map(|(role, goal)| format!("{role}:{}", goal.0)).collect::<Vec<_>>()
        };
        compare("goals", &texts(in_trace), &texts(by_rules));
    }
    if expected.terminal != found.terminal {
        differences
            .push(format!("terminal: {} in the trace, {} by the rules", expected.terminal, found.terminal));
    }
    differences
}
