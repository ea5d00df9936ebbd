//! Looking back at a match: its positions, its players' output and its trace.

use std::sync::Arc;

use anygame_referee::position::Position;
use anygame_referee::transcript::{OutputNote, Transcript};
use anygame_referee::{trace, verify};
use anygame_store::{MatchRow, Occupant, Seat, StoredMatch};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::matches::{MatchPath, Replayed, SeatKey};
use crate::app::App;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Download, Path, Query, Reply, Services, Upload};
use crate::matches::live_match::LiveMatch;
use crate::ownership::charge_for_draft;
use crate::permits::{Anyone, MatchViewer};
use crate::pool::blocking;

const MAX_IMPORTED: usize = 200;
/// Of the matches that visitors import, only this many stay, so that they cannot fill the disk.
const VISITORS_MATCHES_KEPT: usize = 2 * MAX_IMPORTED;

#[derive(Deserialize, JsonSchema)]
pub struct StepPath {
    pub id: i64,
    pub step: usize,
}

pub async fn position(
    State(app): Services,
    _: MatchViewer,
    Path(StepPath { id, step }): Path<StepPath>,
    Query(replayed): Query<Replayed>,
) -> Reply<Position> {
    let look =
        move |live: &mut LiveMatch, _| live.position(replayed.viewer(live)?, step, replayed.role.is_some());
    blocking(move || app.matches.read(id, look).map(Json)).await
}

pub async fn seat_position(
    State(app): Services,
    _: MatchViewer,
    Path(StepPath { id, step }): Path<StepPath>,
    Body(seat): Body<SeatKey>,
) -> Reply<Position> {
    let look = move |live: &mut LiveMatch, _| live.position(live.viewer_of(Some(&seat.key))?, step, false);
    blocking(move || app.matches.read(id, look).map(Json)).await
}

#[derive(Serialize, JsonSchema)]
pub struct MatchOutput {
    /// Step by step. A student gets that of their own versions, and a visitor none.
    output: Vec<OutputNote>,
}

pub async fn output(
    State(app): Services,
    MatchViewer(caller): MatchViewer,
    Path(MatchPath { id }): Path<MatchPath>,
) -> Reply<MatchOutput> {
    blocking(move || {
        let row = app.store.match_row(id)?.ok_or_else(|| ApiError::not_found("there is no such match"))?;
        let mut own_roles = Vec::new();
        for seat in &row.seats {
            let author = seat
                .submission
                .map(|id| app.store.submission(id))
                .transpose()?
                .flatten()
                .map(|own| own.account);
            own_roles.extend(caller.ensure_owns(author).ok().map(|()| &seat.role));
        }
        let mut output = if own_roles.is_empty() { Vec::new() } else { app.store.output_of(id)? };
        output.retain(|note| own_roles.contains(&&note.role));
        Ok(Json(MatchOutput { output }))
    })
    .await
}

pub async fn export(
    State(app): Services,
    _: MatchViewer,
    Path(MatchPath { id }): Path<MatchPath>,
) -> ApiResult<Download> {
    let look = move |live: &mut LiveMatch, _| {
        Ok(Download {
            name: format!("{}-{id}.jsonl", live.row.game),
            content_type: "application/x-ndjson",
            content: trace::write(live.truth()?, 0)?.into_bytes(),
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
    Anyone(caller): Anyone,
    Body(upload): Upload<Trace>,
) -> Reply<StoredMatches> {
    Arc::clone(&app)
        .pool
        .run(move || Ok(Json(StoredMatches { ids: store_trace(&app, &upload, &caller)? })))
        .await
}

fn store_trace(app: &App, upload: &Trace, caller: &Caller) -> ApiResult<Vec<i64>> {
    let version = app.games.find(&upload.game)?;
    let game = version.game()?;
    charge_for_draft(app, caller, &upload.game, &version)?;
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
        Seat::new(game.role_name(role), occupant)
    };
    let row = MatchRow {
        game: version.texts.name.clone(),
        version: app.games.stored_id(&version)?,
        seats: game.roles().map(seat).collect(),
        created: anygame_store::now(),
        owner: caller.account_id(),
        ..MatchRow::default()
    };
    let with_row = |mut transcript: Transcript| {
        transcript.verdict =
            transcript.verdict.or(Transcript::failed("the trace ends here".to_owned()).verdict);
        StoredMatch { row: row.clone(), transcript }
    };
    let matches: Vec<_> = transcripts.into_iter().map(with_row).collect();
    Ok(if caller.is_operator() {
        app.store.add_matches(&matches)
    } else {
        app.store.add_transient_matches(&matches, VISITORS_MATCHES_KEPT)
    }?)
}
