//! The data folder, which several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use anygame_store::Store;

use super::Outcome;
use crate::catalog::{Catalog, GameFiles};

#[derive(clap::Args)]
pub struct DataArgs {
    /// The folder of the store, whose games/ holds game folders and library/ images [default: the
    /// platform's data folder]
    #[arg(long, value_name = "DIR", env = "ANYGAME_DATA", help_heading = "Options")]
    data: Option<PathBuf>,
}

impl DataArgs {
    fn folder(&self) -> PathBuf {
        self.data.clone().unwrap_or_else(|| {
            dirs::data_dir().map_or("anygame-data".into(), |folder| folder.join("anygame"))
        })
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(self.folder())
    }

    pub fn open(&self) -> Outcome<Arc<Store>> {
        Ok(Arc::new(Store::open(&self.folder()).map_err(String::from)?))
    }

    pub fn find(&self, game: &str) -> Outcome<GameFiles> {
        let files = self.catalog().find(game, "".as_ref())?;
        files.warning().inspect(|warning| crate::warn(warning));
        Ok(files)
    }
}
