//! Following a match over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use anygame_referee::ByRole;
use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde::Deserialize;
use tokio::sync::Semaphore;
use tokio::sync::broadcast::Receiver;

use crate::api::matches::MatchPath;
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Path, Services};
use crate::matches::registry::{Slot, Update};
use crate::matches::service::message;
use crate::matches::view::MatchView;
use crate::permits::MatchViewer;
use crate::pool::blocking;

const MAX_WATCHERS: usize = 10_000;
/// A ping this often keeps proxies from closing the line, and a watcher that takes nothing for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(30);

static PLACES: Semaphore = Semaphore::const_new(MAX_WATCHERS);

/// The whole match, and the changes from just that moment on.
struct Subscription {
    whole: Utf8Bytes,
    /// If the game hides information, the same without what time alone changes.
    gist: Option<Utf8Bytes>,
    updates: Receiver<Update>,
}

/// What a watcher may send, to see the match from a seat or as a spectator again.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    key: Option<String>,
}

async fn subscribe(app: &Arc<App>, slot: &Arc<Slot>, key: Option<String>) -> ApiResult<Subscription> {
    let (app, slot) = (Arc::clone(app), Arc::clone(slot));
    blocking(move || {
        app.matches.read(slot.id, |live, now| {
            let view = live.show_to(live.viewer_of(key.as_deref())?, false, now)?;
            let whole = message(&view);
            let gist = view.hidden.then(|| {
                message(&MatchView { revision: 0, times: ByRole::new(), engine_note: None, ..view })
            });
            Ok(Subscription { whole, gist, updates: slot.updates.subscribe() })
        })
    })
    .await
}

pub async fn follow(
    State(app): Services,
    _: MatchViewer,
    Path(MatchPath { id }): Path<MatchPath>,
    upgrade: WebSocketUpgrade,
) -> ApiResult<Response> {
    let place = PLACES
        .try_acquire()
        .map_err(|_| ApiError::busy(format!("{MAX_WATCHERS} people are watching already")))?;
    // Holding it keeps the match in memory.
    let slot = app.matches.slot(id)?;
    let start = subscribe(&app, &slot, None).await?;
    Ok(upgrade.max_message_size(1024).read_buffer_size(1024).on_upgrade(async move |socket| {
        relay(socket, &app, &slot, start).await;
        drop(place);
    }))
}

async fn relay(
    mut socket: WebSocket,
    app: &Arc<App>,
    slot: &Arc<Slot>,
    mut seen: Subscription,
) -> Option<()> {
    let mut outgoing = Some(Message::Text(seen.whole.clone()));
    let mut key = None;
    // On a fixed beat, since a ping that comes late would tell of a hidden move.
    let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PATIENCE, PATIENCE);
    loop {
        if let Some(message) = outgoing {
            tokio::time::timeout(PATIENCE, socket.send(message)).await.ok()?.ok()?;
        }
        outgoing = tokio::select! {
            update = seen.updates.recv() => match update {
                Ok(Update::Public(message)) => Some(Message::Text(message)),
                _ => {
                    let before = std::mem::replace(&mut seen, subscribe(app, slot, key.clone()).await.ok()?);
                    // A message without news would tell that something has happened.
                    (seen.gist.is_none() || seen.gist != before.gist).then(|| Message::Text(seen.whole.clone()))
                }
            },
            incoming = socket.recv() => match incoming?.ok()?.to_text().map(serde_json::from_str) {
                Ok(Ok(Switch { key: new })) => {
                    key = new;
                    seen = subscribe(app, slot, key.clone()).await.ok()?;
                    Some(Message::Text(seen.whole.clone()))
                }
                _ => None,
            },
            _ = pings.tick() => Some(Message::Ping(Default::default())),
        };
    }
}
