//! The JSON API. `docs/web.md` lists its routes.

use std::sync::Arc;

use anygame::Match;
use anygame_arena::trace::{self, ByRole};
use anygame_rules::Dialect;
use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Deserialize;
use serde_json::{Value, json};

use super::App;
use super::error::{ApiError, ApiResult, blocking};
use super::shelf::Entry;
use super::table::{Seat, Table, View};

const COMPUTER_SECONDS: std::ops::RangeInclusive<f64> = 0.01..=60.0;

type Shared = State<Arc<App>>;
type Body<T> = Result<Json<T>, JsonRejection>;

pub async fn games(State(app): Shared) -> Json<Value> {
    Json(json!({ "games": app.shelf.all().map(|entry| entry.files.summary()).collect::<Vec<_>>() }))
}

pub async fn game(State(app): Shared, Path(name): Path<String>) -> ApiResult<Json<Value>> {
    let entry = app.shelf.get(&name)?;
    blocking(move || {
        let files = &entry.files;
        let mut about = files.summary();
        about["description_html"] = json!(to_html(&files.description.markdown));
        about["rulesheet"] = json!(files.rulesheet);
        about["stylesheet"] = json!(files.stylesheet);
        about["author"] = json!(files.description.field("author"));
        about["licence"] = json!(files.description.field("licence").or(files.description.field("license")));
        // A broken game still has a page, which says what is wrong.
        match opening(&entry) {
            Ok(opening) => about["opening"] = opening,
            Err(error) => about["fault"] = json!(error.1),
        }
        Ok(Json(about))
    })
    .await
}

fn opening(entry: &Entry) -> ApiResult<Value> {
    let game = entry.game()?;
    let mut record = Match::new(game)?;
    let line = trace::line(&mut record, 0, 0)?;
    let names = |is_chance| {
        game.roles()
            .filter(|&role| game.is_chance(role) == is_chance)
            .map(|role| game.role_name(role))
            .collect::<Vec<_>>()
    };
    Ok(json!({
        "dialect": if game.rules().dialect() == Dialect::Kif { "kif" } else { "epilog" },
        "roles": names(false),
        "state": record.machine().initial_facts(),
        "goals": line.goals,
        "legal": line.legal,
    }))
}

/// Markdown as HTML in which the author's own markup stays text, and links lead only to the web.
fn to_html(markdown: &str) -> String {
    let mut is_link_kept = false;
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Some(Event::Text(markup)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            is_link_kept = dest_url.starts_with("https://") || dest_url.starts_with("http://");
            is_link_kept.then_some(event)
        }
        Event::End(TagEnd::Link) => is_link_kept.then_some(event),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewMatch {
    game: String,
    seats: ByRole<Seat>,
}

pub async fn create_match(State(app): Shared, body: Body<NewMatch>) -> ApiResult<(StatusCode, Json<Value>)> {
    let Json(request) = body?;
    let entry = app.shelf.get(&request.game)?;
    blocking(move || {
        let game = entry.game()?;
        if let Some((stranger, _)) =
            request.seats.0.iter().find(|(name, _)| game.roles().all(|role| game.role_name(role) != *name))
        {
            return Err(ApiError::refused(format!("the game has no role called `{stranger}`")));
        }
        let seat = |role| match request.seats.get(&game.role_name(role)) {
            _ if game.is_chance(role) => Ok(Seat::Chance),
            None => {
                Err(ApiError::refused(format!("`seats` has nothing for the role `{}`", game.role_name(role))))
            }
            Some(Seat::Computer { seconds }) if !COMPUTER_SECONDS.contains(seconds) => {
                Err(ApiError::refused(format!(
                    "`seconds` must be from {} to {}",
                    COMPUTER_SECONDS.start(),
                    COMPUTER_SECONDS.end()
                )))
            }
            Some(&seat) => Ok(seat),
        };
        let seats = game.roles().map(seat).collect::<ApiResult<Vec<_>>>()?;
        let searched = if seats.iter().any(|seat| matches!(seat, Seat::Computer { .. })) {
            entry.grounded()?
        } else {
            game
        };
        let mut table = Table::new(&entry.files.name, game, seats)?;
        let view = table.view()?;
        let created = json!({ "match": view, "keys": table.keys() });
        app.tables.open(table, view, searched.clone())?;
        Ok((StatusCode::CREATED, Json(created)))
    })
    .await
}

pub async fn view_match(State(app): Shared, Path(id): Path<String>) -> ApiResult<Json<View>> {
    Ok(Json(app.tables.get(&id)?.views.borrow().clone()))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewMove {
    key: String,
    step: usize,
    #[serde(rename = "move")]
    action: String,
}

pub async fn make_move(
    State(app): Shared,
    Path(id): Path<String>,
    body: Body<NewMove>,
) -> ApiResult<Json<View>> {
    let (open, Json(request)) = (app.tables.get(&id)?, body?);
    blocking(move || open.update(|table| table.submit(&request.key, request.step, &request.action)).map(Json))
        .await
}

/// Sends the match's view at once, and again at each change.
pub async fn follow_match(
    State(app): Shared,
    Path(id): Path<String>,
    upgrade: WebSocketUpgrade,
) -> ApiResult<Response> {
    let mut views = app.tables.get(&id)?.views.subscribe();
    views.mark_changed();
    Ok(upgrade.max_message_size(1024).on_upgrade(async move |mut socket| {
        loop {
            tokio::select! {
                changed = views.changed() => {
                    let text = json!(*views.borrow_and_update()).to_string();
                    if changed.is_err() || socket.send(Message::text(text)).await.is_err() {
                        break;
                    }
                }
                message = socket.recv() => if !matches!(message, Some(Ok(_))) { break },
            }
        }
    }))
}
