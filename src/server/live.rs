//! Following a match over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::response::Response;
use tokio::sync::Semaphore;
use tokio::sync::broadcast::Receiver;

use super::App;
use super::error::{ApiError, ApiResult, blocking};
use super::tables::{OpenMatch, message};

const MAX_WATCHERS: usize = 10_000;
/// A ping this often keeps proxies from closing the line, and a watcher that takes nothing for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(30);

static PLACES: Semaphore = Semaphore::const_new(MAX_WATCHERS);

/// The whole match, and the changes from just that moment on.
async fn subscribe(app: &Arc<App>, open: &Arc<OpenMatch>) -> ApiResult<(Utf8Bytes, Receiver<Utf8Bytes>)> {
    let (app, open) = (Arc::clone(app), Arc::clone(open));
    blocking(move || open.with(&app, |table| Ok((message(&table.view()?), open.updates.subscribe())))).await
}

pub async fn follow(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    upgrade: WebSocketUpgrade,
) -> ApiResult<Response> {
    let place = PLACES
        .try_acquire()
        .map_err(|_| ApiError::busy(format!("{MAX_WATCHERS} people are watching already")))?;
    let open = app.tables.get(&id)?;
    let start = subscribe(&app, &open).await?;
    Ok(upgrade.max_message_size(1024).read_buffer_size(1024).on_upgrade(async move |socket| {
        relay(socket, &app, &open, start).await;
        drop(place);
    }))
}

async fn relay(
    mut socket: WebSocket,
    app: &Arc<App>,
    open: &Arc<OpenMatch>,
    (whole, mut updates): (Utf8Bytes, Receiver<Utf8Bytes>),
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
                    (whole, updates) = subscribe(app, open).await.ok()?;
                    whole
                }
            })),
            incoming = socket.recv() => incoming?.map(|_| None).ok()?,
            () = tokio::time::sleep(PATIENCE) => Some(Message::Ping(Default::default())),
        };
    }
}
