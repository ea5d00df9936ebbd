//! An analysis as text, fit to be shown or sent.

use std::time::Instant;

use anygame_engine::{Game, Observation, Role, State};
use anygame_players::{Analysis, Analyst, Limits, analyse_hidden};
use anygame_rules::Diagnostic;
use schemars::JsonSchema;
use serde::Serialize;

use crate::by_role::{ByRole, by_role};
use crate::notation::write_line;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MoveReport {
    pub role: String,
    #[serde(rename = "move")]
    pub action: String,
    /// As people write it.
    pub name: String,
    /// The role's expected goal, if the move was tried.
    pub value: Option<f64>,
    /// The share of the role's search that went to it.
    pub share: f64,
    pub proved: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct AnalysisReport {
    pub goals: ByRole<f64>,
    pub proved: bool,
    /// Role by role, the favourite first and then by value.
    pub moves: Vec<MoveReport>,
    pub line: Vec<String>,
    /// The same moves as people write them.
    pub notation: Vec<String>,
}

/// Gives `None` if the time is too short to learn anything.
pub fn analyse(
    analyst: &mut Analyst,
    game: &Game,
    state: &State,
    stop_at: Instant,
) -> Result<Option<AnalysisReport>, Diagnostic> {
    analyst.analyse(game, state, stop_at)?.map(|analysis| report(game, state, &analysis)).transpose()
}

/// The same for a role that knows only its observations, of which the opening is the first.
pub fn analyse_unseen(
    game: &Game,
    role: Role,
    observations: &[Observation],
    limits: Limits<'_>,
    memory: usize,
) -> Result<Option<AnalysisReport>, Diagnostic> {
    let analysis = analyse_hidden(game, role, observations, limits, memory)?;
    analysis.map(|analysis| report(game, &game.initial_state(), &analysis)).transpose()
}

/// `state` is where the line begins. The moves are named by their terms, until a board gives them better names.
fn report(game: &Game, state: &State, analysis: &Analysis) -> Result<AnalysisReport, Diagnostic> {
    let mut machine = game.machine();
    let round = |value: f64| (value * 1000.0).round() / 1000.0;
    let moves = analysis.moves.iter().map(|each| MoveReport {
        role: game.role_name(each.role),
        action: machine.move_text(each.action),
        name: machine.move_text(each.action),
        value: each.value.map(round),
        share: round(each.share),
        proved: each.is_proved,
    });
    let moves = moves.collect();
    let line = write_line(&mut machine, state, &analysis.line)?;
    Ok(AnalysisReport {
        goals: by_role(game, game.roles().zip(analysis.goals.iter().copied().map(round))),
        proved: analysis.is_proved,
        moves,
        notation: line.clone(),
        line,
    })
}
