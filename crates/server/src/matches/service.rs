//! Runs the server's matches. Each change goes to the store first, and then to those who watch.

use std::sync::Arc;
use std::time::Duration;

use anygame_referee::transcript::Transcript;
use anygame_referee::{Event, Secret, Time, Viewer, salted};
use anygame_store::{Audience, Clock, KeyHash, MatchRow, Occupant, Seat, Store, StoredMatch};
use axum::extract::ws::Utf8Bytes;

use crate::error::{ApiError, ApiResult};
use crate::games::{GameVersion, Games};
use crate::matches::computer::{DueMove, Search, Task};
use crate::matches::idle::IdleWork;
use crate::matches::live_match::LiveMatch;
use crate::matches::program::{ProgramTask, Programs};
use crate::matches::registry::{Registry, Slot, Update};
use crate::matches::seating::{has_person, has_program, shifted};
use crate::matches::view::{MatchView, withholds_seeds};
use crate::pool::blocking;
use crate::scheduler::{Lease, Priority, Scheduler};

const RETRY_DELAY: Duration = Duration::from_secs(2);

pub type TimeSource = Box<dyn Fn() -> Time + Send + Sync>;

pub struct NewMatch {
    pub version: Arc<GameVersion>,
    pub seats: Vec<Seat>,
    pub creator_key: Option<KeyHash>,
    /// An account.
    pub owner: Option<i64>,
    pub clock: Option<Clock>,
    /// The moves to begin with.
    pub opening: Option<Transcript>,
}

/// Its methods run the rules and wait for the disk, so they block.
pub struct Matches {
    store: Arc<Store>,
    games: Arc<Games>,
    scheduler: Arc<Scheduler>,
    idle: Arc<IdleWork>,
    programs: Arc<Programs>,
    registry: Registry,
    /// Gives the time since 1970.
    now: TimeSource,
    started: Time,
}

pub fn message(view: &MatchView) -> Utf8Bytes {
    serde_json::to_string(view).unwrap_or_default().into()
}

impl Matches {
    pub fn new(
        store: &Arc<Store>,
        games: &Arc<Games>,
        scheduler: &Arc<Scheduler>,
        programs: Programs,
        now: TimeSource,
    ) -> Self {
        Self {
            store: Arc::clone(store),
            games: Arc::clone(games),
            scheduler: Arc::clone(scheduler),
            idle: Arc::new(IdleWork::new(scheduler)),
            programs: Arc::new(programs),
            registry: Registry::default(),
            started: now(),
            now,
        }
    }

    pub fn slot(&self, id: i64) -> ApiResult<Arc<Slot>> {
        self.registry.get(id, (self.now)())
    }

