//! Brings a store from any earlier format to the present one.

use anygame_referee::transcript::{MoveNote, fingerprint};
use rusqlite::{Row, Transaction};
use rusqlite_migration::{HookResult, M, Migrations};

/// The format's version, which is the number of migrations that have run.
pub const FORMAT: usize = 4;

pub fn migrations() -> Migrations<'static> {
    let all: [_; FORMAT] = [
        M::up(include_str!("schema_1.sql")),
        M::up_with_hook(include_str!("schema_2.sql"), add_fingerprints),
        M::up(include_str!("schema_3.sql")),
        M::up(include_str!("schema_4.sql")),
    ];
    Migrations::new(all.into())
}

fn add_fingerprints(store: &Transaction<'_>) -> HookResult {
    let mut select = store.prepare("SELECT id FROM matches WHERE tournament NOT NULL")?;
    let ids = select.query_map([], |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?;
    let mut moves = store.prepare("SELECT step, role, action FROM moves WHERE match = ?")?;
    let mut update = store.prepare("UPDATE matches SET fingerprint = ? WHERE id = ?")?;
    let note = |row: &Row<'_>| {
        Ok(MoveNote {
            step: row.get::<_, u32>(0)? as usize,
            role: row.get(1)?,
            action: row.get(2)?,
            millis: 0,
        })
    };
    for id in ids {
        let notes = moves.query_map([id], note)?.collect::<Result<Vec<_>, _>>()?;
        update.execute([fingerprint(&notes), id])?;
    }
    Ok(())
}
