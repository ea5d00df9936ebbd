//! The matches that are in memory. Each change goes to the store first, and then to those who watch.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anygame_store::Change;
use axum::extract::ws::Utf8Bytes;
use tokio::sync::broadcast;

use super::error::{ApiError, ApiResult, blocking};
use super::table::Table;
use super::view::View;
use super::{App, computer, lock};

pub const MAX_OPEN: usize = 1000;
/// Those that are over and are being looked at count too, up to this.
const MAX_IN_MEMORY: usize = 4 * MAX_OPEN;
/// A match that nobody has asked about for this long leaves memory, and comes back when someone does.
const IDLE_TIMES: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(300)];
/// A watcher who falls further behind than this gets the whole match anew.
const UPDATES_KEPT: usize = 64;

pub struct OpenMatch {
    id: i64,
    /// `None` until it is loaded, and again if the store refused a change to it.
    table: Mutex<Option<Table>>,
    pub updates: broadcast::Sender<Utf8Bytes>,
    pub has_computer_at_work: AtomicBool,
    is_under_way: AtomicBool,
    used_at: Mutex<Instant>,
}

#[derive(Default)]
pub struct Tables(Mutex<HashMap<i64, Arc<OpenMatch>>>);

impl Tables {
    pub fn get(&self, id: &str) -> ApiResult<Arc<OpenMatch>> {
        let (id, mut matches) = (id.parse().map_err(|_| no_such_match())?, lock(&self.0));
        if matches.len() >= MAX_IN_MEMORY && !matches.contains_key(&id) {
            matches
                .retain(|_, open| Arc::strong_count(open) > 1 || open.is_under_way.load(Ordering::Relaxed));
            if matches.len() >= MAX_IN_MEMORY {
                return Err(ApiError::busy(format!("{MAX_IN_MEMORY} matches are in use already")));
            }
        }
        let open = matches.entry(id).or_insert_with(|| {
            let (table, has_computer_at_work, is_under_way) = Default::default();
            Arc::new(OpenMatch {
                id,
                table,
                updates: broadcast::Sender::new(UPDATES_KEPT),
                has_computer_at_work,
                is_under_way,
                used_at: Mutex::new(Instant::now()),
            })
        });
        *lock(&open.used_at) = Instant::now();
        Ok(Arc::clone(open))
    }

    pub fn ensure_room(&self) -> ApiResult<()> {
        let count = lock(&self.0).values().filter(|open| open.is_under_way.load(Ordering::Relaxed)).count();
        if count < MAX_OPEN {
            Ok(())
        } else {
            Err(ApiError::busy(format!("{MAX_OPEN} matches are being played already; try again soon")))
        }
    }
}

fn no_such_match() -> ApiError {
    ApiError::not_found("there is no such match")
}

impl OpenMatch {
    /// Lends the table, for anything but a change. It may run the rules, so it blocks.
    pub fn with<T>(
        self: &Arc<Self>,
        app: &Arc<App>,
        look: impl FnOnce(&mut Table) -> ApiResult<T>,
    ) -> ApiResult<T> {
        let mut slot = lock(&self.table);
        let table = self.loaded(app, &mut slot)?;
        let answer = look(table);
        computer::wake(app, self, table);
        answer
    }

    fn loaded<'a>(&self, app: &App, slot: &'a mut Option<Table>) -> ApiResult<&'a mut Table> {
        if slot.is_none() {
            let (row, transcript) = app.store.load_match(self.id)?.ok_or_else(no_such_match)?;
            let edition = app.edition(&format!("@{}", row.version))?;
            self.is_under_way.store(row.verdict.is_none(), Ordering::Relaxed);
            *slot = Some(Table::new(row, transcript, edition)?);
        }
        slot.as_mut().ok_or_else(no_such_match)
    }

    /// `change` must leave the table as it was if it fails.
    pub fn update(
        self: &Arc<Self>,
        app: &Arc<App>,
        change: impl FnOnce(&mut Table) -> ApiResult<()>,
    ) -> ApiResult<View> {
        let mut slot = lock(&self.table);
        self.loaded(app, &mut slot)?;
        // Out of its slot until the store has the change, so that no failure leaves the two at odds.
        let mut table = slot.take().ok_or_else(no_such_match)?;
        let (move_count, step) = (table.moves.len(), table.step());
        if let Err(refusal) = change(&mut table) {
            *slot = Some(table);
            return Err(refusal);
        }
        let from_step = table.taken_back_from.take();
        let kept =
            from_step.map_or(move_count, |step| table.moves.partition_point(|played| played.step < step));
        app.store.change_match(
            self.id,
            &Change { from_step, moves: &table.moves[kept..], verdict: table.row.verdict.as_ref() },
        )?;
        table.revision = anygame_store::now().max(table.revision + 1);
        self.is_under_way.store(table.row.verdict.is_none(), Ordering::Relaxed);
        let (table, history_start) = (slot.insert(table), from_step.unwrap_or(step));
        let view = table.view()?;
        if self.updates.receiver_count() > 0 {
            let _ = self.updates.send(message(&View {
                history_start,
                history: view.history[history_start..].to_vec(),
                ..view.clone()
            }));
        }
        computer::wake(app, self, table);
        Ok(view)
    }
}

pub fn message(view: &View) -> Utf8Bytes {
    serde_json::to_string(view).unwrap_or_default().into()
}

/// Ends the matches whose clocks have run out, and drops idle ones from memory.
pub async fn keep_time(app: Arc<App>) {
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        let mut flagged = Vec::new();
        lock(&app.tables.0).retain(|_, open| {
            let (mut has_clock, is_under_way) = (false, open.is_under_way.load(Ordering::Relaxed));
            if let Ok(slot) = open.table.try_lock()
                && let Some(table) = slot.as_ref().filter(|table| is_under_way && table.row.clock.is_some())
            {
                has_clock = table.step() > 1;
                flagged.extend(table.out_of_time().map(|_| Arc::clone(open)));
            }
            has_clock
                || Arc::strong_count(open) > 1
                || lock(&open.used_at).elapsed() < IDLE_TIMES[usize::from(is_under_way)]
        });
        for open in flagged {
            let app = Arc::clone(&app);
            let _ = blocking(move || {
                open.update(&app, |table| {
                    table.call_time().then_some(()).ok_or_else(|| ApiError::conflict("there is time left"))
                })
            })
            .await;
        }
    }
}
