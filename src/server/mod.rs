//! The web app and its JSON API.

mod api;
mod assets;
mod error;
mod guard;
mod images;
mod shelf;
mod table;
mod tables;

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};

use shelf::Shelf;
use tables::Tables;

const MAX_BODY_BYTES: usize = 64 << 10;

struct App {
    shelf: Shelf,
    tables: Tables,
    address: SocketAddr,
}

pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

impl Server {
    pub fn bind(address: SocketAddr, data: Option<&Path>) -> Result<Self, String> {
        let shelf = Shelf::open(data)?;
        let cannot_listen = |error: std::io::Error| match error.kind() {
            std::io::ErrorKind::AddrInUse => {
                format!("port {} is in use; choose another with --port", address.port())
            }
            _ => format!("cannot listen on {address}: {error}"),
        };
        let listener = TcpListener::bind(address).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        Ok(Self { listener, app: Arc::new(App { shelf, tables: Tables::default(), address }) })
    }

    pub fn address(&self) -> SocketAddr {
        self.app.address
    }

    /// Serves until the process is stopped.
    pub fn run(self) -> Result<(), String> {
        let router = Router::new()
            .route("/", get(assets::page))
            .route("/games/{name}", get(assets::page))
            .route("/matches/{id}", get(assets::page))
            .route("/static/{*path}", get(assets::file))
            .route("/frame/{name}", get(assets::frame))
            .route("/library/{folder}/{file}", get(images::image))
            .route("/api/games", get(api::games))
            .route("/api/games/{name}", get(api::game))
            .route("/api/matches", post(api::create_match))
            .route("/api/matches/{id}", get(api::view_match))
            .route("/api/matches/{id}/moves", post(api::make_move))
            .route("/api/matches/{id}/live", get(api::follow_match))
            .fallback(async || error::ApiError::not_found("there is nothing at this address"))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(axum::middleware::from_fn_with_state(Arc::clone(&self.app), guard::guard))
            .with_state(self.app);
        let serve = async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await };
        tokio::runtime::Runtime::new()
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|error| format!("the server stopped: {error}"))
    }
}
