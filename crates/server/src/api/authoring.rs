//! What the editor asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_author::check::json::CheckReport;
use anygame_author::explain::{self, Reason};
use anygame_author::playtest::Playtest;
use anygame_board::play_line;
use anygame_catalog::{GameFiles, GameSummary};
use anygame_engine::{CircuitOptions, Game};
use anygame_referee::position::Position;
use anygame_referee::viewpoint::Deductions;
use anygame_referee::{Match, Viewer, fresh_seed};
use anygame_rules::parse_ground_term;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::games::{GameDetails, GamePath, Texts, unreadable_term};
use crate::app::App;
use crate::error::{ApiError, ApiResult, within};
use crate::extract::{Body, Path, Reply, Services, Upload};
use crate::games::{GameVersion, player_named};
use crate::permits::{Anyone, Class};

const CHECK_TIME: Duration = Duration::from_millis(2500);
const QUESTION_TIME: Duration = Duration::from_secs(5);

async fn in_pool<T: Send + 'static>(
    app: Arc<App>,
    work: impl FnOnce(&App) -> ApiResult<T> + Send + 'static,
) -> Reply<T> {
    Arc::clone(&app).pool.run(move || work(&app).map(Json)).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    name: String,
    texts: Texts,
}

pub async fn template(_: Anyone) -> Reply<Draft> {
    Ok(Json(Draft { name: "mygame".to_owned(), texts: anygame_catalog::template("").into() }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadedFile {
    /// The game's, unless the page has one.
    name: String,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ImportedDraft {
    draft: Draft,
    warning: Option<String>,
}

pub async fn import(
    State(app): Services,
    _: Class,
    Body(file): Upload<UploadedFile>,
) -> Reply<ImportedDraft> {
    in_pool(app, move |_| {
        let files = GameFiles::of_text(&file.name, "the file", &file.text);
        Ok(ImportedDraft {
            warning: files.warning(),
            draft: Draft { name: files.texts.name.clone(), texts: files.texts.into() },
        })
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct LoadedDraft {
    game: GameDetails,
    checked: CheckReport,
}

fn checked(app: &App, version: &GameVersion, play_time: Option<Duration>) -> CheckReport {
    let report = anygame_author::check::check(
        &version.texts.rulesheet,
        play_time,
        Some(CircuitOptions::cached_in(app.store.folder())),
    );
    CheckReport::new(&report, &app.games.catalog.check_other_files(&version.texts, None, play_time))
}

pub async fn draft(State(app): Services, _: Class, Body(draft): Upload<Draft>) -> Reply<LoadedDraft> {
    in_pool(app, move |app| {
        let version = app.games.load(draft.texts.named(&draft.name));
        Ok(LoadedDraft { game: GameDetails::of(app, &version)?, checked: checked(app, &version, None) })
    })
    .await
}

pub async fn check(State(app): Services, _: Class, Path(path): Path<GamePath>) -> Reply<CheckReport> {
    in_pool(app, move |app| Ok(checked(app, &*app.games.find(&path.game)?, Some(CHECK_TIME)))).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlaytestTime {
    /// From 0.1 to 120, or for a student to 30; by default 10.
    seconds: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct PlaytestReport {
    results: Playtest,
    summary: String,
    /// A whole page of HTML.
    report: String,
}

pub async fn playtest(
    State(app): Services,
    Class(caller): Class,
    Path(path): Path<GamePath>,
    Body(time): Body<PlaytestTime>,
) -> Reply<PlaytestReport> {
    in_pool(app, move |app| {
        let version = app.games.find(&path.game)?;
        let longest = if caller.is_operator() { 120.0 } else { 30.0 };
        let time = Duration::from_secs_f64(within("seconds", time.seconds.unwrap_or(10.0), 0.1..=longest)?);
        let game = version.rules.unshared()?;
        let game = game.compiled(&CircuitOptions::cached_in(app.store.folder())).unwrap_or(game);
        let results = anygame_author::playtest::playtest(&game, time, fresh_seed())?;
        let title = GameSummary::new(&version.texts.name, &version.texts.description).title;
        Ok(PlaytestReport { summary: results.summary(), report: results.page(&title), results })
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Line {
    /// As `anygame show --moves` reads them.
    moves: Vec<String>,
    /// If the game hides information, show only what this role knows.
    role: Option<String>,
}

fn replay(version: &GameVersion, game: &Game, moves: &[String]) -> ApiResult<Match> {
    let mut game_match = Match::new(game)?;
    game_match.limit_rules(Instant::now() + QUESTION_TIME);
    play_line(version.namer()?, &mut game_match, &moves.join(" "))?;
    Ok(game_match)
}

pub async fn position(
    State(app): Services,
    _: Class,
    Path(path): Path<GamePath>,
    Body(line): Upload<Line>,
) -> Reply<Position> {
    in_pool(app, move |app| {
        let version = app.games.find(&path.game)?;
        let game_match = replay(&version, version.game()?, &line.moves)?;
        let view = game_match.referee_view();
        let role = line.role.map(|name| player_named(view.game(), &name)).transpose()?;
        Ok(match role.filter(|_| view.game().is_hidden()) {
            Some(role) => Deductions::default().position(view.as_seen_by(Viewer::Seat(role)), view.step()),
            None => Position::at(view, view.step())?,
        })
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveQuestion {
    /// Those that lead to the position.
    moves: Vec<String>,
    #[serde(rename = "move")]
    action: String,
    /// In KIF, whose move it is; by default the first role's.
    role: Option<String>,
}

pub async fn why(
    State(app): Services,
    _: Class,
    Path(path): Path<GamePath>,
    Body(question): Upload<MoveQuestion>,
) -> Reply<Reason> {
    in_pool(app, move |app| {
        let version = app.games.find(&path.game)?;
        let game = version.rules.unshared()?;
        let role = question.role.as_ref().map_or(game.roles().next(), |name| game.role_named(name));
        let role = role.ok_or_else(|| ApiError::refused("the game has no such role"))?;
        let action = parse_ground_term(&question.action, game.rules().dialect());
        let action = action.map_err(|error| unreadable_term(&question.action, &error))?;
        let game_match = replay(&version, &game, &question.moves)?;
        let state = game_match.referee_view().state();
        Ok(explain::why(&game, state, role, &action, Instant::now() + QUESTION_TIME)?)
    })
    .await
}
