//! A Python object as the referee knows players. It is reached through the class `Seat` of `_seat.py`.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use anygame_engine::{self as engine, Move, Observation, Role};
use anygame_players::{ModelStore, Player, PlayerError, SearchControl};
use anygame_protocol::{ConfigError, PlayerConfig};
use anygame_referee::PlayerFault;
use anygame_referee::driver::PlayerLeft;
use anygame_referee::notation::find_move;
use anygame_referee::viewpoint::observation_facts;
use numpy::PyReadwriteArray1;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::errors;
use crate::game::Game;
use crate::interrupt::Interrupt;
use crate::loaded::{Loaded, carried};
use crate::state::State;

/// What a role has learnt in a match with hidden information.
#[pyclass(frozen, module = "anygame._native")]
pub struct View {
    loaded: Arc<Loaded>,
    role: Role,
    /// One for the opening, and one for each step.
    learnt: Vec<Observation>,
}

#[pymethods]
impl View {
    fn facts(&self) -> Vec<String> {
        let last = self.learnt.last();
        last.map(|last| self.loaded.with_machine(|machine| observation_facts(machine, last)))
            .unwrap_or_default()
    }

    /// For each, the move that it knows of and its percepts.
    fn history(&self) -> Vec<(Option<String>, Vec<String>)> {
        self.loaded.with_machine(|machine| {
            let entry = |learnt: &Observation| {
                let percepts = learnt.percepts.iter().map(|&percept| machine.percept_text(percept)).collect();
                (learnt.action.map(|action| machine.move_text(action)), percepts)
            };
            self.learnt.iter().map(entry).collect()
        })
    }

    /// Gives whether all of it has a column.
    fn write_observation(
        &self,
        py: Python<'_>,
        mut observation: PyReadwriteArray1<'_, u8>,
    ) -> PyResult<bool> {
        let (encoding, known) = (self.loaded.encoding(py)?, observation.as_slice_mut()?);
        Ok(self.learnt.iter().filter(|learnt| !encoding.perceive(self.role, learnt, known)).count() == 0)
    }
}

/// An exception of a player's, with the words that the referee records.
#[derive(Debug)]
pub struct Raised {
    pub exception: PyErr,
    description: String,
}

impl fmt::Display for Raised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl std::error::Error for Raised {}

/// Gives the game as Python has it, for the one that the referee has and a time by which to be ready.
pub type GameSource = Box<dyn Fn(&engine::Game, Instant) -> Arc<Loaded> + Send>;

struct Engagement {
    loaded: Arc<Loaded>,
    /// As the referee has it.
    game: engine::Game,
    role: Role,
    learnt: Vec<Observation>,
}

pub struct Guest {
    seat: Py<PyAny>,
    source: GameSource,
    /// Hears of an exception that is not an error, such as Ctrl-C.
    interrupt: Option<Arc<Interrupt>>,
    engagement: Option<Engagement>,
    /// One from hearing of a step, for which it is charged when it is next asked.
    unreported: Option<PlayerError>,
}

/// A player's name on the command line, or a seat.
pub fn player(
    entrant: &Bound<'_, PyAny>,
    loaded: &Arc<Loaded>,
    threads: Option<usize>,
    interrupt: Option<&Arc<Interrupt>>,
) -> PyResult<Box<dyn Player>> {
    made_by(entrant, loaded, interrupt, |config, models| config.build(threads, models))
}

/// The same for an environment, whose every reset would otherwise wait for `best` to learn the game.
pub fn opponent(entrant: &Bound<'_, PyAny>, loaded: &Arc<Loaded>) -> PyResult<Box<dyn Player>> {
    made_by(entrant, loaded, None, |config, models| match config.spec() {
        Some(spec) => Ok(spec.with_default_threads(Some(1)).with_models(models).without_learning().build()),
        None => config.build(Some(1), models),
    })
}

fn made_by(
    entrant: &Bound<'_, PyAny>,
    loaded: &Arc<Loaded>,
    interrupt: Option<&Arc<Interrupt>>,
    build: impl FnOnce(&PlayerConfig, &Arc<ModelStore>) -> Result<Box<dyn Player>, ConfigError> + Send,
) -> PyResult<Box<dyn Player>> {
    let Ok(spec) = entrant.extract::<String>() else {
        let loaded = Arc::clone(loaded);
        let source = Box::new(move |_: &engine::Game, _| Arc::clone(&loaded));
        return Ok(Box::new(Guest::new(entrant.clone().unbind(), source, interrupt.cloned())));
    };
    let config = config(&spec).map_err(errors::refusal)?;
    if let Some(objection) = config.objection_to(loaded.game.rules()) {
        return Err(errors::refusal(format!("{spec}: {objection}")));
    }
    let models = models();
    let build = || config.model(&models, loaded.game.rules()).and_then(|_| build(&config, &models));
    let mut player = entrant.py().detach(build).map_err(errors::refusal)?;
    player.set_control(interrupt.map(|interrupt| Arc::clone(interrupt) as Arc<dyn SearchControl>));
    Ok(player)
}

