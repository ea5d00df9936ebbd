//! Lists of matches. Each has an index, so a page costs the same however many are stored.

use rusqlite::named_params;

use crate::database::{Store, Stored};
use crate::matches::{COLUMNS, MatchRow, match_row};

/// The matches to list. It is for the caller to know who may see them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Public,
    Tournament(i64),
    /// Those that this account owns.
    Owner(i64),
    /// Those in which this version has had a seat.
    Submission(i64),
    Ladder,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub scope: Scope,
    pub game: Option<String>,
    /// Only those that are not over.
    pub open: bool,
    /// Only those with a lower id, for the next page.
    pub before: Option<i64>,
}

impl Store {
    /// The newest first.
    pub fn list_matches(&self, filter: &Filter, count: usize) -> Stored<Vec<MatchRow>> {
        // A `+` keeps SQLite from using that column's index in place of the right one.
        let (source, id, scope, key) = match filter.scope {
            Scope::Public if filter.open => ("matches", "id", "+audience = :key", 0),
            Scope::Public => ("matches", "id", "audience = 0 AND :key = 0", 0),
            Scope::Tournament(id) => ("matches", "id", "tournament = :key AND +slot >= 0", id),
            Scope::Owner(account) => ("matches", "id", "owner = :key", account),
            Scope::Submission(id) => {
                ("plays CROSS JOIN matches ON id = match", "match", "submission = :key", id)
            }
            Scope::Ladder => ("ladder_matches CROSS JOIN matches ON id = match", "match", ":key = 0", 0),
        };
        let game = match (&filter.game, filter.scope) {
            (None, _) => ":game IS NULL",
            (_, Scope::Public) => "game = :game",
            _ => "+game = :game",
        };
        let open = if filter.open { "AND verdict IS NULL" } else { "" };
        let query = format!(
            "SELECT {COLUMNS} FROM {source} WHERE {id} < :before AND {scope} AND {game} {open} ORDER BY {id} DESC LIMIT {count}"
        );
        let values =
            named_params! { ":before": filter.before.unwrap_or(i64::MAX), ":game": filter.game, ":key": key };
        self.read(|store| store.prepare_cached(&query)?.query_map(values, match_row)?.collect())
    }
}
