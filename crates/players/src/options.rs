//! The options of a built-in player, such as `playouts=1000`.

use std::time::{Duration, Instant};

use anygame_engine::Game;

use crate::level::{LEVELS, Level};
use crate::model::choice::ModelChoice;
use crate::search::Resources;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineChoice {
    Auto,
    Interpreter,
    Circuit,
}

impl EngineChoice {
    /// The game on this engine. A circuit that is not ready by `ready_by` is not waited for.
    pub fn apply(self, game: &Game, ready_by: Instant) -> Game {
        if self == Self::Interpreter { game.without_circuit() } else { game.fastest_by(ready_by) }
    }

    pub fn check(self, game: &Game) -> Result<(), &'static str> {
        let is_missing = self == Self::Circuit && game.circuit_summary().is_none();
        if is_missing { Err("it was told to use the circuit, but the game has none") } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Whichever suits the game.
    Best,
    Mcts,
    AlphaBeta,
    Beam,
    Uct,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub engine: EngineChoice,
    pub level: Level,
    /// By default every core, or one if the playouts are fixed.
    pub threads: Option<usize>,
    /// For each move.
    pub playouts: Option<usize>,
    /// For each move, if less than the clock allows.
    pub time: Option<Duration>,
    /// In bytes, for all threads together.
    pub memory: usize,
    pub model: ModelChoice,
    /// Whether it thinks on the opponent's time. By default it does not.
    pub ponders: Option<bool>,
    /// Whether `best` may learn a game without a model in the start clock.
    pub learns: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum OptionError {
    #[error("`{0}` should be KEY=VALUE")]
    Malformed(String),
    #[error(
        "`{0}` is not an option; the options are engine, level, threads, playouts, time, memory, model and ponder"
    )]
    UnknownKey(String),
    #[error("`{key}` must be {wanted}, not `{value}`")]
    BadValue { key: String, value: String, wanted: String },
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: EngineChoice::Auto,
            level: LEVELS[LEVELS.len() - 1],
            threads: None,
            playouts: None,
            time: None,
            memory: 1 << 30,
            model: ModelChoice::Found,
            ponders: None,
            learns: true,
        }
    }
}

impl Options {
    /// For each move, whether given outright or by the level.
    pub fn playout_limit(&self) -> Option<usize> {
        self.playouts.or(self.level.playouts)
    }

    /// Only `best` takes a model that it is not told to.
    pub fn model_for(&self, method: Method) -> &ModelChoice {
        let finds =
            method == Method::Best && self.level.takes_model() && self.engine != EngineChoice::Interpreter;
        if finds || self.model.is_explicit() { &self.model } else { &ModelChoice::None }
    }

    pub fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    pub fn resources(&self) -> Resources {
        Resources { threads: self.thread_count(), memory: self.memory }
    }

    /// Applies one `KEY=VALUE`.
    pub fn set(&mut self, setting: &str) -> Result<(), OptionError> {
        let (key, value) = setting.split_once('=').ok_or_else(|| OptionError::Malformed(setting.into()))?;
        let key = key.trim();
        let value = value.trim();
        let wrong = |wanted: &str| OptionError::BadValue {
            key: key.into(),
            value: value.into(),
            wanted: wanted.into(),
        };
        let whole = |most: usize| {
            let number = value.parse().ok().filter(|number| (1..=most).contains(number));
            number.ok_or_else(|| wrong(&format!("a whole number from 1 to {most}")))
        };
        match key {
            "engine" => {
                self.engine = match value {
                    "auto" => EngineChoice::Auto,
                    "interpreter" => EngineChoice::Interpreter,
                    "circuit" => EngineChoice::Circuit,
                    _ => return Err(wrong("auto, interpreter or circuit")),
                };
            }
            "level" => {
                let names = LEVELS.map(|level| level.name);
                let place =
                    (0..names.len()).find(|&place| names[place] == value || value.parse() == Ok(place + 1));
                let unknown = || wrong(&format!("1 to {}, or {}", names.len(), names.join(", ")));
                self.level = LEVELS[place.ok_or_else(unknown)?];
            }
            "threads" => self.threads = Some(whole(1024)?),
            "playouts" => self.playouts = Some(whole(2_000_000_000)?),
            "memory" => self.memory = whole(32_000)?.saturating_mul(1 << 20),
            "model" if value.is_empty() => return Err(wrong("none, a model's name or its file")),
            "model" => self.model = ModelChoice::of(value),
            "ponder" if ["on", "off"].contains(&value) => self.ponders = Some(value == "on"),
            "ponder" => return Err(wrong("on or off")),
            "time" => {
                let seconds = value.parse().ok().filter(|seconds: &f64| *seconds > 0.0 && *seconds <= 1e7);
                self.time = Some(Duration::from_secs_f64(seconds.ok_or_else(|| wrong("seconds, above 0"))?));
            }
            _ => return Err(OptionError::UnknownKey(key.into())),
        }
        Ok(())
    }
}
