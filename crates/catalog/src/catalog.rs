//! The games that have names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anygame_store::Store;
use schemars::JsonSchema;
use serde::Serialize;

use crate::description::Description;
use crate::error::CatalogError;
use crate::files::{GameFiles, read_text};
use crate::names::is_plain;
use crate::shipped::{is_shipped, shipped_names, shipped_text};

/// What a list of games says of one.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GameSummary {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub shipped: bool,
}

impl GameSummary {
    pub fn new(name: &str, description: &str) -> Self {
        let description = Description::parse(description);
        Self {
            name: name.to_owned(),
            title: description.field("title").unwrap_or(name).to_owned(),
            summary: description.field("summary").unwrap_or_default().to_owned(),
            shipped: is_shipped(name),
        }
    }
}

/// The shipped games win, then those in the store, then the folders in `games/`.
pub struct Catalog {
    pub data: PathBuf,
    /// If this is `None`, the store is looked into only when a name calls for it.
    store: Option<Arc<Store>>,
}

impl Catalog {
    pub fn new(data: PathBuf) -> Self {
        Self { data, store: None }
    }

    pub fn of(store: &Arc<Store>) -> Self {
        Self { data: store.folder().to_owned(), store: Some(Arc::clone(store)) }
    }

    fn store(&self) -> Result<Option<Arc<Store>>, CatalogError> {
        Ok(if self.store.is_some() { self.store.clone() } else { Store::peek(&self.data)?.map(Arc::new) })
    }

    pub fn list(&self) -> Result<Vec<GameSummary>, CatalogError> {
        let mut games = BTreeMap::new();
        for path in
            self.data.join("games").read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
        {
            if let Some(name) =
                path.file_name().and_then(|name| name.to_str()).filter(|name| path.is_dir() && is_plain(name))
            {
                games.insert(
                    name.to_owned(),
                    read_text(&path.join("description.md"), 1 << 20).unwrap_or_default(),
                );
            }
        }
        let stored = self.store()?.map(|store| store.games()).transpose()?.unwrap_or_default();
        games.extend(stored.into_iter().map(|game| (game.name, game.description)));
        games.extend(
            shipped_names().filter_map(|name| shipped_text(&name, "description.md").map(|text| (name, text))),
        );
        Ok(games.iter().map(|(name, description)| GameSummary::new(name, description)).collect())
    }

    pub fn named(&self, name: &str) -> Result<Option<GameFiles>, CatalogError> {
        if is_shipped(name) {
            return GameFiles::of_folder(name, name, |file| Ok(shipped_text(name, file))).map(Some);
        }
        let stored = self.store()?.map(|store| store.latest_game(name)).transpose()?.flatten();
        let folder = self.data.join("games").join(name);
        match stored {
            Some(texts) => Ok(Some(GameFiles { origin: name.to_owned(), texts, was_relined: false })),
            None => (is_plain(name) && folder.is_dir()).then(|| GameFiles::read(&folder)).transpose(),
        }
    }

    /// The game that a `GAME` names. A path is relative to `base`; write `./NAME` if a shipped game has that name.
    pub fn find(&self, game: &str, base: &Path) -> Result<GameFiles, CatalogError> {
        if !is_shipped(game) && !game.is_empty() && base.join(game).exists() {
            return GameFiles::read(&base.join(game));
        }
        self.named(game)?.ok_or_else(|| CatalogError::NoSuchGame {
            name: game.to_owned(),
            shipped: shipped_names().collect(),
        })
    }
}
