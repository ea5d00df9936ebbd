//! The games and players that a request to a server may name.

use std::collections::BTreeMap;
use std::sync::Arc;

use anygame_catalog::{Catalog, GameFiles};
use anygame_players::{LEVELS, ModelChoice, ModelStore};
use anygame_protocol::PlayerConfig;
use anygame_store::{GameTexts, Store};
use anygame_tournament::{FoundGame, Resolver, Unresolved};

use crate::error::{CourseError, CourseResult};

/// Scripts, strategies and models are files of this machine, so no request may name one.
pub fn player_config(text: &str) -> CourseResult<PlayerConfig> {
    if let Some((kind @ ("js" | "python" | "strategy"), _)) = text.split_once(':') {
        return Err(CourseError::invalid(format!("{kind}: players can come only from the command line")));
    }
    let config = PlayerConfig::parse(text, "".as_ref(), None).map_err(CourseError::invalid)?;
    if matches!(config.model_choice(), ModelChoice::File(_)) {
        return Err(CourseError::invalid(
            "a model's file can come only from the command line; here, give its name",
        ));
    }
    Ok(config)
}

/// `best` at the level of this name, if there is one.
pub fn at_level(name: &str) -> Option<String> {
    LEVELS.iter().any(|level| level.name == name).then(|| format!("best:level={name}"))
}

/// The id in `submission:ID`.
pub fn submission_named(text: &str) -> Option<i64> {
    text.strip_prefix("submission:")?.trim().parse().ok()
}

pub struct Names {
    store: Arc<Store>,
    catalog: Catalog,
    models: Arc<ModelStore>,
    registered: BTreeMap<String, String>,
    /// The games that have been asked for.
    pub found: Vec<GameTexts>,
}

impl Names {
    pub fn new(store: &Arc<Store>, models: &Arc<ModelStore>) -> CourseResult<Self> {
        Ok(Self {
            store: Arc::clone(store),
            catalog: Catalog::of(store),
            models: Arc::clone(models),
            registered: store.players()?,
            found: Vec::new(),
        })
    }

    /// For those who may not use the registered players.
    #[must_use]
    pub fn without_registered(self) -> Self {
        Self { registered: BTreeMap::new(), ..self }
    }
}

impl Resolver for Names {
    fn game(&mut self, name: &str) -> Result<FoundGame, Unresolved> {
        let GameFiles { texts, is_shipped, .. } =
            self.catalog.named(name)?.ok_or_else(|| format!("there is no game called `{name}`"))?;
        self.found.push(texts.clone());
        Ok(FoundGame { name: texts.name, rulesheet: texts.rulesheet, is_shipped })
    }

    fn player(&mut self, text: &str) -> Result<PlayerConfig, Unresolved> {
        if let Some(id) = submission_named(text) {
            return Ok(PlayerConfig::Submission(
                self.store.submission(id)?.ok_or_else(|| format!("there is no `{text}`"))?.id,
            ));
        }
        let meant = self.registered.get(text).cloned().or_else(|| at_level(text));
        Ok(player_config(meant.as_deref().unwrap_or(text))?)
    }

    fn models(&self) -> Option<&ModelStore> {
        Some(&self.models)
    }
}
