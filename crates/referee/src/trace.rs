//! Traces: one JSON object for each state of some matches.

use anygame_engine::{Ending, Move};
use anygame_rules::{Diagnostic, Dialect};
use serde::{Deserialize, Serialize};

use crate::by_role::{ByRole, Goal, by_role};
use crate::fault::{FaultKind, PlayerFault};
use crate::log::{FaultRecord, MoveRecord};
use crate::view::OpenView;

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
    /// With hidden information, each player's percepts. In KIF they are those that this line's moves give it, and in
    /// Epilog those of this state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sees: Option<ByRole<Vec<String>>>,
    /// In Epilog with hidden information, the players who know this line's move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hears: Option<Vec<String>>,
    /// On the first line of a match in which it varied the built-in `random`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub salt: Option<u64>,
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
pub fn line(view: OpenView<'_>, match_number: usize, step: usize) -> Result<Line, Diagnostic> {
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
    let (sees, hears) = perceptions(view, step);
    Ok(Line {
        sees,
        hears,
        // It foretells the rolls to come.
        salt: Some(game.salt())
            .filter(|&salt| salt != 0 && step == 0 && (view.is_over() || view.viewer.is_none())),
        match_number,
        step,
        state: view.facts(state),
        terminal,
        goals: has_goals.then(|| Goal::by_role(game, &turn.goals)),
        legal: (!terminal).then(|| by_role(game, turn.seats().map(|(role, moves)| (role, texts(moves))))),
        moves: view.steps_from(step).next().map(|records| step_texts(view, records)),
        fault: fault.map(|fault| fault.to_string()),
        errors: view.faults().filter(|record| record.step.unwrap_or(0) == step).map(traced).collect(),
    })
}

/// A line's `sees` and `hears`, as far as the match has got.
pub(crate) fn perceptions(
    view: OpenView<'_>,
    step: usize,
) -> (Option<ByRole<Vec<String>>>, Option<Vec<String>>) {
    let game = view.game();
    let is_epilog = game.rules().dialect() == Dialect::Epilog;
    let players = game.player_roles().into_iter();
    let sees = view.history.observations_at(step + usize::from(!is_epilog)).map(|all| {
        by_role(game, players.clone().map(|role| (role, view.percept_texts(&all[role.index()].percepts))))
    });
    let hears = view.history.observations_at(step + 1).filter(|_| is_epilog).map(|all| {
        players.filter(|role| all[role.index()].action.is_some()).map(|role| game.role_name(role)).collect()
    });
    (sees, hears)
}

/// The moves of one step.
pub fn step_texts(view: OpenView<'_>, records: &[MoveRecord]) -> ByRole<String> {
    by_role(view.game(), records.iter().map(|record| (record.role, view.move_text(record.action))))
}

/// A whole match, as the lines of a trace.
pub fn write(view: OpenView<'_>, match_number: usize) -> Result<String, Diagnostic> {
    let text = |step| line(view, match_number, step).map(|line| format!("{}\n", serde_json::json!(line)));
    (0..=view.step()).map(text).collect()
}
