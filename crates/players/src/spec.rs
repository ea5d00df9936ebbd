//! Players as the command line names them: `uct:engine=interpreter,playouts=1000`.

use std::str::FromStr;
use std::sync::Arc;

use anygame_rules::Rules;

use crate::built_in::BuiltIn;
use crate::hidden::strategy::Strategy;
use crate::hidden::strategy_cache::StrategyCache;
use crate::model::choice::ModelChoice;
use crate::model::file::Model;
use crate::model::store::{ModelStore, StoreError};
use crate::options::{EngineChoice, Method, OptionError, Options};
use crate::player::Player;
use crate::profile_cache::ProfileCache;
use crate::random::RandomPlayer;
use crate::search_player::Knowledge;
use crate::warm_up::WarmUps;

/// Why a text is not a [`PlayerSpec`].
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct SpecError(Problem);

#[derive(Clone, Debug, thiserror::Error)]
enum Problem {
    #[error(
        "there is no player called `{0}`; the players are best, mcts, alphabeta, uct, random, http://HOST:PORT, js:FILE, python:FILE, strategy:FILE and, in `anygame match`, human"
    )]
    UnknownPlayer(String),
    #[error("in the player `{spec}`, {error}")]
    BadOption { spec: String, error: OptionError },
    #[error(
        "`{0}` cannot have a model; only best, mcts and alphabeta take one, on a circuit and at the two highest levels"
    )]
    NeedlessModel(String),
}

/// A built-in player and its options.
#[derive(Clone, Debug)]
pub struct PlayerSpec {
    /// `None` for the random player.
    method: Option<Method>,
    options: Options,
    strategy: Option<Arc<Strategy>>,
    /// Shared by the players that are built from it, as are the next two.
    solved: Arc<StrategyCache>,
    warm_ups: Arc<WarmUps>,
    models: Arc<ModelStore>,
}

impl PlayerSpec {
    /// A player that follows a saved strategy, and searches as `best` does where that says nothing.
    pub fn following(strategy: Strategy) -> Self {
        Self {
            method: Some(Method::Best),
            options: Options::default(),
            strategy: Some(Arc::new(strategy)),
            solved: Arc::default(),
            warm_ups: Arc::default(),
            models: Arc::default(),
        }
    }

    /// How many threads it searches with, if that does not depend on the machine.
    pub fn threads(&self) -> Option<usize> {
        let is_single =
            matches!(self.method, None | Some(Method::Uct)) || self.options.playout_limit().is_some();
        self.options.threads.or(is_single.then_some(1))
    }

    /// Gives it this many threads in place of every core.
    #[must_use]
    pub fn with_default_threads(mut self, threads: Option<usize>) -> Self {
        self.options.threads = self.threads().or(threads);
        self
    }

    /// Has it think on the opponent's time, unless it was told not to.
    #[must_use]
    pub fn pondering_by_default(mut self) -> Self {
        self.options.ponders.get_or_insert(true);
        self
    }

    /// For a caller that starts players too often to wait for each to learn the game.
    #[must_use]
    pub fn without_learning(mut self) -> Self {
        self.options.learns = false;
        self
    }

    /// Has it look for models here, and not only among the shipped ones.
    #[must_use]
    pub fn with_models(self, models: &Arc<ModelStore>) -> Self {
        Self { models: Arc::clone(models), ..self }
    }

    #[must_use]
    pub fn without_stored_model(mut self) -> Self {
        self.options.model = ModelChoice::None;
        self
    }

    pub fn model_choice(&self) -> &ModelChoice {
        self.method.map_or(&ModelChoice::None, |method| self.options.model_for(method))
    }

    /// The model with which it would play these rules.
    pub fn model(&self, rules: &Rules) -> Result<Option<Arc<Model>>, StoreError> {
        self.model_choice().load(&self.models, rules)
    }

    /// Whether its work is fixed, so that a seed repeats its matches.
    pub fn has_fixed_work(&self) -> bool {
        self.options.playout_limit().is_some()
    }

    pub fn build(&self) -> Box<dyn Player> {
        match self.build_sharing(Arc::new(ProfileCache::sharing(&self.solved, &self.warm_ups))) {
            Some(player) => Box::new(player),
            None => Box::<RandomPlayer>::default(),
        }
    }

    /// A searching player that shares what it learns of a game with others. `None` for the random one.
    pub fn build_sharing(&self, profiles: Arc<ProfileCache>) -> Option<BuiltIn> {
        let options = Options { threads: self.threads(), ..self.options.clone() };
        let knowledge = Knowledge { profiles, models: Arc::clone(&self.models) };
        Some(BuiltIn::new(self.method?, options, knowledge, self.strategy.clone()))
    }
}

impl FromStr for PlayerSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let method = match name {
            "best" => Some(Method::Best),
            "mcts" => Some(Method::Mcts),
            "alphabeta" => Some(Method::AlphaBeta),
            "uct" => Some(Method::Uct),
            "random" => None,
            _ => return Err(SpecError(Problem::UnknownPlayer(name.into()))),
        };
        let mut options = Options::default();
        for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
            options
                .set(setting)
                .map_err(|error| SpecError(Problem::BadOption { spec: text.into(), error }))?;
        }
        let takes_model = method.is_some_and(|method| method != Method::Uct)
            && options.engine != EngineChoice::Interpreter
            && options.level.takes_model();
        if options.model.is_explicit() && !takes_model {
            return Err(SpecError(Problem::NeedlessModel(text.into())));
        }
        Ok(Self {
            method,
            options,
            strategy: None,
            solved: Arc::default(),
            warm_ups: Arc::default(),
            models: Arc::default(),
        })
    }
}
