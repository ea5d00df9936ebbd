//! What players have printed.

use anygame_referee::transcript::OutputNote;
use rusqlite::{Connection, Row, params};

use crate::database::{Store, Stored};

pub(crate) fn add_output(store: &Connection, id: i64, notes: &[OutputNote]) -> rusqlite::Result<()> {
    for OutputNote { step, role, text } in notes {
        let values = params![id, step.map(|step| step as i64), role, text];
        store.prepare_cached("INSERT INTO outputs VALUES (?, ?, ?, ?)")?.execute(values)?;
    }
    Ok(())
}

impl Store {
    pub fn add_output(&self, id: i64, notes: &[OutputNote]) -> Stored {
        self.write(|store| add_output(store, id, notes))
    }

    /// That of all roles, step by step.
    pub fn output_of(&self, id: i64) -> Stored<Vec<OutputNote>> {
        let query = "SELECT step, role, text FROM outputs WHERE match = ? ORDER BY step, rowid";
        let note = |row: &Row<'_>| {
            Ok(OutputNote {
                step: row.get::<_, Option<u32>>(0)?.map(|step| step as usize),
                role: row.get(1)?,
                text: row.get(2)?,
            })
        };
        self.read(|store| store.prepare_cached(query)?.query_map([id], note)?.collect())
    }
}
