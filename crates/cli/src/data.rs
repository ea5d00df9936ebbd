//! The data folder, which several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use anygame_catalog::{Catalog, GameFiles};
use anygame_players::ModelStore;
use anygame_protocol::sandbox;
use anygame_store::Store;

use super::failure::CommandResult;
use super::output::warn;

#[derive(Clone, clap::Args)]
pub struct DataArgs {
    /// The folder of the store, whose games/ holds game folders and library/ images [default: the
    /// platform's data folder]
    #[arg(long, value_name = "DIR", env = "ANYGAME_DATA", help_heading = "Options")]
    data: Option<PathBuf>,
}

pub fn default_data_folder() -> PathBuf {
    let of_platform = || dirs::data_dir().map_or("anygame-data".into(), |folder| folder.join("anygame"));
    std::env::var_os("ANYGAME_DATA")
        .filter(|folder| !folder.is_empty())
        .map_or_else(of_platform, PathBuf::from)
}

impl DataArgs {
    pub fn folder(&self) -> PathBuf {
        self.data.clone().unwrap_or_else(default_data_folder)
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(self.folder())
    }

    pub fn models(&self) -> Arc<ModelStore> {
        ModelStore::in_data_folder(&self.folder())
    }

    pub fn open(&self) -> CommandResult<Arc<Store>> {
        sandbox::hide(&self.folder());
        Ok(Arc::new(Store::open(&self.folder())?))
    }

    pub fn find(&self, game: &str) -> CommandResult<GameFiles> {
        let files = self.catalog().find(game, "".as_ref())?;
        files.warning().inspect(|warning| warn(warning));
        Ok(files)
    }
}
