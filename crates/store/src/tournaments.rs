//! Tournaments, their results, and the players registered for them.

use std::fs::File;
use std::ops::Range;

use anygame_arena::tournament::{Outcome, Plan, Results, Schedule};
use anygame_arena::transcript::{ErrorNote, Verdict};
use rusqlite::{OptionalExtension, Params, Row, params};
use schemars::JsonSchema;
use serde::Serialize;

use crate::database::{Store, Stored, from_json, now, to_json};
use crate::matches::{COLUMNS, MatchRow, Occupant, errors_of, match_row};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TournamentRow {
    pub id: i64,
    pub name: String,
    /// In milliseconds since 1970.
    pub created: i64,
    /// The number of matches, unless it stops early.
    pub scheduled: usize,
    /// Null until it ends.
    pub conclusion: Option<String>,
}

/// A tournament that this process alone is running.
pub struct Tournament {
    pub id: i64,
    pub tag: String,
    pub plan: Plan,
    _claim: File,
}

/// Results that can be brought up to date without reading them all again.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub results: Results,
    last_match: i64,
}

const ROW: &str = "SELECT id, name, created, scheduled, conclusion FROM tournaments";

fn tournament_row(row: &Row<'_>) -> rusqlite::Result<TournamentRow> {
    Ok(TournamentRow {
        id: row.get(0)?,
        name: row.get(1)?,
        created: row.get(2)?,
        scheduled: row.get::<_, i64>(3)? as usize,
        conclusion: row.get(4)?,
    })
}

pub(crate) fn outcome(row: &MatchRow, verdict: Option<&Verdict>, errors: &[ErrorNote]) -> Outcome {
    let players = || {
        row.seats.iter().filter_map(|seat| {
            if let Occupant::Recorded { name } = &seat.occupant {
                Some((&seat.role, name.clone()))
            } else {
                None
            }
        })
    };
    let seats = players()
        .map(|(role, name)| Some((name, verdict?.goals.get(role)?.0)))
        .collect::<Option<_>>()
        .unwrap_or_default();
    let error = |note: &ErrorNote| {
        Some((players().find(|(role, _)| **role == note.role && note.step.is_some())?.1, note.kind))
    };
    Outcome { game: row.game.clone(), seats, errors: errors.iter().filter_map(error).collect() }
}

impl Store {
    pub fn tournament_named(&self, name: &str) -> Stored<Option<(TournamentRow, Plan)>> {
        let id = self.read(|store| {
            store.query_row("SELECT id FROM tournaments WHERE name = ?", [name], |row| row.get(0)).optional()
        })?;
        id.map_or(Ok(None), |id| self.tournament(id))
    }

    pub fn tournament(&self, id: i64) -> Stored<Option<(TournamentRow, Plan)>> {
        let query = ROW.replace(" FROM", ", plan FROM") + " WHERE id = ?";
        self.read(|store| {
            store.query_row(&query, [id], |row| Ok((tournament_row(row)?, from_json(row, 5)?))).optional()
        })
    }

    /// The newest first.
    pub fn tournaments(&self, count: usize) -> Stored<Vec<TournamentRow>> {
        self.read(|store| {
            store
                .prepare(&format!("{ROW} ORDER BY id DESC LIMIT {count}"))?
                .query_map([], tournament_row)?
                .collect()
        })
    }

