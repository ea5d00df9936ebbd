//! The players registered for tournaments.

use std::collections::BTreeMap;

use rusqlite::params;

use crate::database::{Store, Stored};

impl Store {
    /// By name, the `PLAYER` that it stands for.
    pub fn players(&self) -> Stored<BTreeMap<String, String>> {
        self.read(|store| {
            store
                .prepare("SELECT name, player FROM players")?
                .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect()
        })
    }

    pub fn register_player(&self, name: &str, player: &str, owner: Option<i64>) -> Stored {
        let insert = "INSERT OR REPLACE INTO players (name, player, owner) VALUES (?, ?, ?)";
        self.write(|store| store.execute(insert, params![name, player, owner]).map(drop))
    }

    /// By a player's name, that of the account which registered it, unless the operator did.
    pub fn owners_of_players(&self) -> Stored<BTreeMap<String, Option<String>>> {
        let query = "SELECT players.name, accounts.name FROM players LEFT JOIN accounts ON id = owner";
        self.read(|store| store.prepare(query)?.query_map([], |row| row.try_into())?.collect())
    }

    pub fn remove_player(&self, name: &str) -> Stored {
        self.write(|store| store.execute("DELETE FROM players WHERE name = ?", [name]).map(drop))
    }
}
