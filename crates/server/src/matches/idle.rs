//! What the computer does while a person thinks: it ponders, and learns a game that has no model.
//!
//! Both wait while every core has a search, and have the lowest priority with the system too.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anygame_engine::{Game, Move, Role, State};
use anygame_players::{BuiltIn, Limits, SearchControl, deep_thread};
use anygame_referee::fresh_seed;
use parking_lot::Mutex;

use crate::games::GameVersion;
use crate::scheduler::Scheduler;

/// A person who takes longer has probably gone, so the search's memory is freed.
const MAX_PONDERING: Duration = Duration::from_secs(60);
/// On a busy machine a thread of low priority may be slow to stop, and the move does not wait for it.
const MAX_HANDOVER: Duration = Duration::from_millis(30);
const PAUSE: Duration = Duration::from_millis(10);
/// In seconds. One begins after a move of the computer's, unless one is under way.
const LESSONS: [u64; 5] = [5, 10, 20, 40, 80];
const LESSON_MEMORY: usize = 256 << 20;

/// What a pondering player must have in common with the one that is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SeatKey {
    pub match_id: i64,
    pub role: Role,
    /// The game's, when the player was made. A new one would know more.
    pub lessons: usize,
}

struct WhileIdle {
    scheduler: Arc<Scheduler>,
    is_stopped: AtomicBool,
}

impl SearchControl for WhileIdle {
    fn checkpoint(&self) -> bool {
        while !self.scheduler.has_idle_core() && !self.is_stopped.load(Relaxed) {
            std::thread::sleep(PAUSE);
        }
        !self.is_stopped.load(Relaxed)
    }
}

/// It stops when this is dropped.
struct Ponderer {
    seat: SeatKey,
    control: Arc<WhileIdle>,
    player: mpsc::Receiver<BuiltIn>,
}

impl Drop for Ponderer {
    fn drop(&mut self) {
        self.control.is_stopped.store(true, Relaxed);
    }
}

pub struct IdleWork {
    scheduler: Arc<Scheduler>,
    /// The oldest first.
    ponderers: Mutex<VecDeque<Ponderer>>,
    is_learning: Arc<AtomicBool>,
}

/// Gives whether it could be started.
fn in_background(work: impl FnOnce() + Send + 'static) -> bool {
    let work = || {
        // Only Linux keeps a niceness for each thread.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        work();
    };
    deep_thread().spawn(work).is_ok()
}

impl IdleWork {
    pub fn new(scheduler: &Arc<Scheduler>) -> Self {
        Self { scheduler: Arc::clone(scheduler), ponderers: Mutex::default(), is_learning: Arc::default() }
    }

    fn control(&self) -> WhileIdle {
        WhileIdle { scheduler: Arc::clone(&self.scheduler), is_stopped: AtomicBool::new(false) }
    }

    /// Has a player go on from its move. It takes the place of the oldest if all cores but one have a ponderer.
    pub fn ponder(&self, seat: SeatKey, mut player: BuiltIn, state: State, action: Move) {
        if !self.scheduler.has_idle_core() {
            return;
        }
        let control = Arc::new(self.control());
        let (sender, receiver) = mpsc::channel();
        let mut ponderers = self.ponderers.lock();
        ponderers.push_back(Ponderer { seat, control: Arc::clone(&control), player: receiver });
        if ponderers.len() >= self.scheduler.cores.max(2) {
            ponderers.pop_front();
        }
        in_background(move || {
            let stop_at = Instant::now() + MAX_PONDERING;
            player.ponder(&state, action, Limits::until(stop_at, Some(&*control)));
            if Instant::now() + Duration::from_secs(1) < stop_at {
                let _ = sender.send(player);
            }
        });
    }

