//! Players as the command line names them: `uct:engine=interpreter,playouts=1000`.

use std::str::FromStr;
use std::time::Duration;

use crate::Player;
use crate::mcts::Mcts;
use crate::random::RandomPlayer;
use crate::thinker::Thinker;
use crate::uct::Uct;

const OPTIONS: &str = "engine, threads, playouts, time and memory";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Best,
    Mcts,
    Uct,
    Random,
}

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
    kind: Kind,
    options: Options,
}

impl PlayerSpec {
    pub fn build(&self) -> Box<dyn Player> {
        let options = self.options.clone();
        match self.kind {
            Kind::Best | Kind::Mcts => Box::new(Thinker::<Mcts>::new(options)),
            Kind::Uct => {
                Box::new(Thinker::<Uct>::new(Options { threads: options.threads.or(Some(1)), ..options }))
            }
            Kind::Random => Box::<RandomPlayer>::default(),
        }
    }
}

impl FromStr for PlayerSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let kind = match name {
            "best" => Kind::Best,
            "mcts" => Kind::Mcts,
            "uct" => Kind::Uct,
            "random" => Kind::Random,
            _ => {
                return Err(format!(
                    "there is no player called `{name}`; the players are best, mcts, uct, random and human"
                ));
            }
        };
        let mut options = Options {
            engine: EngineChoice::Auto,
            threads: None,
            playouts: None,
            time: None,
            memory: 1 << 30,
        };
        for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
            options.set(setting).map_err(|problem| format!("in the player `{text}`, {problem}"))?;
        }
        Ok(Self { kind, options })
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
