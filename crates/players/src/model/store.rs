//! Where models are found: in a data folder, and else among those that ship.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anygame_rules::Rules;
use parking_lot::Mutex;
use rust_embed::Embed;

use super::file::{MAX_BYTES, Model, ModelError};
use super::key::rules_key;

const MODELS_KEPT: usize = 16;
const NAMED_FOLDER: &str = "named";

/// Each is called `GAME.KEY.model`, by its rules' key.
#[derive(Embed)]
#[folder = "../../models"]
struct Shipped;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use the model {origin}: {cause}")]
    Unusable { origin: String, cause: ModelError },
    #[error("cannot read the model {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error(
        "there is no model {0} here; copy models/{NAMED_FOLDER}/{0}.model from the data folder that has it into this one"
    )]
    Unknown(String),
    #[error("this game is being trained already, with the same data folder")]
    Busy,
    #[error("there is no data folder to keep a model in")]
    NoFolder,
}

impl StoreError {
    /// Whether the fault is in a file's contents.
    pub fn is_unusable(&self) -> bool {
        matches!(self, Self::Unusable { .. })
    }
}

/// Tells a file from the one that has replaced it.
#[derive(Debug, PartialEq)]
struct Source {
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
}

/// The default has only the shipped models.
#[derive(Debug, Default)]
pub struct ModelStore {
    folder: Option<PathBuf>,
    /// The latest last.
    loaded: Mutex<Vec<(Source, Arc<Model>)>>,
}

impl ModelStore {
    pub fn in_data_folder(data: &Path) -> Arc<Self> {
        Arc::new(Self { folder: Some(data.join("models")), ..Self::default() })
    }

    /// The user's own model for these rules, or else the shipped one.
    pub fn find(&self, rules: &Rules) -> Result<Option<Arc<Model>>, StoreError> {
        let key = rules_key(rules);
        self.own_by_key(&key)?.map_or_else(|| self.shipped(&key), |own| Ok(Some(own)))
    }

    pub fn own(&self, rules: &Rules) -> Result<Option<Arc<Model>>, StoreError> {
        self.own_by_key(&rules_key(rules))
    }

    fn own_by_key(&self, key: &str) -> Result<Option<Arc<Model>>, StoreError> {
        let path = self.own_path(key).ok().filter(|path| path.exists());
        path.map(|path| self.file_for(&path, key)).transpose()
    }

    fn shipped(&self, key: &str) -> Result<Option<Arc<Model>>, StoreError> {
        let ending = format!(".{key}.model");
        let Some(name) = Shipped::iter().find(|name| name.ends_with(&ending)) else { return Ok(None) };
        let bytes = || Ok(Shipped::get(&name).map(|file| file.data.into_owned()).unwrap_or_default());
        self.load(Source { path: name.as_ref().into(), stamp: None }, bytes).map(Some)
    }

    pub fn named(&self, name: &str, rules: &Rules) -> Result<Arc<Model>, StoreError> {
        let is_named = |model: &Arc<Model>| model.name() == name;
        let model = match self.named_path(name).ok().filter(|path| path.exists()) {
            Some(path) => Some(self.file(&path, rules)?),
            None => self.shipped(&rules_key(rules))?.filter(is_named).or_else(|| self.own(rules).ok()?),
        };
        model.filter(is_named).ok_or_else(|| StoreError::Unknown(name.to_owned()))
    }

    pub fn file(&self, path: &Path, rules: &Rules) -> Result<Arc<Model>, StoreError> {
        self.file_for(path, &rules_key(rules))
    }

    fn file_for(&self, path: &Path, key: &str) -> Result<Arc<Model>, StoreError> {
        let unusable =
            || StoreError::Unusable { origin: path.display().to_string(), cause: ModelError::OtherRules };
        Some(self.read(path)?).filter(|model| model.description().rules_key == key).ok_or_else(unusable)
    }

    /// The copy that [`Self::keep_by_name`] made, if it is whole.
    pub fn kept_by_name(&self, name: &str) -> Option<Arc<Model>> {
        self.read(&self.named_path(name).ok()?).ok().filter(|model| model.name() == name)
    }

    /// A file's model, whatever its rules.
    pub fn read(&self, path: &Path) -> Result<Arc<Model>, StoreError> {
        let unreadable = |cause| StoreError::Unreadable { path: path.to_owned(), cause };
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a file")));
        }
        let stamp = Some((metadata.modified().map_err(unreadable)?, metadata.len()));
        self.load(Source { path: path.to_owned(), stamp }, || {
            let mut bytes = Vec::new();
            File::open(path)
                .and_then(|file| file.take(MAX_BYTES as u64).read_to_end(&mut bytes))
                .map_err(unreadable)?;
            Ok(bytes)
        })
    }

    fn load(
        &self,
        source: Source,
        bytes: impl FnOnce() -> Result<Vec<u8>, StoreError>,
    ) -> Result<Arc<Model>, StoreError> {
        if let Some((_, model)) = self.loaded.lock().iter().find(|(known, _)| *known == source) {
            return Ok(Arc::clone(model));
        }
        let unusable = |cause| StoreError::Unusable { origin: source.path.display().to_string(), cause };
        let model = Arc::new(Model::read(bytes()?).map_err(unusable)?);
        let mut loaded = self.loaded.lock();
        loaded.retain(|(known, _)| known.path != source.path);
        loaded.push((source, Arc::clone(&model)));
        let excess = loaded.len().saturating_sub(MODELS_KEPT);
        loaded.drain(..excess);
        Ok(model)
    }

    /// Makes it the user's own model for its rules.
    pub(crate) fn save(&self, model: &Model) -> Result<(), StoreError> {
        write_whole(&self.path_of(model)?, model.bytes())
    }

    /// Where a model is kept while it is the user's own for its rules.
    pub fn path_of(&self, model: &Model) -> Result<PathBuf, StoreError> {
        self.own_path(&model.description().rules_key)
    }

    /// Keeps a copy that further training does not replace, so that what was played with it can be repeated.
    pub fn keep_by_name(&self, model: &Model) -> Result<(), StoreError> {
        let path = self.named_path(&model.name())?;
        if self.read(&path).is_ok() { Ok(()) } else { write_whole(&path, model.bytes()) }
    }

    /// Two runs would replace each other's models, so each holds this file. The system frees it if the run is killed.
    pub(crate) fn lock(&self, rules: &Rules) -> Result<File, StoreError> {
        let path = self.own_path(&rules_key(rules))?.with_extension("lock");
        let unwritable = |cause| StoreError::Unwritable { path: path.clone(), cause };
        let file = create(&path).map_err(unwritable)?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(StoreError::Busy),
            Err(TryLockError::Error(cause)) if cause.kind() == ErrorKind::Unsupported => Ok(file),
            Err(TryLockError::Error(cause)) => Err(unwritable(cause)),
        }
    }

    fn own_path(&self, rules_key: &str) -> Result<PathBuf, StoreError> {
        Ok(self.folder.as_ref().ok_or(StoreError::NoFolder)?.join(format!("{rules_key}.model")))
    }

    fn named_path(&self, name: &str) -> Result<PathBuf, StoreError> {
        Ok(self.folder.as_ref().ok_or(StoreError::NoFolder)?.join(NAMED_FOLDER).join(format!("{name}.model")))
    }
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

/// By way of another file, so that a reader or a kill never meets half of it.
fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let partial = path.with_extension(format!("{}.part", std::process::id()));
    let write = || {
        let mut file = create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&partial);
        StoreError::Unwritable { path: path.to_owned(), cause }
    })
}
