//! The players registered for tournaments.

use std::collections::BTreeMap;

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

    pub fn register_player(&self, name: &str, player: &str) -> Stored {
        self.write(|store| {
            store.execute("INSERT OR REPLACE INTO players VALUES (?, ?)", [name, player]).map(drop)
        })
    }

    pub fn remove_player(&self, name: &str) -> Stored {
        self.write(|store| store.execute("DELETE FROM players WHERE name = ?", [name]).map(drop))
    }
}
