//! A Gamemaster player, read from its page or script: `js:FILE,speed=10,memory=2048`.

use std::path::{Path, PathBuf};

use anygame_rules::html::{Piece, attribute, pieces};
use anygame_rules::text::decode;
use serde::{Deserialize, Serialize};

const DEFAULT_MEMORY_MB: u32 = 2048;
const MAX_SOURCES: usize = 200;
const MAX_FILE_BYTES: u64 = 16 << 20;
/// What a bare script can count on, as the usual player page loads it.
const USUAL_LIBRARIES: [&str; 3] = ["epilog.js", "localstorage.js", "general.js"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    /// In the order in which they run.
    pub(super) sources: Vec<Source>,
    /// For each source, how many lines of its page come before it.
    #[serde(default)]
    pub(super) lines_before: Vec<usize>,
    pub(crate) speed: f64,
    /// For its heap, in MB.
    pub(super) memory: u32,
}

/// Tournaments were stored without `lines_before`, and must still resume.
impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        (&self.sources, self.speed, self.memory) == (&other.sources, other.speed, other.memory)
    }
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
    #[error("a page may have {MAX_SOURCES} scripts, of {} MB in all", MAX_FILE_BYTES >> 19)]
    TooManySources,
    #[error("{0} has no script")]
    Empty(String),
}

pub(crate) fn read(path: &Path) -> Result<String, ScriptError> {
    if path.metadata().is_ok_and(|about| !about.is_file() || about.len() > MAX_FILE_BYTES) {
        return Err(ScriptError::TooLarge(path.to_owned()));
    }
    let bytes =
        std::fs::read(path).map_err(|cause| ScriptError::Unreadable { path: path.to_owned(), cause })?;
    Ok(decode(&bytes))
}

/// Pages name their libraries by addresses of all kinds, so only the file's name counts.
fn file_name(address: &str) -> &str {
    address.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default()
}

/// The player's own come first.
fn library(name: &str, page: &Path, folder: Option<&Path>) -> Result<String, ScriptError> {
    let mut places = page.parent().into_iter().chain(folder).map(|folder| folder.join(name));
    let name = name.to_owned();
    match (places.find(|path| path.is_file()), folder) {
        (Some(path), _) => read(&path),
        (None, Some(folder)) => {
            Err(ScriptError::MissingLibrary { page: page.to_owned(), name, folder: folder.to_owned() })
        }
        (None, None) => Err(ScriptError::NoLibraryFolder { page: page.to_owned(), name }),
    }
}

impl Script {
    pub fn load(mut text: &str, folder: &Path, js_library: Option<&Path>) -> Result<Self, ScriptError> {
        let mut speed = 1.0;
        let mut memory = DEFAULT_MEMORY_MB;
        // A file's name may have commas too.
        while let Some((rest, (key, value))) =
            text.rsplit_once(',').and_then(|(rest, last)| Some((rest, last.split_once('=')?)))
        {
            let wrong =
                |wanted| ScriptError::WrongOption { player: text.to_owned(), key: key.to_owned(), wanted };
            match key.trim() {
                "speed" => {
                    speed = value
                        .parse()
                        .ok()
                        .filter(|speed| (1.0..=10_000.0).contains(speed))
                        .ok_or_else(|| wrong("from 1 to 10000"))?
                }
                "memory" => {
                    memory = value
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
        let script = Self::assemble(&name, &read(&path)?, |name| library(name, &path, js_library))?;
        Ok(Self { speed, memory, ..script })
    }

    /// From the text of a page or a bare script. `library` gives that of another file, by its name.
    pub(crate) fn assemble<E: From<ScriptError>>(
        name: &str,
        text: &str,
        library: impl Fn(&str) -> Result<String, E>,
    ) -> Result<Self, E> {
        let mut script =
            Self { sources: Vec::new(), lines_before: Vec::new(), speed: 1.0, memory: DEFAULT_MEMORY_MB };
        if !text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            for name in USUAL_LIBRARIES {
                script.add(name, library(name)?, 0)?;
            }
            script.add(name, text.to_owned(), 0)?;
            script.add("onload", "doinitialize()".to_owned(), 0)?;
            return Ok(script);
        }
        let mut onload_code = None;
        for piece in pieces(text) {
            match piece {
                Piece::Start { name: tag, attributes, content } if tag == "script" => {
                    if let Some(address) = attribute(attributes, "src") {
                        script.add(file_name(&address), library(file_name(&address))?, 0)?;
                    } else {
                        let before = &text[..content.as_ptr().addr() - text.as_ptr().addr()];
                        script.add(name, content.to_owned(), before.matches('\n').count())?;
                    }
                }
                Piece::Start { name: tag, attributes, .. } if tag == "body" => {
                    onload_code = attribute(attributes, "onload")
                }
                _ => {}
            }
        }
        if script.sources.is_empty() {
            return Err(ScriptError::Empty(name.to_owned()).into());
        }
        if let Some(code) = onload_code {
            script.add("onload", format!("(function () {{ {code} }})()"), 0)?;
        }
        Ok(script)
    }

    /// The names of those that a page's scripts come from. `None` if it has no script at all.
    pub(crate) fn files_loaded_by(page: &str) -> Option<Vec<String>> {
        let mut names = None::<Vec<_>>;
        for piece in pieces(page) {
            if let Piece::Start { name, attributes, .. } = piece
                && name == "script"
            {
                let address = attribute(attributes, "src");
                names.get_or_insert_default().extend(address.map(|address| file_name(&address).to_owned()));
            }
        }
        names
    }

    /// A small page could name one library without end.
    fn add(&mut self, name: &str, text: String, lines_before: usize) -> Result<(), ScriptError> {
        let bytes = self.sources.iter().map(|source| source.text.len()).sum::<usize>() + text.len();
        if self.sources.len() == MAX_SOURCES || bytes as u64 > 2 * MAX_FILE_BYTES {
            return Err(ScriptError::TooManySources);
        }
        self.sources.push(Source { name: name.to_owned(), text });
        self.lines_before.push(lines_before);
        Ok(())
    }
}
