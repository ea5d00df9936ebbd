//! Which matches are in memory. One that nobody asks about leaves it, and comes back when someone does.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anygame_referee::Time;
use axum::extract::ws::Utf8Bytes;
use parking_lot::Mutex;
use tokio::sync::broadcast;

use crate::error::{ApiError, ApiResult};
use crate::matches::computer::Search;
use crate::matches::live_match::LiveMatch;

pub const MAX_UNDER_WAY: usize = 1000;
/// These go on with nobody there, so they could otherwise take every place.
const MAX_OF_COMPUTERS: usize = MAX_UNDER_WAY / 2;
/// Those that are over and are being looked at count too, up to this.
const MAX_IN_MEMORY: usize = 4 * MAX_UNDER_WAY;
const IDLE_TIME_UNDER_WAY: Duration = Duration::from_secs(300);
const IDLE_TIME_OVER: Duration = Duration::from_secs(10);
/// A watcher who falls further behind than this gets the whole match anew.
const UPDATES_KEPT: usize = 64;

/// What the registry knows of a match without waiting for it.
#[derive(Clone, Copy, Default)]
pub struct Activity {
    pub used_at: Time,
    pub is_under_way: bool,
    pub has_person: bool,
    /// It was played elsewhere, as in a tournament.
    pub is_recorded: bool,
}

/// A change to a match.
#[derive(Clone)]
pub enum Update {
    /// The message for every watcher.
    Public(Utf8Bytes),
    /// The game hides information, so each watcher must look for itself.
    Private,
}

/// A match's place in memory.
pub struct Slot {
    pub id: i64,
    /// `None` until it is loaded, and again if the store refused a change to it.
    pub live: Mutex<Option<LiveMatch>>,
    pub updates: broadcast::Sender<Update>,
    /// The computer's, if it is at work.
    pub search: Mutex<Option<Search>>,
    pub activity: Mutex<Activity>,
}

#[derive(Default)]
pub struct Registry {
    slots: Mutex<HashMap<i64, Arc<Slot>>>,
}

impl Registry {
    pub fn get(&self, id: i64, now: Time) -> ApiResult<Arc<Slot>> {
        if self.slots.lock().len() >= MAX_IN_MEMORY {
            self.evict(|activity| !activity.is_under_way);
        }
        let mut slots = self.slots.lock();
        if slots.len() >= MAX_IN_MEMORY && !slots.contains_key(&id) {
            return Err(ApiError::busy(format!("{MAX_IN_MEMORY} matches are in use already")));
        }
        let slot = slots.entry(id).or_insert_with(|| {
            Arc::new(Slot {
                id,
                live: Mutex::default(),
                updates: broadcast::Sender::new(UPDATES_KEPT),
                search: Mutex::default(),
                activity: Mutex::default(),
            })
        });
        slot.activity.lock().used_at = now;
        Ok(Arc::clone(slot))
    }

    pub fn ensure_room(&self, has_person: bool) -> ApiResult<()> {
        let slots = self.slots.lock();
        let under_way =
            || slots.values().map(|slot| *slot.activity.lock()).filter(|activity| activity.is_under_way);
        if under_way().count() >= MAX_UNDER_WAY {
            Err(ApiError::busy(format!("{MAX_UNDER_WAY} matches are being played already; try again soon")))
        } else if !has_person
            && under_way().filter(|activity| !activity.has_person).count() >= MAX_OF_COMPUTERS
        {
            Err(ApiError::busy(format!(
                "computers are playing {MAX_OF_COMPUTERS} matches already; try again soon"
            )))
        } else {
            Ok(())
        }
    }

    /// A clock that runs keeps no match here: the store has its deadline.
    pub fn evict_idle(&self, now: Time) {
        self.evict(|activity| {
            now.saturating_sub(activity.used_at)
                >= if activity.is_under_way { IDLE_TIME_UNDER_WAY } else { IDLE_TIME_OVER }
        });
    }

    /// Drops the matches that nobody plays here, even if they are being watched. They never change, so nothing is missed.
    pub fn forget_recorded(&self) {
        let is_recorded = |_: &i64, slot: &mut Arc<Slot>| slot.activity.lock().is_recorded;
        let _forgotten: Vec<_> = self.slots.lock().extract_if(is_recorded).collect();
    }

    /// Spares any that a request, a watcher or the computer is holding.
    fn evict(&self, is_wanted: impl Fn(Activity) -> bool) {
        let may_go =
            |_: &i64, slot: &mut Arc<Slot>| Arc::strong_count(slot) == 1 && is_wanted(*slot.activity.lock());
        // They are freed after the lock is released.
        let _evicted: Vec<_> = self.slots.lock().extract_if(may_go).collect();
    }
}
