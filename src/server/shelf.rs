//! The games that the server offers: the shipped ones, and the folders in `DATA/games`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anygame::{Diagnostic, Game, Rules};
use anygame_engine::CircuitOptions;

use super::error::{ApiError, ApiResult};
use crate::catalog::{self, GameFiles};

const MAX_IMAGE_BYTES: u64 = 16 << 20;

pub struct Entry {
    pub files: GameFiles,
    interpreted: OnceLock<Result<Game, Diagnostic>>,
    playable: OnceLock<Game>,
}

impl Entry {
    pub fn game(&self) -> Result<&Game, Diagnostic> {
        let load = || Game::interpreted(&Rules::parse(&self.files.rulesheet)?);
        self.interpreted.get_or_init(load).as_ref().map_err(Clone::clone)
    }

    /// The game for a computer player. The first call starts building its circuit.
    pub fn grounded(&self) -> Result<&Game, Diagnostic> {
        let game = self.game()?;
        Ok(self.playable.get_or_init(|| game.grounding_in_background(CircuitOptions::default())))
    }
}

pub struct Shelf {
    entries: BTreeMap<String, Arc<Entry>>,
    data: Option<PathBuf>,
}

impl Shelf {
    pub fn open(data: Option<&Path>) -> Result<Self, String> {
        if let Some(file) = data.filter(|data| data.exists() && !data.is_dir()) {
            return Err(format!("{} is not a folder", file.display()));
        }
        let mut games: Vec<_> =
            catalog::shipped_names().iter().filter_map(|name| catalog::shipped(name)).collect();
        let folders =
            data.and_then(|data| data.join("games").read_dir().ok()).into_iter().flatten().flatten();
        for path in folders.map(|entry| entry.path()).filter(|path| path.is_dir()) {
            match catalog::find(&path.to_string_lossy()) {
                Ok(files) => games.push(files),
                Err(reason) => eprintln!("warning: {reason}"),
            }
        }
        let entry = |files: GameFiles| {
            (
                files.name.clone(),
                Arc::new(Entry { files, interpreted: OnceLock::new(), playable: OnceLock::new() }),
            )
        };
        // The operator's games come later, and so replace shipped ones of the same name.
        let mut entries = BTreeMap::new();
        entries.extend(games.into_iter().map(entry));
        Ok(Self { entries, data: data.map(Path::to_owned) })
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.values()
    }

    pub fn get(&self, name: &str) -> ApiResult<Arc<Entry>> {
        self.entries
            .get(name)
            .cloned()
            .ok_or_else(|| ApiError::not_found(format!("there is no game called `{name}`")))
    }

    /// An image from a game's folder or the operator's library. Both names are plain file names.
    pub fn image(&self, folder: &str, file: &str) -> Option<Vec<u8>> {
        let paths = self
            .data
            .iter()
            .flat_map(|data| ["games", "library"].map(|root| data.join(root).join(folder).join(file)));
        let mut readable = paths.filter(|path| {
            path.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_IMAGE_BYTES)
        });
        readable.find_map(|path| std::fs::read(path).ok()).or_else(|| catalog::shipped_file(folder, file))
    }
}
