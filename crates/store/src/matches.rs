//! Matches, with their moves and errors.

use anygame_referee::transcript::{Amendment, ErrorNote, MoveNote, Transcript, Verdict};
use anygame_referee::{ByRole, Secret};
use rusqlite::{Connection, OptionalExtension, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::audience::Audience;
use crate::database::{Store, Stored};
use crate::json::{from_json, to_json};
use crate::key_hash::KeyHash;
use crate::outputs::add_output;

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
    /// The role named `random`, which the referee plays.
    Chance,
    /// A player of a tournament, or of a trace.
    Recorded { name: String },
    /// A version of the caller's own player, on a server with accounts.
    Program {
        /// Its id.
        submission: i64,
        /// Its play clock, from 0.1 to 30; by default 5.
        seconds: Option<f64>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    pub role: String,
    pub occupant: Occupant,
    /// Of the secret that lets a person move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<KeyHash>,
    /// The version that has the seat, whose author may see its output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission: Option<i64>,
}

impl Seat {
    pub fn new(role: String, occupant: Occupant) -> Self {
        Self { role, occupant, key: None, submission: None }
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TournamentSlot {
    pub tournament: i64,
    /// The match's number in it.
    pub slot: usize,
}

/// While a person's clock runs. Both are in milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockMarks {
    pub step_began: i64,
    pub deadline: i64,
}

#[derive(Clone, Debug, Default)]
pub struct MatchRow {
    pub id: i64,
    pub game: String,
    pub version: i64,
    pub seed: u64,
    /// That of the dice, for a match on the server.
    pub secret: Option<Secret>,
    pub seats: Vec<Seat>,
    /// Of the secret that lets whoever started it abort it.
    pub creator_key: Option<KeyHash>,
    /// An account.
    pub owner: Option<i64>,
    pub audience: Audience,
    pub clock: Option<Clock>,
    pub clock_marks: Option<ClockMarks>,
    pub created: i64,
    pub verdict: Option<Verdict>,
    pub rematch: Option<i64>,
    /// For a rematch, the first match of its series.
    pub series: Option<i64>,
    pub slot: Option<TournamentSlot>,
    /// For a tournament's match, that of its moves.
    pub fingerprint: Option<i64>,
}

pub struct StoredMatch {
    pub row: MatchRow,
    pub transcript: Transcript,
}

pub(crate) const COLUMNS: &str =
    "id, game, version, seed, seats, clock, created, verdict, rematch, tournament, slot,
    secret, creator_key, series, step_began, deadline, fingerprint, owner, audience";

pub(crate) fn match_row(row: &Row<'_>) -> rusqlite::Result<MatchRow> {
    let pair = |first: usize| {
        Ok::<_, rusqlite::Error>(row.get::<_, Option<i64>>(first)?.zip(row.get::<_, Option<i64>>(first + 1)?))
    };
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
        slot: pair(9)?.map(|(tournament, slot)| TournamentSlot { tournament, slot: slot as usize }),
        secret: row.get::<_, Option<[u8; 32]>>(11)?.map(Secret),
        creator_key: row.get::<_, Option<String>>(12)?.map(KeyHash),
        series: row.get(13)?,
        clock_marks: pair(14)?.map(|(step_began, deadline)| ClockMarks { step_began, deadline }),
        fingerprint: row.get(16)?,
        owner: row.get(17)?,
        audience: row.get(18)?,
    })
}

pub(crate) fn errors_of(store: &Connection, id: i64) -> rusqlite::Result<Vec<ErrorNote>> {
    store
        .prepare_cached("SELECT note FROM errors WHERE match = ? ORDER BY rowid")?
        .query_map([id], |row| from_json(row, 0))?
        .collect()
}