    /// Starts a tournament, or takes up the one of the same name if the plan is still the same.
    pub fn take_tournament(&self, plan: Plan) -> Stored<Tournament> {
        let scheduled = Schedule::most_matches(&plan) as i64;
        let (id, tag, earlier): (i64, String, Plan) = self.write(|store| {
            let insert = "INSERT INTO tournaments VALUES (NULL, ?, lower(hex(randomblob(12))), ?, ?, NULL, ?) ON CONFLICT DO NOTHING";
            store.execute(insert, params![plan.name, now(), scheduled, to_json(&plan)?])?;
            store.query_row("SELECT id, tag, plan FROM tournaments WHERE name = ?", [&plan.name], |row| Ok((row.get(0)?, row.get(1)?, from_json(row, 2)?)))
        })?;
        if let Some(change) = plan.change_from(&earlier) {
            return Err(format!("`{}` was begun with other {change}; undo the change to resume it, or give this tournament a new name", plan.name).into());
        }
        // A server that asks whether it is running holds the claim for a moment.
        let attempt = |pause| {
            std::thread::sleep(std::time::Duration::from_millis(pause));
            self.claim(&format!("tournament-{id}")).transpose()
        };
        let claim = [0, 20, 200]
            .into_iter()
            .find_map(attempt)
            .ok_or_else(|| format!("`{}` is already running", plan.name))??;
        if plan != earlier {
            let update = "UPDATE tournaments SET plan = ?, scheduled = ?, conclusion = NULL WHERE id = ?";
            self.write(|store| store.execute(update, params![to_json(&plan)?, scheduled, id]))?;
        }
        Ok(Tournament { id, tag, plan, _claim: claim })
    }

    pub fn is_running(&self, tournament: i64) -> bool {
        matches!(self.claim(&format!("tournament-{tournament}")), Ok(None))
    }

    pub(crate) fn conclude(&self, tournament: i64, conclusion: &str) -> Stored {
        self.write(|store| {
            store
                .execute(
                    "UPDATE tournaments SET conclusion = ? WHERE id = ?",
                    params![conclusion, tournament],
                )
                .map(drop)
        })
    }

    fn each_outcome(
        &self,
        condition: &str,
        values: impl Params,
        mut visit: impl FnMut(&MatchRow, Outcome),
    ) -> Stored {
        self.read(|store| {
            for row in store
                .prepare_cached(&format!("SELECT {COLUMNS} FROM matches WHERE {condition}"))?
                .query_map(values, match_row)?
            {
                let row = row?;
                visit(&row, outcome(&row, row.verdict.as_ref(), &errors_of(store, row.id)?));
            }
            Ok(())
        })
    }

    /// Adds the results that are recorded for these slots, and gives their slots in order.
    pub(crate) fn recall(
        &self,
        tournament: i64,
        slots: Range<usize>,
        results: &mut Results,
    ) -> Stored<Vec<usize>> {
        let mut recorded = Vec::new();
        self.each_outcome(
            "tournament = ? AND slot >= ? AND slot < ? ORDER BY slot",
            [tournament, slots.start as i64, slots.end as i64],
            |row, outcome| {
                recorded.extend(row.fixture.map(|(_, slot)| slot));
                results.add(&outcome);
            },
        )?;
        Ok(recorded)
    }

    /// Adds the new results of one tournament, or of all.
    pub fn catch_up(&self, tournament: Option<i64>, progress: &mut Progress) -> Stored {
        let condition = if tournament.is_some() {
            "tournament = ? AND id > ? ORDER BY id"
        } else {
            "? IS NULL AND +tournament NOT NULL AND id > ? ORDER BY id"
        };
        self.each_outcome(condition, (tournament, progress.last_match), |row, outcome| {
            progress.last_match = row.id;
            progress.results.add(&outcome);
        })
    }

    /// Each one's name, and the `PLAYER` that it stands for.
    pub fn players(&self) -> Stored<Vec<(String, String)>> {
        self.read(|store| {
            store
                .prepare("SELECT name, player FROM players ORDER BY name")?
                .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect()
        })
    }

    /// `None` removes it.
    pub fn register_player(&self, name: &str, player: Option<&str>) -> Stored {
        self.write(|store| match player {
            Some(player) => {
                store.execute("INSERT OR REPLACE INTO players VALUES (?, ?)", [name, player]).map(drop)
            }
            None => store.execute("DELETE FROM players WHERE name = ?", [name]).map(drop),
        })
    }
}
