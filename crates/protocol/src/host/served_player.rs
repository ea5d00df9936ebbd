//! Answers other people's referees, in several matches at once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::GameCache;
use anygame_players::Player;
use parking_lot::Mutex;

use crate::host::request::{self, Form, Message, Refusal, Request};
use crate::host::seat::Seat;

/// A match of which nothing is heard for its clocks and this long gives its place up to a new one.
const PATIENCE: Duration = Duration::from_secs(120);
const GAMES_KEPT: usize = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    match_id: String,
    /// The name by which the referee addresses this seat.
    receiver: String,
}

/// `None` while it is being set up.
type SharedSeat = Arc<Mutex<Option<Seat>>>;

struct Entry {
    seat: SharedSeat,
    role: String,
    patience: Duration,
    heard_at: Instant,
}

impl Entry {
    fn is_abandoned(&self) -> bool {
        self.heard_at.elapsed() > self.patience
    }
}

#[derive(Default)]
struct Matches {
    entries: HashMap<Key, Entry>,
    /// Entries that have lost their places, until the lock is released.
    retired: Vec<Entry>,
}

impl Matches {
    fn retire(&mut self, key: &Key) -> bool {
        self.entries.remove(key).map(|entry| self.retired.push(entry)).is_some()
    }

    fn has_room(&mut self, most: usize) -> bool {
        if self.entries.len() >= most {
            self.retired
                .extend(self.entries.extract_if(|_, entry| entry.is_abandoned()).map(|(_, entry)| entry));
        }
        self.entries.len() < most
    }
}

pub struct ServedPlayer {
    name: String,
    new_player: Box<dyn Fn() -> Box<dyn Player> + Send + Sync>,
    /// Kept back from each clock for the network. By default a share of the clock.
    margin: Option<Duration>,
    max_matches: usize,
    games: GameCache,
    matches: Mutex<Matches>,
}

impl ServedPlayer {
    pub fn new(
        name: String,
        new_player: impl Fn() -> Box<dyn Player> + Send + Sync + 'static,
        margin: Option<Duration>,
        max_matches: usize,
    ) -> Self {
        let games = GameCache::new(GAMES_KEPT);
        Self { name, new_player: Box::new(new_player), margin, max_matches, games, matches: Mutex::default() }
    }

    /// It keeps circuits in this data folder.
    #[must_use]
    pub fn keeping_circuits_in(self, data: &Path) -> Self {
        Self { games: self.games.kept_in(Some(data)), ..self }
    }

    /// The reply to a message that came at `received_at`.
    pub fn answer(&self, message: &str, receiver: &str, received_at: Instant) -> Result<String, Refusal> {
        let Message { form, match_id, request } = request::parse(message)?;
        let key = Key { match_id: match_id.to_owned(), receiver: receiver.to_owned() };
        let deadline = |clock: Duration| {
            let margin = self.margin.unwrap_or(clock.mul_f64(0.15).min(Duration::from_secs(1)));
            received_at + clock - margin.min(clock.mul_f64(0.9))
        };
        let word = match request {
            Request::Info => {
                let has_room = self.with_matches(|matches| matches.has_room(self.max_matches));
                let status = if has_room { "available" } else { "busy" };
                return Ok(match form {
                    Form::Classic => format!("((name {}) (status {status}))", self.name),
                    Form::Gamemaster => status.to_owned(),
                });
            }
            Request::Ping => "ready".to_owned(),
            Request::Start(start) => {
                let patience = PATIENCE + start.start_clock + 2 * start.play_clock;
                let Some(place) = self.reserve(&key, start.role, patience) else {
                    return Ok(form.reply(match_id, "busy"));
                };
                let mut place = place.lock();
                let seat =
                    Seat::new((self.new_player)(), &self.games, form, &start, deadline(start.start_clock));
                *place = Some(seat.inspect_err(|_| _ = self.with_matches(|matches| matches.retire(&key)))?);
                "ready".to_owned()
            }
            Request::Play(news) => {
                let place = self.with_matches(|matches| {
                    let entry = matches.entries.get_mut(&key)?;
                    entry.heard_at = Instant::now();
                    Some(Arc::clone(&entry.seat))
                });
                match place.as_deref().map(Mutex::lock).as_deref_mut() {
                    Some(Some(seat)) => seat.play(&self.games, &news, deadline(seat.play_clock))?,
                    _ => "busy".to_owned(),
                }
            }
            Request::Stop | Request::Abort => match self.with_matches(|matches| matches.retire(&key)) {
                _ if form == Form::Gamemaster => String::new(),
                false => "busy".to_owned(),
                true if matches!(request, Request::Stop) => "done".to_owned(),
                true => "aborted".to_owned(),
            },
        };
        Ok(form.reply(match_id, &word))
    }

