//! A match's log as text, for storing and sending. Stores and workers of earlier releases have these
//! types as JSON, so a new field needs a default.

use std::time::Duration;

use anygame_engine::{Game, Role};
use anygame_players::{Player, Printout};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::by_role::{ByRole, Goal, by_role};
use crate::error::MatchError;
use crate::fault::{FaultKind, PlayerFault};
use crate::log::{End, Ending, Entry, FaultRecord, MoveRecord};
use crate::stable_hash::stable_hash;
use crate::view::{OpenView, View};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveNote {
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
    pub kind: FaultKind,
    pub detail: String,
    pub reply: Option<String>,
    pub seconds: f64,
}

/// What a role's player printed in one step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OutputNote {
    /// Null at the start.
    pub step: Option<usize>,
    pub role: String,
    pub text: String,
}

impl OutputNote {
    /// The brackets tell the referee's words from the player's.
    pub fn of_fault(step: Option<usize>, role: &str, fault: &PlayerFault) -> Self {
        Self { step, role: role.to_owned(), text: format!("[{fault}]\n") }
    }

    pub fn taken_from(player: &mut dyn Player, role: &str) -> Vec<Self> {
        let note = |Printout { step, text }| Self { step, role: role.to_owned(), text };
        player.take_output().into_iter().map(note).collect()
    }
}

/// How a match ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "StoredVerdict")]
pub struct Verdict {
    pub ending: Ending,
    /// Empty if the match has no result.
    pub goals: ByRole<Goal>,
    /// The role that resigned, forfeited or ran out of time.
    pub conceded_by: Option<String>,
    /// Why it ended otherwise than by the rules.
    pub reason: Option<String>,
}

/// The first release did not name the ending, but its other fields tell.
#[derive(Deserialize, JsonSchema)]
struct StoredVerdict {
    ending: Option<Ending>,
    goals: ByRole<Goal>,
    conceded_by: Option<String>,
    reason: Option<String>,
}

impl From<StoredVerdict> for Verdict {
    fn from(StoredVerdict { ending, goals, conceded_by, reason }: StoredVerdict) -> Self {
        let ending = ending.unwrap_or(match (&conceded_by, &reason) {
            (Some(_), Some(reason)) if reason.ends_with(" resigned") => Ending::Resignation,
            (Some(_), Some(reason)) if reason.ends_with(" ran out of time") => Ending::Timeout,
            (Some(_), _) => Ending::Forfeit,
            _ if goals.is_empty() => Ending::Failure,
            (None, Some(_)) => Ending::Fault,
            (None, None) => Ending::Rules,
        });
        Self { ending, goals, conceded_by, reason }
    }
}

/// A match as it stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub moves: Vec<MoveNote>,
    pub errors: Vec<ErrorNote>,
    pub verdict: Option<Verdict>,
    /// The milliseconds that roles had spent on moves which the ending cut short.
    #[serde(default, skip_serializing_if = "ByRole::is_empty")]
    pub interrupted: ByRole<u32>,
    /// What varied the built-in `random`, or 0.
    #[serde(default)]
    pub salt: u64,
    /// It is for the players' authors alone, so it is no part of the log, and a loaded match lacks it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<OutputNote>,
}

/// What some entries of the log do to a stored transcript.
#[derive(Clone, Debug, Default)]
pub struct Amendment {
    /// The moves of this step and later ones go first.
    pub taken_back_from: Option<usize>,
    /// The moves and errors to add, and the ending as it now is.
    pub rest: Transcript,
}

fn millis(time: Duration) -> u32 {
    time.as_millis().try_into().unwrap_or(u32::MAX)
}

impl MoveNote {
    pub fn new(view: OpenView<'_>, record: &MoveRecord) -> Self {
        Self {
            step: record.step,
            role: view.game().role_name(record.role),
            action: view.move_text(record.action),
            millis: millis(record.time),
        }
    }
}

