//! What a student may do to games. Whoever first saved a game owns it.

use anygame_store::GameTexts;
use axum::http::StatusCode;

use crate::app::App;
use crate::caller::Caller;
use crate::error::{ApiError, ApiResult};
use crate::games::GameVersion;

/// For all versions of all of a student's games.
const MAX_MEGABYTES: i64 = 20;

/// A student may change a game of their own, or take a name that no game has.
pub fn ensure_may_change(app: &App, caller: &Caller, name: &str) -> ApiResult<()> {
    let is_allowed = caller.is_operator()
        || match app.store.authorships(name)?.last() {
            Some(first) => first.author.is_some() && first.author == caller.account_id(),
            None => matches!(app.games.catalog.named(name), Ok(None)),
        };
    is_allowed.then_some(()).ok_or_else(|| {
        ApiError::forbidden(format!("`{name}` is somebody else's game; save yours under another name"))
    })
}

pub fn ensure_room(app: &App, caller: &Caller) -> ApiResult<()> {
    match caller.account_id().filter(|_| !caller.is_operator()) {
        Some(student) if app.store.bytes_of_games_by(student)? > MAX_MEGABYTES << 20 => Err(ApiError::new(
            StatusCode::TOO_MANY_REQUESTS,
            format!("the games that you have stored take more than your {MAX_MEGABYTES} MB"),
        )),
        _ => Ok(()),
    }
}

pub fn save(app: &App, caller: &Caller, texts: &GameTexts) -> ApiResult<()> {
    ensure_may_change(app, caller, &texts.name)?;
    ensure_room(app, caller)?;
    Ok(app.store.save_game(texts, caller.account_id())?)
}

/// A match keeps its game's texts, so a draft that is played counts against its author's room.
pub fn charge_for_draft(app: &App, caller: &Caller, reference: &str, version: &GameVersion) -> ApiResult<()> {
    if reference == version.draft_id && app.has_accounts() && !caller.is_operator() {
        let author = caller.member()?.id;
        ensure_room(app, caller)?;
        app.store.keep_texts_of(&version.texts, Some(author))?;
    }
    Ok(())
}
