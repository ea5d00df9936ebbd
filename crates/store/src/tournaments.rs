//! Tournaments and their results. A plan is JSON, of whatever type the caller keeps it in.

use std::ops::Range;

use anygame_referee::transcript::ErrorNote;
use rusqlite::{OptionalExtension, Row, params, params_from_iter};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::audience::Audience;
use crate::database::{Store, Stored, now};
use crate::json::{from_json, to_json};
use crate::matches::{COLUMNS, MatchRow, delete_matches, errors_of, match_row};

/// In a gauntlet each player has a lane, and a match's slot is its fixture times this, plus that lane.
pub const LANES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TournamentRow {
    pub id: i64,
    pub name: String,
    /// In milliseconds since 1970.
    pub created: i64,
    /// The number of matches, unless it stops early.
    pub scheduled: usize,
    /// Null until it ends.
    pub conclusion: Option<String>,
}

pub struct StoredTournament<Plan> {
    pub row: TournamentRow,
    /// Tells it from all others on a NATS server.
    pub tag: String,
    pub plan: Plan,
}

/// Some of the matches of tournaments.
pub enum Selection {
    /// In the order of their slots.
    Slots { tournament: i64, slots: Range<usize> },
    /// Those of one tournament, or of all public ones, with an id above `after`, in the order of their ids.
    Newer { tournament: Option<i64>, after: i64 },
}

const ROW: &str = "id, name, created, scheduled, conclusion";

fn tournament_row(row: &Row<'_>) -> rusqlite::Result<TournamentRow> {
    Ok(TournamentRow {
        id: row.get(0)?,
        name: row.get(1)?,
        created: row.get(2)?,
        scheduled: row.get::<_, i64>(3)? as usize,
        conclusion: row.get(4)?,
    })
}

fn select_by(column: &str) -> String {
    format!("SELECT {ROW}, tag, plan FROM tournaments WHERE {column} = ?")
}

fn stored_tournament<Plan: DeserializeOwned>(row: &Row<'_>) -> rusqlite::Result<StoredTournament<Plan>> {
    Ok(StoredTournament { row: tournament_row(row)?, tag: row.get(5)?, plan: from_json(row, 6)? })
}

impl Store {
    pub fn tournament<Plan: DeserializeOwned>(&self, id: i64) -> Stored<Option<StoredTournament<Plan>>> {
        self.read(|store| store.query_row(&select_by("id"), [id], stored_tournament).optional())
    }

    /// `None` if there is no such tournament.
    pub fn audience_of_tournament(&self, id: i64) -> Stored<Option<Audience>> {
        let query = "SELECT audience FROM tournaments WHERE id = ?";
        self.read(|store| store.prepare_cached(query)?.query_row([id], |row| row.get(0)).optional())
    }

    /// It rises whenever some of the tournament's matches cease to count.
    pub fn revision_of_tournament(&self, id: i64) -> Stored<Option<i64>> {
        let query = "SELECT revision FROM tournaments WHERE id = ?";
        self.read(|store| store.prepare_cached(query)?.query_row([id], |row| row.get(0)).optional())
    }

    pub fn tournament_named<Plan: DeserializeOwned>(
        &self,
        name: &str,
    ) -> Stored<Option<StoredTournament<Plan>>> {
        self.read(|store| store.query_row(&select_by("name"), [name], stored_tournament).optional())
    }

    /// The newest first, of those whose audience is at least as wide as this.
    pub fn tournaments(&self, narrowest: Audience, count: usize) -> Stored<Vec<TournamentRow>> {
        let query =
            format!("SELECT {ROW} FROM tournaments WHERE audience <= ? ORDER BY id DESC LIMIT {count}");
        self.read(|store| store.prepare(&query)?.query_map([narrowest], tournament_row)?.collect())
    }

    /// Adds a tournament unless the name is taken, and gives the one of that name.
    pub fn add_tournament<Plan: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        scheduled: usize,
        plan: &Plan,
        audience: Audience,
    ) -> Stored<StoredTournament<Plan>> {
        let insert = "INSERT INTO tournaments (name, tag, created, scheduled, plan, audience)
            VALUES (?, lower(hex(randomblob(12))), ?, ?, ?, ?) ON CONFLICT DO NOTHING";
        self.write(|store| {
            store.execute(insert, params![name, now(), scheduled as i64, to_json(plan)?, audience])?;
            store.query_row(&select_by("name"), [name], stored_tournament)
        })
    }

    /// Gives it a longer or corrected plan, and so takes back its conclusion. The matches in `retired_lanes` cease to
    /// count, but keep their replays.
    pub fn amend_tournament(
        &self,
        id: i64,
        scheduled: usize,
        plan: &impl Serialize,
        retired_lanes: &[usize],
    ) -> Stored {
        let update = "UPDATE tournaments SET plan = ?, scheduled = ?, conclusion = NULL, revision = revision + ? WHERE id = ?";
        let retire = "UPDATE matches SET slot = -id WHERE tournament = ? AND slot >= 0 AND slot % ? IN (SELECT value FROM json_each(?))";
        self.write(|store| {
            store
                .execute(update, params![to_json(plan)?, scheduled as i64, !retired_lanes.is_empty(), id])?;
            if !retired_lanes.is_empty() {
                store.execute(retire, params![id, LANES as i64, to_json(&retired_lanes)?])?;
            }
            Ok(())
        })
    }

    /// With its matches.
    pub fn delete_tournament(&self, id: i64) -> Stored {
        self.write(|store| {
            delete_matches(store, "SELECT id FROM matches WHERE tournament = ?", id)?;
            store.execute("DELETE FROM tournaments WHERE id = ?", [id]).map(drop)
        })
    }

    pub fn conclude_tournament(&self, id: i64, conclusion: &str) -> Stored {
        let update = "UPDATE tournaments SET conclusion = ? WHERE id = ?";
        self.write(|store| store.execute(update, params![conclusion, id]).map(drop))
    }

    /// The highest of a tournament's recorded matches.
    pub fn last_slot(&self, id: i64) -> Stored<Option<usize>> {
        let query = "SELECT max(slot) FROM matches WHERE tournament = ?";
        let slot: Option<i64> = self.read(|store| store.query_row(query, [id], |row| row.get(0)))?;
        Ok(slot.map(|slot| slot as usize))
    }

    /// Shows `visit` each match that is selected, with its errors.
    pub fn for_each_result(
        &self,
        selection: Selection,
        visit: &mut dyn FnMut(&MatchRow, &[ErrorNote]),
    ) -> Stored {
        let (condition, values) = match selection {
            Selection::Slots { tournament, slots } => (
                "tournament = ? AND slot >= ? AND slot < ? ORDER BY slot",
                vec![tournament, slots.start as i64, slots.end as i64],
            ),
            Selection::Newer { tournament: Some(id), after } => {
                ("tournament = ? AND id > ? AND +slot >= 0 ORDER BY id", vec![id, after])
            }
            Selection::Newer { tournament: None, after } => {
                ("+tournament NOT NULL AND audience = 0 AND id > ? ORDER BY id", vec![after])
            }
        };
        self.read(|store| {
            let mut query =
                store.prepare_cached(&format!("SELECT {COLUMNS} FROM matches WHERE {condition}"))?;
            for row in query.query_map(params_from_iter(values), match_row)? {
                let row = row?;
                visit(&row, &errors_of(store, row.id)?);
            }
            Ok(())
        })
    }
}