    /// Gives its id.
    pub fn create(&self, new: NewMatch, rematch_of: Option<&MatchRow>) -> ApiResult<i64> {
        self.registry.ensure_room(has_person(&new.seats))?;
        if new.seats.iter().any(|seat| matches!(seat.occupant, Occupant::Computer { .. })) {
            self.games.for_search(&new.version)?;
        }
        let now = (self.now)();
        let row = MatchRow {
            game: new.version.texts.name.clone(),
            version: self.games.stored_id(&new.version)?,
            // As many bits as JSON keeps.
            seed: Secret::fresh()?.0.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes) >> 11),
            secret: Some(Secret::fresh()?),
            owner: new.owner,
            audience: if has_program(&new.seats) { Audience::Private } else { Audience::Public },
            seats: new.seats,
            creator_key: new.creator_key,
            clock: new.clock,
            created: now.as_millis() as i64,
            series: rematch_of.map(|row| row.series.unwrap_or(row.id)),
            ..MatchRow::default()
        };
        let salt = salted(new.version.game()?, row.seed, row.secret).salt();
        let transcript = new.opening.unwrap_or(Transcript { salt, ..Transcript::default() });
        let mut live = LiveMatch::restore(StoredMatch { row, transcript }, new.version, now, now)?;
        live.apply(Event::Tick, now)?;
        Ok(self.store.add_live_match(&live.into_stored(), rematch_of.map(|row| row.id))?)
    }

    /// Starts the next match of a series, unless somebody has.
    pub fn rematch(&self, live: &mut LiveMatch) -> ApiResult<()> {
        if live.row.verdict.is_none() {
            return Err(ApiError::conflict("the match is not over"));
        } else if live.row.rematch.is_none() {
            let new = NewMatch {
                version: Arc::clone(&live.version),
                seats: shifted(&live.row.seats),
                creator_key: live.row.creator_key.clone(),
                owner: live.row.owner,
                clock: live.row.clock,
                opening: None,
            };
            live.row.rematch = Some(self.create(new, Some(&live.row))?);
            live.has_news = true;
        }
        Ok(())
    }

    /// Lends a match as it now stands. No change comes between `look` and the next update of its slot.
    pub fn read<T>(
        self: &Arc<Self>,
        id: i64,
        look: impl FnOnce(&mut LiveMatch, Time) -> ApiResult<T>,
    ) -> ApiResult<T> {
        self.with(&self.slot(id)?, |_, _| Ok(()), look)
    }

    /// Changes a match, and shows it to the seat with this key, or else to a spectator.
    pub fn update(
        self: &Arc<Self>,
        id: i64,
        key: Option<&str>,
        change: impl FnOnce(&mut LiveMatch, Time) -> ApiResult<()>,
    ) -> ApiResult<MatchView> {
        self.with(&self.slot(id)?, change, |live, now| live.show_to(live.viewer_of(key)?, false, now))
    }

    /// Ends the matches whose clocks have run out, and drops idle ones from memory.
    pub fn keep_time(self: &Arc<Self>) -> ApiResult<()> {
        let now = (self.now)();
        self.registry.evict_idle(now);
        self.programs.dismiss(None);
        for id in self.store.matches_due(now.as_millis() as i64)? {
            // One that cannot be ended now is still due next time.
            let _ = self.read(id, |_, _| Ok(()));
        }
        Ok(())
    }

    /// For when matches have been deleted, whose ids the store may give out again.
    pub fn forget_recorded(&self) {
        self.registry.forget_recorded();
    }

    fn with<T>(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        change: impl FnOnce(&mut LiveMatch, Time) -> ApiResult<()>,
        look: impl FnOnce(&mut LiveMatch, Time) -> ApiResult<T>,
    ) -> ApiResult<T> {
        let mut place = slot.live.lock();
        let now = (self.now)();
        // It is out of its slot until the store has the change. After a failure it is loaded anew,
        // so the two cannot differ.
        let mut live = place.take().map_or_else(|| self.load(slot.id, now), Ok)?;
        let step = live.view(Viewer::Spectator).step();
        let changed = live.apply(Event::Tick, now).and_then(|()| change(&mut live, now));
        let first_new_step = self.save(&mut live, step, now)?;
        let live = place.insert(live);
        self.publish(slot, live, first_new_step, now)?;
        changed.and_then(|()| look(live, now))
    }

    fn load(&self, id: i64, now: Time) -> ApiResult<LiveMatch> {
        let stored =
            self.store.load_match(id)?.ok_or_else(|| ApiError::not_found("there is no such match"))?;
        let version = self.games.find(&format!("@{}", stored.row.version))?;
        // Nobody is charged for the time in which the server was down.
        let marked = stored.row.clock_marks.map(|marks| Duration::from_millis(marks.step_began as u64));
        let withholds =
            stored.row.slot.map(|place| withholds_seeds(&self.store, place.tournament)).transpose()?;
        let mut live = LiveMatch::restore(
            stored,
            version,
            marked.map_or(now, |began| began.clamp(self.started, now)),
            now,
        )?;
        live.withholds_seed = withholds.unwrap_or(false);
        Ok(live)
    }

    /// If anything has changed since the match was at `step`, gives the first step that watchers lack.
    fn save(&self, live: &mut LiveMatch, step: usize, now: Time) -> ApiResult<Option<usize>> {
        let amendment = live.take_amendment();
        if let Some(amendment) = &amendment {
            self.store.amend_match(live.row.id, amendment, live.row.clock_marks)?;
        }
        if !std::mem::take(&mut live.has_news) && amendment.is_none() {
            return Ok(None);
        }
        live.revision = (now.as_millis() as i64).max(live.revision + 1);
        Ok(Some(amendment.and_then(|amendment| amendment.taken_back_from).unwrap_or(step)))
    }

    /// Tells the registry, the computer and the watchers how the match stands.
    fn publish(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        live: &mut LiveMatch,
        first_new_step: Option<usize>,
        now: Time,
    ) -> ApiResult<()> {
        let mut activity = slot.activity.lock();
        activity.is_under_way = live.row.verdict.is_none();
        activity.has_person = has_person(&live.row.seats);
        activity.is_recorded =
            live.row.seats.iter().any(|seat| matches!(seat.occupant, Occupant::Recorded { .. }));
        drop(activity);
        self.direct_computer(slot, live, now);
        if let Some(step) = first_new_step.filter(|_| slot.updates.receiver_count() > 0) {
            let update = if live.view(Viewer::Spectator).game().is_hidden() {
                Update::Private
            } else {
                let mut view = live.show(now)?;
                view.history.drain(..step);
                view.notation.drain(..step);
                view.history_start = step;
                Update::Public(message(&view))
            };
            let _ = slot.updates.send(update);
        }
        Ok(())
    }

    /// Starts the search for a move that is due, and stops one for a position that has passed.
    fn direct_computer(self: &Arc<Self>, slot: &Arc<Slot>, live: &LiveMatch, now: Time) {
        if live.row.verdict.is_some() {
            self.idle.stop_pondering(slot.id);
            self.programs.dismiss(Some(slot.id));
        }
        let due = DueMove::of(live);
        let mut search = slot.search.lock();
        if search.as_ref().map(|search| search.due) != due {
            *search = due.and_then(|due| {
                if let Some(task) = ProgramTask::new(live, due.role) {
                    let (this, slot) = (Arc::clone(self), Arc::clone(slot));
                    let event = Arc::clone(&self.programs).next_event(task);
                    tokio::spawn(async move { this.enter(slot, due, event.await).await });
                    return Some(Search { due, lease: self.scheduler.lease(Priority::Interactive) });
                }
                let task = Task::new(live, due.role, now)?;
                let lease = self.scheduler.lease(task.priority);
                tokio::spawn(Arc::clone(self).move_computer(Arc::clone(slot), due, task, Arc::clone(&lease)));
                Some(Search { due, lease })
            });
        }
    }

    async fn move_computer(self: Arc<Self>, slot: Arc<Slot>, due: DueMove, task: Task, lease: Arc<Lease>) {
        let (games, idle, id) = (Arc::clone(&self.games), Arc::clone(&self.idle), slot.id);
        let search = move |lease: &Arc<Lease>| {
            task.think(&games.for_search(&task.version)?, lease, id, &idle).map_err(ApiError::failed)
        };
        let event = match lease.run(search).await {
            Ok(action) => Event::Move(due.role, action),
            Err(error) => Event::Fail(format!("the computer could not move: {error}")),
        };
        self.enter(slot, due, event).await;
    }

    /// Unless the position has passed meanwhile.
    async fn enter(self: Arc<Self>, slot: Arc<Slot>, due: DueMove, event: Event) {
        let enter = move |live: &mut LiveMatch, now| {
            if DueMove::of(live) == Some(due) { live.apply(event, now) } else { Ok(()) }
        };
        let (this, its_slot) = (Arc::clone(&self), Arc::clone(&slot));
        if blocking(move || this.with(&its_slot, enter, |_, _| Ok(()))).await.is_err() {
            // If the disk is full, say, it tries again for as long as anyone is there.
            tokio::time::sleep(RETRY_DELAY).await;
            slot.search.lock().take_if(|search| search.due == due);
            if slot.updates.receiver_count() > 0 {
                let _ = blocking(move || self.read(slot.id, |_, _| Ok(()))).await;
            }
        }
    }
}
