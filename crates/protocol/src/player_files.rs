//! A player as somebody hands it in: a few files, of which one is a page, a script or a Python module.

use std::path::Path;

use anygame_rules::text::decode;

use crate::player_config::{Language, PlayerConfig};
use crate::remote::python::PythonFile;
use crate::remote::script::{Script, ScriptError, read};

const MAX_FILES: usize = 50;
const MAX_BYTES: usize = 2 << 20;
const MAX_NAME_BYTES: usize = 100;
const KINDS: [(&[&str], Language); 3] =
    [(&["py"], Language::Python), (&["html", "htm"], Language::JavaScript), (&["js"], Language::JavaScript)];

#[derive(Debug, thiserror::Error)]
pub enum FilesError {
    #[error("a player may have {MAX_FILES} files, of {} MB in all", MAX_BYTES >> 20)]
    TooLarge,
    #[error("`{0}` cannot be a file's name here: give one of up to {MAX_NAME_BYTES} bytes, without a folder")]
    WrongName(String),
    #[error("two files are called {0}")]
    Twice(String),
    #[error(
        "a player is a Gamemaster page (.html), a script (.js) or a Python file (.py), and none was given"
    )]
    NoPlayer,
    #[error("any of {0} might be the player; call just that one player.html, player.js or player.py")]
    Ambiguous(String),
    #[error("{0} is empty, or is not text")]
    NotText(String),
    #[error("{page} needs {name}, which is neither among its files nor one of Gamemaster's libraries here")]
    MissingLibrary { page: String, name: String },
    #[error("{page} needs Gamemaster's {name}, and no folder of those libraries was named with --js-library")]
    NoLibraryFolder { page: String, name: String },
    #[error(transparent)]
    Script(#[from] ScriptError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerFile {
    pub name: String,
    pub content: Vec<u8>,
}

pub struct PlayerFiles {
    /// In the order of their names.
    files: Vec<PlayerFile>,
    main: usize,
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|each| each.eq_ignore_ascii_case(own)))
}

fn is_file_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && !name.contains(|c: char| c.is_control() || "/\\:".contains(c))
}

/// The place of the player among its helpers, such as the scripts that a page loads, a report or a training script.
fn find_main(files: &[PlayerFile]) -> Result<usize, FilesError> {
    let [python, pages, scripts] = KINDS.map(|(extensions, _)| {
        (0..files.len()).filter(|&place| has_extension(&files[place].name, extensions)).collect::<Vec<_>>()
    });
    let loads = |place: usize| Script::files_loaded_by(&decode(&files[place].content));
    let (scripted, plain): (Vec<_>, Vec<_>) = pages.into_iter().partition(|&place| loads(place).is_some());
    let loaded: Vec<_> = scripted.iter().filter_map(|&place| loads(place)).flatten().collect();
    let is_named = |place: &usize| {
        files[*place].name.rsplit_once('.').is_some_and(|(stem, _)| stem.eq_ignore_ascii_case("player"))
    };
    let bare = scripts
        .into_iter()
        .filter(|place| !loaded.contains(&files[*place].name) && (scripted.is_empty() || is_named(place)));
    let mut candidates: Vec<_> = python.into_iter().chain(scripted.iter().copied()).chain(bare).collect();
    if candidates.is_empty() {
        candidates = plain;
    } else if candidates.iter().any(is_named) {
        candidates.retain(is_named);
    }
    match candidates[..] {
        [] => Err(FilesError::NoPlayer),
        [only] => Ok(only),
        _ => Err(FilesError::Ambiguous(
            candidates.iter().map(|&place| &*files[place].name).collect::<Vec<_>>().join(", "),
        )),
    }
}

impl PlayerFiles {
    /// Whether a file of this name can be a player by itself.
    pub fn may_be_player(name: &str) -> bool {
        is_file_name(name) && KINDS.iter().any(|(extensions, _)| has_extension(name, extensions))
    }

    /// That of the player whose main file this is.
    pub fn language_of(main_name: &str) -> Language {
        KINDS
            .iter()
            .find(|(extensions, _)| has_extension(main_name, extensions))
            .map_or(Language::JavaScript, |kind| kind.1)
    }

