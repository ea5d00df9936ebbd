//! The JSON API. `/api/openapi.json` describes it.

mod authoring;
mod games;
mod matches;
mod replay;
mod sample;
mod tournaments;

pub use sample::Sample;
pub use tournaments::Tournaments;

use super::routes::Needs::{Pool, Token, Upload};
use super::routes::Routes;

pub fn routes() -> Routes {
    let mut api = Routes::default();
    api.add("GET /games", "List the games", &[], games::list);
    api.add("GET /games/{game}", "A game's texts and its opening position", &[], games::details);
    api.add("PUT /games/{game}", "Save a new version of a game", &[Token, Upload], games::save);
    api.add_download("GET /games/{game}/folder.zip", "A game as a folder", "application/zip", games::folder);
    api.add(
        "GET /games/{game}/sample",
        "Facts and moves from random play, from which to infer a board",
        &[],
        sample::sample,
    );
    api.add("POST /games/{game}/query", "Ask the rules a question about a state", &[Pool], games::query);

    api.add("GET /template", "A small working game to start from", &[], authoring::template);
    api.add(
        "POST /import",
        "Read a rulesheet or a saved Gamemaster page",
        &[Token, Upload, Pool],
        authoring::import,
    );
    api.add(
        "POST /drafts",
        "Load texts without saving them, and check them by reading",
        &[Token, Upload, Pool],
        authoring::draft,
    );
    api.add(
        "POST /games/{game}/check",
        "Check a game by reading and by playing",
        &[Token, Pool],
        authoring::check,
    );
    api.add(
        "POST /games/{game}/playtest",
        "Measure a game's balance, length and depth",
        &[Token, Pool],
        authoring::playtest,
    );
    api.add(
        "POST /games/{game}/position",
        "The position after some moves",
        &[Token, Upload, Pool],
        authoring::position,
    );
    api.add("POST /games/{game}/why", "Why a move is legal, or not", &[Token, Upload, Pool], authoring::why);

    api.add("GET /matches", "List matches, the newest first and 50 at a time", &[], matches::list);
    api.add("POST /matches", "Start a match", &[], matches::create);
    api.add("GET /matches/{id}", "A match as it stands", &[], matches::view);
    api.add("POST /matches/{id}/seats", "Which seats some keys belong to", &[], matches::seats);
    api.add(
        "POST /matches/{id}/moves",
        "Make a move, which is stored before this answers",
        &[],
        matches::play,
    );
    api.add("POST /matches/{id}/take-back", "Go back to this seat's last choice", &[], matches::take_back);
    api.add("POST /matches/{id}/resign", "Resign", &[], matches::resign);
    api.add(
        "POST /matches/{id}/rematch",
        "Start the next match, with the seats shifted and the same keys",
        &[],
        matches::rematch,
    );
    api.add("GET /matches/{id}/steps/{step}", "A past position", &[], replay::position);
    api.add(
        "GET /matches/{id}/steps/{step}/analysis",
        "The computer's opinion of each move in a position",
        &[Pool],
        replay::analysis,
    );
    api.add_download("GET /matches/{id}/trace", "A match as a trace", "application/x-ndjson", replay::export);
    api.add("POST /traces", "Store the matches of a trace", &[Upload, Pool], replay::import);

    api.add("GET /players", "List the registered players", &[Token], tournaments::players);
    api.add("PUT /players/{name}", "Register a player for tournaments", &[Token], tournaments::register);
    api.add("DELETE /players/{name}", "Remove a registered player", &[Token], tournaments::unregister);
    api.add("GET /tournaments", "List tournaments, the newest first", &[], tournaments::list);
    api.add("POST /tournaments", "Start a tournament", &[Token], tournaments::start);
    api.add("GET /tournaments/{id}", "A tournament's progress and standings", &[], tournaments::details);
    api.add(
        "POST /tournaments/{id}/pause",
        "Stop a tournament that this server is running",
        &[Token],
        tournaments::pause,
    );
    api.add("POST /tournaments/{id}/resume", "Carry on with a tournament", &[Token], tournaments::resume);
    api.add_download(
        "GET /tournaments/{id}/standings.csv",
        "The standings for a spreadsheet",
        "text/csv; charset=utf-8",
        tournaments::csv,
    );
    api.add("GET /leaderboard", "Ratings over all tournaments", &[], tournaments::leaderboard);
    api
}