    /// Ends the seat's pondering, and gives its player with all that it has found.
    pub fn take_player(&self, seat: SeatKey) -> Option<BuiltIn> {
        let mut ponderers = self.ponderers.lock();
        let place = ponderers
            .iter()
            .position(|each| (each.seat.match_id, each.seat.role) == (seat.match_id, seat.role))?;
        let ponderer = ponderers.remove(place).filter(|ponderer| ponderer.seat == seat)?;
        drop(ponderers);
        ponderer.control.is_stopped.store(true, Relaxed);
        ponderer.player.recv_timeout(MAX_HANDOVER).ok()
    }

    pub fn stop_pondering(&self, match_id: i64) {
        self.ponderers.lock().retain(|ponderer| ponderer.seat.match_id != match_id);
    }

    /// Begins the game's next lesson, if it has one left and no game is having one.
    pub fn learn(&self, version: &Arc<GameVersion>, game: &Game) {
        let lesson = version.lessons.load(Relaxed);
        if lesson >= LESSONS.len() || self.is_learning.swap(true, Relaxed) {
            return;
        }
        let (version, game) = (Arc::clone(version), game.clone());
        let (control, is_learning) = (self.control(), Arc::clone(&self.is_learning));
        let has_begun = in_background(move || {
            let limits = Limits::until(Instant::now() + Duration::from_secs(LESSONS[lesson]), Some(&control));
            let _ = version.profiles.learn(&game, LESSON_MEMORY, limits, fresh_seed());
            version.lessons.store(lesson + 1, Relaxed);
            is_learning.store(false, Relaxed);
        });
        self.is_learning.fetch_and(has_begun, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use anygame_players::{Player, PlayerSpec};
    use anygame_rules::Rules;

    use super::*;
    use crate::scheduler::Priority;

    /// Has a player of Connect Four make the first move, and then ponder.
    fn begin_pondering(idle: &IdleWork, match_id: i64) -> SeatKey {
        let game = Game::new(&Rules::parse(include_str!("../../../../games/connectfour/rules.hrf")).unwrap())
            .unwrap();
        let (role, state) = (game.roles().next().unwrap(), game.initial_state());
        let mut player =
            "mcts:threads=1,memory=16".parse::<PlayerSpec>().unwrap().build_sharing(Arc::default()).unwrap();
        player.start(&game, role, 1, Instant::now() + Duration::from_secs(600)).unwrap();
        let action = game.machine().legal_moves(&state, role).unwrap()[0];
        let seat = SeatKey { match_id, role, lessons: 0 };
        idle.ponder(seat, player, state, action);
        seat
    }

    fn pondering_matches(idle: &IdleWork) -> Vec<i64> {
        idle.ponderers.lock().iter().map(|ponderer| ponderer.seat.match_id).collect()
    }

    #[test]
    fn the_latest_matches_ponder_on_all_cores_but_one_until_they_end_or_move() {
        let idle = IdleWork::new(&Arc::new(Scheduler::new(3)));
        let seats = [1, 2, 3].map(|id| begin_pondering(&idle, id));
        assert_eq!(pondering_matches(&idle), [2, 3]);
        idle.stop_pondering(2);
        assert!(idle.take_player(SeatKey { lessons: 1, ..seats[2] }).is_none());
        assert_eq!(pondering_matches(&idle), [0; 0]);
    }

    #[test]
    fn a_ponderer_waits_while_searches_have_every_core_and_is_handed_back_all_the_same() {
        let scheduler = Arc::new(Scheduler::new(1));
        let idle = IdleWork::new(&scheduler);
        begin_pondering(&idle, 1);
        let lease = scheduler.lease(Priority::Background);
        lease.begin();
        begin_pondering(&idle, 2);
        assert_eq!(pondering_matches(&idle), [1]);
        let ponderer = idle.ponderers.lock().pop_front().unwrap();
        ponderer.control.is_stopped.store(true, Relaxed);
        assert!(ponderer.player.recv().is_ok());
        lease.end();
        assert!(scheduler.has_idle_core());
    }
}
