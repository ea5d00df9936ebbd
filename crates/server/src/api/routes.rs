//! The API's routes. The OpenAPI document is made from their handlers' types, so it cannot drift.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{delete_with, get_with, post_with, put_with};
use aide::openapi::{OpenApi, SecurityScheme};
use aide::transform::{TransformOpenApi, TransformOperation};
use axum::Router;
use axum::body::Bytes;
use axum::http::header;
use axum::routing::get;
use schemars::generate::SchemaSettings;

use crate::api::{
    analysis, authoring, feed, files, games, matches, pictures, players, replay, tournaments, training,
};
use crate::app::App;
use crate::extract::OPERATOR_SCHEME;

fn about(summary: &'static str) -> impl FnOnce(TransformOperation<'_>) -> TransformOperation<'_> {
    move |operation| operation.summary(summary)
}

fn games() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route("/api/games", get_with(games::list, about("List the games")))
        .api_route(
            "/api/games/{game}",
            get_with(games::details, about("A game's texts and its opening position")),
        )
        .api_route("/api/games/{game}", put_with(games::save, about("Save a new version of a game")))
        .api_route(
            "/api/games/{game}",
            delete_with(games::delete, about("Delete a saved game; its matches stay")),
        )
        .api_route(
            "/api/games/{game}/rename",
            post_with(games::rename, about("Give a saved game another name")),
        )
        .api_route(
            "/api/games/{game}/folder.zip",
            get_with(files::folder, about("A game as a zipped folder, with its images")),
        )
        .api_route(
            "/api/games/{game}/sample",
            get_with(games::sample, about("Facts and moves from random play, from which to infer a board")),
        )
        .api_route(
            "/api/games/{game}/picture",
            post_with(pictures::picture, about("A position as the game's board draws it")),
        )
        .api_route(
            "/api/games/{game}/preview",
            get_with(pictures::preview, about("A picture that shows what the game is like")),
        )
        .api_route(
            "/api/games/{game}/automatic-board",
            get_with(pictures::automatic_board, about("A guess at the game's board file")),
        )
        .api_route(
            "/api/games/{game}/query",
            post_with(games::query, about("Ask the rules a question about a state")),
        )
        .api_route(
            "/api/games/{game}/training",
            get_with(training::status, about("A game's model, and how its training stands")),
        )
        .api_route(
            "/api/games/{game}/training",
            post_with(training::start, about("Start learning a game by self-play")),
        )
        .api_route(
            "/api/games/{game}/training",
            delete_with(training::stop, about("Stop training, and keep what was learnt")),
        )
}

fn authoring() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route(
            "/api/template",
            get_with(authoring::template, about("A small working game to start from")),
        )
        .api_route(
            "/api/import",
            post_with(authoring::import, about("Read a rulesheet or a saved Gamemaster page")),
        )
        .api_route("/api/unzip", post_with(files::unzip, about("Read the files in a zip archive")))
        .api_route(
            "/api/collections",
            post_with(files::import_collection, about("Import every game in a tree of files")),
        )
        .api_route("/api/images", post_with(files::keep_images, about("Keep images for stylesheets")))
        .api_route(
            "/api/drafts",
            post_with(authoring::draft, about("Load texts without saving them, and check them by reading")),
        )
        .api_route(
            "/api/games/{game}/check",
            post_with(authoring::check, about("Check a game by reading and by playing")),
        )
        .api_route(
            "/api/games/{game}/playtest",
            post_with(authoring::playtest, about("Measure a game's balance, length and depth")),
        )
        .api_route(
            "/api/games/{game}/position",
            post_with(authoring::position, about("The position after some moves")),
        )
        .api_route("/api/games/{game}/why", post_with(authoring::why, about("Why a move is legal, or not")))
}

