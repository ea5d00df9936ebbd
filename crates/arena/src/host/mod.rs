//! Enters a built-in player in other people's matches, over both protocols.

mod listener;
mod request;
mod seat;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anygame_players::PlayerSpec;

pub use listener::serve;
use request::{Form, Request};
use seat::Seat;

/// A match of which nothing is heard for its clocks and this long gives its place up to a new one.
const PATIENCE: Duration = Duration::from_secs(120);

/// A match's id, and the name by which its referee addresses this seat.
type Key = (String, String);

struct Entry {
    /// `None` while it is being set up.
    seat: Arc<Mutex<Option<Seat>>>,
    role: String,
    patience: Duration,
    heard_at: Instant,
}

pub struct Host {
    name: String,
    player: PlayerSpec,
    /// Kept back from each clock for the network. By default a share of the clock.
    margin: Option<Duration>,
    max_matches: usize,
    matches: Mutex<HashMap<Key, Entry>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host {
    pub fn new(name: String, player: PlayerSpec, margin: Option<Duration>, max_matches: usize) -> Self {
        Self { name, player, margin, max_matches, matches: Mutex::default() }
    }

    /// The reply to a message that came at `received_at`, or what is wrong with it.
    pub fn answer(&self, message: &str, receiver: &str, received_at: Instant) -> Result<String, String> {
        let (form, id, request) = request::parse(message)?;
        let key = (id.to_owned(), receiver.to_owned());
        let deadline = |clock: Duration| {
            let margin = self.margin.unwrap_or(clock.mul_f64(0.15).min(Duration::from_secs(1)));
            received_at + clock - margin.min(clock.mul_f64(0.9))
        };
        let word = match request {
            Request::Info => {
                let status = if self.has_room(&mut lock(&self.matches)) { "available" } else { "busy" };
                return Ok(if form == Form::Classic {
                    format!("((name {}) (status {status}))", self.name)
                } else {
                    status.to_owned()
                });
            }
            Request::Ping => "ready".to_owned(),
            Request::Start { role, rules, start_clock, play_clock } => {
                let Some(place) = self.reserve(&key, role, PATIENCE + start_clock + 2 * play_clock) else {
                    return Ok(form.reply(id, "busy"));
                };
                let mut place = lock(&place);
                let seat =
                    Seat::new(self.player.build(), form, role, &rules, play_clock, deadline(start_clock));
                *place = Some(seat.inspect_err(|_| drop(lock(&self.matches).remove(&key)))?);
                "ready".to_owned()
            }
            Request::Play(moves) => {
                let place = lock(&self.matches).get_mut(&key).map(|entry| {
                    entry.heard_at = Instant::now();
                    Arc::clone(&entry.seat)
                });
                match place.as_deref().map(lock).as_deref_mut() {
                    Some(Some(seat)) => seat.play(&moves, deadline(seat.play_clock))?,
                    _ => "busy".to_owned(),
                }
            }
            Request::Stop | Request::Abort => match (lock(&self.matches).remove(&key), form, request) {
                (_, Form::Gamemaster, _) => String::new(),
                (None, ..) => "busy".to_owned(),
                (_, _, Request::Stop) => "done".to_owned(),
                _ => "aborted".to_owned(),
            },
        };
        Ok(form.reply(id, &word))
    }

    fn has_room(&self, matches: &mut HashMap<Key, Entry>) -> bool {
        if matches.len() >= self.max_matches {
            matches.retain(|_, entry| entry.heard_at.elapsed() < entry.patience);
        }
        matches.len() < self.max_matches
    }

    /// The same seat may start afresh. Two seats under one key could not tell their messages apart.
    fn reserve(&self, key: &Key, role: &str, patience: Duration) -> Option<Arc<Mutex<Option<Seat>>>> {
        let mut matches = lock(&self.matches);
        let is_free = match matches.get(key) {
            Some(entry) => entry.role == role || entry.heard_at.elapsed() > entry.patience,
            None => self.has_room(&mut matches),
        };
        is_free.then(|| {
            let seat = Arc::default();
            matches.insert(
                key.clone(),
                Entry { seat: Arc::clone(&seat), role: role.to_owned(), patience, heard_at: Instant::now() },
            );
            seat
        })
    }
}
