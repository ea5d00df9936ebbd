//! The server's matches over hours, with a made-up time.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anygame_referee::{ByRole, Ending, Time};
use anygame_store::{Clock, Occupant, Store};
use parking_lot::Mutex;

use crate::games::Games;
use crate::matches::live_match::LiveMatch;
use crate::matches::program::Programs;
use crate::matches::registry::MAX_UNDER_WAY;
use crate::matches::seating::new_seats;
use crate::matches::service::{Matches, NewMatch};
use crate::scheduler::Scheduler;

struct Harness {
    folder: PathBuf,
    store: Arc<Store>,
    games: Arc<Games>,
    now: Arc<Mutex<Time>>,
}

impl Harness {
    fn new(name: &str) -> Self {
        let folder = std::env::temp_dir().join(format!("anygame-{name}-{}", std::process::id()));
        let store = Arc::new(Store::open(&folder).unwrap());
        Self { folder, games: Arc::new(Games::new(&store)), store, now: Arc::default() }
    }

    /// As a server that starts now has them.
    fn matches(&self) -> Arc<Matches> {
        let now = Arc::clone(&self.now);
        Arc::new(Matches::new(
            &self.store,
            &self.games,
            &Arc::new(Scheduler::new(1)),
            Programs::new(&self.store, None, 1),
            Box::new(move || *now.lock()),
        ))
    }

    fn wait(&self, matches: &Arc<Matches>, seconds: u64) {
        *self.now.lock() += Duration::from_secs(seconds);
        matches.keep_time().unwrap();
    }

    /// Tic-tac-toe with an hour each, after the free moves. `None` if there is no room.
    fn start(&self, matches: &Arc<Matches>) -> Option<i64> {
        let version = self.games.find("tictactoe").unwrap();
        let people: ByRole<_> = ["x", "o"].map(|role| (role.to_owned(), Occupant::Person)).into();
        let (seats, keys) = new_seats(version.game().unwrap(), &people).unwrap();
        let clock = Some(Clock { seconds: 3600.0, increment: 0.0 });
        let new = NewMatch { version, seats, creator_key: None, owner: None, clock, opening: None };
        let id = matches.create(new, None).ok()?;
        let open = |live: &mut LiveMatch, now| {
            live.submit(&keys["x"], 0, "mark(1,1)", now)?;
            live.submit(&keys["o"], 1, "mark(2,2)", now)
        };
        matches.update(id, None, open).unwrap();
        Some(id)
    }

    fn stored_ending(&self, id: i64) -> Option<Ending> {
        self.store.load_match(id).unwrap().unwrap().row.verdict.map(|verdict| verdict.ending)
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

fn time_of_x(matches: &Arc<Matches>, id: i64) -> f64 {
    matches.read(id, LiveMatch::show).unwrap().times["x"]
}

#[test]
fn abandoned_matches_with_clocks_give_up_their_places_after_five_minutes() {
    let harness = Harness::new("places");
    let matches = harness.matches();
    assert_eq!(std::iter::from_fn(|| harness.start(&matches)).count(), MAX_UNDER_WAY);
    harness.wait(&matches, 299);
    assert_eq!(harness.start(&matches), None);
    harness.wait(&matches, 1);
    assert!(harness.start(&matches).is_some());
}

#[test]
fn a_clock_runs_on_and_out_while_its_match_is_not_in_memory() {
    let harness = Harness::new("clock");
    let matches = harness.matches();
    let id = harness.start(&matches).unwrap();
    harness.wait(&matches, 600);
    assert_eq!(time_of_x(&matches, id), 3000.0);
    harness.wait(&matches, 2999);
    assert_eq!(harness.stored_ending(id), None);
    harness.wait(&matches, 1);
    assert_eq!(harness.stored_ending(id), Some(Ending::Timeout));
    assert_eq!(time_of_x(&harness.matches(), id), 0.0);
}

#[test]
fn nobody_is_charged_for_the_time_in_which_the_server_was_down() {
    let harness = Harness::new("restart");
    let id = harness.start(&harness.matches()).unwrap();
    *harness.now.lock() += Duration::from_secs(10_000);
    let matches = harness.matches();
    harness.wait(&matches, 3599);
    assert_eq!(harness.stored_ending(id), None);
    harness.wait(&matches, 1);
    assert_eq!(harness.stored_ending(id), Some(Ending::Timeout));
}

#[test]
fn the_computer_turns_to_learning_after_its_move_against_a_person() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _entered = runtime.enter();
    let harness = Harness::new("idle");
    let version = harness.games.find("tictactoe").unwrap();
    harness.games.for_search(&version).unwrap().await_circuit(Instant::now() + Duration::from_secs(600));
    let computer = Occupant::Computer { level: None, seconds: Some(0.01) };
    let occupants: ByRole<_> = [("x".to_owned(), computer), ("o".to_owned(), Occupant::Person)].into();
    let (seats, _) = new_seats(version.game().unwrap(), &occupants).unwrap();
    let new = NewMatch {
        version: Arc::clone(&version),
        seats,
        creator_key: None,
        owner: None,
        clock: None,
        opening: None,
    };
    let matches = harness.matches();
    matches.read(matches.create(new, None).unwrap(), |_, _| Ok(())).unwrap();
    let has_had_lesson = |_| {
        std::thread::sleep(Duration::from_millis(20));
        version.lessons.load(Ordering::Relaxed) == 1
    };
    assert!((0..6000).any(has_had_lesson));
}
