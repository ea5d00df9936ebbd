//! Any player that a command line or a tournament file can name, but for a person.

use std::path::Path;
use std::sync::Arc;

use anygame_engine::is_hidden;
use anygame_players::{Model, ModelChoice, ModelStore, Player, PlayerSpec, SpecError, StoreError, Strategy};
use anygame_referee::PlayerFault;
use anygame_rules::{Dialect, Rules};
use serde::{Deserialize, Serialize};

use crate::remote::address::{Address, NotAnAddress};
use crate::remote::node::{self, NoNode, Node, permission_flag};
use crate::remote::player::RemotePlayer;
use crate::remote::process::Subprocess;
use crate::remote::python::{self, NoPython, PythonFile, require_package};
use crate::remote::script::{Script, ScriptError};
use crate::sandbox::Limits;

/// Why a player cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("`{0}`: players are called over http://, not https://")]
    Https(String),
    #[error(transparent)]
    BuiltIn(#[from] SpecError),
    #[error(transparent)]
    Model(#[from] StoreError),
    #[error(transparent)]
    Address(#[from] NotAnAddress),
    #[error(transparent)]
    Script(#[from] ScriptError),
    #[error(transparent)]
    Node(#[from] NoNode),
    #[error(transparent)]
    Python(#[from] NoPython),
    #[error(
        "{language} players cannot run in a sandbox on this machine, which takes bubblewrap 0.8 or later: {cause}"
    )]
    NoSandbox { language: Language, cause: String },
    #[error("only the program that entered this player can make it")]
    Guest,
    #[error("cannot use the strategy {path}: {cause}")]
    Strategy { path: String, cause: String },
}

/// Fails if this machine cannot run scripts.
pub fn require_node() -> Result<(), ConfigError> {
    Ok(permission_flag().map(drop)?)
}

/// Fails if this machine cannot run Python players.
pub fn require_python() -> Result<(), ConfigError> {
    Ok(require_package()?)
}

/// What a player's code is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    Python,
}

impl std::fmt::Display for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

impl Language {
    /// Why its players cannot play a game of this kind, if they cannot.
    pub fn objection_to(self, dialect: Dialect, is_hidden: bool) -> Option<&'static str> {
        match self {
            Self::JavaScript if dialect == Dialect::Kif => {
                Some("Gamemaster's players know only Epilog, and the game is in KIF")
            }
            Self::JavaScript if is_hidden => {
                Some("Gamemaster's players need to see every move, and the game hides information")
            }
            _ => None,
        }
    }

    /// Fails if this machine cannot run it in a sandbox. The first call tries that.
    pub fn require_sandbox(self) -> Result<(), ConfigError> {
        match self {
            Self::JavaScript => require_node().map(|()| node::require_sandbox()),
            Self::Python => require_python().map(|()| python::require_sandbox()),
        }?
        .map_err(|cause| ConfigError::NoSandbox { language: self, cause })
    }
}

/// All that is needed to make the player, on any machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlayerConfig {
    BuiltIn(String),
    Http(Address),
    Script(Script),
    Python(PythonFile),
    /// An object of the program that runs the tournament.
    Guest,
    /// The file that `solve --save` wrote.
    Strategy {
        path: String,
        text: String,
    },
    /// A script or a Python player that is not trusted.
    Sandboxed {
        code: Box<Self>,
        limits: Limits,
    },
    /// The id of a version in a server's store. The server puts its code in its place for each match.
    Submission(i64),
}

fn unusable(path: &str, cause: impl ToString) -> ConfigError {
    ConfigError::Strategy { path: path.to_owned(), cause: cause.to_string() }
}

fn following(path: &str, text: &str) -> Result<PlayerSpec, ConfigError> {
    Ok(PlayerSpec::following(Strategy::read(text).map_err(|error| unusable(path, error))?))
}

/// A player that runs in this process: a built-in one, or `strategy:FILE`.
pub fn local_player(text: &str) -> Result<PlayerSpec, ConfigError> {
    match text.strip_prefix("strategy:") {
        Some(path) => following(path, &std::fs::read_to_string(path).map_err(|error| unusable(path, error))?),
        None => Ok(text.parse()?),
    }
}

impl PlayerConfig {
    /// A script's path is relative to `folder`, and `js_library` has Gamemaster's libraries.
    pub fn parse(text: &str, folder: &Path, js_library: Option<&Path>) -> Result<Self, ConfigError> {
        Ok(match text.split_once(':') {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("https") => {
                return Err(ConfigError::Https(text.to_owned()));
            }
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("http") => Self::Http(text.parse()?),
            Some(("js", rest)) => Self::Script(Script::load(rest, folder, js_library)?),
            Some(("python", rest)) => Self::Python(PythonFile::load(rest, folder)?),
            Some(("strategy", path)) => {
                let text =
                    std::fs::read_to_string(folder.join(path)).map_err(|error| unusable(path, error))?;
                following(path, &text)?;
                Self::Strategy { path: path.to_owned(), text }
            }
            _ => text.parse::<PlayerSpec>().map(|_| Self::BuiltIn(text.to_owned()))?,
        })
    }