fn add_notes(store: &Connection, id: i64, transcript: &Transcript) -> rusqlite::Result<()> {
    let mut insert = store.prepare_cached("INSERT INTO moves VALUES (?, ?, ?, ?, ?)")?;
    for note in &transcript.moves {
        insert.execute(params![id, note.step as i64, note.role, note.action, note.millis])?;
    }
    for note in &transcript.errors {
        store.prepare_cached("INSERT INTO errors VALUES (?, ?)")?.execute(params![id, to_json(note)?])?;
    }
    add_output(store, id, &transcript.output)
}

fn verdict_json(transcript: &Transcript) -> rusqlite::Result<Option<String>> {
    transcript.verdict.as_ref().map(to_json).transpose()
}

fn interrupted_json(transcript: &Transcript) -> rusqlite::Result<Option<String>> {
    (!transcript.interrupted.is_empty()).then(|| to_json(&transcript.interrupted)).transpose()
}

/// Gives its id, or `None` for a tournament's match that is recorded already.
pub(crate) fn add_match(
    store: &Connection,
    StoredMatch { row, transcript }: &StoredMatch,
) -> rusqlite::Result<Option<i64>> {
    let mut insert = store.prepare_cached(
        "INSERT INTO matches (game, version, seed, secret, seats, creator_key, clock, created, verdict, interrupted,
            series, tournament, slot, fingerprint, salt, owner, audience) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
    )?;
    let added = insert.execute(params![
        row.game,
        row.version,
        row.seed as i64,
        row.secret.map(|secret| secret.0),
        to_json(&row.seats)?,
        row.creator_key.as_ref().map(|key| &key.0),
        row.clock.as_ref().map(to_json).transpose()?,
        row.created,
        verdict_json(transcript)?,
        interrupted_json(transcript)?,
        row.series,
        row.slot.map(|place| place.tournament),
        row.slot.map(|place| place.slot as i64),
        row.fingerprint,
        transcript.salt as i64,
        row.owner,
        row.audience,
    ])?;
    let Some(id) = (added > 0).then(|| store.last_insert_rowid()) else { return Ok(None) };
    for submission in row.seats.iter().filter_map(|seat| seat.submission) {
        store.prepare_cached("INSERT OR IGNORE INTO plays VALUES (?, ?)")?.execute([submission, id])?;
    }
    add_notes(store, id, transcript)?;
    Ok(Some(id))
}

/// `selection` is a query for their ids, with one parameter. The tables that are not named here follow by themselves.
pub(crate) fn delete_matches(store: &Connection, selection: &str, value: i64) -> rusqlite::Result<()> {
    for (table, column) in [("moves", "match"), ("errors", "match"), ("matches", "id")] {
        store.execute(&format!("DELETE FROM {table} WHERE {column} IN ({selection})"), [value])?;
    }
    Ok(())
}

impl Store {
    /// Like [`Store::add_matches`], but of all that were added in this way only the `kept` newest stay.
    pub fn add_transient_matches(&self, matches: &[StoredMatch], kept: usize) -> Stored<Vec<i64>> {
        self.write(|store| {
            let ids = matches
                .iter()
                .filter_map(|each| add_match(store, each).transpose())
                .collect::<Result<Vec<_>, _>>()?;
            for id in &ids {
                store.execute("UPDATE matches SET is_transient = 1 WHERE id = ?", [id])?;
            }
            delete_matches(
                store,
                "SELECT id FROM matches WHERE is_transient ORDER BY id DESC LIMIT -1 OFFSET ?",
                kept as i64,
            )?;
            Ok(ids)
        })
    }

    /// Gives the ids of those that were new. The rows' own ids and verdicts are ignored.
    pub fn add_matches(&self, matches: &[StoredMatch]) -> Stored<Vec<i64>> {
        self.write(|store| matches.iter().filter_map(|each| add_match(store, each).transpose()).collect())
    }

