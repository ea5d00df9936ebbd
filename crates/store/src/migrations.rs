//! Brings a store from any earlier format to the present one.

use anygame_referee::transcript::{MoveNote, fingerprint};
use rusqlite::{Row, Transaction, params};
use rusqlite_migration::{HookResult, M, Migrations};
use serde_json::Value;

use crate::json::{from_json, to_json};
use crate::key_hash::sha256;

/// The format's version, which is the number of migrations that have run.
pub const FORMAT: usize = 5;

pub fn migrations() -> Migrations<'static> {
    let all: [_; FORMAT] = [
        M::up(include_str!("schema_1.sql")),
        M::up_with_hook(include_str!("schema_2.sql"), add_fingerprints),
        M::up(include_str!("schema_3.sql")),
        M::up(include_str!("schema_4.sql")),
        M::up_with_hook(include_str!("schema_5.sql"), hash_keys),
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

fn hash_keys(store: &Transaction<'_>) -> HookResult {
    let mut select = store.prepare("SELECT id, seats, creator_key FROM matches WHERE tournament IS NULL")?;
    let read = |row: &Row<'_>| Ok((row.get(0)?, from_json(row, 1)?, row.get(2)?));
    let rows = select.query_map([], read)?.collect::<Result<Vec<(i64, Vec<Value>, Option<String>)>, _>>()?;
    let mut update = store.prepare("UPDATE matches SET seats = ?, creator_key = ? WHERE id = ?")?;
    for (id, mut seats, creator_key) in rows {
        for key in seats.iter_mut().filter_map(|seat| seat.get_mut("key")) {
            *key = key.as_str().map(sha256).into();
        }
        update.execute(params![to_json(&seats)?, creator_key.map(sha256), id])?;
    }
    Ok(())
}
