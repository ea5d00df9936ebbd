//! Bounds the work that takes a core for long: searches, checks and playtests.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::error::{ApiError, ApiResult};

const MAX_WAITING_REQUESTS: usize = 32;

pub struct Pool {
    cores: Arc<Semaphore>,
    /// So that computers' moves, however many are due, leave every other turn to requests.
    computers: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for Pool {
    fn default() -> Self {
        // Two at least, so that a playtest does not hold up every match.
        let [cores, computers] = [(); 2].map(|()| Arc::new(Semaphore::new(crate::cores().max(2))));
        Self { cores, computers, waiting: Semaphore::new(MAX_WAITING_REQUESTS) }
    }
}

impl Pool {
    pub async fn turn_for_request(&self) -> ApiResult<OwnedSemaphorePermit> {
        let busy =
            || ApiError::busy(format!("{MAX_WAITING_REQUESTS} searches are waiting already; try again soon"));
        let _place = self.waiting.try_acquire().map_err(|_| busy())?;
        Arc::clone(&self.cores).acquire_owned().await.map_err(|_| busy())
    }

    /// A match waits for at most one, and matches have a limit of their own.
    pub async fn turn_for_computer(&self) -> Option<[OwnedSemaphorePermit; 2]> {
        Some([
            Arc::clone(&self.computers).acquire_owned().await.ok()?,
            Arc::clone(&self.cores).acquire_owned().await.ok()?,
        ])
    }
}
