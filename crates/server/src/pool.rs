//! Bounds the requests that run a rulesheet for long: checks, playtests and queries.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::error::{ApiError, ApiResult};

const MAX_WAITING: usize = 32;

pub struct Pool {
    cores: Arc<Semaphore>,
    waiting: Semaphore,
    max_waiting: usize,
}

impl Pool {
    pub fn new(cores: usize) -> Self {
        Self::with_queue(cores, MAX_WAITING)
    }

    pub fn with_queue(cores: usize, max_waiting: usize) -> Self {
        Self { cores: Arc::new(Semaphore::new(cores)), waiting: Semaphore::new(max_waiting), max_waiting }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let busy =
            || ApiError::busy(format!("{} requests are waiting already; try again soon", self.max_waiting));
        let place = self.waiting.try_acquire().map_err(|_| busy())?;
        let core = Arc::clone(&self.cores).acquire_owned().await.map_err(|_| busy())?;
        drop(place);
        blocking(move || {
            let _core = core;
            work()
        })
        .await
    }
}

/// Runs work that may block, such as reading the store, off the threads that serve requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> ApiResult<T> + Send + 'static,
) -> ApiResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| ApiError::crashed())?
}
