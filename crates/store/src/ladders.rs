//! The standing ladder. Its setup and its results are JSON of the caller's types.

use rusqlite::{OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::{Store, Stored};
use crate::json::{from_json, to_json};
use crate::matches::{StoredMatch, add_match};

#[derive(Clone, Debug)]
pub struct StoredLadder<Setup> {
    pub id: i64,
    pub matches_each: u32,
    pub is_paused: bool,
    pub setup: Setup,
}

impl Store {
    /// It takes the place of any earlier one, whose matches stay.
    pub fn add_ladder(&self, matches_each: u32, setup: &impl Serialize) -> Stored {
        let insert = "INSERT INTO ladders (matches_each, setup) VALUES (?, ?)";
        self.write(|store| store.execute(insert, params![matches_each, to_json(setup)?]).map(drop))
    }

    pub fn update_ladder(&self, id: i64, matches_each: u32, is_paused: bool) -> Stored {
        let update = "UPDATE ladders SET matches_each = ?, is_paused = ? WHERE id = ?";
        self.write(|store| store.execute(update, params![matches_each, is_paused, id]).map(drop))
    }

    pub fn ladder<Setup: DeserializeOwned>(&self) -> Stored<Option<StoredLadder<Setup>>> {
        let query = "SELECT id, matches_each, is_paused, setup FROM ladders ORDER BY id DESC LIMIT 1";
        let ladder = |row: &Row<'_>| {
            Ok(StoredLadder {
                id: row.get(0)?,
                matches_each: row.get(1)?,
                is_paused: row.get(2)?,
                setup: from_json(row, 3)?,
            })
        };
        self.read(|store| store.query_row(query, [], ladder).optional())
    }

    /// Gives the match's id.
    pub fn add_ladder_match(
        &self,
        ladder: i64,
        result: &impl Serialize,
        played: &StoredMatch,
    ) -> Stored<i64> {
        self.write(|store| {
            let id = add_match(store, played)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
            store.execute(
                "INSERT INTO ladder_matches VALUES (?, ?, ?)",
                params![id, ladder, to_json(result)?],
            )?;
            Ok(id)
        })
    }

    /// Those that still count, with the ids of their matches.
    pub fn ladder_results<T: DeserializeOwned>(&self, ladder: i64) -> Stored<Vec<(i64, T)>> {
        let query = "SELECT match, result FROM ladder_matches WHERE ladder = ? AND result NOT NULL";
        self.read(|store| {
            store.prepare(query)?.query_map([ladder], |row| Ok((row.get(0)?, from_json(row, 1)?)))?.collect()
        })
    }

    /// They count no more, and lose their output, which would otherwise grow with every upload. Their replays stay.
    pub fn retire_ladder_matches(&self, ids: &[i64]) -> Stored {
        self.write(|store| {
            for id in ids {
                store
                    .prepare_cached("UPDATE ladder_matches SET result = NULL WHERE match = ?")?
                    .execute([id])?;
                store.prepare_cached("DELETE FROM outputs WHERE match = ?")?.execute([id])?;
            }
            Ok(())
        })
    }

    /// Tells this store's course from all others on a NATS server.
    pub fn course_tag(&self) -> Stored<String> {
        self.read(|store| store.query_row("SELECT tag FROM course", [], |row| row.get(0)))
    }
}
