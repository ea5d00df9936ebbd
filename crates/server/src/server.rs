//! Puts the routes together, and serves them.

use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anygame_course::CourseError;
use anygame_store::{Store, StoreError};
use axum::Router;
use axum::routing::get;

use crate::access::{Policy, guard};
use crate::api::routes;
use crate::app::{App, CourseOptions};
use crate::error::ApiError;
use crate::{assets, connections, images};

/// Each spectator takes one, and the usual limit is 1,024.
const WANTED_DESCRIPTORS: u64 = 16_384;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);
const CLOCK_INTERVAL: Duration = Duration::from_millis(250);
const ADDRESS_INTERVAL: Duration = Duration::from_secs(5);
const PAGES: [&str; 19] = [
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
    "/join",
    "/account",
    "/course",
    "/class",
    "/class/{account}",
    "/assignments/{id}",
    "/assignments/{id}/{account}",
    "/submissions/{id}",
    "/ladder",
];

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("another `anygame serve` is using {}; stop it, or choose another folder with --data", .0.display())]
    FolderInUse(PathBuf),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Course(#[from] CourseError),
    #[error("the server stopped: {0}")]
    Stopped(#[from] std::io::Error),
}

pub struct Server {
    app: Arc<App>,
    _claim: File,
}

impl Server {
    /// Keeps other servers off the store, for as long as the file is open.
    pub fn claim(store: &Store) -> Result<File, ServerError> {
        store.claim("serve")?.ok_or_else(|| ServerError::FolderInUse(store.folder().to_owned()))
    }

    pub fn new(
        store: Arc<Store>,
        claim: File,
        policy: Policy,
        course: Option<CourseOptions>,
        warn: fn(&str),
    ) -> Result<Self, ServerError> {
        Ok(Self { app: Arc::new(App::new(store, policy, course, warn)?), _claim: claim })
    }

    /// Serves until the process is stopped.
    pub fn run(self, listener: TcpListener) -> Result<(), ServerError> {
        let _ = rlimit::increase_nofile_limit(WANTED_DESCRIPTORS);
        let router = PAGES
            .into_iter()
            .fold(Router::new(), |router, path| router.route(path, get(assets::page)))
            .route("/static/{*path}", get(assets::file))
            .route("/frame/board", get(assets::frame))
            .route("/library/{folder}/{*file}", get(images::image))
            .merge(routes::router())
            .fallback(async || ApiError::not_found("there is nothing at this address"))
            .layer(axum::middleware::from_fn_with_state(Arc::clone(&self.app.access), guard))
            .with_state(Arc::clone(&self.app));
        listener.set_nonblocking(true)?;
        // Terms are followed by recursion, as deep as the longest list.
        let runtime =
            tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(16 << 20).build()?;
        // What goes wrong in these, the next request that writes reports.
        runtime.spawn(repeat(CLOCK_INTERVAL, Arc::clone(&self.app), |app| drop(app.matches.keep_time())));
        runtime.spawn(repeat(CHECKPOINT_INTERVAL, Arc::clone(&self.app), |app| drop(app.store.checkpoint())));
        runtime.spawn(repeat(ADDRESS_INTERVAL, Arc::clone(&self.app), App::forget_idle_clients));
        runtime.block_on(async {
            connections::serve(tokio::net::TcpListener::from_std(listener)?, router, connections::HEAD_TIME)
                .await;
            Ok(())
        })
    }
}

async fn repeat(interval: Duration, app: Arc<App>, chore: fn(&App)) {
    loop {
        tokio::time::sleep(interval).await;
        let app = Arc::clone(&app);
        let _ = tokio::task::spawn_blocking(move || chore(&app)).await;
    }
}
