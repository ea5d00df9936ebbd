//! The images that stylesheets ask for as `../library/FOLDER/FILE`.

use std::path::Path;

use anygame_rules::{Diagnostic, Span};

use crate::catalog::Catalog;
use crate::names::is_plain;
use crate::shipped::shipped_file;

const MAX_IMAGE_BYTES: u64 = 8 << 20;
const MAX_REPORTED: usize = 20;

pub struct Image {
    /// That of the file which was found.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A drawing of the same name stands in for a picture, as ours do for Gamemaster's chessmen.
fn candidates(file: &str) -> [String; 2] {
    [file.to_owned(), format!("{}.svg", file.rsplit_once('.').map_or(file, |(stem, _)| stem))]
}

impl Catalog {
    /// An image from a game's folder, the operator's library or a shipped game.
    pub fn image(&self, folder: &str, file: &str) -> Option<Image> {
        let read = |name: String| {
            let paths = ["games", "library"].map(|root| self.data.join(root).join(folder).join(&name));
            let mut readable = paths.iter().filter(|path| {
                path.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_IMAGE_BYTES)
            });
            readable
                .find_map(|path| std::fs::read(path).ok())
                .or_else(|| shipped_file(folder, &name))
                .map(|bytes| Image { name, bytes })
        };
        candidates(file)
            .into_iter()
            .filter(|_| is_plain(folder) && file.split('/').all(is_plain))
            .find_map(read)
    }

    /// Warnings for the addresses that a stylesheet spells out and no image has. `home` is the game's own folder.
    pub fn missing_images(&self, stylesheet: &str, home: Option<&Path>) -> Vec<Diagnostic> {
        const PREFIX: &str = "../library/";
        let mut seen = std::collections::HashSet::new();
        let missing = |(at, _): (usize, &str)| {
            let rest = &stylesheet[at + PREFIX.len()..];
            let address = &rest[..rest.bytes().take(300).position(|byte| b"'\"`)".contains(&byte))?];
            let (folder, file) = address
                .split_once('/')
                .filter(|(_, file)| file.contains('.') && !file.contains('$') && seen.insert(address))?;
            let is_at_home =
                home.is_some_and(|home| candidates(file).iter().any(|name| home.join(name).is_file()));
            (!is_at_home && self.image(folder, file).is_none()).then(|| {
                let error = Diagnostic::error(
                    "missing-image",
                    stylesheet,
                    Span::new(at, at + PREFIX.len() + address.len()),
                    format!("there is no image `{address}`, so a stand-in is drawn"),
                );
                error.as_warning().with_help(format!(
                    "put it in the game's folder, or in library/{folder}/ in the data folder"
                ))
            })
        };
        stylesheet.match_indices(PREFIX).filter_map(missing).take(MAX_REPORTED).collect()
    }
}
