//! A Python player in matches that another process referees.

use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anygame_engine as engine;
use anygame_players::Player;
use anygame_protocol::host::{self, ServedPlayer};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::errors;
use crate::game::data_folder;
use crate::guest::Guest;
use crate::loaded::{Identity, Loaded};

const GAMES_KEPT: usize = 4;
const WAKING_TIME: Duration = Duration::from_secs(1);

/// The games of recent matches, so that each is numbered once.
#[derive(Default)]
struct RecentGames(Mutex<Vec<Arc<Loaded>>>);

impl RecentGames {
    /// Waits for its circuit for half the time that there is.
    fn get(&self, game: &engine::Game, deadline: Instant) -> Arc<Loaded> {
        let now = Instant::now();
        let game = game.fastest_by(now + deadline.saturating_duration_since(now) / 2);
        let mut games = self.0.lock();
        let known =
            games.iter().position(|loaded| loaded.game.is_same(&game)).map(|place| games.remove(place));
        let loaded = known.unwrap_or_else(|| {
            Loaded::new(
                Identity { name: "game".to_owned(), origin: "the rules".to_owned(), board: None },
                game,
            )
        });
        games.insert(0, Arc::clone(&loaded));
        games.truncate(GAMES_KEPT);
        loaded
    }
}

/// `new_seat` is called for each match, and must not fail.
fn served_player(new_seat: Py<PyAny>, name: String, margin: Option<f64>, max_matches: usize) -> ServedPlayer {
    let games = Arc::<RecentGames>::default();
    let new_player = move || -> Box<dyn Player> {
        let seat = Python::attach(|py| new_seat.call0(py).unwrap_or_else(|_| py.None()));
        let games = Arc::clone(&games);
        Box::new(Guest::new(seat, Box::new(move |game, deadline| games.get(game, deadline)), None))
    };
    ServedPlayer::new(name, new_player, margin.map(Duration::from_secs_f64), max_matches)
        .keeping_circuits_in(&data_folder(None))
}

/// Answers the messages that it is handed.
#[pyclass(frozen, module = "anygame._native")]
pub struct Host(ServedPlayer);

#[pymethods]
impl Host {
    #[new]
    fn new(new_seat: Py<PyAny>) -> Self {
        Self(served_player(new_seat, "python".to_owned(), None, 1))
    }

    /// The message came `delay` seconds ago.
    fn answer(&self, py: Python<'_>, message: &str, delay: f64) -> PyResult<String> {
        let now = Instant::now();
        let received_at = now.checked_sub(Duration::from_secs_f64(delay)).unwrap_or(now);
        py.detach(|| self.0.answer(message, "", received_at).map_err(errors::refusal))
    }
}

/// Answers over HTTP, on threads of its own.
#[pyclass(frozen, module = "anygame._native")]
pub struct Server {
    address: SocketAddr,
    is_stopped: Arc<AtomicBool>,
    listening: Mutex<Option<JoinHandle<()>>>,
}

#[pymethods]
impl Server {
    #[new]
    fn new(
        new_seat: Py<PyAny>,
        name: String,
        host: &str,
        port: u16,
        margin: Option<f64>,
        max_matches: usize,
    ) -> PyResult<Self> {
        let listener = TcpListener::bind((host, port)).map_err(|error| {
            std::io::Error::new(error.kind(), format!("cannot listen on {host}:{port}: {error}"))
        })?;
        let address = listener.local_addr()?;
        let player = served_player(new_seat, name, margin, max_matches);
        let is_stopped = Arc::<AtomicBool>::default();
        let stop = Arc::clone(&is_stopped);
        let report = |reason: &str| drop(writeln!(std::io::stderr(), "warning: {}", reason.escape_debug()));
        let listening =
            std::thread::Builder::new().spawn(move || host::serve(&listener, player, report, &stop))?;
        Ok(Self { address, is_stopped, listening: Mutex::new(Some(listening)) })
    }

    #[getter]
    fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    fn close(&self, py: Python<'_>) {
        let Some(listening) = self.listening.lock().take() else { return };
        self.is_stopped.store(true, Ordering::Relaxed);
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        // Only a connection wakes the listener.
        py.detach(|| drop(TcpStream::connect_timeout(&address, WAKING_TIME).map(|_| listening.join())));
    }
}
