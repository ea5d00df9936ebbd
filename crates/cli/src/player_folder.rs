//! Enters the players in a folder, such as a class's hand-ins.

use std::path::{Path, PathBuf};

use anygame_protocol::sandbox::Limits;
use anygame_protocol::{ConfigError, Language, PlayerConfig, PlayerFiles};
use anygame_tournament::{Entrant, Unresolved};

use super::output::warn;

pub struct PlayerFolder<'a> {
    pub js_library: Option<&'a Path>,
    pub is_confined: bool,
    /// Whether this machine plays the matches, and not workers.
    pub plays_here: bool,
}

pub fn leave_out(reason: &str) {
    warn(&format!("{}; it is left out", reason.replace(char::is_control, " ")));
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A folder's name, or a file's without its extension.
fn short_name(path: &Path) -> String {
    if path.is_dir() {
        file_name(path)
    } else {
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl PlayerFolder<'_> {
    /// Each page, script or Python file is a player, and so is each folder. One that cannot be loaded is left out.
    pub fn entrants(&self, folder: &Path) -> Result<Vec<Entrant>, Unresolved> {
        let entries =
            folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
        let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| !file_name(path).starts_with('.') && !file_name(path).starts_with("__"));
        paths.sort();
        let mut entrants = Vec::new();
        for path in &paths {
            let is_player = |path: &Path| path.is_dir() || PlayerFiles::may_be_player(&file_name(path));
            let loaded = match () {
                () if path.is_symlink() => {
                    Err("it is a link, which could lead to any file of this machine".into())
                }
                () if !is_player(path) => Err("it is not a page, a script or a Python file".into()),
                () => self.config(path),
            };
            let has_namesake = paths
                .iter()
                .any(|other| other != path && short_name(other) == short_name(path) && is_player(other));
            match loaded {
                Ok(config) => entrants.push(Entrant {
                    name: if has_namesake { file_name(path) } else { short_name(path) },
                    config,
                }),
                Err(error) => leave_out(&format!("{}: {error}", path.display())),
            }
        }
        for language in entrants.iter().filter_map(|entrant| entrant.config.language()) {
            if self.is_confined
                && self.plays_here
                && let Err(error @ ConfigError::NoSandbox { .. }) = language.require_sandbox()
            {
                return Err(format!(
                    "{error}. `sandbox = false` would run them without one, with all your rights"
                )
                .into());
            }
        }
        Ok(entrants)
    }

    fn config(&self, path: &Path) -> Result<PlayerConfig, Unresolved> {
        let files = PlayerFiles::read(path)?;
        Ok(match files.language() {
            _ if self.is_confined => files.config(self.js_library)?.sandboxed(Limits::default()),
            Language::JavaScript => files.config(self.js_library)?,
            Language::Python => {
                let main = if path.is_dir() { path.join(files.main_name()) } else { path.to_owned() };
                PlayerConfig::parse(&format!("python:{}", main.display()), "".as_ref(), None)?
            }
        })
    }
}
