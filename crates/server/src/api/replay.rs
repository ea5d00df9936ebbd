//! Looking back at a match: its positions, their analysis, and its trace.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_players::Analyst;
use anygame_referee::analysis::{AnalysisReport, analyse};
use anygame_referee::position::Position;
use anygame_referee::transcript::Transcript;
use anygame_referee::{Viewer, trace, verify};
use anygame_store::{MatchRow, Occupant, Seat, StoredMatch};
use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use crate::api::matches::MatchPath;
use crate::app::App;
use crate::error::{ApiError, ApiResult, within};
use crate::extract::{Body, Download, Path, Query, Reply, Services, Upload};
use crate::matches::live_match::LiveMatch;
use crate::pool::blocking;
use crate::scheduler::{Lease, Priority};

const MAX_IMPORTED: usize = 200;
/// Of the matches that visitors import, only this many stay, so that they cannot fill the disk.
const VISITORS_MATCHES_KEPT: usize = 2 * MAX_IMPORTED;
const GROUNDING_PATIENCE: Duration = Duration::from_secs(2);
const MAX_ANALYSES: usize = 32;

static ANALYSES: Semaphore = Semaphore::const_new(MAX_ANALYSES);

#[derive(Deserialize, JsonSchema)]
pub struct StepPath {
    id: i64,
    step: usize,
}

pub async fn position(State(app): Services, Path(StepPath { id, step }): Path<StepPath>) -> Reply<Position> {
    let look = move |live: &mut LiveMatch, _| {
        live.state_at(step)?;
        Ok(Json(Position::at(live.view(Viewer::Spectator), step)?))
    };
    blocking(move || app.matches.read(id, look)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalysisTime {
    /// From 0.01 to 5; by default 0.3.
    seconds: Option<f64>,
}

pub async fn analysis(
    State(app): Services,
    Path(StepPath { id, step }): Path<StepPath>,
    Query(time): Query<AnalysisTime>,
) -> Reply<AnalysisReport> {
    let time = Duration::from_secs_f64(within("seconds", time.seconds.unwrap_or(0.3), 0.01..=5.0)?);
    let busy =
        |_| ApiError::busy(format!("{MAX_ANALYSES} positions are being analysed already; try again soon"));
    let place = ANALYSES.try_acquire().map_err(busy)?;
    let matches = Arc::clone(&app.matches);
    let look = move |live: &mut LiveMatch, _| {
        live.ensure_may_advise()?;
        Ok((Arc::clone(&live.version), live.state_at(step)?.clone()))
    };
    let (version, state) = blocking(move || matches.read(id, look)).await?;
    let lease = app.scheduler.lease(Priority::Interactive);
    let search = move |lease: &Arc<Lease>| {
        let _place = place;
        let fastest = app.games.for_search(&version)?.fastest_by(Instant::now() + GROUNDING_PATIENCE);
        let mut analyst = Analyst::new(&fastest, lease.begin().ok_or_else(ApiError::crashed)? << 20);
        let stop_at = Instant::now() + time;
        lease.set_deadline(stop_at);
        analyst.set_control(Some(Arc::clone(lease) as _));
        let report = analyse(&mut analyst, version.game()?, &state, stop_at)?;
        report
            .map(Json)
            .ok_or_else(|| ApiError::refused("the time was too short for one playout of this game"))
    };
    lease.run(search).await
}

pub async fn export(State(app): Services, Path(MatchPath { id }): Path<MatchPath>) -> ApiResult<Download> {
    let look = move |live: &mut LiveMatch, _| {
        Ok(Download {
            name: format!("{}-{id}.jsonl", live.row.game),
            content_type: "application/x-ndjson",
            content: trace::write(live.view(Viewer::Spectator), 0)?.into_bytes(),
        })
    };
    blocking(move || app.matches.read(id, look)).await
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

pub async fn import(
    State(app): Services,
    headers: HeaderMap,
    Body(upload): Upload<Trace>,
) -> Reply<StoredMatches> {
    let is_operator = app.access.admit_operator(&headers).is_ok();
    Arc::clone(&app)
        .pool
        .run(move || Ok(Json(StoredMatches { ids: store_trace(&app, &upload, is_operator)? })))
        .await
}

fn store_trace(app: &App, upload: &Trace, is_operator: bool) -> ApiResult<Vec<i64>> {
    let version = app.games.find(&upload.game)?;
    let game = version.game()?;
    let mut transcripts = Vec::new();
    verify::replay(game, &upload.trace, |view| transcripts.push(Transcript::of(view)))
        .map_err(ApiError::refused)?;
    if transcripts.len() > MAX_IMPORTED {
        return Err(ApiError::refused(format!("the trace has more than {MAX_IMPORTED} matches")));
    }
    let seat = |role| {
        let occupant = if game.is_chance(role) {
            Occupant::Chance
        } else {
            Occupant::Recorded { name: "from a trace".to_owned() }
        };
        Seat { role: game.role_name(role), occupant, key: None }
    };
    let row = MatchRow {
        game: version.texts.name.clone(),
        version: app.games.stored_id(&version)?,
        seats: game.roles().map(seat).collect(),
        created: anygame_store::now(),
        ..MatchRow::default()
    };
    let with_row = |mut transcript: Transcript| {
        transcript.verdict =
            transcript.verdict.or(Transcript::failed("the trace ends here".to_owned()).verdict);
        StoredMatch { row: row.clone(), transcript }
    };
    let matches: Vec<_> = transcripts.into_iter().map(with_row).collect();
    Ok(if is_operator {
        app.store.add_matches(&matches)
    } else {
        app.store.add_transient_matches(&matches, VISITORS_MATCHES_KEPT)
    }?)
}