    /// Puts a tournament's match in place of the one that has its slot, under a new id.
    pub fn replace_match(&self, new: &StoredMatch) -> Stored {
        let Some(TournamentSlot { tournament, slot }) = new.row.slot else { return Ok(()) };
        self.write(|store| {
            // The old one goes last, or the new one might get its id.
            let vacate = "UPDATE matches SET slot = NULL WHERE tournament = ? AND slot = ?";
            store.execute(vacate, [tournament, slot as i64])?;
            add_match(store, new)?;
            delete_matches(store, "SELECT id FROM matches WHERE tournament = ? AND slot IS NULL", tournament)
        })
    }

    /// Adds a match on the server, perhaps as the rematch of another, and gives its id.
    pub fn add_live_match(&self, new: &StoredMatch, rematch_of: Option<i64>) -> Stored<i64> {
        self.write(|store| {
            let id = add_match(store, new)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            store
                .prepare_cached("UPDATE matches SET rematch = ? WHERE id = ?")?
                .execute(params![id, rematch_of])?;
            Ok(id)
        })
    }

    pub fn amend_match(&self, id: i64, amendment: &Amendment, marks: Option<ClockMarks>) -> Stored {
        self.write(|store| {
            if let Some(step) = amendment.taken_back_from {
                store.execute("DELETE FROM moves WHERE match = ? AND step >= ?", [id, step as i64])?;
                store.execute(
                    "DELETE FROM errors WHERE match = ? AND note ->> 'step' >= ?",
                    [id, step as i64],
                )?;
            }
            add_notes(store, id, &amendment.rest)?;
            // Most moves change none of these, and then the row need not be written.
            let mut update = store.prepare_cached(
                "UPDATE matches SET verdict = ?2, interrupted = ?3, step_began = ?4, deadline = ?5
                WHERE id = ?1 AND (verdict, interrupted, step_began, deadline) IS NOT (?2, ?3, ?4, ?5)",
            )?;
            update.execute(params![
                id,
                verdict_json(&amendment.rest)?,
                interrupted_json(&amendment.rest)?,
                marks.map(|marks| marks.step_began),
                marks.map(|marks| marks.deadline),
            ])?;
            Ok(())
        })
    }

    /// The matches in which a clock has run out by this time.
    pub fn matches_due(&self, time: i64) -> Stored<Vec<i64>> {
        let query = "SELECT id FROM matches WHERE deadline <= ? ORDER BY deadline";
        self.read(|store| store.prepare_cached(query)?.query_map([time], |row| row.get(0))?.collect())
    }

    pub fn load_match(&self, id: i64) -> Stored<Option<StoredMatch>> {
        let move_note = |row: &Row<'_>| {
            Ok(MoveNote {
                step: row.get::<_, u32>(0)? as usize,
                role: row.get(1)?,
                action: row.get(2)?,
                millis: row.get(3)?,
            })
        };
        self.read(|store| {
            let mut query = store
                .prepare_cached(&format!("SELECT {COLUMNS}, interrupted, salt FROM matches WHERE id = ?"))?;
            let found = query.query_row([id], |row| {
                Ok((match_row(row)?, from_json::<Option<ByRole<u32>>>(row, 19)?, row.get::<_, i64>(20)?))
            });
            let Some((row, interrupted, salt)) = found.optional()? else { return Ok(None) };
            let mut moves = store.prepare_cached(
                "SELECT step, role, action, millis FROM moves WHERE match = ? ORDER BY step",
            )?;
            let transcript = Transcript {
                moves: moves.query_map([id], move_note)?.collect::<Result<_, _>>()?,
                errors: errors_of(store, id)?,
                verdict: row.verdict.clone(),
                interrupted: interrupted.unwrap_or_default(),
                salt: salt as u64,
                output: Vec::new(),
            };
            Ok(Some(StoredMatch { row, transcript }))
        })
    }

    /// Without its moves.
    pub fn match_row(&self, id: i64) -> Stored<Option<MatchRow>> {
        let query = format!("SELECT {COLUMNS} FROM matches WHERE id = ?");
        self.read(|store| store.prepare_cached(&query)?.query_row([id], match_row).optional())
    }
}
