//! Assignments, what is handed in for them, and the matches that grade it. A setup is JSON of the caller's type.

use rusqlite::{OptionalExtension, Row, params};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::{Store, Stored};
use crate::json::{from_json, to_json};
use crate::matches::{StoredMatch, add_match, delete_matches};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct AssignmentRow {
    pub id: i64,
    pub name: String,
    /// In milliseconds since 1970.
    pub deadline: Option<i64>,
    /// Whether a version can still be handed in after that, marked as late.
    pub accepts_late: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HandIn {
    pub submission: i64,
    /// In milliseconds since 1970.
    pub created: i64,
}

/// What one match adds to a grade.
#[derive(Clone, Copy, Debug)]
pub struct GradedMatch {
    /// Its number among those that each player plays.
    pub fixture: usize,
    pub id: i64,
    /// From 0 to 1. Like `goal`, it is `None` if the match failed.
    pub points: Option<f64>,
    pub goal: Option<f64>,
    /// In the player's moves.
    pub errors: usize,
}

/// A version whose grade is wanted.
pub struct Candidate {
    pub submission: i64,
    pub matches_played: usize,
}

const ROW: &str = "id, name, deadline, accepts_late";

fn assignment_row(row: &Row<'_>) -> rusqlite::Result<AssignmentRow> {
    Ok(AssignmentRow { id: row.get(0)?, name: row.get(1)?, deadline: row.get(2)?, accepts_late: row.get(3)? })
}

impl Store {
    /// Gives its id, or `None` if the name is taken. The row's own id is ignored.
    pub fn add_assignment(&self, row: &AssignmentRow, setup: &impl Serialize) -> Stored<Option<i64>> {
        let insert = "INSERT INTO assignments (name, deadline, accepts_late, setup) VALUES (?, ?, ?, ?)
            ON CONFLICT DO NOTHING RETURNING id";
        self.write(|store| {
            store
                .query_row(
                    insert,
                    params![row.name, row.deadline, row.accepts_late, to_json(setup)?],
                    |row| row.get(0),
                )
                .optional()
        })
    }

    /// Gives `false` if the name is another's.
    pub fn update_assignment(&self, row: &AssignmentRow, setup: &impl Serialize) -> Stored<bool> {
        let update = "UPDATE OR IGNORE assignments SET name = ?, deadline = ?, accepts_late = ?, setup = ? WHERE id = ?";
        self.write(|store| {
            Ok(store.execute(
                update,
                params![row.name, row.deadline, row.accepts_late, to_json(setup)?, row.id],
            )? > 0)
        })
    }

    /// With its matches. The versions that were handed in stay.
    pub fn delete_assignment(&self, id: i64) -> Stored {
        self.write(|store| {
            delete_matches(store, "SELECT match FROM graded_matches WHERE assignment = ?", id)?;
            store.execute("DELETE FROM assignments WHERE id = ?", [id]).map(drop)
        })
    }

    /// The oldest first.
    pub fn assignments<Setup: DeserializeOwned>(&self) -> Stored<Vec<(AssignmentRow, Setup)>> {
        let query = format!("SELECT {ROW}, setup FROM assignments ORDER BY id");
        self.read(|store| {
            store
                .prepare(&query)?
                .query_map([], |row| Ok((assignment_row(row)?, from_json(row, 4)?)))?
                .collect()
        })
    }

    /// Does nothing if that version is the last that the account handed in, so that it cannot become late.
    pub fn hand_in(&self, assignment: i64, account: i64, HandIn { submission, created }: HandIn) -> Stored {
        let insert = "INSERT INTO hand_ins (assignment, account, submission, created) SELECT ?1, ?2, ?3, ?4
            WHERE ?3 IS NOT (SELECT submission FROM hand_ins WHERE assignment = ?1 AND account = ?2 ORDER BY id DESC LIMIT 1)";
        self.write(|store| store.execute(insert, [assignment, account, submission, created]).map(drop))
    }

    /// How many active students have handed something in.
    pub fn count_hand_ins(&self, assignment: i64) -> Stored<usize> {
        let query = "SELECT count(*) FROM accounts WHERE is_active AND NOT is_teacher
            AND id IN (SELECT account FROM hand_ins WHERE assignment = ?)";
        self.read(|store| {
            Ok(store.prepare_cached(query)?.query_row([assignment], |row| row.get::<_, u32>(0))? as usize)
        })
    }

    /// The account's last, of those up to a time.
    pub fn last_hand_in(&self, assignment: i64, account: i64, until: Option<i64>) -> Stored<Option<HandIn>> {
        let query =
            "SELECT submission, created FROM hand_ins WHERE assignment = ? AND account = ? AND created <= ?
            ORDER BY id DESC LIMIT 1";
        let hand_in = |row: &Row<'_>| Ok(HandIn { submission: row.get(0)?, created: row.get(1)? });
        self.read(|store| {
            store
                .prepare_cached(query)?
                .query_row([assignment, account, until.unwrap_or(i64::MAX)], hand_in)
                .optional()
        })
    }

    /// Each active account's last hand-in, and its last by the deadline, in the order in which they came.
    pub fn candidates(&self, assignment: &AssignmentRow) -> Stored<Vec<Candidate>> {
        let query = "SELECT submission, (SELECT count(*) FROM graded_matches WHERE assignment = ?1 AND submission = hand_ins.submission)
            FROM hand_ins JOIN accounts ON accounts.id = account
            WHERE is_active AND hand_ins.id IN (
                SELECT max(id) FROM hand_ins WHERE assignment = ?1 GROUP BY account
                UNION SELECT max(id) FROM hand_ins WHERE assignment = ?1 AND created <= ?2 GROUP BY account
            ) GROUP BY submission ORDER BY min(hand_ins.id)";
        let candidate = |row: &Row<'_>| {
            Ok(Candidate { submission: row.get(0)?, matches_played: row.get::<_, u32>(1)? as usize })
        };
        self.read(|store| {
            store
                .prepare_cached(query)?
                .query_map(params![assignment.id, assignment.deadline], candidate)?
                .collect()
        })
    }

    /// In the order of their fixtures.
    pub fn graded_matches(&self, assignment: i64, submission: i64) -> Stored<Vec<GradedMatch>> {
        let query = "SELECT fixture, match, points, goal, errors FROM graded_matches
            WHERE assignment = ? AND submission = ? ORDER BY fixture";
        let graded = |row: &Row<'_>| {
            Ok(GradedMatch {
                fixture: row.get::<_, u32>(0)? as usize,
                id: row.get(1)?,
                points: row.get(2)?,
                goal: row.get(3)?,
                errors: row.get::<_, u32>(4)? as usize,
            })
        };
        self.read(|store| store.prepare_cached(query)?.query_map([assignment, submission], graded)?.collect())
    }

    /// Does nothing if the fixture has a match, or the assignment is gone. The id in `graded` is ignored.
    pub fn add_graded_match(
        &self,
        assignment: i64,
        submission: i64,
        graded: GradedMatch,
        played: &StoredMatch,
    ) -> Stored {
        let GradedMatch { fixture, points, goal, errors, .. } = graded;
        let is_wanted = "SELECT 1 FROM assignments WHERE id = ?1
            AND NOT EXISTS (SELECT 1 FROM graded_matches WHERE assignment = ?1 AND submission = ?2 AND fixture = ?3)";
        self.write(|store| {
            if store.prepare_cached(is_wanted)?.exists([assignment, submission, fixture as i64])? {
                let id = add_match(store, played)?;
                let values = params![assignment, submission, fixture as i64, id, points, goal, errors as i64];
                store
                    .prepare_cached("INSERT INTO graded_matches VALUES (?, ?, ?, ?, ?, ?, ?)")?
                    .execute(values)?;
            }
            Ok(())
        })
    }

    pub fn count_failed_matches(&self, assignment: i64) -> Stored<usize> {
        let query = "SELECT count(*) FROM graded_matches INDEXED BY failed_graded_matches WHERE assignment = ? AND points IS NULL";
        self.read(|store| Ok(store.query_row(query, [assignment], |row| row.get::<_, u32>(0))? as usize))
    }

    /// So that their fixtures are played again.
    pub fn delete_failed_matches(&self, assignment: i64) -> Stored {
        let selection = "SELECT match FROM graded_matches WHERE assignment = ? AND points IS NULL";
        self.write(|store| delete_matches(store, selection, assignment))
    }
}
