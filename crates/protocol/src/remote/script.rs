//! A Gamemaster player, read from its page or script: `js:FILE,speed=10,memory=2048`.

use std::path::{Path, PathBuf};

use anygame_rules::html::{Piece, attribute, pieces};
use anygame_rules::text::decode;
use serde::{Deserialize, Serialize};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// What a bare script can count on, as the usual player page loads it.
const USUAL_LIBRARIES: [&str; 3] = ["epilog.js", "localstorage.js", "general.js"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script {
    /// In the order in which they run.
    pub(super) sources: Vec<Source>,
    pub(super) speed: f64,
    /// For its heap, in MB.
    pub(super) memory: u32,
}

/// In JSON it is a pair, as stored tournaments and the harness have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct Source {
    name: String,
    text: String,
}

impl From<[String; 2]> for Source {
    fn from([name, text]: [String; 2]) -> Self {
        Self { name, text }
    }
}

impl From<Source> for [String; 2] {
    fn from(source: Source) -> Self {
        [source.name, source.text]
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    #[error("{} is not a file of at most {} MB", .0.display(), MAX_FILE_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{} needs {name}, which is not in {}", page.display(), folder.display())]
    MissingLibrary { page: PathBuf, name: String, folder: PathBuf },
    #[error(
        "{} needs Gamemaster's {name}; name the folder that has it with --js-library or ANYGAME_JS_LIBRARY",
        page.display()
    )]
    NoLibraryFolder { page: PathBuf, name: String },
    #[error("in the player `js:{player}`, `{key}` must be {wanted}")]
    WrongOption { player: String, key: String, wanted: &'static str },
    #[error("{0} has no script")]
    Empty(String),
}

pub(super) fn read(path: &Path) -> Result<String, ScriptError> {
    if path.metadata().is_ok_and(|about| !about.is_file() || about.len() > MAX_FILE_BYTES) {
        return Err(ScriptError::TooLarge(path.to_owned()));
    }
    let bytes =
        std::fs::read(path).map_err(|cause| ScriptError::Unreadable { path: path.to_owned(), cause })?;
    Ok(decode(&bytes))
}

fn onload(text: String) -> Source {
    Source { name: "onload".to_owned(), text }
}

/// Pages name their libraries by addresses of all kinds, so only the file's name counts. The player's own come first.
fn library(address: &str, page: &Path, folder: Option<&Path>) -> Result<Source, ScriptError> {
    let name =
        address.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default();
    let mut places = page.parent().into_iter().chain(folder).map(|folder| folder.join(name));
    let found = places.find(|path| path.is_file());
    let name = name.to_owned();
    match (found, folder) {
        (Some(path), _) => Ok(Source { name, text: read(&path)? }),
        (None, Some(folder)) => {
            Err(ScriptError::MissingLibrary { page: page.to_owned(), name, folder: folder.to_owned() })
        }
        (None, None) => Err(ScriptError::NoLibraryFolder { page: page.to_owned(), name }),
    }
}

impl Script {
    pub fn load(mut text: &str, folder: &Path, js_library: Option<&Path>) -> Result<Self, ScriptError> {
        let mut script = Self { sources: Vec::new(), speed: 1.0, memory: 2048 };
        // A file's name may have commas too.
        while let Some((rest, (key, value))) =
            text.rsplit_once(',').and_then(|(rest, last)| Some((rest, last.split_once('=')?)))
        {
            let wrong =
                |wanted| ScriptError::WrongOption { player: text.to_owned(), key: key.to_owned(), wanted };
            match key.trim() {
                "speed" => {
                    script.speed = value
                        .parse()
                        .ok()
                        .filter(|speed| (1.0..=10_000.0).contains(speed))
                        .ok_or_else(|| wrong("from 1 to 10000"))?
                }
                "memory" => {
                    script.memory = value
                        .parse()
                        .ok()
                        .filter(|&megabytes| megabytes >= 32)
                        .ok_or_else(|| wrong("at least 32 (MB)"))?
                }
                _ => return Err(wrong("speed or memory")),
            }
            text = rest;
        }
        let path = folder.join(text);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let content = read(&path)?;
        if !content.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            script.sources = USUAL_LIBRARIES
                .iter()
                .map(|name| library(name, &path, js_library))
                .collect::<Result<_, _>>()?;
            script.sources.extend([Source { name, text: content }, onload("doinitialize()".to_owned())]);
            return Ok(script);
        }
        let mut onload_code = None;
        for piece in pieces(&content) {
            match piece {
                Piece::Start { name: tag, attributes, content } if tag == "script" => {
                    script.sources.push(match attribute(attributes, "src") {
                        Some(address) => library(&address, &path, js_library)?,
                        None => Source { name: name.clone(), text: content.to_owned() },
                    })
                }
                Piece::Start { name: tag, attributes, .. } if tag == "body" => {
                    onload_code = attribute(attributes, "onload")
                }
                _ => {}
            }
        }
        if script.sources.is_empty() {
            return Err(ScriptError::Empty(name));
        }
        script.sources.extend(onload_code.map(|code| onload(format!("(function () {{ {code} }})()"))));
        Ok(script)
    }
}
