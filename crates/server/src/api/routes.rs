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
    analysis, assignments, authoring, class, feed, files, games, ladder, matches, owners, pictures, players,
    practice, replay, sessions, submissions, tournaments, training,
};
use crate::app::App;
use crate::permits::OPERATOR_SCHEME;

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
            "/api/games/{game}/ownership",
            get_with(owners::ownership, about("Who owns a game, its matches and the registered players")),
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
        .api_route("/api/matches/{id}/abort", post_with(matches::abort, about("End a match without a result, as its creator, its owner or the operator")))
        .api_route("/api/matches/{id}/rematch", post_with(matches::rematch, about("Start the next match, with the seats shifted and the same keys")))
        .api_route("/api/matches/{id}/steps/{step}", get_with(replay::position, about("A past position")))
        .api_route("/api/matches/{id}/steps/{step}/analysis", get_with(analysis::analysis, about("The computer's value for each move in a position")))
        .api_route("/api/matches/{id}/steps/{step}", post_with(replay::seat_position, about("A past position as one seat sees it")))
        .api_route("/api/matches/{id}/steps/{step}/analysis", post_with(analysis::hint, about("The same analysis from what one seat knows")))
        .api_route("/api/matches/{id}/trace", get_with(replay::export, about("A match as a trace")))
        .api_route("/api/matches/{id}/output", get_with(replay::output, about("What the caller's players printed in a match")))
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
            "/api/tournaments/{id}/bracket",
            get_with(tournaments::bracket, about("A knockout's ties, and its live boards")),
        )
        .api_route(
            "/api/leaderboard",
            get_with(tournaments::leaderboard, about("Ratings over all public tournaments")),
        )
}

fn accounts() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route("/api/session", get_with(sessions::current, about("Who is signed in")))
        .api_route("/api/session", post_with(sessions::sign_in, about("Sign in, which sets a cookie")))
        .api_route("/api/session", delete_with(sessions::sign_out, about("Sign out")))
        .api_route(
            "/api/invitation",
            post_with(sessions::invited, about("Whose a link is, without using it up")),
        )
        .api_route("/api/join", post_with(sessions::join, about("Set a password by a link, and sign in")))
        .api_route(
            "/api/account/password",
            put_with(sessions::change_password, about("Change one's password")),
        )
        .api_route(
            "/api/account/token",
            post_with(sessions::new_token, about("Replace one's token for the command line")),
        )
        .api_route("/api/accounts", get_with(class::list, about("List the accounts")))
        .api_route("/api/accounts", post_with(class::add, about("Add an account, and give its link")))
        .api_route(
            "/api/accounts/{id}",
            put_with(class::change, about("Rename, promote or deactivate an account")),
        )
        .api_route(
            "/api/accounts/{id}",
            delete_with(class::delete, about("Delete an account that has never joined")),
        )
        .api_route(
            "/api/accounts/{id}/link",
            post_with(class::new_link, about("Replace an account's link, to join or to reset its password")),
        )
        .api_route("/api/class-list", post_with(class::import, about("Add the students in a CSV file")))
        .api_route(
            "/api/invitations",
            post_with(class::invite_the_rest, about("Further links for all students who have not joined")),
        )
}

fn course() -> ApiRouter<Arc<App>> {
    ApiRouter::new()
        .api_route(
            "/api/sandbox",
            get_with(submissions::sandbox, about("Which languages this server can run in its sandbox")),
        )
        .api_route(
            "/api/submissions",
            post_with(submissions::upload, about("Upload a version of one's player")),
        )
        .api_route(
            "/api/accounts/{id}/submissions",
            get_with(submissions::list, about("List an account's versions")),
        )
        .api_route(
            "/api/submissions/{id}",
            get_with(submissions::details, about("A version with its source")),
        )
        .api_route(
            "/api/submissions/{id}/files.zip",
            get_with(submissions::download, about("A version's files")),
        )
        .api_route("/api/assignments", get_with(assignments::list, about("List the assignments")))
        .api_route("/api/assignments", post_with(assignments::add, about("Set an assignment")))
        .api_route(
            "/api/assignments/{id}",
            get_with(assignments::details, about("An assignment, with the caller's grade")),
        )
        .api_route(
            "/api/assignments/{id}",
            put_with(assignments::change, about("Change its name, deadline or thresholds")),
        )
        .api_route(
            "/api/assignments/{id}",
            delete_with(assignments::delete, about("Delete an assignment with its matches")),
        )
        .api_route(
            "/api/assignments/{id}/hand-in",
            post_with(assignments::hand_in, about("Hand in a version that is uploaded already")),
        )
        .api_route(
            "/api/assignments/{id}/retry",
            post_with(assignments::retry, about("Play its failed matches again")),
        )
        .api_route("/api/assignments/{id}/grades", get_with(assignments::grades, about("The class's grades")))
        .api_route(
            "/api/assignments/{id}/grades/{account}",
            get_with(assignments::grade, about("One grade with its matches")),
        )
        .api_route(
            "/api/assignments/{id}/grades.csv",
            get_with(assignments::students_csv, about("The grades for a spreadsheet")),
        )
        .api_route(
            "/api/assignments/{id}/matches.csv",
            get_with(assignments::matches_csv, about("The matches behind the grades")),
        )
        .api_route(
            "/api/practice",
            get_with(practice::status, about("One's waiting practice matches, and time left")),
        )
        .api_route("/api/practice", post_with(practice::start, about("Ask for a practice match")))
        .api_route("/api/practice/{id}", delete_with(practice::cancel, about("Cancel a practice match")))
        .api_route("/api/ladder", get_with(ladder::page, about("The class's ratings")))
        .api_route(
            "/api/ladder",
            post_with(ladder::start, about("Start a ladder, in place of any earlier one")),
        )
        .api_route(
            "/api/ladder",
            put_with(ladder::change, about("Pause or resume it, or change its number of matches")),
        )
        .api_route(
            "/api/knockouts",
            post_with(tournaments::start_knockout, about("Start a knockout of the class's players")),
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
        .description("A {game} is a name, @ID for a stored version, or the id of a draft. Each route's x-access says who may use it.")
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
        .merge(accounts())
        .merge(course())
        .finish_api_with(&mut document, describe);
    let document = Bytes::from(serde_json::to_vec(&document).unwrap_or_default());
    router.route(
        "/api/openapi.json",
        get(async move || ([(header::CONTENT_TYPE, "application/json")], document)),
    )
}
