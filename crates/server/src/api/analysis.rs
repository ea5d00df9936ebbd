//! The computer's opinion of a position in a match.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_board::name_analysis;
use anygame_engine::{Game, Observation, Role};
use anygame_players::{Analyst, Limits};
use anygame_referee::Viewer;
use anygame_referee::analysis::{AnalysisReport, analyse, analyse_unseen};
use anygame_referee::driver::game_for_player;
use anygame_referee::viewpoint::observation_facts;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Semaphore;

use crate::api::replay::StepPath;
use crate::app::App;
use crate::error::{ApiError, ApiResult, within};
use crate::extract::{Body, Path, Query, Reply, Services};
use crate::matches::live_match::LiveMatch;
use crate::permits::MatchViewer;
use crate::pool::blocking;
use crate::scheduler::{Lease, Priority};

const GROUNDING_PATIENCE: Duration = Duration::from_secs(2);
const MAX_ANALYSES: usize = 32;

static ANALYSES: Semaphore = Semaphore::const_new(MAX_ANALYSES);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalysisRequest {
    /// From 0.01 to 5; by default 0.3.
    seconds: Option<f64>,
    /// In a game with hidden information, the role by whose knowledge to judge; by default one that has a choice.
    role: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HintRequest {
    key: String,
    /// From 0.01 to 5; by default 0.3.
    seconds: Option<f64>,
}

/// All that the computer is told.
enum Subject {
    State(anygame_engine::State),
    Observations(Role, Vec<Observation>),
}

fn subject(live: &LiveMatch, viewer: Viewer, step: usize) -> ApiResult<(Game, Subject)> {
    live.ensure_may_advise()?;
    live.ensure_step(step)?;
    let view = live.view(viewer);
    let game = game_for_player(view.game(), 0);
    let role = match viewer {
        Viewer::Seat(role) if game.is_hidden() => role,
        _ => {
            let truth = live.truth()?;
            let state = truth.state_at(step).cloned().unwrap_or_default();
            if !game.is_hidden() {
                return Ok((game, Subject::State(state)));
            }
            let turn = truth.scored_turn(&state)?;
            let mut roles = turn.choosers().chain(turn.seats()).map(|(role, _)| role).chain(game.roles());
            roles
                .find(|&role| !game.is_chance(role))
                .ok_or_else(|| ApiError::refused("the game has no player"))?
        }
    };
    let mut observations = live.view(Viewer::Seat(role)).observations_from(0);
    observations.truncate(step + 1);
    Ok((game, Subject::Observations(role, observations)))
}

pub async fn analysis(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<StepPath>,
    Query(request): Query<AnalysisRequest>,
) -> Reply<AnalysisReport> {
    let viewer =
        move |live: &LiveMatch| request.role.map_or(Ok(Viewer::Spectator), |name| live.viewer_named(&name));
    advise(app, path, request.seconds, viewer).await
}

pub async fn hint(
    State(app): Services,
    _: MatchViewer,
    Path(path): Path<StepPath>,
    Body(request): Body<HintRequest>,
) -> Reply<AnalysisReport> {
    advise(app, path, request.seconds, move |live| live.viewer_of(Some(&request.key))).await
}

async fn advise(
    app: Arc<App>,
    StepPath { id, step }: StepPath,
    seconds: Option<f64>,
    viewer: impl FnOnce(&LiveMatch) -> ApiResult<Viewer> + Send + 'static,
) -> Reply<AnalysisReport> {
    let time = Duration::from_secs_f64(within("seconds", seconds.unwrap_or(0.3), 0.01..=5.0)?);
    let busy =
        |_| ApiError::busy(format!("{MAX_ANALYSES} positions are being analysed already; try again soon"));
    let place = ANALYSES.try_acquire().map_err(busy)?;
    let matches = Arc::clone(&app.matches);
    let look =
        move |live: &mut LiveMatch, _| Ok((Arc::clone(&live.version), subject(live, viewer(live)?, step)?));
    let (version, (game, subject)) = blocking(move || matches.read(id, look)).await?;
    let lease = app.scheduler.lease(Priority::Interactive);
    let search = move |lease: &Arc<Lease>| {
        let _place = place;
        let fastest =
            app.games.for_search(&version)?.fastest_by(Instant::now() + GROUNDING_PATIENCE).set_like(&game);
        let memory = lease.begin().ok_or_else(ApiError::crashed)? << 20;
        let model = version.models.find(game.rules()).ok().flatten();
        let mut analyst = Analyst::new(&fastest, memory).guided_by(model.as_deref());
        let stop_at = Instant::now() + time;
        lease.set_deadline(stop_at);
        let (report, facts, state) = match &subject {
            Subject::State(state) => {
                analyst.set_control(Some(Arc::clone(lease) as _));
                (analyse(&mut analyst, &game, state, stop_at)?, game.machine().facts(state), Some(state))
            }
            Subject::Observations(role, observations) => {
                let report = analyse_unseen(
                    &fastest,
                    *role,
                    observations,
                    Limits::until(stop_at, Some(&**lease)),
                    memory,
                )?;
                let facts = observations.last().map(|last| observation_facts(&mut game.machine(), last));
                (report, facts.unwrap_or_default(), None)
            }
        };
        let mut report =
            report.ok_or_else(|| ApiError::refused("the time was too short for one playout of this game"))?;
        name_analysis(version.namer()?, &game, &facts, state, &mut report)?;
        Ok(Json(report))
    };
    lease.run(search).await
}