    /// Every match's moves need this lock, and a search tree takes long to free, so that is done after it.
    fn with_matches<T>(&self, work: impl FnOnce(&mut Matches) -> T) -> T {
        let mut matches = self.matches.lock();
        let answer = work(&mut matches);
        let retired = std::mem::take(&mut matches.retired);
        drop(matches);
        drop(retired);
        answer
    }

    /// The same seat may start afresh. Two seats under one key could not tell their messages apart.
    fn reserve(&self, key: &Key, role: &str, patience: Duration) -> Option<SharedSeat> {
        self.with_matches(|matches| {
            let is_free = match matches.entries.get(key) {
                Some(entry) => entry.role == role || entry.is_abandoned(),
                None => matches.has_room(self.max_matches),
            };
            is_free.then(|| {
                let seat = SharedSeat::default();
                let entry = Entry {
                    seat: Arc::clone(&seat),
                    role: role.to_owned(),
                    patience,
                    heard_at: Instant::now(),
                };
                matches.retire(key);
                matches.entries.insert(key.clone(), entry);
                seat
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Weak;

    use anygame_engine::{Game, Move, Role, State};
    use anygame_players::PlayerError;

    use super::*;

    const START: &str = "(START m r ((role r) (legal r go) (<= terminal (true x))) 5 5)";

    /// Notes, when it is freed, whether other matches could have moved meanwhile.
    struct Witness {
        host: Weak<ServedPlayer>,
        was_unlocked: Arc<Mutex<Vec<bool>>>,
    }

    impl Player for Witness {
        fn start(&mut self, _: &Game, _: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
            Ok(())
        }

        fn choose(&mut self, _: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
            Ok(legal[0])
        }
    }

    impl Drop for Witness {
        fn drop(&mut self) {
            self.was_unlocked.lock().extend(self.host.upgrade().map(|host| !host.matches.is_locked()));
        }
    }

    #[test]
    fn no_player_is_freed_while_other_matches_are_locked_out() {
        let was_unlocked = Arc::new(Mutex::new(Vec::new()));
        let host = Arc::new_cyclic(|host: &Weak<ServedPlayer>| {
            let (host, was_unlocked) = (host.clone(), Arc::clone(&was_unlocked));
            let new_player = move || -> Box<dyn Player> {
                Box::new(Witness { host: host.clone(), was_unlocked: Arc::clone(&was_unlocked) })
            };
            ServedPlayer::new("a".to_owned(), new_player, None, 1)
        });
        let say = |message: &str| host.answer(message, "", Instant::now()).unwrap();
        // It is replaced, stopped, aborted, and at last abandoned.
        for message in [START, START, "(STOP m NIL)", START, "(ABORT m)", START] {
            assert_ne!(say(message), "busy");
        }
        host.matches.lock().entries.values_mut().for_each(|entry| entry.patience = Duration::ZERO);
        while say("(INFO)").contains("busy") {}
        assert_eq!(*was_unlocked.lock(), [true; 4]);
    }
}
