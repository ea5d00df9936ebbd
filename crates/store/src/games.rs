//! Games' texts, by version.

use rusqlite::{Connection, OptionalExtension, Row, params};
use schemars::JsonSchema;
use serde::Serialize;

use crate::database::{Store, Stored, now};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GameTexts {
    pub name: String,
    pub rulesheet: String,
    pub stylesheet: Option<String>,
    pub description: String,
    pub board: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Version {
    /// `@ID` names this version wherever the API takes a game.
    pub id: i64,
    pub number: i64,
    /// In milliseconds since 1970.
    pub created: i64,
}

/// Who saved a version of a game.
pub struct Authorship {
    pub version: Version,
    /// `None` for the operator.
    pub author: Option<i64>,
}

pub struct GameListing {
    pub name: String,
    pub description: String,
}

const TEXTS: &str = "SELECT * FROM versions";

fn texts(row: &Row<'_>) -> rusqlite::Result<GameTexts> {
    // A store that is only looked into may be of a format without boards.
    let board = row.as_ref().column_index("board").ok();
    Ok(GameTexts {
        name: row.get("game")?,
        rulesheet: row.get("rulesheet")?,
        stylesheet: row.get("stylesheet")?,
        description: row.get("description")?,
        board: board.map_or(Ok(None), |column| row.get(column))?,
    })
}

fn latest(connection: &Connection, name: &str) -> rusqlite::Result<Option<GameTexts>> {
    connection
        .query_row(
            &format!("{TEXTS} WHERE game = ? AND number NOT NULL ORDER BY number DESC LIMIT 1"),
            [name],
            texts,
        )
        .optional()
}

fn unnumber(connection: &Connection, name: &str) -> rusqlite::Result<bool> {
    Ok(connection.execute("UPDATE versions SET number = NULL WHERE game = ? AND number NOT NULL", [name])?
        > 0)
}

impl Store {
    /// Adds a version, unless the latest is the same.
    pub fn save_game(&self, game: &GameTexts, author: Option<i64>) -> Stored {
        self.write(|store| {
            if latest(store, &game.name)?.as_ref() != Some(game) {
                let insert =
                    "INSERT INTO versions (game, number, rulesheet, stylesheet, description, board, created, author)
                    SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4, ?5, ?6, ?7 FROM versions WHERE game = ?1";
                store.execute(
                    insert,
                    params![game.name, game.rulesheet, game.stylesheet, game.description, game.board, now(), author],
                )?;
            }
            Ok(())
        })
    }

    /// Gives whether there was such a game. Its texts stay without numbers, since matches may refer to them.
    pub fn delete_game(&self, name: &str) -> Stored<bool> {
        self.write(|store| unnumber(store, name))
    }

    /// With all its versions. Gives `false`, and does nothing, if there is no such game or the new name is taken.
    pub fn rename_game(&self, name: &str, new_name: &str) -> Stored<bool> {
        let copy =
            "INSERT INTO versions (game, number, rulesheet, stylesheet, description, board, created, author)
            SELECT ?2, number, rulesheet, stylesheet, description, board, created, author FROM versions
            WHERE game = ?1 AND number NOT NULL ORDER BY number";
        self.write(|store| {
            Ok(latest(store, new_name)?.is_none()
                && store.execute(copy, [name, new_name])? > 0
                && unnumber(store, name)?)
        })
    }

    /// The id of a version with just these texts, for a match to refer to.
    pub fn keep_texts(&self, game: &GameTexts) -> Stored<i64> {
        self.keep_texts_of(game, None)
    }

    /// The same, and if they are new, they count as this account's.
    pub fn keep_texts_of(&self, game: &GameTexts, author: Option<i64>) -> Stored<i64> {
        self.write(|store| {
            let values = params![game.name, game.rulesheet, game.stylesheet, game.description, game.board, now(), author];
            let find = "SELECT id FROM versions WHERE game = ? AND rulesheet = ? AND stylesheet IS ? AND description = ? AND board IS ?";
            let insert = "INSERT INTO versions (game, rulesheet, stylesheet, description, board, created, author) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id";
            store.query_row(find, &values[..5], |row| row.get(0)).optional()?.map_or_else(|| store.query_row(insert, values, |row| row.get(0)), Ok)
        })
    }

    pub fn latest_game(&self, name: &str) -> Stored<Option<GameTexts>> {
        self.read(|store| latest(store, name))
    }

    pub fn texts_of_version(&self, id: i64) -> Stored<Option<GameTexts>> {
        self.read(|store| store.query_row(&format!("{TEXTS} WHERE id = ?"), [id], texts).optional())
    }

    /// The newest texts under this name that have just these rules.
    pub fn texts_with_rulesheet(&self, name: &str, rulesheet: &str) -> Stored<Option<GameTexts>> {
        let query = format!("{TEXTS} WHERE game = ? AND rulesheet = ? ORDER BY id DESC LIMIT 1");
        self.read(|store| store.query_row(&query, [name, rulesheet], texts).optional())
    }

    /// The uploaded games.
    pub fn games(&self) -> Stored<Vec<GameListing>> {
        let query = "SELECT game, description FROM versions WHERE (game, number) IN (SELECT game, max(number) FROM versions GROUP BY game)";
        self.read(|store| {
            store
                .prepare_cached(query)?
                .query_map([], |row| Ok(GameListing { name: row.get(0)?, description: row.get(1)? }))?
                .collect()
        })
    }

    /// The newest first.
    pub fn versions(&self, name: &str) -> Stored<Vec<Version>> {
        Ok(self.authorships(name)?.into_iter().map(|each| each.version).collect())
    }

    /// The newest first. Whoever saved the oldest owns the game.
    pub fn authorships(&self, name: &str) -> Stored<Vec<Authorship>> {
        let query = "SELECT id, number, created, author FROM versions WHERE game = ? AND number NOT NULL ORDER BY number DESC";
        let authorship = |row: &Row<'_>| {
            Ok(Authorship {
                version: Version { id: row.get(0)?, number: row.get(1)?, created: row.get(2)? },
                author: row.get(3)?,
            })
        };
        self.read(|store| store.prepare_cached(query)?.query_map([name], authorship)?.collect())
    }

    /// The size of all the texts that an account has had stored.
    pub fn bytes_of_games_by(&self, author: i64) -> Stored<i64> {
        let query = "SELECT coalesce(sum(octet_length(game) + octet_length(rulesheet) + octet_length(description)
            + coalesce(octet_length(stylesheet), 0) + coalesce(octet_length(board), 0)), 0) FROM versions WHERE author = ?";
        self.read(|store| store.query_row(query, [author], |row| row.get(0)))
    }
}
