//! The open matches, their watchers, and the computer's turns. Matches live in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anygame::{Game, Player};
use anygame_players::PlayerSpec;
use axum::http::StatusCode;
use tokio::sync::{Notify, Semaphore, watch};

use super::error::{ApiError, ApiResult, blocking};
use super::table::{Table, View};

/// Past this many, a new match takes the place of one that is over or has been left.
const MAX_MATCHES: usize = 1000;
const LEFT_AFTER: Duration = Duration::from_secs(3600);
/// Several searches run at once, so each takes one thread and little memory.
const COMPUTER: &str = "best:threads=1,memory=256";

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct OpenMatch {
    table: Mutex<Table>,
    /// Each view is whole, so a watcher who misses one loses nothing.
    pub views: watch::Sender<View>,
    /// When it last changed, or `None` once it is over.
    active_at: Mutex<Option<Instant>>,
    changed: Notify,
}

impl OpenMatch {
    /// Changes the table and tells everyone. This may run the rules, so it blocks.
    pub fn update(&self, change: impl FnOnce(&mut Table) -> ApiResult<()>) -> ApiResult<View> {
        let mut table = lock(&self.table);
        change(&mut table)?;
        let view = table.view()?;
        self.views.send_replace(view.clone());
        *lock(&self.active_at) = (!table.is_over()).then(Instant::now);
        self.changed.notify_one();
        Ok(view)
    }
}

pub struct Tables {
    matches: Mutex<HashMap<String, Arc<OpenMatch>>>,
    searches: Arc<Semaphore>,
}

impl Default for Tables {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { matches: Mutex::default(), searches: Arc::new(Semaphore::new(cores)) }
    }
}

impl Tables {
    pub fn get(&self, id: &str) -> ApiResult<Arc<OpenMatch>> {
        let missing = || ApiError::not_found("there is no such match; matches end when the server stops");
        lock(&self.matches).get(id).cloned().ok_or_else(missing)
    }

    /// Opens a match. `game` is what its computer seats, if it has any, search on.
    pub fn open(&self, table: Table, view: View, game: Game) -> ApiResult<()> {
        let mut matches = lock(&self.matches);
        if matches.len() >= MAX_MATCHES {
            let idlest = matches.iter().map(|(id, open)| (*lock(&open.active_at), id.clone())).min();
            let Some((_, id)) =
                idlest.filter(|(active_at, _)| active_at.is_none_or(|at| at.elapsed() > LEFT_AFTER))
            else {
                return Err(ApiError(
                    StatusCode::SERVICE_UNAVAILABLE,
                    format!("{MAX_MATCHES} matches are already being played"),
                ));
            };
            if let Some(closed) = matches.remove(&id) {
                *lock(&closed.active_at) = None;
                closed.changed.notify_one();
            }
        }
        let (id, active_at) = (view.id.clone(), Mutex::new((!table.is_over()).then(Instant::now)));
        let open = Arc::new(OpenMatch {
            table: Mutex::new(table),
            views: watch::Sender::new(view),
            active_at,
            changed: Notify::new(),
        });
        matches.insert(id, Arc::clone(&open));
        tokio::spawn(play_computers(open, game, Arc::clone(&self.searches)));
        Ok(())
    }
}

/// Makes the computer's moves in a match until it is over.
async fn play_computers(open: Arc<OpenMatch>, game: Game, searches: Arc<Semaphore>) {
    while lock(&open.active_at).is_some() {
        let (table, game) = (Arc::clone(&open), game.clone());
        let Ok(Some((role, seconds, state, legal))) =
            blocking(move || Ok(lock(&table.table).computer_to_move())).await
        else {
            open.changed.notified().await;
            continue;
        };
        let (_turn, table) = (searches.acquire().await, Arc::clone(&open));
        let outcome = blocking(move || {
            // A new player for each move, so that a match that waits for a person holds no tree.
            let mut player: Box<dyn Player> =
                COMPUTER.parse::<PlayerSpec>().map_err(ApiError::refused)?.build();
            let clock = Duration::from_secs_f64(seconds);
            let choice = player.start(&game, role, crate::fresh_seed(), Instant::now() + clock);
            let choice = choice.and_then(|()| player.choose(&state, &legal, Instant::now() + clock));
            table.update(|table| {
                match choice {
                    Ok(action) => table.choose(role, action),
                    Err(error) => table.stop(format!("the computer could not move: {error}")),
                }
                Ok(())
            })
        });
        if outcome.await.is_err() {
            break;
        }
    }
}
