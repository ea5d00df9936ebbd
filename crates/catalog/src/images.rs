//! The images that stylesheets ask for as `../library/FOLDER/FILE`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anygame_rules::{Diagnostic, Span};
use anygame_store::GameTexts;

use crate::catalog::Catalog;
use crate::error::CatalogError;
use crate::names::is_plain;
use crate::shipped::{shipped_file, shipped_files};

const PREFIX: &str = "../library/";
const MAX_IMAGE_BYTES: u64 = 8 << 20;
const MAX_REPORTED: usize = 20;
/// Keeps a link that leads back up from being followed for ever.
const MAX_DEPTH: usize = 4;

pub struct Image {
    /// That of the file which was found.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// `None` if the file's name is not an image's.
pub fn image_type(file: &str) -> Option<&'static str> {
    Some(match &*file.rsplit_once('.')?.1.to_lowercase() {
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ => return None,
    })
}

fn is_address(folder: &str, file: &str) -> bool {
    is_plain(folder) && file.split('/').all(is_plain)
}

/// The paths of the files in and below a folder, from there.
pub(crate) fn files_below(folder: &Path, depth: usize) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten().filter(|_| depth > 0);
    let names = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| is_plain(name) && name != "node_modules");
    let expand = |name: String| match folder.join(&name) {
        path if path.is_dir() => {
            files_below(&path, depth - 1).iter().map(|file| format!("{name}/{file}")).collect()
        }
        path => Vec::from_iter(path.is_file().then_some(name)),
    };
    names.flat_map(expand).collect()
}

/// A drawing of the same name stands in for a picture, as ours do for Gamemaster's chessmen.
fn candidates(file: &str) -> [String; 2] {
    [file.to_owned(), format!("{}.svg", file.rsplit_once('.').map_or(file, |(stem, _)| stem))]
}

impl Catalog {
    /// Where a folder's images may be, in the order in which they are tried.
    fn image_folders(&self, folder: &str) -> [PathBuf; 2] {
        ["games", "library"].map(|root| self.data.join(root).join(folder))
    }

    fn exact_image(&self, folder: &str, file: &str) -> Option<Vec<u8>> {
        let paths = self.image_folders(folder).map(|path| path.join(file));
        let mut readable = paths.iter().filter(|path| {
            path.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_IMAGE_BYTES)
        });
        readable.find_map(|path| std::fs::read(path).ok()).or_else(|| shipped_file(folder, file))
    }

    /// An image from a game's folder, the operator's library or a shipped game.
    pub fn image(&self, folder: &str, file: &str) -> Option<Image> {
        let read = |name: String| self.exact_image(folder, &name).map(|bytes| Image { name, bytes });
        candidates(file).into_iter().filter(|_| is_address(folder, file)).find_map(read)
    }

    /// Those of the game's own folder and of each that its stylesheet names, by their paths in a copy of the game.
    pub fn images_of(&self, texts: &GameTexts) -> BTreeMap<String, Vec<u8>> {
        let stylesheet = texts.stylesheet.as_deref().unwrap_or_default();
        let named =
            stylesheet.split(PREFIX).skip(1).filter_map(|rest| rest.split(['/', '\'', '"', '`']).next());
        let folders: BTreeSet<_> = named.chain([&*texts.name]).filter(|folder| is_plain(folder)).collect();
        let mut images = BTreeMap::new();
        for folder in folders {
            let own = self.image_folders(folder).into_iter().flat_map(|path| files_below(&path, MAX_DEPTH));
            for file in own.chain(shipped_files(folder)).filter(|file| image_type(file).is_some()) {
                let path =
                    if folder == texts.name { file.clone() } else { format!("library/{folder}/{file}") };
                images.extend(self.exact_image(folder, &file).map(|bytes| (path, bytes)));
            }
        }
        images
    }

    /// Whether keeping this image would hide or replace another.
    pub fn has_other_image(&self, folder: &str, file: &str, bytes: &[u8]) -> Result<bool, CatalogError> {
        let address = format!("{folder}/{file}");
        if !is_address(folder, file) || image_type(file).is_none() {
            Err(CatalogError::NotAnImage(address))
        } else if bytes.len() as u64 > MAX_IMAGE_BYTES {
            Err(CatalogError::TooLarge { path: address.into(), max_bytes: MAX_IMAGE_BYTES as usize })
        } else {
            Ok(self.exact_image(folder, file).is_some_and(|other| other != bytes))
        }
    }

    /// In the library, unless a game's folder has an image that would hide it there.
    pub fn keep_image(&self, folder: &str, file: &str, bytes: &[u8]) -> Result<(), CatalogError> {
        if !self.has_other_image(folder, file, bytes)? && self.exact_image(folder, file).is_some() {
            return Ok(());
        }
        let [own, library] = self.image_folders(folder).map(|path| path.join(file));
        let path = if own.is_file() { own } else { library };
        let unfinished = path.with_extension("part");
        let written = (path.parent().map_or(Ok(()), std::fs::create_dir_all))
            .and_then(|()| std::fs::write(&unfinished, bytes))
            .and_then(|()| std::fs::rename(&unfinished, &path));
        written.map_err(|cause| CatalogError::Unwritable { path, cause })
    }

    /// Warnings for the addresses that a stylesheet spells out and no image has. `home` is the game's own folder.
    pub(crate) fn missing_images(&self, stylesheet: &str, home: Option<&Path>) -> Vec<Diagnostic> {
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
