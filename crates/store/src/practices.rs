//! Practice matches that wait, and the time that practice has taken. A setup is JSON of the caller's type.

use rusqlite::{Connection, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::{DAY, Store, Stored, now};
use crate::json::{from_json, to_json};
use crate::matches::{StoredMatch, add_match};

pub struct WaitingPractice<Setup> {
    pub id: i64,
    pub account: i64,
    pub setup: Setup,
}

fn charge(store: &Connection, account: i64, millis: i64) -> rusqlite::Result<()> {
    store.execute("DELETE FROM practice_time WHERE account = ? AND created <= ?", [account, now() - DAY])?;
    store.execute("INSERT INTO practice_time VALUES (?, ?, ?)", [account, now(), millis]).map(drop)
}

impl Store {
    /// Gives `false` if so many of the account's are waiting already.
    pub fn add_practice(&self, account: i64, setup: &impl Serialize, most_waiting: u32) -> Stored<bool> {
        let insert = "INSERT INTO practices (account, setup) SELECT ?1, ?2 WHERE (SELECT count(*) FROM practices WHERE account = ?1) < ?3";
        self.write(|store| Ok(store.execute(insert, params![account, to_json(setup)?, most_waiting])? > 0))
    }

    /// One account's or all, the oldest first.
    pub fn practices<Setup: DeserializeOwned>(
        &self,
        account: Option<i64>,
    ) -> Stored<Vec<WaitingPractice<Setup>>> {
        let query = "SELECT id, account, setup FROM practices WHERE ?1 IS NULL OR account = ?1 ORDER BY id";
        let practice = |row: &Row<'_>| {
            Ok(WaitingPractice { id: row.get(0)?, account: row.get(1)?, setup: from_json(row, 2)? })
        };
        self.read(|store| store.prepare_cached(query)?.query_map([account], practice)?.collect())
    }

    /// Gives whether the account had it.
    pub fn cancel_practice(&self, id: i64, account: i64) -> Stored<bool> {
        self.write(|store| {
            Ok(store.execute("DELETE FROM practices WHERE id = ? AND account = ?", [id, account])? > 0)
        })
    }

    /// The time is charged even if it was cancelled meanwhile, but then the match is not kept.
    pub fn finish_practice(&self, id: i64, account: i64, played: &StoredMatch, millis: i64) -> Stored {
        self.write(|store| {
            if store.execute("DELETE FROM practices WHERE id = ?", [id])? > 0 {
                add_match(store, played)?;
            }
            charge(store, account, millis)
        })
    }

    pub fn charge_practice(&self, account: i64, millis: i64) -> Stored {
        self.write(|store| charge(store, account, millis))
    }

    /// In the last 24 hours.
    pub fn practice_millis(&self, account: i64) -> Stored<i64> {
        let query = "SELECT coalesce(sum(millis), 0) FROM practice_time WHERE account = ? AND created > ?";
        self.read(|store| store.prepare_cached(query)?.query_row([account, now() - DAY], |row| row.get(0)))
    }
}
