//! Following a match over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use tokio::sync::Semaphore;
use tokio::sync::broadcast::Receiver;

use crate::api::matches::MatchPath;
use crate::app::App;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Path, Services};
use crate::matches::registry::Slot;
use crate::matches::service::message;
use crate::pool::blocking;

const MAX_WATCHERS: usize = 10_000;
/// A ping this often keeps proxies from closing the line, and a watcher that takes nothing for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(30);

static PLACES: Semaphore = Semaphore::const_new(MAX_WATCHERS);

/// The whole match, and the changes from just that moment on.
struct Subscription {
    whole: Utf8Bytes,
    updates: Receiver<Utf8Bytes>,
}

async fn subscribe(app: &Arc<App>, slot: &Arc<Slot>) -> ApiResult<Subscription> {
    let (app, slot) = (Arc::clone(app), Arc::clone(slot));
    blocking(move || {
        app.matches.read(slot.id, |live, now| {
            Ok(Subscription { whole: message(&live.show(now)?), updates: slot.updates.subscribe() })
        })
    })
    .await
}

pub async fn follow(
    State(app): Services,
    Path(MatchPath { id }): Path<MatchPath>,
    upgrade: WebSocketUpgrade,
) -> ApiResult<Response> {
    let place = PLACES
        .try_acquire()
        .map_err(|_| ApiError::busy(format!("{MAX_WATCHERS} people are watching already")))?;
    // Holding it keeps the match in memory.
    let slot = app.matches.slot(id)?;
    let start = subscribe(&app, &slot).await?;
    Ok(upgrade.max_message_size(1024).read_buffer_size(1024).on_upgrade(async move |socket| {
        relay(socket, &app, &slot, start).await;
        drop(place);
    }))
}

async fn relay(
    mut socket: WebSocket,
    app: &Arc<App>,
    slot: &Arc<Slot>,
    Subscription { whole, mut updates }: Subscription,
) -> Option<()> {
    let mut outgoing = Some(Message::Text(whole));
    loop {
        if let Some(message) = outgoing {
            tokio::time::timeout(PATIENCE, socket.send(message)).await.ok()?.ok()?;
        }
        outgoing = tokio::select! {
            update = updates.recv() => Some(Message::Text(match update {
                Ok(update) => update,
                Err(_) => {
                    let whole;
                    Subscription { whole, updates } = subscribe(app, slot).await.ok()?;
                    whole
                }
            })),
            incoming = socket.recv() => incoming?.map(|_| None).ok()?,
            () = tokio::time::sleep(PATIENCE) => Some(Message::Ping(Default::default())),
        };
    }
}
