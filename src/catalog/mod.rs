//! Finds games: shipped ones, stored ones, rulesheet files, game folders and saved pages.

mod description;
mod files;
pub mod images;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anygame_store::{GameTexts, Store};
use rust_embed::Embed;
use schemars::JsonSchema;
use serde::Serialize;

pub use description::Description;
pub use files::{GameFiles, folder_contents, read_text, template};

#[derive(Embed)]
#[folder = "games"]
struct Shipped;

const MAX_NAME: usize = 64;

/// What a list of games says of one.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Summary {
    pub name: String,
    pub title: String,
    pub summary: String,
    pub shipped: bool,
}

impl Summary {
    pub fn new(name: &str, description: &str) -> Self {
        let description = Description::parse(description);
        let (title, summary) =
            (description.field("title").unwrap_or(name), description.field("summary").unwrap_or_default());
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            summary: summary.to_owned(),
            shipped: is_shipped(name),
        }
    }
}

fn shipped_file(game: &str, file: &str) -> Option<Vec<u8>> {
    Shipped::get(&format!("{game}/{file}")).map(|file| file.data.into_owned())
}

fn shipped_text(game: &str, file: &str) -> Option<String> {
    String::from_utf8(shipped_file(game, file)?).ok()
}

fn shipped_names() -> impl Iterator<Item = String> {
    Shipped::iter().filter_map(|path| path.strip_suffix("/rules.hrf").map(str::to_owned))
}

pub fn is_shipped(name: &str) -> bool {
    shipped_names().any(|other| other == name)
}

/// A name that is safe as a folder's, in an address and in a header.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_plain && name.len() <= MAX_NAME).then_some(()).ok_or_else(|| {
        format!(
            "a game's name is up to {MAX_NAME} letters, digits, - and _, and starts with a letter or digit"
        )
    })
}

/// The games that have names: the shipped ones win, then those in the store, then the folders in `games/`.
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

    fn store(&self) -> Result<Option<Arc<Store>>, String> {
        Ok(if self.store.is_some() { self.store.clone() } else { Store::peek(&self.data)?.map(Arc::new) })
    }

    pub fn list(&self) -> Result<Vec<Summary>, String> {
        let mut games = BTreeMap::new();
        for path in
            self.data.join("games").read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
        {
            if let Some(name) = path
                .file_name()
                .and_then(|name| name.to_str())
                .filter(|name| path.is_dir() && images::is_plain(name))
            {
                games.insert(
                    name.to_owned(),
                    read_text(&path.join("description.md"), 1 << 20).unwrap_or_default(),
                );
            }
        }
        games.extend(self.store()?.map(|store| store.games()).transpose()?.unwrap_or_default());
        games.extend(
            shipped_names().filter_map(|name| shipped_text(&name, "description.md").map(|text| (name, text))),
        );
        Ok(games.iter().map(|(name, description)| Summary::new(name, description)).collect())
    }

    pub fn named(&self, name: &str) -> Result<Option<GameFiles>, String> {
        if is_shipped(name) {
            return GameFiles::of_folder(name, name, |file| Ok(shipped_text(name, file))).map(Some);
        }
        let stored = self.store()?.map(|store| store.latest_game(name)).transpose()?.flatten();
        let folder = self.data.join("games").join(name);
        match stored {
            Some(texts) => Ok(Some(GameFiles { origin: name.to_owned(), texts, was_relined: false })),
            None => (images::is_plain(name) && folder.is_dir()).then(|| GameFiles::read(&folder)).transpose(),
        }
    }

    /// The game that a `GAME` names. A path is relative to `base`; write `./NAME` if a shipped game has that name.
    pub fn find(&self, game: &str, base: &Path) -> Result<GameFiles, String> {
        if !is_shipped(game) && !game.is_empty() && base.join(game).exists() {
            return GameFiles::read(&base.join(game));
        }
        self.named(game)?.ok_or_else(|| {
            let shipped: Vec<_> = shipped_names().collect();
            format!(
                "there is no game, file or folder called `{game}`; the shipped games are {}",
                shipped.join(", ")
            )
        })
    }
}

/// A variant may borrow a shipped game's stylesheet, by naming it in its description.
fn with_borrowed_stylesheet(mut texts: GameTexts) -> GameTexts {
    texts.stylesheet = texts
        .stylesheet
        .or_else(|| shipped_text(Description::parse(&texts.description).field("stylesheet")?, "style.js"));
    texts
}
