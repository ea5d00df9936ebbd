//! A game's model, and its training.

use std::time::{Duration, Instant};

use anygame_players::{Checkpoint, Unlearnable};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::games::GamePath;
use crate::app::App;
use crate::error::{ApiError, within};
use crate::extract::{Body, Path, Reply, Services};
use crate::games::GameVersion;
use crate::permits::{Anyone, Operator};
use crate::pool::blocking;

const MAX_SECONDS: f64 = 86_400.0;

#[derive(Serialize, JsonSchema)]
pub struct ModelSummary {
    /// What `model=` takes.
    name: String,
    shipped: bool,
    /// How `best` searches with it.
    method: String,
}

/// A test of the network in training against the one that was last kept.
#[derive(Serialize, JsonSchema)]
pub struct TrainingTest {
    /// Of training, in all runs.
    seconds: f64,
    /// Of self-play, in all runs.
    positions: u64,
    matches: u64,
    /// Of the match points.
    share: f64,
    /// Half the width of that share's 95% interval.
    margin: f64,
    /// Elo points above the untrained network, as the sum of the gains of those that were kept.
    rating: f64,
    kept: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct TrainingView {
    model: Option<ModelSummary>,
    /// Those of the run that is under way, or else those that led to the model.
    checkpoints: Vec<TrainingTest>,
    /// Present while it is being trained.
    seconds_left: Option<f64>,
    /// Why the last run here failed, or why the model cannot be used.
    failure: Option<String>,
}

fn view(app: &App, version: &GameVersion) -> Reply<TrainingView> {
    let rules = version.game()?.rules();
    // The run is read first, so that one that has ended comes with its last model.
    let run = app.trainings.of(version);
    let found = version.models.find(rules);
    let model = found.as_ref().ok().and_then(Option::as_ref);
    let ends_at = run.as_ref().and_then(|run| run.ends_at);
    let running = run.as_ref().filter(|_| ends_at.is_some()).and_then(|run| run.checkpoints.as_ref());
    let test = |&Checkpoint { seconds, positions, matches, share, margin, rating, kept }| TrainingTest {
        seconds,
        positions,
        matches,
        share,
        margin,
        rating,
        kept,
    };
    Ok(Json(TrainingView {
        model: model.map(|model| ModelSummary {
            name: model.name(),
            shipped: matches!(version.models.own(rules), Ok(None)),
            method: model.description().approach.to_string(),
        }),
        checkpoints: running
            .or(model.map(|model| &model.description().checkpoints))
            .into_iter()
            .flatten()
            .map(test)
            .collect(),
        seconds_left: ends_at.map(|ends_at| ends_at.saturating_duration_since(Instant::now()).as_secs_f64()),
        failure: run
            .as_ref()
            .and_then(|run| run.failure.clone())
            .or(found.as_ref().err().map(ToString::to_string)),
    }))
}

pub async fn status(
    State(app): Services,
    _: Anyone,
    Path(GamePath { game }): Path<GamePath>,
) -> Reply<TrainingView> {
    blocking(move || view(&app, &*app.games.find(&game)?)).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTraining {
    seconds: f64,
    /// Whether to begin with nothing, and not from the game's model.
    #[serde(default)]
    fresh: bool,
}

pub async fn start(
    State(app): Services,
    _: Operator,
    Path(GamePath { game }): Path<GamePath>,
    Body(request): Body<NewTraining>,
) -> Reply<TrainingView> {
    let time = Duration::from_secs_f64(within("seconds", request.seconds, 1.0..=MAX_SECONDS)?);
    blocking(move || {
        let version = app.games.find(&game)?;
        if version.game()?.is_hidden() {
            return Err(ApiError::refused(Unlearnable::Hidden));
        }
        app.trainings.start(version.clone(), time, request.fresh)?;
        view(&app, &version)
    })
    .await
}

pub async fn stop(
    State(app): Services,
    _: Operator,
    Path(GamePath { game }): Path<GamePath>,
) -> Reply<TrainingView> {
    blocking(move || {
        let version = app.games.find(&game)?;
        app.trainings.stop(&version);
        view(&app, &version)
    })
    .await
}
