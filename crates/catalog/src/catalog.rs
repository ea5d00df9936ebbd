//! The games that have names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anygame_store::{GameTexts, Store};
use schemars::JsonSchema;
use serde::Serialize;

use crate::description::Description;
use crate::error::CatalogError;
use crate::files::{GameFiles, read_text};
use crate::names::is_plain;
use crate::shipped::{FOUNDING, is_reserved, is_shipped, shipped_names, shipped_text};
use crate::variants::{split_variant, with_borrowed_looks};

/// What a list of games says of one.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GameSummary {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub shipped: bool,
    /// Its place among the three founding games, from 0.
    pub founding: Option<usize>,
    /// The rest are as its description states them.
    pub players: Option<u32>,
    #[schemars(extend("enum" = ["none", "dice", "hidden", null]))]
    pub luck: Option<&'static str>,
    pub minutes: Option<u32>,
    /// How its results are put into words.
    #[schemars(extend("enum" = ["duel", "points", "scores", "puzzle", null]))]
    pub result: Option<&'static str>,
    /// Each names a game after this one's name and a colon.
    pub variants: Vec<String>,
}

impl GameSummary {
    /// Only a reserved name tells that a game is shipped. [`Catalog::summary`] knows of the others.
    pub fn new(name: &str, text: &str) -> Self {
        let description = Description::parse(text);
        let (game, variant) = split_variant(name);
        let title = description.field("title").unwrap_or(game);
        let number = |key| description.field(key)?.parse().ok();
        let one_of = |key, words: &[&'static str]| {
            words.iter().copied().find(|&word| description.field(key) == Some(word))
        };
        Self {
            name: name.to_owned(),
            title: variant.map_or(title.to_owned(), |variant| format!("{title} ({variant})")),
            summary: description.field("summary").unwrap_or_default().to_owned(),
            shipped: is_reserved(game),
            founding: FOUNDING.iter().position(|&other| other == name),
            players: number("players"),
            luck: one_of("luck", &["none", "dice", "hidden"]),
            minutes: number("minutes"),
            result: one_of("result", &["duel", "points", "scores", "puzzle"]),
            variants: description.variants().map(|(name, _)| name.to_owned()).collect(),
        }
    }
}

/// The shipped games of the first release win, then those in the store, the folders in `games/`, and the other shipped games.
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
        games.retain(|name, _| !is_reserved(name));
        let mut summaries: Vec<_> =
            games.iter().map(|(name, description)| GameSummary::new(name, description)).collect();
        for name in shipped_names().filter(|name| !games.contains_key(name)) {
            let description = shipped_text(&name, "description.md").unwrap_or_default();
            summaries.push(GameSummary { shipped: true, ..GameSummary::new(&name, &description) });
        }
        summaries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(summaries)
    }

    pub fn summary(&self, texts: &GameTexts) -> GameSummary {
        let (game, _) = split_variant(&texts.name);
        let shipped = is_reserved(game) || (is_shipped(game) && matches!(self.own(game), Ok(None)));
        GameSummary { shipped, ..GameSummary::new(&texts.name, &texts.description) }
    }

    pub fn named(&self, name: &str) -> Result<Option<GameFiles>, CatalogError> {
        let (game, variant) = split_variant(name);
        let own = if is_reserved(game) { None } else { self.own(game)? };
        own.map_or_else(|| GameFiles::shipped(name), |files| files.varied(variant).map(Some))
    }

    /// A stored game, or a folder in `games/`.
    pub fn own(&self, name: &str) -> Result<Option<GameFiles>, CatalogError> {
        let stored = self.store()?.map(|store| store.latest_game(name)).transpose()?.flatten();
        let folder = self.data.join("games").join(name);
        match stored {
            Some(texts) => Ok(Some(GameFiles {
                origin: name.to_owned(),
                texts: with_borrowed_looks(texts),
                was_relined: false,
                is_shipped: false,
            })),
            None => (is_plain(name) && folder.is_dir()).then(|| GameFiles::read(&folder)).transpose(),
        }
    }

    /// The game that a `GAME` names. A path is relative to `base`; write `./NAME` if that name is reserved.
    pub fn find(&self, game: &str, base: &Path) -> Result<GameFiles, CatalogError> {
        let mut readings = [(game, None), split_variant(game)].into_iter();
        if let Some((path, variant)) =
            readings.find(|(path, _)| !is_reserved(path) && !path.is_empty() && base.join(path).exists())
        {
            match GameFiles::read(&base.join(path)) {
                // A folder called `go` may have nothing to do with games.
                Err(CatalogError::NoRulesheet(_)) if is_shipped(path) => {}
                files => return files?.varied(variant),
            }
        }
        self.named(game)?.ok_or_else(|| CatalogError::NoSuchGame {
            name: game.to_owned(),
            shipped: shipped_names().collect(),
        })
    }
}
