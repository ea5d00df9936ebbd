//! The web app and its JSON API.

mod api;
mod assets;
mod computer;
mod error;
mod guard;
mod images;
mod live;
mod pool;
mod routes;
mod shelf;
mod table;
mod tables;
mod view;

use std::fs::File;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use anygame_store::Store;
use axum::Router;
use axum::routing::get;
use axum::serve::ListenerExt;

pub use guard::{Policy, secret};

use crate::catalog::Catalog;

/// Each spectator takes one, and the usual limit is 1,024.
const WANTED_DESCRIPTORS: u64 = 16_384;
const CHECKPOINT_INTERVAL: std::time::Duration = std::time::Duration::from_secs(1);
const PAGES: [&str; 10] = [
    "/",
    "/games/{name}",
    "/matches",
    "/matches/{id}",
    "/matches/{id}/replay",
    "/editor",
    "/editor/{name}",
    "/tournaments",
    "/tournaments/{id}",
    "/leaderboard",
];

struct App {
    store: Arc<Store>,
    catalog: Catalog,
    shelf: shelf::Shelf,
    tables: tables::Tables,
    pool: pool::Pool,
    guard: guard::Guard,
    tournaments: api::Tournaments,
}

pub struct Server {
    app: Arc<App>,
    _claim: File,
}

impl Server {
    pub fn new(store: Arc<Store>, policy: Policy) -> Result<Self, String> {
        let taken = || {
            format!(
                "another `anygame serve` is using {}; stop it, or choose another folder with --data",
                store.folder().display()
            )
        };
        let claim = store.claim("serve")?.ok_or_else(taken)?;
        let (shelf, tables, pool, tournaments) = Default::default();
        let app = App {
            catalog: Catalog::of(&store),
            store,
            shelf,
            tables,
            pool,
            guard: guard::Guard::new(policy),
            tournaments,
        };
        Ok(Self { app: Arc::new(app), _claim: claim })
    }

    /// Serves until the process is stopped.
    pub fn run(self, listener: TcpListener) -> Result<(), String> {
        let _ = rlimit::increase_nofile_limit(WANTED_DESCRIPTORS);
        let router = PAGES
            .into_iter()
            .fold(Router::new(), |router, path| router.route(path, get(assets::page)))
            .route("/static/{*path}", get(assets::file))
            .route("/frame/board", get(assets::frame))
            .route("/library/{folder}/{file}", get(images::image))
            .route("/api/matches/{id}/live", get(live::follow))
            .merge(api::routes().into_router())
            .fallback(async || error::ApiError::not_found("there is nothing at this address"))
            .layer(axum::middleware::from_fn_with_state(Arc::clone(&self.app), guard::guard))
            .with_state(Arc::clone(&self.app));
        let serve = async {
            tokio::spawn(tables::keep_time(Arc::clone(&self.app)));
            let store = Arc::clone(&self.app.store);
            std::thread::spawn(move || {
                loop {
                    std::thread::sleep(CHECKPOINT_INTERVAL);
                    // What goes wrong here, the next write reports.
                    let _ = store.checkpoint();
                }
            });
            listener.set_nonblocking(true)?;
            let listener =
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
            axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).await
        };
        // Terms are followed by recursion, as deep as the longest list.
        let runtime =
            tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(16 << 20).build();
        runtime
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|error| format!("the server stopped: {error}"))
    }
}

/// A request that panicked has left nothing half done in the store, so the others carry on.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
