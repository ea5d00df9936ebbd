//! Why a game or a file cannot be had.

use std::path::PathBuf;

use anygame_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    #[error("there is no game, file or folder called `{name}`; the shipped games are {}", shipped.join(", "))]
    NoSuchGame { name: String, shipped: Vec<String> },
    #[error("{game} has no variant `{variant}`; it has {}", if known.is_empty() { "none".to_owned() } else { known.join(", ") })]
    NoSuchVariant { game: String, variant: String, known: Vec<String> },
    #[error("the variant {name} in description.md cannot be made: {reason}")]
    BadVariant { name: String, reason: String },
    #[error("{0} has no rules.hrf or rules.kif")]
    NoRulesheet(String),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    #[error("`{0}` is not FOLDER/FILE with plain names, ending in .png, .jpg, .gif, .webp or .svg")]
    NotAnImage(String),
    #[error("{} is larger than {} MB", path.display(), max_bytes >> 20)]
    TooLarge { path: PathBuf, max_bytes: usize },
    #[error(transparent)]
    Store(#[from] StoreError),
}
