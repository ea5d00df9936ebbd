//! Players as the command line names them: `uct:engine=interpreter,playouts=1000`.

use std::str::FromStr;
use std::time::Duration;

use crate::Player;
use crate::choice::{LEVELS, Level};
use crate::random::RandomPlayer;
use crate::thinker::{Method, Thinker};

const OPTIONS: &str = "engine, level, threads, playouts, time and memory";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineChoice {
    #[default]
    Auto,
    Interpreter,
    Circuit,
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
}

/// A built-in player and its options.
#[derive(Clone, Debug)]
pub struct PlayerSpec {
    /// `None` for the random player.
    method: Option<Method>,
    options: Options,
}

impl PlayerSpec {
    /// How many threads it searches with, if that does not depend on the machine.
    pub fn threads(&self) -> Option<usize> {
        let is_single = matches!(self.method, None | Some(Method::Uct))
            || self.options.playouts.or(self.options.level.playouts).is_some();
        self.options.threads.or(is_single.then_some(1))
    }

    /// Gives it this many threads in place of every core.
    #[must_use]
    pub fn with_default_threads(mut self, threads: Option<usize>) -> Self {
        self.options.threads = self.threads().or(threads);
        self
    }

    pub fn build(&self) -> Box<dyn Player> {
        let options = Options { threads: self.threads(), ..self.options.clone() };
        match self.method {
            Some(method) => Box::new(Thinker::new(method, options)),
            None => Box::<RandomPlayer>::default(),
        }
    }
}

impl FromStr for PlayerSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let method = match name {
            "best" => Some(Method::Best),
            "mcts" => Some(Method::Mcts),
            "alphabeta" => Some(Method::AlphaBeta),
            "uct" => Some(Method::Uct),
            "random" => None,
            _ => {
                return Err(format!(
                    "there is no player called `{name}`; the players are best, mcts, alphabeta, uct, random, http://HOST:PORT, js:FILE and, in a match, human"
                ));
            }
        };
        let mut options = Options {
            engine: EngineChoice::Auto,
            level: LEVELS[LEVELS.len() - 1],
            threads: None,
            playouts: None,
            time: None,
            memory: 1 << 30,
        };
        for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
            options.set(setting).map_err(|problem| format!("in the player `{text}`, {problem}"))?;
        }
        Ok(Self { method, options })
    }
}

impl Options {
    fn set(&mut self, setting: &str) -> Result<(), String> {
        let (key, value) =
            setting.split_once('=').ok_or_else(|| format!("`{setting}` should be KEY=VALUE"))?;
        let (key, value) = (key.trim(), value.trim());
        let wrong = |wanted: &str| format!("`{key}` must be {wanted}, not `{value}`");
        let whole = |most: usize| {
            let number = value.parse().ok().filter(|number| (1..=most).contains(number));
            number.ok_or_else(|| wrong(&format!("a whole number from 1 to {most}")))
        };
        match (key, value) {
            ("engine", "auto") => self.engine = EngineChoice::Auto,
            ("engine", "interpreter") => self.engine = EngineChoice::Interpreter,
            ("engine", "circuit") => self.engine = EngineChoice::Circuit,
            ("engine", _) => return Err(wrong("auto, interpreter or circuit")),
            ("level", _) => {
                let named = LEVELS
                    .iter()
                    .zip(1..)
                    .find(|(level, number)| level.name == value || value.parse() == Ok(*number));
                self.level = *named
                    .ok_or_else(|| {
                        wrong(&format!(
                            "1 to {}, or {}",
                            LEVELS.len(),
                            LEVELS.map(|level| level.name).join(", ")
                        ))
                    })?
                    .0;
            }

            ("threads", _) => self.threads = Some(whole(1024)?),
            ("playouts", _) => self.playouts = Some(whole(2_000_000_000)?),
            ("memory", _) => self.memory = whole(32_000)?.saturating_mul(1 << 20),
            ("time", _) => {
                let seconds = value.parse().ok().filter(|seconds: &f64| *seconds > 0.0 && *seconds <= 1e7);
                self.time = Some(Duration::from_secs_f64(seconds.ok_or_else(|| wrong("seconds, above 0"))?));
            }
            _ => return Err(format!("`{key}` is not an option; the options are {OPTIONS}")),
        }
        Ok(())
    }
}
