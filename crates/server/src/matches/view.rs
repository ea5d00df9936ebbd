//! A match as the API shows it.

use anygame_referee::position::Position;
use anygame_referee::transcript::{ErrorNote, Verdict};
use anygame_referee::{ByRole, Outcome};
use anygame_store::{Clock, MatchRow, Occupant, Store, StoreError};
use anygame_tournament::Plan;
use schemars::JsonSchema;
use serde::Serialize;

/// A match in a list.
#[derive(Clone, Serialize, JsonSchema)]
pub struct MatchSummary {
    pub id: i64,
    pub game: String,
    /// `@` and this name the exact texts that it uses.
    pub version: i64,
    pub seats: ByRole<Occupant>,
    /// In milliseconds since 1970.
    pub created: i64,
    /// Null until it is over.
    pub verdict: Option<Verdict>,
    /// For each role but chance. Empty unless it has a result.
    pub outcomes: ByRole<Outcome>,
    /// Null until it is over, since it foretells the computer's choices. In a tournament with a hidden game, null
    /// until that is over.
    pub seed: Option<u64>,
    pub clock: Option<Clock>,
    pub rematch: Option<i64>,
    /// The first of the matches and rematches that share its keys.
    pub series: i64,
    pub tournament: Option<i64>,
}

/// Whether a tournament's seeds are still secret.
pub fn withholds_seeds(store: &Store, tournament: i64) -> Result<bool, StoreError> {
    Ok(store
        .tournament::<Plan>(tournament)?
        .is_some_and(|stored| stored.plan.has_secrets() && stored.row.conclusion.is_none()))
}

impl MatchSummary {
    pub fn new(row: &MatchRow, withholds_seed: bool) -> Self {
        Self {
            id: row.id,
            game: row.game.clone(),
            version: row.version,
            seats: row.seats.iter().map(|seat| (seat.role.clone(), seat.occupant.clone())).collect(),
            created: row.created,
            verdict: row.verdict.clone(),
            outcomes: outcomes(row).unwrap_or_default(),
            seed: (row.verdict.is_some() && !withholds_seed).then_some(row.seed),
            clock: row.clock,
            rematch: row.rematch,
            series: row.series.unwrap_or(row.id),
            tournament: row.slot.map(|place| place.tournament),
        }
    }
}

fn outcomes(row: &MatchRow) -> Option<ByRole<Outcome>> {
    let verdict = row.verdict.as_ref()?;
    let roles = || row.seats.iter().filter(|seat| seat.occupant != Occupant::Chance).map(|seat| &seat.role);
    let goals = roles().map(|role| Some(verdict.goals.get(role)?.0)).collect::<Option<Vec<_>>>()?;
    Some(roles().enumerate().map(|(seat, role)| (role.clone(), Outcome::of(&goals, seat))).collect())
}

/// What a viewer may see of a match. A move shows only once all of its step's moves are in. While a game with hidden
/// information is under way, the position has a `viewpoint`, and all else is only what that viewer knows.
#[derive(Clone, Serialize, JsonSchema)]
pub struct MatchView {
    #[serde(flatten)]
    pub summary: MatchSummary,
    #[serde(flatten)]
    pub position: Position,
    /// It rises with each change.
    pub revision: i64,
    /// The roles that have yet to move in this step.
    pub waiting: Vec<String>,
    /// The number of steps that `history` leaves out.
    pub history_start: usize,
    pub history: Vec<ByRole<String>>,
    /// The same moves as people write them.
    pub notation: Vec<ByRole<String>>,
    /// For each person who may take a move back, the step to which that would return.
    pub take_back: ByRole<usize>,
    /// The seconds that each role has left, or without a clock has used.
    pub times: ByRole<f64>,
    /// The roles whose time is running.
    pub running: Vec<String>,
    pub errors: Vec<ErrorNote>,
    pub engine_note: Option<String>,
    /// Whether the game hides information.
    pub hidden: bool,
    /// The role that the referee plays at random.
    pub chance: Option<String>,
    /// With a viewpoint, its percepts at the opening and after each step.
    pub perceived: Vec<Vec<String>>,
}
