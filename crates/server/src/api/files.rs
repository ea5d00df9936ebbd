//! A game's files, out of the server as a zip archive and into it.

use std::io::{Cursor, Read, Write};

use anygame_catalog::{Catalog, CatalogError, Collection, ImportReport, check_name, folder_contents};
use anygame_store::GameTexts;
use axum::Json;
use axum::extract::State;
use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, ZipWriter};
use zip::{CompressionMethod, ZipArchive};

use crate::api::games::GamePath;
use crate::error::{ApiError, ApiResult};
use crate::extract::{Body, Download, Path, Reply, Services};
use crate::permits::{Anyone, Class, Operator};
use crate::pool::blocking;

/// Of all the files of a game together.
const MAX_BYTES: usize = 32 << 20;
const MAX_FILES: usize = 2000;
/// Base64 takes four bytes for three.
type Files<T> = Body<T, { MAX_BYTES / 2 * 3 }>;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EncodedFile {
    /// With `/` between its folders.
    pub path: String,
    /// In Base64.
    content: String,
}

impl EncodedFile {
    pub fn bytes(&self) -> ApiResult<Vec<u8>> {
        let not_base64 =
            |error| ApiError::refused(format!("the content of {} is not Base64: {error}", self.path));
        BASE64_STANDARD.decode(&self.content).map_err(not_base64)
    }
}

pub async fn folder(State(app): Services, _: Anyone, Path(path): Path<GamePath>) -> ApiResult<Download> {
    let games = app.games.clone();
    app.pool
        .run(move || zipped(&games.catalog, &games.find(&path.game)?.texts).map_err(ApiError::failed))
        .await
}

fn zipped(catalog: &Catalog, texts: &GameTexts) -> ZipResult<Download> {
    let name = Some(&*texts.name).filter(|name| check_name(name).is_ok()).unwrap_or("game");
    let images = catalog.images_of(texts);
    let files = folder_contents(texts).into_iter().map(|file| (file.name, file.text.as_bytes()));
    zipped_folder(name, files.chain(images.iter().map(|(path, bytes)| (&**path, &**bytes))))
}

/// `files` are paths within the folder, with their contents.
pub fn zipped_folder<'a>(
    name: &str,
    files: impl Iterator<Item = (&'a str, &'a [u8])>,
) -> ZipResult<Download> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(format!("{name}/{path}"), options)?;
        archive.write_all(bytes)?;
    }
    Ok(Download {
        name: format!("{name}.zip"),
        content_type: "application/zip",
        content: archive.finish()?.into_inner(),
    })
}

#[derive(Serialize, JsonSchema)]
pub struct UnpackedFiles {
    files: Vec<EncodedFile>,
}

pub async fn unzip(
    State(app): Services,
    _: Class,
    Body(archive): Files<EncodedFile>,
) -> Reply<UnpackedFiles> {
    let work = move || {
        let files = unpacked(&archive.bytes()?)
            .map_err(|error| ApiError::refused(format!("cannot unpack {}: {error}", archive.path)))?;
        Ok(Json(UnpackedFiles { files }))
    };
    app.pool.run(work).await
}

fn unpacked(bytes: &[u8]) -> std::io::Result<Vec<EncodedFile>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let too_large =
        || std::io::Error::other(format!("a game may have {MAX_FILES} files and {} MB", MAX_BYTES >> 20));
    if archive.len() > MAX_FILES {
        return Err(too_large());
    }
    let mut room = MAX_BYTES;
    let mut files = Vec::new();
    for place in 0..archive.len() {
        let mut entry = archive.by_index(place)?;
        let mut content = Vec::new();
        // The size that an entry states may be false.
        let size = entry.by_ref().take(room as u64 + 1).read_to_end(&mut content)?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
        if entry.is_file() {
            let path = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            files.push(EncodedFile { path, content: BASE64_STANDARD.encode(content) });
        }
    }
    Ok(files)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewImages {
    /// Each path is `FOLDER/FILE`, as after `../library/` in a stylesheet.
    images: Vec<EncodedFile>,
    /// Without this, nothing is kept if an image would replace a different one.
    #[serde(default)]
    replace: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct KeptImages {
    count: usize,
}

fn refusal(error: CatalogError) -> ApiError {
    match error {
        CatalogError::Unwritable { .. } => ApiError::failed(error),
        _ => ApiError::refused(error),
    }
}

pub async fn keep_images(
    State(app): Services,
    _: Operator,
    Body(new): Files<NewImages>,
) -> Reply<KeptImages> {
    blocking(move || {
        let catalog = &app.games.catalog;
        let mut decoded = Vec::new();
        let mut replaced = Vec::new();
        for image in &new.images {
            let (folder, file) = image.path.split_once('/').unwrap_or(("", &image.path));
            let bytes = image.bytes()?;
            if catalog.has_other_image(folder, file, &bytes).map_err(refusal)? {
                replaced.push(&*image.path);
            }
            decoded.push((folder, file, bytes));
        }
        if let [first, others @ ..] = &*replaced
            && !new.replace
        {
            let more =
                if others.is_empty() { String::new() } else { format!(", and so for {} more", others.len()) };
            return Err(ApiError::conflict(format!(
                "there is already a different image called {first}{more}"
            )));
        }
        for (folder, file, bytes) in &decoded {
            catalog.keep_image(folder, file, bytes).map_err(refusal)?;
        }
        Ok(Json(KeptImages { count: decoded.len() }))
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCollection {
    /// A large collection can be sent in parts, as long as each game's folder stays together.
    files: Vec<EncodedFile>,
}

pub async fn import_collection(
    State(app): Services,
    _: Operator,
    Body(new): Files<NewCollection>,
) -> Reply<ImportReport> {
    // Two imports at once could pick the same free name.
    static IMPORTING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let games = app.games.clone();
    let work = move || {
        let files =
            new.files.iter().map(|file| Ok((file.path.clone(), file.bytes()?))).collect::<ApiResult<_>>()?;
        let _only_one = IMPORTING.lock();
        games.catalog.import(&Collection::of_files(&files)).map(Json).map_err(refusal)
    };
    app.pool.run(work).await
}
