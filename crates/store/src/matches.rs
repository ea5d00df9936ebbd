//! Matches, with their moves and errors.

use anygame_arena::transcript::{ErrorNote, Played, Transcript, Verdict};
use rusqlite::{Connection, OptionalExtension, Row, named_params, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::database::{Store, Stored, from_json, to_json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Occupant {
    /// At the screen that starts the match.
    Person,
    /// Elsewhere, by a link.
    Friend,
    Computer {
        /// beginner, easy, medium, hard or full, which is the default.
        level: Option<String>,
        /// The most for a move, from 0.01 to 60; by default 1.
        seconds: Option<f64>,
    },
    /// A KIF role named `random`, which the referee plays.
    Chance,
    /// A player of a tournament, or of a trace.
    Recorded { name: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    pub role: String,
    pub occupant: Occupant,
    /// The secret that lets a person move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// Each person's time for the whole match.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Clock {
    pub seconds: f64,
    /// Added after each move.
    #[serde(default)]
    pub increment: f64,
}

#[derive(Clone, Debug, Default)]
pub struct MatchRow {
    pub id: i64,
    pub game: String,
    pub version: i64,
    pub seed: u64,
    pub seats: Vec<Seat>,
    pub clock: Option<Clock>,
    pub created: i64,
    pub verdict: Option<Verdict>,
    pub rematch: Option<i64>,
    /// The tournament's id, and the match's number in it.
    pub fixture: Option<(i64, usize)>,
}

/// What one request does to a match.
pub struct Change<'a> {
    /// The moves of this step and later ones are taken back first.
    pub from_step: Option<usize>,
    pub moves: &'a [Played],
    pub verdict: Option<&'a Verdict>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    pub game: Option<String>,
    pub tournament: Option<i64>,
    /// Only those that are not over.
    #[serde(default)]
    pub open: bool,
    /// Only those with a lower id, for the next page.
    pub before: Option<i64>,
}

pub(crate) const COLUMNS: &str =
    "id, game, version, seed, seats, clock, created, verdict, rematch, tournament, slot";

pub(crate) fn match_row(row: &Row<'_>) -> rusqlite::Result<MatchRow> {
    Ok(MatchRow {
        id: row.get(0)?,
        game: row.get(1)?,
        version: row.get(2)?,
        seed: row.get::<_, i64>(3)? as u64,
        seats: from_json(row, 4)?,
        clock: from_json(row, 5)?,
        created: row.get(6)?,
        verdict: from_json(row, 7)?,
        rematch: row.get(8)?,
        fixture: row.get::<_, Option<i64>>(9)?.zip(row.get::<_, Option<i64>>(10)?.map(|slot| slot as usize)),
    })
}

pub(crate) fn errors_of(store: &Connection, id: i64) -> rusqlite::Result<Vec<ErrorNote>> {
    store
        .prepare_cached("SELECT note FROM errors WHERE match = ? ORDER BY rowid")?
        .query_map([id], |row| from_json(row, 0))?
        .collect()
}

fn add_moves(store: &Connection, id: i64, moves: &[Played]) -> rusqlite::Result<()> {
    let mut insert = store.prepare_cached("INSERT INTO moves VALUES (?, ?, ?, ?, ?)")?;
    moves.iter().try_for_each(|played| {
        insert.execute(params![id, played.step as i64, played.role, played.action, played.millis]).map(drop)
    })
}

impl Store {
    /// Gives the id of each, or `None` for a tournament's match that is recorded already.
    /// The rows' own ids and verdicts are ignored.
    pub fn add_matches(&self, matches: &[(MatchRow, Transcript)]) -> Stored<Vec<Option<i64>>> {
        self.write(|store| {
            let add = |(row, transcript): &(MatchRow, Transcript)| {
                let (clock, verdict) = (row.clock.as_ref().map(to_json).transpose()?, transcript.verdict.as_ref().map(to_json).transpose()?);
                let (tournament, slot) = row.fixture.map(|(tournament, slot)| (tournament, slot as i64)).unzip();
                let mut insert = store.prepare_cached("INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?) ON CONFLICT DO NOTHING")?;
                if insert.execute(params![row.game, row.version, row.seed as i64, to_json(&row.seats)?, clock, row.created, verdict, tournament, slot])? == 0 {
                    return Ok(None);
                }
                let id = store.last_insert_rowid();
                add_moves(store, id, &transcript.moves)?;
                for note in &transcript.errors {
                    store.prepare_cached("INSERT INTO errors VALUES (?, ?)")?.execute(params![id, to_json(note)?])?;
                }
                Ok(Some(id))
            };
            matches.iter().map(add).collect()
        })
    }

    pub fn change_match(&self, id: i64, change: &Change<'_>) -> Stored {
        self.write(|store| {
            if let Some(step) = change.from_step {
                store.execute("DELETE FROM moves WHERE match = ? AND step >= ?", [id, step as i64])?;
            }
            add_moves(store, id, change.moves)?;
            let update = "UPDATE matches SET verdict = ?2 WHERE id = ?1 AND verdict IS NOT ?2";
            store
                .prepare_cached(update)?
                .execute(params![id, change.verdict.map(to_json).transpose()?])
                .map(drop)
        })
    }

    pub fn set_rematch(&self, id: i64, rematch: i64) -> Stored {
        self.write(|store| {
            store.execute("UPDATE matches SET rematch = ? WHERE id = ?", [rematch, id]).map(drop)
        })
    }

    pub fn load_match(&self, id: i64) -> Stored<Option<(MatchRow, Transcript)>> {
        self.read(|store| {
            let Some(row) = store
                .prepare_cached(&format!("SELECT {COLUMNS} FROM matches WHERE id = ?"))?
                .query_row([id], match_row)
                .optional()?
            else {
                return Ok(None);
            };
            let played = |row: &Row<'_>| {
                Ok(Played {
                    step: row.get::<_, u32>(0)? as usize,
                    role: row.get(1)?,
                    action: row.get(2)?,
                    millis: row.get(3)?,
                })
            };
            let mut query = store.prepare_cached(
                "SELECT step, role, action, millis FROM moves WHERE match = ? ORDER BY step",
            )?;
            let transcript = Transcript {
                moves: query.query_map([id], played)?.collect::<Result<_, _>>()?,
                errors: errors_of(store, id)?,
                verdict: row.verdict.clone(),
            };
            Ok(Some((row, transcript)))
        })
    }

    /// The newest first. Each filter has an index, so a page costs the same however many are stored.
    pub fn list_matches(&self, filter: &Filter, count: usize) -> Stored<Vec<MatchRow>> {
        let game = if filter.game.is_some() { "game = :game" } else { ":game IS NULL" };
        let tournament =
            if filter.tournament.is_some() { "tournament = :tournament" } else { ":tournament IS NULL" };
        let open = if filter.open { "AND verdict IS NULL" } else { "" };
        let query = format!(
            "SELECT {COLUMNS} FROM matches WHERE id < :before AND {game} AND {tournament} {open} ORDER BY id DESC LIMIT {count}"
        );
        let values = named_params! { ":before": filter.before.unwrap_or(i64::MAX), ":game": filter.game, ":tournament": filter.tournament };
        self.read(|store| store.prepare_cached(&query)?.query_map(values, match_row)?.collect())
    }
}
