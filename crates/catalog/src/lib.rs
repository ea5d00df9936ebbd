//! Finds games: shipped ones, stored ones, rulesheet files, game folders and saved pages.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod catalog;
mod check;
mod collection;
mod description;
mod error;
mod files;
mod images;
mod import;
mod names;
mod shipped;
mod variants;

pub use catalog::{Catalog, GameSummary};
pub use collection::Collection;
pub use description::Description;
pub use error::CatalogError;
pub use files::{FolderFile, GameFiles, folder_contents, read_text, template};
pub use images::{Image, image_type};
pub use import::ImportReport;
pub use names::{InvalidName, check_name};
pub use shipped::is_reserved;
pub use variants::with_borrowed_looks;