/// Equal for matches of the same moves. Stores keep it, so it must never change.
pub fn fingerprint(moves: &[MoveNote]) -> i64 {
    let hash = |note: &MoveNote| {
        let bytes = (note.step as u64)
            .to_le_bytes()
            .into_iter()
            .chain(note.role.bytes())
            .chain([0])
            .chain(note.action.bytes());
        let hash = stable_hash(bytes);
        // Otherwise two steps that swap their last letters could cancel out in the sum.
        (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    // A sum, since the moves of a step come in any order.
    moves.iter().map(hash).fold(0, u64::wrapping_add) as i64
}

impl ErrorNote {
    pub fn new(game: &Game, record: &FaultRecord) -> Self {
        let PlayerFault { kind, detail, reply } = record.fault.clone();
        let seconds = record.time.as_micros() as f64 / 1e6;
        Self { step: record.step, role: game.role_name(record.role), kind, detail, reply, seconds }
    }
}

impl Verdict {
    pub fn of(view: View<'_>) -> Option<Self> {
        view.end().map(|end| Self {
            ending: end.ending,
            goals: Goal::by_role(view.game(), &end.goals),
            conceded_by: end.conceded_by.map(|role| view.game().role_name(role)),
            reason: end.reason.clone(),
        })
    }
}

impl Amendment {
    /// That of the log's entries from `first` on. The view is the referee's.
    pub fn since(view: OpenView<'_>, first: usize) -> Self {
        let mut this = Self::default();
        for entry in &view.log()[first..] {
            match entry {
                Entry::Move(record) => this.rest.moves.push(MoveNote::new(view, record)),
                Entry::Fault(record) => this.rest.errors.push(ErrorNote::new(view.game(), record)),
                &Entry::TakeBack { step } => {
                    this.rest.moves.retain(|note| note.step < step);
                    this.rest.errors.retain(|note| note.step.is_none_or(|own| own < step));
                    this.taken_back_from =
                        Some(this.taken_back_from.map_or(step, |earlier| earlier.min(step)));
                }
                Entry::End(_) => {}
            }
        }
        let interrupted = view.game().roles().zip(view.end().into_iter().flat_map(|end| &end.interrupted));
        let interrupted =
            interrupted.map(|(role, &time)| (role, millis(time))).filter(|&(_, millis)| millis > 0);
        this.rest.interrupted = by_role(view.game(), interrupted);
        this.rest.verdict = Verdict::of(*view);
        this.rest.salt = view.game().salt();
        this
    }
}

impl Transcript {
    /// The view is the referee's.
    pub fn of(view: OpenView<'_>) -> Self {
        Amendment::since(view, 0).rest
    }

    /// That of a match which could not even begin.
    pub fn failed(reason: String) -> Self {
        let verdict = Verdict {
            ending: Ending::Failure,
            goals: ByRole::new(),
            conceded_by: None,
            reason: Some(reason),
        };
        Self { verdict: Some(verdict), ..Self::default() }
    }

    /// Moves the causes of some roles' errors, and the replies, to the output, since a player's own words may be in them.
    pub fn confine_errors_to_output(&mut self, is_confined: impl Fn(&str) -> bool) {
        for note in self.errors.iter_mut().filter(|note| is_confined(&note.role)) {
            let detail = std::mem::replace(&mut note.detail, "its author can see the cause".to_owned());
            let fault = PlayerFault { kind: note.kind, detail, reply: note.reply.take() };
            self.output.push(OutputNote::of_fault(note.step, &note.role, &fault));
        }
    }

    pub(crate) fn role(game: &Game, name: &str) -> Result<Role, MatchError> {
        game.role_named(name)
            .ok_or_else(|| MatchError::Refused(format!("the game has no role called `{name}`")))
    }

    pub(crate) fn faults(&self, game: &Game) -> Result<Vec<FaultRecord>, MatchError> {
        let record = |note: &ErrorNote| {
            Ok(FaultRecord {
                step: note.step,
                role: Self::role(game, &note.role)?,
                time: Duration::from_micros((note.seconds * 1e6).round() as u64),
                fault: PlayerFault {
                    kind: note.kind,
                    detail: note.detail.clone(),
                    reply: note.reply.clone(),
                },
            })
        };
        self.errors.iter().map(record).collect()
    }

    pub(crate) fn end(&self, game: &Game) -> Result<Option<End>, MatchError> {
        let Some(verdict) = &self.verdict else { return Ok(None) };
        let names = || game.roles().map(|role| game.role_name(role));
        let interrupted =
            |name: String| Duration::from_millis(self.interrupted.get(&name).map_or(0, |&ms| ms.into()));
        Ok(Some(End {
            goals: names().filter_map(|name| Some(verdict.goals.get(&name)?.0)).collect(),
            conceded_by: verdict.conceded_by.as_ref().map(|name| Self::role(game, name)).transpose()?,
            interrupted: names().map(interrupted).collect(),
            ..End::new(verdict.ending, verdict.reason.clone())
        }))
    }
}
