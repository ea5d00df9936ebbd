//! A match as text, for storing and sending.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::{ByRole, Goal};
use crate::{FoulKind, Match};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Played {
    pub step: usize,
    pub role: String,
    pub action: String,
    /// How long the player took.
    pub millis: u32,
}

/// A player's error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ErrorNote {
    /// Null at the start, where an error has no penalty.
    pub step: Option<usize>,
    pub role: String,
    pub kind: FoulKind,
    pub detail: String,
    pub reply: Option<String>,
    pub seconds: f64,
}

/// How a match ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// Empty if the match could not be played.
    pub goals: ByRole<Goal>,
    /// The role that resigned, forfeited or ran out of time.
    pub conceded_by: Option<String>,
    /// Why it ended otherwise than by the rules.
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub moves: Vec<Played>,
    pub errors: Vec<ErrorNote>,
    pub verdict: Option<Verdict>,
}

impl Verdict {
    pub fn of(record: &Match) -> Option<Self> {
        let game = record.game();
        let conceded_by = record.conceded_by().map(|role| game.role_name(role));
        record.is_over().then(|| Self {
            goals: ByRole::new(game, game.roles().zip(record.goals().iter().copied().map(Goal))),
            reason: record
                .game_fault()
                .map(|fault| fault.to_string())
                .or(conceded_by.as_ref().map(|role| format!("{role} forfeited"))),
            conceded_by,
        })
    }

    pub fn failed(reason: String) -> Self {
        Self { reason: Some(reason), ..Self::default() }
    }
}

impl Transcript {
    pub fn of(record: &mut Match) -> Self {
        let (game, mut moves) = (record.game().clone(), Vec::new());
        for (step, played) in record.steps().to_vec().into_iter().enumerate() {
            for (role, action) in played {
                let millis = record
                    .times
                    .get(&(step, role))
                    .map_or(0, |time| time.as_millis().try_into().unwrap_or(u32::MAX));
                moves.push(Played {
                    step,
                    role: game.role_name(role),
                    action: record.machine().move_text(action),
                    millis,
                });
            }
        }
        Self { moves, errors: error_notes(record), verdict: Verdict::of(record) }
    }
}

pub fn error_notes(record: &Match) -> Vec<ErrorNote> {
    let note = |foul: &crate::Foul| ErrorNote {
        step: foul.step,
        role: record.game().role_name(foul.role),
        kind: foul.misplay.kind,
        detail: foul.misplay.detail.clone(),
        reply: foul.misplay.reply.clone(),
        seconds: foul.time.as_micros() as f64 / 1e6,
    };
    record.fouls().iter().map(note).collect()
}
