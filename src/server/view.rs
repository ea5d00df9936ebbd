//! What anyone may see of a match or a position.

use std::collections::HashSet;

use anygame::{Diagnostic, Match};
use anygame_arena::trace::{self, ByRole, Goal};
use anygame_arena::transcript::{ErrorNote, Verdict};
use anygame_store::{Clock, MatchRow, Occupant};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Position {
    pub step: usize,
    /// The oldest facts first, as Gamemaster's stylesheets expect.
    pub state: Vec<String>,
    pub over: bool,
    /// In KIF, null until the end.
    pub goals: Option<ByRole<Goal>>,
    pub legal: ByRole<Vec<String>>,
}

/// The facts of a match's states in the order of their age, kept up step by step.
#[derive(Default)]
pub struct Story {
    facts: Vec<String>,
    states_told: usize,
}

impl Story {
    pub fn position(&mut self, record: &mut Match, step: usize) -> Result<Position, Diagnostic> {
        if self.states_told == 0 || self.states_told > step + 1 {
            (self.facts, self.states_told) = (record.machine().initial_facts(), 1);
        }
        while self.states_told <= step {
            let state = record.states()[self.states_told].clone();
            let facts = record.machine().facts(&state);
            self.facts.retain(|fact| facts.binary_search(fact).is_ok());
            let survivors: HashSet<_> = self.facts.iter().cloned().collect();
            self.facts.extend(facts.into_iter().filter(|fact| !survivors.contains(fact)));
            self.states_told += 1;
        }
        let line = trace::line(record, 0, step)?;
        let over = line.terminal || line.fault.is_some();
        Ok(Position {
            step,
            state: self.facts.clone(),
            over,
            goals: line.goals,
            legal: line.legal.filter(|_| !over).unwrap_or_default(),
        })
    }
}

/// A match in a list.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Heading {
    pub id: i64,
    pub game: String,
    /// `@` and this name the exact texts that it uses.
    pub version: i64,
    pub seats: ByRole<Occupant>,
    /// In milliseconds since 1970.
    pub created: i64,
    /// Null until it is over.
    pub verdict: Option<Verdict>,
    /// Null until it is over, since it foretells chance.
    pub seed: Option<u64>,
    pub clock: Option<Clock>,
    pub rematch: Option<i64>,
    pub tournament: Option<i64>,
}

impl From<&MatchRow> for Heading {
    fn from(row: &MatchRow) -> Self {
        let MatchRow { id, version, created, clock, rematch, .. } = *row;
        let seats = ByRole(row.seats.iter().map(|seat| (seat.role.clone(), seat.occupant.clone())).collect());
        let (seed, tournament) =
            (row.verdict.as_ref().map(|_| row.seed), row.fixture.map(|fixture| fixture.0));
        Self {
            id,
            game: row.game.clone(),
            version,
            seats,
            created,
            verdict: row.verdict.clone(),
            seed,
            clock,
            rematch,
            tournament,
        }
    }
}

/// A move shows only once all of its step's moves are in.
#[derive(Clone, Serialize, JsonSchema)]
pub struct View {
    #[serde(flatten)]
    pub heading: Heading,
    #[serde(flatten)]
    pub position: Position,
    /// It rises with each change.
    pub revision: i64,
    /// The roles that have yet to move in this step.
    pub waiting: Vec<String>,
    /// The number of steps that `history` leaves out.
    pub history_start: usize,
    pub history: Vec<ByRole<String>>,
    /// The seconds that each role has left, or without a clock has used.
    pub times: ByRole<f64>,
    /// The roles whose time is running.
    pub running: Vec<String>,
    pub errors: Vec<ErrorNote>,
    pub engine_note: Option<String>,
}
