//! An analysis as text, fit to be shown or sent.

use std::time::Instant;

use anygame_engine::{Game, State};
use anygame_players::Analyst;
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
}

/// Gives `None` if the time is too short to learn anything.
pub fn analyse(
    analyst: &mut Analyst,
    game: &Game,
    state: &State,
    stop_at: Instant,
) -> Result<Option<AnalysisReport>, Diagnostic> {
    let Some(analysis) = analyst.analyse(game, state, stop_at)? else { return Ok(None) };
    let mut machine = game.machine();
    let round = |value: f64| (value * 1000.0).round() / 1000.0;
    let moves = analysis.moves.iter().map(|each| MoveReport {
        role: game.role_name(each.role),
        action: machine.move_text(each.action),
        value: each.value.map(round),
        share: round(each.share),
        proved: each.is_proved,
    });
    Ok(Some(AnalysisReport {
        goals: by_role(game, game.roles().zip(analysis.goals.iter().copied().map(round))),
        proved: analysis.is_proved,
        moves: moves.collect(),
        line: write_line(&mut machine, state, &analysis.line)?,
    }))
}
