//! A Python player, read from its file: `python:FILE,class=NAME`. It runs in a process of its own, for one match.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::remote::process::Launcher;
use crate::remote::script::{ScriptError, read};

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "a python: player needs a Python that has the package anygame, and `{program}` {cause}; ANYGAME_PYTHON can name another"
)]
pub struct NoPython {
    program: String,
    cause: String,
}

static OWN_INTERPRETER: OnceLock<OsString> = OnceLock::new();

/// Names the Python that this process runs in, which is then the default for players.
pub fn set_own_python(interpreter: OsString) {
    OWN_INTERPRETER.get_or_init(|| interpreter);
}

fn interpreter() -> OsString {
    let named = std::env::var_os("ANYGAME_PYTHON").or_else(|| OWN_INTERPRETER.get().cloned());
    named.unwrap_or(if cfg!(windows) { "python" } else { "python3" }.into())
}

/// Runs Python's code without the present folder on its path, where anything might be called `anygame`.
fn python(code: &str) -> Command {
    let mut command = Command::new(interpreter());
    command.args(["-c", &format!("import sys; sys.path[:] = filter(None, sys.path); {code}")]);
    command
}

pub fn require_package() -> Result<(), NoPython> {
    static OUTCOME: OnceLock<Result<(), NoPython>> = OnceLock::new();
    let attempt = || {
        let cause = match python("import anygame._process").stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => {
                let complaints = String::from_utf8_lossy(&output.stderr);
                format!("cannot import it ({})", complaints.lines().last().unwrap_or_default())
            }
            Err(error) => format!("does not run ({error})"),
        };
        Err(NoPython { program: interpreter().to_string_lossy().into_owned(), cause })
    };
    OUTCOME.get_or_init(attempt).clone()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PythonFile {
    /// Where it was read. On that machine it can find the modules and data beside it.
    path: PathBuf,
    text: String,
    class: Option<String>,
}

/// A tournament goes on with the same player after its folder has moved.
impl PartialEq for PythonFile {
    fn eq(&self, other: &Self) -> bool {
        (self.path.file_name(), &self.text, &self.class)
            == (other.path.file_name(), &other.text, &other.class)
    }
}

impl PythonFile {
    pub fn load(text: &str, folder: &Path) -> Result<Self, ScriptError> {
        let (file, class) =
            text.rsplit_once(",class=").map_or((text, None), |(file, class)| (file, Some(class)));
        let path = folder.join(file);
        let text = read(&path)?;
        let path = std::path::absolute(&path).unwrap_or(path).to_string_lossy().into_owned().into();
        Ok(Self { path, text, class: class.map(str::to_owned) })
    }
}

impl Launcher for PythonFile {
    const NAME: &str = "Python";
    const HAS_IDS: bool = true;

    /// What the player prints goes to the referee's standard error.
    fn command(&self) -> Command {
        python("from anygame._process import main; main()")
    }

    fn greeting(&self) -> Value {
        json!(self)
    }
}
