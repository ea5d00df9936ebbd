//! Traces: one JSON object for each state of some matches.

use anygame_engine::{Ending, Move};
use anygame_rules::{Diagnostic, Dialect};
use serde::{Deserialize, Serialize};

use crate::by_role::{ByRole, Goal, by_role};
use crate::fault::{FaultKind, PlayerFault};
use crate::log::{FaultRecord, MoveRecord};
use crate::view::View;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(rename = "match")]
    pub match_number: usize,
    pub step: usize,
    pub state: Vec<String>,
    pub terminal: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goals: Option<ByRole<Goal>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal: Option<ByRole<Vec<String>>>,
    #[serde(rename = "move", skip_serializing_if = "Option::is_none")]
    pub moves: Option<ByRole<String>>,
    /// On the last line of a match that ended against its rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Players' errors in this step, and on a match's first line those at its start too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<TracedError>,
}

/// A role's `move` on the same line was drawn at random in place of this error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedError {
    pub role: String,
    pub kind: FaultKind,
    pub detail: String,
    pub reply: Option<String>,
    /// Then it cost nothing.
    pub at_start: bool,
}

/// The line for the state after `step` steps, which have been played. A resignation is no part of a trace.
pub fn line(view: View<'_>, match_number: usize, step: usize) -> Result<Line, Diagnostic> {
    let game = view.game();
    let state = &view.history.states[step];
    let turn = view.scored_turn(state)?;
    let terminal = turn.ending == Some(Ending::Terminal);
    let fault = view.game_fault().filter(|_| step == view.step());
    // KIF's goals mean nothing before the end.
    let has_goals = terminal || fault.is_some() || game.rules().dialect() == Dialect::Epilog;
    let texts = |moves: &[Move]| {
        let mut texts: Vec<_> = view.sorted(moves).into_iter().map(|named| named.text).collect();
        texts.dedup();
        texts
    };
    let traced = |record: &FaultRecord| {
        let PlayerFault { kind, detail, reply } = record.fault.clone();
        TracedError {
            role: game.role_name(record.role),
            kind,
            detail,
            reply,
            at_start: record.step.is_none(),
        }
    };
    Ok(Line {
        match_number,
        step,
        state: view.facts(state),
        terminal,
        goals: has_goals.then(|| Goal::by_role(game, &turn.goals)),
        legal: (!terminal).then(|| by_role(game, turn.seats().map(|(role, moves)| (role, texts(moves))))),
        moves: view.steps_from(step).next().map(|records| step_texts(view, records)),
        fault: fault.map(|fault| fault.to_string()),
        errors: view.faults().iter().filter(|record| record.step.unwrap_or(0) == step).map(traced).collect(),
    })
}

/// The moves of one step.
pub fn step_texts(view: View<'_>, records: &[MoveRecord]) -> ByRole<String> {
    by_role(view.game(), records.iter().map(|record| (record.role, view.move_text(record.action))))
}

/// A whole match, as the lines of a trace.
pub fn write(view: View<'_>, match_number: usize) -> Result<String, Diagnostic> {
    let text = |step| line(view, match_number, step).map(|line| format!("{}\n", serde_json::json!(line)));
    (0..=view.step()).map(text).collect()
}
