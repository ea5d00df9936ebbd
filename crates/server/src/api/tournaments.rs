//! Tournaments and the leaderboard.

use anygame_course::NewKnockout;
use anygame_store::{Audience, StoredTournament, TournamentRow};
use anygame_tournament::{Format, LiveBoard, Plan, Request, Standings, Tie, is_running};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Download, Path, Reply, Services};
use crate::matches::view::withholds_seeds;
use crate::permits::{Anyone, Operator, TournamentViewer};
use crate::pool::blocking;
use crate::tournaments::Remarks;

const LISTED: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct TournamentPath {
    id: i64,
}

pub async fn leaderboard(State(app): Services, _: Anyone) -> Reply<Standings> {
    blocking(move || app.tournaments.standings(None).map(Json)).await
}

#[derive(Serialize, JsonSchema)]
pub struct TournamentList {
    tournaments: Vec<TournamentRow>,
}

pub async fn list(State(app): Services, Anyone(caller): Anyone) -> Reply<TournamentList> {
    blocking(move || {
        Ok(Json(TournamentList { tournaments: app.store.tournaments(caller.audience(), LISTED)? }))
    })
    .await
}

fn find(app: &App, id: i64) -> ApiResult<StoredTournament<Plan>> {
    app.store.tournament(id)?.ok_or_else(|| ApiError::not_found("there is no such tournament"))
}

#[derive(Serialize, JsonSchema)]
pub struct TournamentDetails {
    #[serde(flatten)]
    row: TournamentRow,
    #[serde(flatten)]
    standings: Standings,
    format: Format,
    rounds: usize,
    games: Vec<String>,
    play_clock: f64,
    /// By game, since each may have its own.
    play_clocks: Vec<f64>,
    /// Null until it ends, if a game of it hides information.
    seed: Option<u64>,
    /// Here, or from the command line.
    running: bool,
    #[serde(flatten)]
    remarks: Remarks,
}

fn describe(app: &App, id: i64) -> Reply<TournamentDetails> {
    // In this order, a tournament that has just ended is never shown as paused. Asking makes a file for the id.
    let running = app.store.audience_of_tournament(id)?.is_some() && is_running(&app.store, id);
    let StoredTournament { row, plan, .. } = find(app, id)?;
    let seed = (!withholds_seeds(&app.store, id)?).then_some(plan.seed);
    Ok(Json(TournamentDetails {
        row,
        standings: app.tournaments.standings(Some(id))?,
        format: plan.format,
        rounds: plan.rounds,
        play_clocks: (0..plan.games.len()).map(|game| plan.clocks(game).play.as_secs_f64()).collect(),
        games: plan.games.into_iter().map(|game| game.name).collect(),
        play_clock: plan.play_clock.as_secs_f64(),
        seed,
        running,
        remarks: app.tournaments.remarks(id),
    }))
}

pub async fn details(
    State(app): Services,
    _: TournamentViewer,
    Path(path): Path<TournamentPath>,
) -> Reply<TournamentDetails> {
    blocking(move || describe(&app, path.id)).await
}

pub async fn csv(
    State(app): Services,
    _: TournamentViewer,
    Path(path): Path<TournamentPath>,
) -> ApiResult<Download> {
    blocking(move || {
        Ok(Download::csv(&find(&app, path.id)?.row.name, app.tournaments.standings(Some(path.id))?.csv()))
    })
    .await
}

pub async fn start(
    State(app): Services,
    _: Operator,
    Body(request): Body<Request>,
) -> Reply<TournamentDetails> {
    blocking(move || describe(&app, app.tournaments.start(&request)?)).await
}

pub async fn start_knockout(
    State(app): Services,
    _: Operator,
    Body(new): Body<NewKnockout>,
) -> Reply<TournamentDetails> {
    blocking(move || describe(&app, app.tournaments.start(&app.course()?.knockout(&new)?)?)).await
}

#[derive(Serialize, JsonSchema)]
pub struct Bracket {
    /// The ties of each stage, up to the final.
    stages: Vec<Vec<Tie>>,
    /// The positions of its latest matches, if this server has been playing them.
    boards: Vec<LiveBoard>,
}

pub async fn bracket(
    State(app): Services,
    _: TournamentViewer,
    Path(TournamentPath { id }): Path<TournamentPath>,
) -> Reply<Bracket> {
    blocking(move || {
        let plan = Some(find(&app, id)?.plan).filter(|plan| plan.format == Format::Knockout);
        let plan = plan.ok_or_else(|| ApiError::not_found("only a knockout has a bracket"))?;
        Ok(Json(Bracket {
            stages: anygame_tournament::bracket(&app.store, id, &plan)?,
            boards: app.tournaments.boards(id),
        }))
    })
    .await
}

pub async fn resume(
    State(app): Services,
    _: Operator,
    Path(path): Path<TournamentPath>,
) -> Reply<TournamentDetails> {
    blocking(move || describe(&app, app.tournaments.resume(find(&app, path.id)?.plan, false)?)).await
}

pub async fn retry(
    State(app): Services,
    _: Operator,
    Path(path): Path<TournamentPath>,
) -> Reply<TournamentDetails> {
    blocking(move || describe(&app, app.tournaments.resume(find(&app, path.id)?.plan, true)?)).await
}

pub async fn pause(
    State(app): Services,
    _: Operator,
    Path(path): Path<TournamentPath>,
) -> Reply<TournamentDetails> {
    blocking(move || app.tournaments.pause(path.id).and_then(|()| describe(&app, path.id))).await
}

pub async fn delete(
    State(app): Services,
    _: Operator,
    Path(path): Path<TournamentPath>,
) -> Reply<TournamentList> {
    blocking(move || {
        app.tournaments.delete(&find(&app, path.id)?.row)?;
        app.matches.forget_recorded();
        Ok(Json(TournamentList { tournaments: app.store.tournaments(Audience::Private, LISTED)? }))
    })
    .await
}
