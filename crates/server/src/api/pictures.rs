//! Positions as a game's board draws them.

use std::sync::Arc;

use anygame_board::{Scene, guess};
use anygame_engine::Game;
use anygame_rules::Rules;
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::games::GamePath;
use crate::boards::{Boards, Drawing};
use crate::extract::{Body, Path, Reply, Services, Upload};
use crate::permits::Anyone;
use crate::pool::blocking;

#[derive(Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PictureRequest {
    /// The facts that hold, or in a view those that are known.
    state: Vec<String>,
    /// The moves to name, and to find the clicks of.
    #[serde(default)]
    legal: Vec<String>,
    /// The moves of the step that led here.
    #[serde(default)]
    last: Vec<String>,
    /// Use the automatic board even if the game has its own.
    #[serde(default)]
    automatic: bool,
}

pub async fn picture(
    State(app): Services,
    _: Anyone,
    Path(path): Path<GamePath>,
    Body(mut request): Upload<PictureRequest>,
) -> Reply<Drawing> {
    let games = Arc::clone(&app.games);
    let version = blocking(move || games.find(&path.game)).await?;
    // Roles that move at once may have a move in common.
    request.legal.sort();
    request.legal.dedup();
    let subject = (version.draft_id.clone(), request);
    let draw = move |(_, request): (_, PictureRequest)| {
        let scene = Scene { state: &request.state, legal: &request.legal, last: &request.last };
        version.boards.draw(&version.texts, version.game()?, scene, !request.automatic)
    };
    app.pictures.get(subject, draw).await.map(Json)
}

/// The front page asks for every game's, which must not push the games that are being played out of memory.
pub async fn preview(State(app): Services, _: Anyone, Path(path): Path<GamePath>) -> Reply<Drawing> {
    let games = Arc::clone(&app.games);
    let texts = blocking(move || games.texts(&path.game)).await?;
    let draw = |texts: anygame_store::GameTexts| {
        Boards::default().preview(&texts, &Game::interpreted(&Rules::parse(&texts.rulesheet)?)?)
    };
    app.previews.get(texts, draw).await.map(Json)
}

#[derive(Serialize, JsonSchema)]
pub struct GuessedBoard {
    /// A `board.hrf` to start from.
    text: String,
}

pub async fn automatic_board(
    State(app): Services,
    _: Anyone,
    Path(path): Path<GamePath>,
) -> Reply<GuessedBoard> {
    let games = Arc::clone(&app.games);
    let work = move || {
        let version = games.find(&path.game)?;
        let game = version.game()?;
        Ok(Json(GuessedBoard { text: guess(game, version.boards.sample(game)) }))
    };
    app.pool.run(work).await
}
