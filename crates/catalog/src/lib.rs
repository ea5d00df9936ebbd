//! Finds games: shipped ones, stored ones, rulesheet files, game folders and saved pages.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod catalog;
mod description;
mod error;
mod files;
mod images;
mod names;
mod shipped;

pub use catalog::{Catalog, GameSummary};
pub use description::Description;
pub use error::CatalogError;
pub use files::{FolderFile, GameFiles, folder_contents, read_text, template, with_borrowed_stylesheet};
pub use images::{Image, image_type};
pub use names::{InvalidName, check_name};
pub use shipped::is_shipped;