    /// `None` unless it is a built-in player.
    pub fn spec(&self) -> Option<PlayerSpec> {
        if let Self::BuiltIn(text) = self { text.parse().ok() } else { None }
    }

    pub fn model_choice(&self) -> ModelChoice {
        self.spec().map_or(ModelChoice::None, |spec| spec.model_choice().clone())
    }

    /// The model with which it would play these rules.
    pub fn model(&self, models: &ModelStore, rules: &Rules) -> Result<Option<Arc<Model>>, ConfigError> {
        Ok(self.model_choice().load(models, rules)?)
    }

    /// The same player with the model of this name, or with none.
    #[must_use]
    pub fn with_model(&self, name: Option<&str>) -> Self {
        let Self::BuiltIn(text) = self else { return self.clone() };
        // Of an option that is given twice, the last counts.
        Self::BuiltIn(format!(
            "{text}{}model={}",
            if text.contains(':') { ',' } else { ':' },
            name.unwrap_or("none")
        ))
    }

    /// Whether it is somebody's code, which runs in a process of its own.
    pub fn is_code(&self) -> bool {
        self.language().is_some()
    }

    pub fn language(&self) -> Option<Language> {
        match self {
            Self::Script(_) => Some(Language::JavaScript),
            Self::Python(_) => Some(Language::Python),
            Self::Sandboxed { code, .. } => code.language(),
            _ => None,
        }
    }

    pub fn submission(&self) -> Option<i64> {
        if let Self::Submission(id) = self { Some(*id) } else { None }
    }

    /// The same player, in a sandbox if it is code.
    #[must_use]
    pub fn sandboxed(self, limits: Limits) -> Self {
        match self {
            Self::Script(_) | Self::Python(_) => Self::Sandboxed { code: Box::new(self), limits },
            _ => self,
        }
    }

    /// Has a script's clock run this many times as fast.
    pub fn set_speed(&mut self, speed: f64) {
        match self {
            Self::Script(script) => script.speed = speed,
            Self::Sandboxed { code, .. } => code.set_speed(speed),
            _ => {}
        }
    }

    /// Why it cannot play a game with these rules, if it cannot.
    pub fn objection_to(&self, rules: &Rules) -> Option<String> {
        match self {
            Self::Script(_) => {
                Language::JavaScript.objection_to(rules.dialect(), is_hidden(rules)).map(str::to_owned)
            }
            Self::Sandboxed { code, .. } => code.objection_to(rules),
            Self::Strategy { text, .. } => Strategy::read(text)
                .and_then(|strategy| strategy.check(rules))
                .err()
                .map(|error| error.to_string()),
            _ => None,
        }
    }

    /// Whether the error says that its script does not parse. The harness puts what went wrong in loading first.
    pub fn is_syntax_error(&self, fault: &PlayerFault) -> bool {
        match self {
            Self::Script(_) => fault
                .detail
                .split_once("; then ")
                .is_some_and(|(loading, _)| loading.contains(": SyntaxError")),
            Self::Python(_) => fault.detail.starts_with("SyntaxError"),
            Self::Sandboxed { code, .. } => code.is_syntax_error(fault),
            _ => false,
        }
    }

    /// How many cores it keeps busy on this machine, if it is given `threads` by default.
    pub fn cores(&self, threads: usize) -> usize {
        self.spec().map_or(1, |spec| spec.threads().unwrap_or(threads))
    }

    /// A built-in player that names no number of threads gets `threads`, if that is given.
    pub fn build(
        &self,
        threads: Option<usize>,
        models: &Arc<ModelStore>,
    ) -> Result<Box<dyn Player>, ConfigError> {
        Ok(match self {
            Self::BuiltIn(text) => {
                text.parse::<PlayerSpec>()?.with_default_threads(threads).with_models(models).build()
            }
            Self::Strategy { path, text } => following(path, text)?.with_default_threads(threads).build(),
            Self::Http(address) => Box::new(RemotePlayer::new(address.clone())),
            Self::Script(_) | Self::Python(_) => self.process(None)?,
            Self::Sandboxed { code, limits } => {
                code.language().map(Language::require_sandbox).transpose()?;
                code.process(Some(*limits))?
            }
            Self::Guest | Self::Submission(_) => return Err(ConfigError::Guest),
        })
    }

    fn process(&self, limits: Option<Limits>) -> Result<Box<dyn Player>, ConfigError> {
        Ok(match self {
            Self::Script(script) => {
                Box::new(RemotePlayer::new(Subprocess::new(Node::new(script.clone())?, limits)))
            }
            Self::Python(file) => {
                require_package()?;
                Box::new(RemotePlayer::new(Subprocess::new(file.clone(), limits)))
            }
            _ => return Err(ConfigError::Guest),
        })
    }
}
