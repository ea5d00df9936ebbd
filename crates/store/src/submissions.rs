//! The versions of people's players, with their files.

use rusqlite::{Connection, OptionalExtension, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::database::{Page, Store, Stored, now};
use crate::json::{from_json, to_json};
use crate::key_hash::sha256;
use crate::matches::{StoredMatch, add_match};

/// One version of somebody's player.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Submission {
    pub id: i64,
    /// Its author's.
    pub account: i64,
    pub author: String,
    /// From 1, among its author's.
    pub number: i64,
    /// The SHA-256 of what `sha256sum` prints for its files, in the order of their names.
    pub hash: String,
    pub main_file: String,
    /// In milliseconds since 1970.
    pub created: i64,
    /// Null until it has been tried.
    pub trial: Option<Trial>,
}

/// A version's first match.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    #[serde(rename = "match")]
    pub match_id: Option<i64>,
    /// Its first error, if it made any.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubmittedFile {
    pub name: String,
    pub content: Vec<u8>,
}

const SELECT: &str = "SELECT submissions.id, account, name, number, hash, main_file, created, trial
    FROM submissions JOIN accounts ON accounts.id = account";

fn submission(row: &Row<'_>) -> rusqlite::Result<Submission> {
    Ok(Submission {
        id: row.get(0)?,
        account: row.get(1)?,
        author: row.get(2)?,
        number: row.get(3)?,
        hash: row.get(4)?,
        main_file: row.get(5)?,
        created: row.get(6)?,
        trial: from_json(row, 7)?,
    })
}

fn by_id(store: &Connection, id: i64) -> rusqlite::Result<Submission> {
    store.prepare_cached(&format!("{SELECT} WHERE submissions.id = ?"))?.query_row([id], submission)
}

impl Store {
    /// Makes these files the account's present player. If it has had them before, that version comes back.
    /// `None` if they are new, and it has had `most_new` new ones since that time.
    pub fn add_submission(
        &self,
        account: i64,
        main_file: &str,
        files: &[SubmittedFile],
        (most_new, since): (u32, i64),
    ) -> Stored<Option<Submission>> {
        let hashes: Vec<_> = files.iter().map(|file| sha256(&file.content)).collect();
        let listing: String =
            files.iter().zip(&hashes).map(|(file, hash)| format!("{hash}  {}\n", file.name)).collect();
        let hash = sha256(listing);
        self.write(|store| {
            let query = "SELECT coalesce(max(number), 0) + 1, coalesce(max(uploaded), 0) + 1, count(*) FILTER (WHERE created > ?)
                FROM submissions WHERE account = ?";
            let (number, earliest, recent): (i64, i64, u32) = store.query_row(query, [since, account], |row| row.try_into())?;
            let uploaded = now().max(earliest);
            let renew = "UPDATE submissions SET uploaded = ? WHERE account = ? AND hash = ? RETURNING id";
            if let Some(id) = store.query_row(renew, params![uploaded, account, hash], |row| row.get(0)).optional()? {
                return by_id(store, id).map(Some);
            } else if recent >= most_new {
                return Ok(None);
            }
            let insert = "INSERT INTO submissions (account, number, hash, main_file, created, uploaded) VALUES (?, ?, ?, ?, ?, ?)";
            store.execute(insert, params![account, number, hash, main_file, now(), uploaded])?;
            let id = store.last_insert_rowid();
            for (file, hash) in files.iter().zip(&hashes) {
                store.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", params![hash, file.content])?;
                store.execute("INSERT INTO submitted_files VALUES (?, ?, ?)", params![id, file.name, hash])?;
            }
            by_id(store, id).map(Some)
        })
    }

    pub fn submission(&self, id: i64) -> Stored<Option<Submission>> {
        self.read(|store| by_id(store, id).optional())
    }

    /// In the order of their names.
    pub fn submitted_files(&self, id: i64) -> Stored<Vec<SubmittedFile>> {
        let query = "SELECT name, contents.content FROM submitted_files JOIN contents ON hash = submitted_files.content
            WHERE submission = ? ORDER BY name";
        let file = |row: &Row<'_>| Ok(SubmittedFile { name: row.get(0)?, content: row.get(1)? });
        self.read(|store| store.prepare_cached(query)?.query_map([id], file)?.collect())
    }

    /// The last to be uploaded first, and how many there are on all pages.
    pub fn submissions_of(&self, account: i64, page: Page) -> Stored<(Vec<Submission>, usize)> {
        self.read(|store| {
            let mut query =
                store.prepare(&format!("{SELECT} WHERE account = ? ORDER BY uploaded DESC {page}"))?;
            let found = query.query_map([account], submission)?.collect::<Result<_, _>>()?;
            let total: u32 =
                store.query_row("SELECT count(*) FROM submissions WHERE account = ?", [account], |row| {
                    row.get(0)
                })?;
            Ok((found, total as usize))
        })
    }

    /// The present player of each active student who has one.
    pub fn latest_submissions(&self) -> Stored<Vec<Submission>> {
        let query = format!(
            "{SELECT} WHERE submissions.id IN (
                SELECT (SELECT id FROM submissions WHERE account = student.id ORDER BY uploaded DESC LIMIT 1)
                FROM accounts AS student WHERE is_active AND NOT is_teacher
            ) ORDER BY login"
        );
        self.read(|store| store.prepare_cached(&query)?.query_map([], submission)?.collect())
    }

    /// The oldest first.
    pub fn untried_submissions(&self) -> Stored<Vec<Submission>> {
        let query = format!("{SELECT} WHERE trial IS NULL ORDER BY submissions.id");
        self.read(|store| store.prepare_cached(&query)?.query_map([], submission)?.collect())
    }

    pub fn add_trial(&self, id: i64, played: Option<&StoredMatch>, error: Option<String>) -> Stored {
        self.write(|store| {
            let match_id = played.map(|played| add_match(store, played)).transpose()?.flatten();
            let trial = to_json(&Trial { match_id, error })?;
            store.execute("UPDATE submissions SET trial = ? WHERE id = ?", params![trial, id]).map(drop)
        })
    }
}
