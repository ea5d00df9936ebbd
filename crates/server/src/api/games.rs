//! Games and their texts.

use std::collections::BTreeSet;
use std::sync::Arc;

use anygame_board::Sample;
use anygame_catalog::{Description, GameSummary, check_name, is_reserved};
use anygame_engine::{Game, answer_query};
use anygame_referee::position::Position;
use anygame_rules::text::tidy;
use anygame_rules::{Diagnostic, Dialect, parse_term};
use anygame_store::{GameTexts, Version};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Path, Reply, Services, Upload};
use crate::games::GameVersion;
use crate::ownership;
use crate::permits::{Anyone, Owner};
use crate::pool::blocking;

const MAX_ANSWERS: usize = 10_000;

#[derive(Deserialize, JsonSchema)]
pub struct GamePath {
    pub game: String,
}

#[derive(Serialize, JsonSchema)]
pub struct GameList {
    games: Vec<GameSummary>,
}

pub async fn list(State(app): Services, _: Anyone) -> Reply<GameList> {
    blocking(move || Ok(Json(GameList { games: app.games.catalog.list()? }))).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Texts {
    pub rulesheet: String,
    pub stylesheet: Option<String>,
    /// Markdown, after optional lines of `title`, `summary`, `author` and `licence` between two of `---`.
    #[serde(default)]
    pub description: String,
    /// The text of its `board.hrf`.
    pub board: Option<String>,
}

impl Texts {
    pub fn named(self, name: &str) -> GameTexts {
        let stylesheet = self.stylesheet.filter(|text| !text.trim().is_empty());
        GameTexts {
            name: name.to_owned(),
            rulesheet: tidy(&self.rulesheet),
            stylesheet,
            board: self.board.filter(|text| !text.trim().is_empty()).map(|text| tidy(&text)),
            description: self.description,
        }
    }
}

impl From<GameTexts> for Texts {
    fn from(GameTexts { rulesheet, stylesheet, description, board, .. }: GameTexts) -> Self {
        Self { rulesheet, stylesheet, description, board }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct GameDetails {
    #[serde(flatten)]
    summary: GameSummary,
    /// Names just these texts, for as long as the server has them loaded.
    id: String,
    texts: Texts,
    /// With the author's own markup escaped.
    description_html: String,
    author: Option<String>,
    licence: Option<String>,
    #[schemars(extend("enum" = ["epilog", "kif"]))]
    dialect: &'static str,
    /// Those that take a player.
    roles: Vec<String>,
    /// The role that the referee plays at random.
    chance: Option<String>,
    /// Whether a role learns only what the rules tell it.
    hidden: bool,
    /// The names that its facts and rules define.
    relations: BTreeSet<String>,
    /// Null if the rules have a fault.
    opening: Option<Position>,
    fault: Option<String>,
    /// The saved versions of the game of this name, the newest first.
    versions: Vec<Version>,
}

impl GameDetails {
    /// A broken game still has a page, which says what is wrong.
    pub fn of(app: &App, version: &GameVersion) -> ApiResult<Self> {
        let texts = &version.texts;
        let description = Description::parse(&texts.description);
        let opening = version.opening().clone();
        Ok(Self {
            summary: app.games.catalog.summary(texts),
            id: version.draft_id.clone(),
            texts: texts.clone().into(),
            description_html: description.html(),
            author: description.field("author").map(str::to_owned),
            licence: description.field("licence").or(description.field("license")).map(str::to_owned),
            dialect: if Dialect::of(&texts.rulesheet) == Dialect::Kif { "kif" } else { "epilog" },
            roles: version.game().map_or(Vec::new(), |game| {
                game.player_roles().into_iter().map(|role| game.role_name(role)).collect()
            }),
            chance: version.game().ok().and_then(|game| Some(game.role_name(game.chance()?))),
            hidden: version.game().is_ok_and(Game::is_hidden),
            relations: version
                .game()
                .iter()
                .flat_map(|game| game.rules().statements())
                .filter_map(|statement| Some(statement.head()?.name.clone()))
                .collect(),
            fault: opening.as_ref().err().map(|error| error.reason.clone()),
            opening: opening.ok(),
            versions: app.store.versions(&texts.name)?,
        })
    }
}

/// Finds a game for `describe`, which waits for the pool unless `is_known` says that it need not run the rules.
async fn look_up<T: Send + 'static>(
    app: Arc<App>,
    game: String,
    is_known: fn(&GameVersion) -> bool,
    describe: fn(&App, &GameVersion) -> ApiResult<T>,
) -> Reply<T> {
    let games = Arc::clone(&app.games);
    let version = blocking(move || games.find(&game)).await?;
    let needs_pool = !is_known(&version);
    let its_app = Arc::clone(&app);
    let work = move || describe(&its_app, &version).map(Json);
    if needs_pool { app.pool.run(work).await } else { blocking(work).await }
}

pub async fn details(State(app): Services, _: Anyone, Path(path): Path<GamePath>) -> Reply<GameDetails> {
    look_up(app, path.game, GameVersion::has_opening, GameDetails::of).await
}

/// Work in progress may be saved, faults and all.
pub async fn save(
    State(app): Services,
    Owner(caller): Owner,
    Path(GamePath { game: name }): Path<GamePath>,
    Body(texts): Upload<Texts>,
) -> Reply<GameDetails> {
    check_name(&name).map_err(ApiError::refused)?;
    if is_reserved(&name) {
        return Err(ApiError::conflict(format!("`{name}` is a shipped game; save yours under another name")));
    }
    blocking(move || {
        let texts = texts.named(&name);
        ownership::save(&app, &caller, &texts)?;
        GameDetails::of(&app, &app.games.load(texts)).map(Json)
    })
    .await
}

fn not_saved(name: &str) -> ApiError {
    ApiError::not_found(format!("no game called `{name}` has been saved here"))
}

pub async fn delete(
    State(app): Services,
    Owner(caller): Owner,
    Path(path): Path<GamePath>,
) -> Reply<GameList> {
    blocking(move || {
        ownership::ensure_may_change(&app, &caller, &path.game)?;
        if !app.store.delete_game(&path.game)? {
            return Err(not_saved(&path.game));
        }
        Ok(Json(GameList { games: app.games.catalog.list()? }))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewName {
    name: String,
}

pub async fn rename(
    State(app): Services,
    Owner(caller): Owner,
    Path(path): Path<GamePath>,
    Body(NewName { name }): Body<NewName>,
) -> Reply<GameDetails> {
    check_name(&name).map_err(ApiError::refused)?;
    blocking(move || {
        ownership::ensure_may_change(&app, &caller, &path.game)?;
        if is_reserved(&name) || !matches!(app.games.catalog.own(&name), Ok(None)) {
            return Err(ApiError::conflict(format!("there is already a game called `{name}`")));
        }
        ownership::ensure_may_change(&app, &caller, &name)?;
        ownership::ensure_room(&app, &caller)?;
        if !app.store.rename_game(&path.game, &name)? {
            return Err(not_saved(&path.game));
        }
        GameDetails::of(&app, &*app.games.find(&name)?).map(Json)
    })
    .await
}

pub async fn sample(State(app): Services, _: Anyone, Path(path): Path<GamePath>) -> Reply<Sample> {
    look_up(
        app,
        path.game,
        |version| version.boards.has_sample(),
        |_, version| Ok(version.boards.sample(version.game()?).clone()),
    )
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    query: String,
    /// The facts that hold.
    state: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answers {
    /// The first 10,000, sorted.
    answers: Vec<String>,
}

pub fn unreadable_term(text: &str, error: &Diagnostic) -> ApiError {
    ApiError::refused(format!("cannot read `{text}` at {error}"))
}

pub async fn query(
    State(app): Services,
    _: Anyone,
    Path(path): Path<GamePath>,
    Body(question): Body<Question>,
) -> Reply<Answers> {
    let games = Arc::clone(&app.games);
    let answer = move || {
        let version = games.find(&path.game)?;
        let rules = version.game()?.rules();
        let term =
            |text: &String| parse_term(text, rules.dialect()).map_err(|error| unreadable_term(text, &error));
        let state = question.state.iter().map(term).collect::<ApiResult<Vec<_>>>()?;
        let answers = answer_query(rules, &term(&question.query)?, &state);
        let mut answers = answers.map_err(|error| ApiError::refused(error.message))?;
        answers.truncate(MAX_ANSWERS);
        Ok(Json(Answers { answers }))
    };
    app.pool.run(answer).await
}
