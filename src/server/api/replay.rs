//! Looking back at a match: its positions, their analysis, and its trace.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame::Match;
use anygame_arena::appraisal::{Appraisal, appraise};
use anygame_arena::trace;
use anygame_arena::transcript::{Transcript, Verdict};
use anygame_players::Analyst;
use anygame_store::{MatchRow, Occupant, Seat};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::server::App;
use crate::server::computer::SEARCH_MEMORY_MB;
use crate::server::error::{ApiError, ApiResult, within};
use crate::server::routes::{Download, Nothing};
use crate::server::table::Table;
use crate::server::view::Position;

const MAX_IMPORTED: usize = 200;
const GROUNDING_PATIENCE: Duration = Duration::from_secs(2);

fn step_in(path: &[String]) -> ApiResult<usize> {
    path[1].parse().map_err(|_| ApiError::not_found("a step is a whole number from 0"))
}

pub fn position(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Position> {
    app.tables.get(&path[0])?.with(app, |table| table.position(step_in(path)?))
}

pub fn ensure_no_advice(table: &Table) -> ApiResult<()> {
    let is_barred = table.row.verdict.is_none() && table.is_between_friends();
    if is_barred {
        Err(ApiError::forbidden("the computer gives no advice until a match between friends is over"))
    } else {
        Ok(())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Depth {
    /// From 0.01 to 5; by default 0.3.
    seconds: Option<f64>,
}

pub fn analysis(app: &Arc<App>, path: &[String], depth: Depth) -> ApiResult<Appraisal> {
    let (step, seconds) = (step_in(path)?, within("seconds", depth.seconds.unwrap_or(0.3), 0.01..=5.0)?);
    let (edition, state) = app.tables.get(&path[0])?.with(app, |table| {
        ensure_no_advice(table)?;
        Ok((
            Arc::clone(&table.edition),
            table
                .record
                .states()
                .get(step)
                .cloned()
                .ok_or_else(|| ApiError::not_found("the match has no such step"))?,
        ))
    })?;
    let fastest = app.shelf.for_search(&edition)?.fastest_by(Instant::now() + GROUNDING_PATIENCE);
    let appraisal = appraise(
        &mut Analyst::new(&fastest, SEARCH_MEMORY_MB << 20),
        edition.game()?,
        &state,
        Instant::now() + Duration::from_secs_f64(seconds),
    )?;
    appraisal.ok_or_else(|| ApiError::refused("the time was too short for one playout of this game"))
}

pub fn export(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Download> {
    app.tables.get(&path[0])?.with(app, |table| {
        // A resignation is no part of a trace.
        let mut record = Match::new(table.record.game())?;
        table
            .record
            .steps()
            .iter()
            .try_for_each(|step| record.play(&step.iter().map(|&(_, action)| action).collect::<Vec<_>>()))?;
        Ok(Download {
            name: format!("{}-{}.jsonl", table.row.game, table.row.id),
            content: trace::write(&mut record, 0)?.into_bytes(),
        })
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trace {
    game: String,
    trace: String,
}

#[derive(Serialize, JsonSchema)]
pub struct StoredMatches {
    ids: Vec<i64>,
}

pub fn import(app: &Arc<App>, _: &[String], upload: Trace) -> ApiResult<StoredMatches> {
    let edition = app.edition(&upload.game)?;
    let (game, mut transcripts) = (edition.game()?, Vec::new());
    trace::replay(game, &upload.trace, |record| transcripts.push(Transcript::of(record)))
        .map_err(|mismatch| ApiError::refused(mismatch.to_string()))?;
    if transcripts.len() > MAX_IMPORTED {
        return Err(ApiError::refused(format!("the trace has more than {MAX_IMPORTED} matches")));
    }
    let occupant = |role| {
        if game.is_chance(role) {
            Occupant::Chance
        } else {
            Occupant::Recorded { name: "from a trace".to_owned() }
        }
    };
    let seats = game
        .roles()
        .map(|role| Seat { role: game.role_name(role), occupant: occupant(role), key: None })
        .collect();
    let row = MatchRow {
        game: edition.texts.name.clone(),
        version: app.version_of(&edition)?,
        seats,
        created: anygame_store::now(),
        ..MatchRow::default()
    };
    let with_row = |transcript: Transcript| {
        (
            row.clone(),
            Transcript {
                verdict: transcript
                    .verdict
                    .or_else(|| Some(Verdict::failed("the trace ends here".to_owned()))),
                ..transcript
            },
        )
    };
    Ok(StoredMatches {
        ids: app
            .store
            .add_matches(&transcripts.into_iter().map(with_row).collect::<Vec<_>>())?
            .into_iter()
            .flatten()
            .collect(),
    })
}
