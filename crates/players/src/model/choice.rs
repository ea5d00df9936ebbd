//! The option `model=`.

use std::path::PathBuf;
use std::sync::Arc;

use anygame_rules::Rules;

use super::file::Model;
use super::key::is_key;
use super::store::{ModelStore, StoreError};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ModelChoice {
    /// Whichever the store has for the rules.
    #[default]
    Found,
    None,
    Name(String),
    File(PathBuf),
}

impl ModelChoice {
    pub fn of(text: &str) -> Self {
        match text {
            "none" => Self::None,
            _ if is_key(text) => Self::Name(text.to_owned()),
            _ => Self::File(text.into()),
        }
    }

    pub fn is_explicit(&self) -> bool {
        matches!(self, Self::Name(_) | Self::File(_))
    }

    pub fn load(&self, store: &ModelStore, rules: &Rules) -> Result<Option<Arc<Model>>, StoreError> {
        match self {
            Self::Found => store.find(rules),
            Self::None => Ok(None),
            Self::Name(name) => store.named(name, rules).map(Some),
            Self::File(path) => store.file(path, rules).map(Some),
        }
    }
}