pub fn models() -> Arc<ModelStore> {
    ModelStore::in_data_folder(&anygame_cli::default_data_folder())
}

pub fn config(spec: &str) -> Result<PlayerConfig, ConfigError> {
    let library = std::env::var_os("ANYGAME_JS_LIBRARY").map(std::path::PathBuf::from);
    PlayerConfig::parse(spec, "".as_ref(), library.as_deref())
}

fn seconds_until(deadline: Instant) -> f64 {
    deadline.saturating_duration_since(Instant::now()).as_secs_f64()
}

impl Guest {
    pub fn new(seat: Py<PyAny>, source: GameSource, interrupt: Option<Arc<Interrupt>>) -> Self {
        Self { seat, source, interrupt, engagement: None, unreported: None }
    }

    fn call<T>(&self, work: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T, PlayerError> {
        Python::attach(|py| {
            let seat = self.seat.bind(py);
            work(seat).map_err(|exception| match &self.interrupt {
                Some(interrupt) if !exception.is_instance_of::<PyException>(py) => {
                    interrupt.raise(exception);
                    Box::new(PlayerLeft) as PlayerError
                }
                _ => {
                    let described = seat.call_method1("failed", (exception.clone_ref(py).into_value(py),));
                    let description = described.and_then(|text| text.extract());
                    Box::new(Raised {
                        description: description.unwrap_or_else(|_| exception.to_string()),
                        exception,
                    })
                }
            })
        })
    }

    /// Without a state, it gets its view.
    fn ask(
        &mut self,
        state: Option<&engine::State>,
        legal: &[Move],
        deadline: Instant,
    ) -> Result<Move, PlayerError> {
        self.unreported.take().map_or(Ok(()), Err)?;
        let Engagement { loaded, game, role, learnt } =
            self.engagement.as_ref().ok_or("the match has not started")?;
        let (state, texts) = loaded.with_machine(|machine| {
            let texts: Vec<_> = legal.iter().map(|&action| machine.move_text(action)).collect();
            (state.map(|state| carried(machine, game, state)), texts)
        });
        let reply: String = self.call(|seat| {
            let py = seat.py();
            let known = match state {
                Some(state) => State::new(py, loaded, state)?.into_py_any(py)?,
                None => View { loaded: Arc::clone(loaded), role: *role, learnt: learnt.clone() }
                    .into_py_any(py)?,
            };
            seat.call_method1("choose", (known, texts, seconds_until(deadline)))?.extract()
        })?;
        loaded.with_machine(|machine| find_move(machine, legal, &reply)).or_else(|_| {
            self.call(|seat| seat.call_method1("refused", (&reply,)).map(drop))?;
            let is_empty = reply.trim().is_empty();
            Err(if is_empty {
                PlayerFault::no_move()
            } else {
                PlayerFault::illegal_move().with_reply(&reply)
            }
            .into())
        })
    }
}

impl Player for Guest {
    fn start(
        &mut self,
        game: &engine::Game,
        role: Role,
        seed: u64,
        deadline: Instant,
    ) -> Result<(), PlayerError> {
        let loaded = (self.source)(game, deadline);
        let handle = Game::from(Arc::clone(&loaded));
        self.engagement = Some(Engagement { loaded, game: game.clone(), role, learnt: Vec::new() });
        self.unreported = None;
        self.call(|seat| {
            seat.call_method1("start", (handle, role.index(), seed, seconds_until(deadline))).map(drop)
        })
    }

    fn choose(
        &mut self,
        state: &engine::State,
        legal: &[Move],
        deadline: Instant,
    ) -> Result<Move, PlayerError> {
        self.ask(Some(state), legal, deadline)
    }

    fn observe(&mut self, moves: &[(Role, Move)]) {
        let Some(Engagement { loaded, .. }) = &self.engagement else { return };
        let moves: Vec<_> = loaded.with_machine(|machine| {
            moves.iter().map(|&(role, action)| (role.index(), machine.move_text(action))).collect()
        });
        if let Err(error) = self.call(|seat| seat.call_method1("observe", (moves,)).map(drop)) {
            self.unreported.get_or_insert(error);
        }
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn perceive(&mut self, observation: &Observation) {
        self.engagement.iter_mut().for_each(|engagement| engagement.learnt.push(observation.clone()));
    }

    fn choose_unseen(&mut self, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        self.ask(None, legal, deadline)
    }
}