fn matches() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route("/api/matches", get_with(matches::list, about("List matches, the newest first and 50 at a time")))
        .api_route("/api/matches", post_with(matches::create, about("Start a match")))
        .api_route("/api/matches/{id}", get_with(matches::view, about("A match as it stands")))
        .api_route("/api/matches/{id}/live", get_with(feed::follow, about("A WebSocket that sends the MatchView at once, and again at each change with `history` from `history_start` on. Send {\"key\":…} to see it from a seat")))
        .api_route("/api/matches/{id}/view", post_with(matches::seat_view, about("A match as one seat sees it")))
        .api_route("/api/matches/{id}/due", post_with(matches::due, about("Which of the seats with some keys must move now")))
        .api_route("/api/matches/{id}/seats", post_with(matches::seats, about("Which seats some keys belong to")))
        .api_route("/api/matches/{id}/moves", post_with(matches::play, about("Make a move, which is stored before this answers")))
        .api_route("/api/matches/{id}/take-back", post_with(matches::take_back, about("Undo this seat's last move, and all after it")))
        .api_route("/api/matches/{id}/resign", post_with(matches::resign, about("Resign")))
        .api_route("/api/matches/{id}/abort", post_with(matches::abort, about("End a match without a result, as its creator or the operator")))
        .api_route("/api/matches/{id}/rematch", post_with(matches::rematch, about("Start the next match, with the seats shifted and the same keys")))
        .api_route("/api/matches/{id}/steps/{step}", get_with(replay::position, about("A past position")))
        .api_route("/api/matches/{id}/steps/{step}/analysis", get_with(analysis::analysis, about("The computer's value for each move in a position")))
        .api_route("/api/matches/{id}/steps/{step}", post_with(replay::seat_position, about("A past position as one seat sees it")))
        .api_route("/api/matches/{id}/steps/{step}/analysis", post_with(analysis::hint, about("The same analysis from what one seat knows")))
        .api_route("/api/matches/{id}/trace", get_with(replay::export, about("A match as a trace")))
        .api_route("/api/traces", post_with(replay::import, about("Store the matches of a trace")))
}

fn tournaments() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route("/api/players", get_with(players::list, about("List the registered players")))
        .api_route(
            "/api/players/{name}",
            put_with(players::register, about("Register a player for tournaments")),
        )
        .api_route("/api/players/{name}", delete_with(players::remove, about("Remove a registered player")))
        .api_route(
            "/api/tournaments",
            get_with(tournaments::list, about("List tournaments, the newest first")),
        )
        .api_route("/api/tournaments", post_with(tournaments::start, about("Start a tournament")))
        .api_route(
            "/api/tournaments/{id}",
            get_with(tournaments::details, about("A tournament's progress and standings")),
        )
        .api_route(
            "/api/tournaments/{id}",
            delete_with(
                tournaments::delete,
                about("Delete a tournament that is not running, with its matches"),
            ),
        )
        .api_route(
            "/api/tournaments/{id}/pause",
            post_with(tournaments::pause, about("Stop a tournament that this server is running")),
        )
        .api_route(
            "/api/tournaments/{id}/resume",
            post_with(tournaments::resume, about("Carry on with a tournament")),
        )
        .api_route(
            "/api/tournaments/{id}/retry",
            post_with(
                tournaments::retry,
                about("Carry on with a tournament, and play its failed matches again"),
            ),
        )
        .api_route(
            "/api/tournaments/{id}/standings.csv",
            get_with(tournaments::csv, about("The standings for a spreadsheet")),
        )
        .api_route(
            "/api/leaderboard",
            get_with(tournaments::leaderboard, about("Ratings over all tournaments")),
        )
}

fn describe(document: TransformOpenApi<'_>) -> TransformOpenApi<'_> {
    let bearer = SecurityScheme::Http {
        scheme: "bearer".to_owned(),
        bearer_format: None,
        description: None,
        extensions: Default::default(),
    };
    document
        .title("anygame")
        .version(env!("CARGO_PKG_VERSION"))
        .description("A {game} is a name, @ID for a stored version, or the id of a draft.")
        .security_scheme(OPERATOR_SCHEME, bearer)
}

pub fn router() -> Router<Arc<App>> {
    let schemas = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    aide::generate::in_context(|context| context.schema = schemas.into_generator());
    let mut document = OpenApi::default();
    let router = games()
        .merge(authoring())
        .merge(matches())
        .merge(tournaments())
        .finish_api_with(&mut document, describe);
    let document = Bytes::from(serde_json::to_vec(&document).unwrap_or_default());
    router.route(
        "/api/openapi.json",
        get(async move || ([(header::CONTENT_TYPE, "application/json")], document)),
    )
}
