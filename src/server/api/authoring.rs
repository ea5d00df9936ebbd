//! What the editor asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame::{Game, Match};
use anygame_arena::notation::play_all;
use anygame_author::explain::{self, Reason};
use anygame_author::playtest::Playtest;
use anygame_engine::CircuitOptions;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::games::{GameDetails, Texts, one_term};
use crate::catalog::{self, GameFiles, Summary};
use crate::findings::Checked;
use crate::server::App;
use crate::server::error::{ApiError, ApiResult, within};
use crate::server::routes::Nothing;
use crate::server::shelf::Edition;
use crate::server::view::{Position, Story};

const CHECK_TIME: Duration = Duration::from_millis(2500);
const QUESTION_TIME: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    name: String,
    texts: Texts,
}

pub fn template(_: &Arc<App>, _: &[String], _: Nothing) -> ApiResult<Draft> {
    Ok(Draft { name: "mygame".to_owned(), texts: catalog::template("").into() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// The game's, unless the page has one.
    name: String,
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Imported {
    draft: Draft,
    warning: Option<String>,
}

pub fn import(_: &Arc<App>, _: &[String], upload: Upload) -> ApiResult<Imported> {
    let files = GameFiles::of_text(&upload.name, "the file", &upload.text);
    Ok(Imported {
        warning: files.warning(),
        draft: Draft { name: files.texts.name.clone(), texts: files.texts.into() },
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Loaded {
    game: GameDetails,
    checked: Checked,
}

fn checked(app: &App, edition: &Edition, play_time: Option<Duration>) -> Checked {
    let report =
        anygame_author::check::check(&edition.texts.rulesheet, play_time, Some(CircuitOptions::default()));
    Checked::new(
        &report,
        &app.catalog.missing_images(edition.texts.stylesheet.as_deref().unwrap_or_default(), None),
    )
}

pub fn draft(app: &Arc<App>, _: &[String], draft: Draft) -> ApiResult<Loaded> {
    let edition = app.shelf.edition(&draft.texts.named(&draft.name));
    Ok(Loaded { game: GameDetails::of(app, &edition)?, checked: checked(app, &edition, None) })
}

pub fn check(app: &Arc<App>, path: &[String], _: Nothing) -> ApiResult<Checked> {
    Ok(checked(app, &*app.edition(&path[0])?, Some(CHECK_TIME)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Effort {
    /// From 0.1 to 120; by default 10.
    seconds: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Playtested {
    results: Playtest,
    summary: String,
    /// A whole page of HTML.
    report: String,
}

pub fn playtest(app: &Arc<App>, path: &[String], effort: Effort) -> ApiResult<Playtested> {
    let (edition, seconds) =
        (app.edition(&path[0])?, within("seconds", effort.seconds.unwrap_or(10.0), 0.1..=120.0)?);
    let game = edition.game_of_its_own()?;
    let game = game.compiled(&CircuitOptions::default()).unwrap_or(game);
    let results =
        anygame_author::playtest::playtest(&game, Duration::from_secs_f64(seconds), crate::fresh_seed())?;
    Ok(Playtested {
        summary: results.summary(),
        report: results.page(&Summary::new(&edition.texts.name, &edition.texts.description).title),
        results,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Line {
    /// As `anygame show --moves` reads them.
    moves: Vec<String>,
}

fn replay(game: &Game, moves: &[String]) -> ApiResult<Match> {
    let mut record = Match::new(game)?;
    record.machine().set_deadline(Some(Instant::now() + QUESTION_TIME));
    play_all(&mut record, &moves.join(" "))?;
    Ok(record)
}

pub fn position(app: &Arc<App>, path: &[String], line: Line) -> ApiResult<Position> {
    let mut record = replay(app.edition(&path[0])?.game()?, &line.moves)?;
    let step = record.steps().len();
    Ok(Story::default().position(&mut record, step)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Doubt {
    /// Those that lead to the position.
    moves: Vec<String>,
    #[serde(rename = "move")]
    action: String,
    /// In KIF, whose move it is; by default the first role's.
    role: Option<String>,
}

pub fn why(app: &Arc<App>, path: &[String], doubt: Doubt) -> ApiResult<Reason> {
    let game = app.edition(&path[0])?.game_of_its_own()?;
    let role = doubt
        .role
        .as_ref()
        .map_or(game.roles().next(), |name| game.role_named(name))
        .ok_or_else(|| ApiError::refused("the game has no such role"))?;
    let action = one_term(&doubt.action, game.rules().dialect())?;
    if let Some(variable) = action.variables().next() {
        return Err(ApiError::refused(format!("`{}` is a variable, which no move can have", variable.name)));
    }
    Ok(explain::why(
        &game,
        replay(&game, &doubt.moves)?.state(),
        role,
        &action,
        Instant::now() + QUESTION_TIME,
    )?)
}