    pub fn new(mut files: Vec<PlayerFile>) -> Result<Self, FilesError> {
        files.sort_by(|a, b| a.name.cmp(&b.name));
        if files.len() > MAX_FILES || files.iter().map(|file| file.content.len()).sum::<usize>() > MAX_BYTES {
            return Err(FilesError::TooLarge);
        } else if let Some(file) = files.iter().find(|file| !is_file_name(&file.name)) {
            return Err(FilesError::WrongName(file.name.escape_debug().take(MAX_NAME_BYTES).collect()));
        } else if let Some(pair) = files.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(FilesError::Twice(pair[0].name.clone()));
        }
        let main = find_main(&files)?;
        let text = decode(&files[main].content);
        if text.trim().is_empty() || text.contains('\0') {
            return Err(FilesError::NotText(files[main].name.clone()));
        }
        Ok(Self { files, main })
    }

    /// A file, or the files that a folder has outside its subfolders.
    pub fn read(path: &Path) -> Result<Self, FilesError> {
        let unreadable = |path: &Path, cause| ScriptError::Unreadable { path: path.to_owned(), cause };
        let mut paths = vec![path.to_owned()];
        if path.is_dir() {
            let entries = path.read_dir().map_err(|cause| unreadable(path, cause))?.flatten();
            // A link in a stranger's folder could lead to any file of ours.
            let is_plain = |entry: &std::fs::DirEntry| {
                entry.file_type().is_ok_and(|kind| kind.is_file())
                    && !entry.file_name().to_string_lossy().starts_with('.')
            };
            paths = entries.filter(is_plain).map(|entry| entry.path()).collect();
        }
        Self::read_all(&paths)
    }

    pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Self, FilesError> {
        let file = |path: &Path| {
            let unreadable = |cause| ScriptError::Unreadable { path: path.to_owned(), cause };
            let about = path.metadata().map_err(unreadable)?;
            if !about.is_file() {
                return Err(unreadable(std::io::Error::other("it is not a file")).into());
            } else if about.len() > MAX_BYTES as u64 || paths.len() > MAX_FILES {
                return Err(FilesError::TooLarge);
            }
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            Ok(PlayerFile { name, content: std::fs::read(path).map_err(unreadable)? })
        };
        Self::new(paths.iter().map(|path| file(path.as_ref())).collect::<Result<_, _>>()?)
    }

    pub fn all(&self) -> &[PlayerFile] {
        &self.files
    }

    /// The name of the file that is the player.
    pub fn main_name(&self) -> &str {
        &self.files[self.main].name
    }

    pub fn language(&self) -> Language {
        Self::language_of(self.main_name())
    }

    /// It reads nothing of this machine but scripts in `js_library`.
    pub fn config(&self, js_library: Option<&Path>) -> Result<PlayerConfig, FilesError> {
        let PlayerFile { name: page, content } = &self.files[self.main];
        let text = decode(content);
        if self.language() == Language::Python {
            let others =
                self.files.iter().filter(|file| file.name != *page).map(|file| (&*file.name, &*file.content));
            return Ok(PlayerConfig::Python(PythonFile::with_files(page, text, others)));
        }
        let library = |name: &str| {
            if let Some(own) = self.files.iter().find(|file| file.name == name) {
                return Ok(decode(&own.content));
            }
            let is_script = is_file_name(name) && has_extension(name, &["js"]);
            let path = js_library.map(|folder| folder.join(name));
            let (page, name) = (page.clone(), name.escape_debug().take(MAX_NAME_BYTES).collect());
            match path {
                Some(path) if is_script && path.is_file() => Ok(read(&path)?),
                Some(_) => Err(FilesError::MissingLibrary { page, name }),
                None => Err(FilesError::NoLibraryFolder { page, name }),
            }
        };
        Ok(PlayerConfig::Script(Script::assemble(page, &text, library)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file called `report.html` has no script, and any other page loads `loaded.js` and `player.js`.
    fn main_of(names: &[&str]) -> Result<String, String> {
        let file = |&name: &&str| {
            let content = if name == "report.html" {
                "<p>"
            } else {
                "<script src='loaded.js'></script><script src='./player.js'></script>"
            };
            PlayerFile { name: name.to_owned(), content: content.into() }
        };
        let files = PlayerFiles::new(names.iter().map(file).collect());
        files.map(|files| files.main_name().to_owned()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_player_is_told_from_its_helpers() {
        for names in [
            &["Mine.HTML", "loaded.js", "spare.js"][..],
            &["index.html", "player.js"],
            &["player.py", "search.py", "weights.npy"],
            &["mine.js", "report.html"],
            &["player.js", "train.py"],
        ] {
            assert_eq!(main_of(names).unwrap(), names[0]);
        }
        assert!(main_of(&["a.js", "b.js"]).unwrap_err().starts_with("any of a.js, b.js might"));
        assert!(main_of(&["mine.html", "train.py"]).unwrap_err().contains("might be the player"));
        assert!(main_of(&["essay.pdf"]).unwrap_err().contains("none was given"));
        assert!(main_of(&["a.py", "../b.txt"]).unwrap_err().contains("without a folder"));
    }

    #[test]
    fn a_page_gets_only_scripts_from_the_library_folder() {
        let page = |source: &str| {
            let content = format!("<script src='{source}'></script>").into_bytes();
            let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
            PlayerFiles::new(vec![PlayerFile { name: "a.html".to_owned(), content }])
                .unwrap()
                .config(Some(folder))
        };
        for source in ["Cargo.toml", "../../web/app.js"] {
            assert!(matches!(page(source), Err(FilesError::MissingLibrary { .. })), "{source}");
        }
    }
}
