//! A Python player, read from its file: `python:FILE,class=NAME`. It runs in a process of its own, for one match.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::remote::process::{Launcher, try_sandbox};
use crate::remote::script::{ScriptError, read};
use crate::sandbox::{DISK_MB, Limits, Program, WORKING_FOLDER};

const MAIN: &str = "from anygame._process import main; main()";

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

/// What a sandbox needs of this machine's Python.
#[derive(Clone, Deserialize)]
struct Installation {
    executable: PathBuf,
    /// Its `sys.path`.
    path: Vec<String>,
    visible: Vec<PathBuf>,
}

fn installation() -> io::Result<Installation> {
    static FOUND: OnceLock<Result<Installation, String>> = OnceLock::new();
    let find = || {
        require_package().map_err(|error| error.to_string())?;
        let mut command = python("from anygame._sandbox import print_installation; print_installation()");
        let output = command.stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
        serde_json::from_slice(&output.stdout).map_err(|_| "the Python package anygame is too old".to_owned())
    };
    FOUND.get_or_init(find).clone().map_err(io::Error::other)
}

fn program() -> io::Result<Program> {
    let Installation { executable, path, visible } = installation()?;
    let code = format!("import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; {MAIN}");
    let one_thread = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"].map(|name| (name, "1"));
    // No circuit is kept, since that would count against the player's disk.
    let folders = [("HOME", WORKING_FOLDER), ("ANYGAME_DATA", "/nonexistent")];
    Ok(Program {
        executable,
        args: ["-I", "-S", "-X", "utf8", "-c", &code].map(String::from).into_iter().chain(path).collect(),
        environment: one_thread
            .into_iter()
            .chain(folders)
            .map(|(name, value)| (name, value.to_owned()))
            .collect(),
        visible,
    })
}

/// Fails with the reason if Python does not run in a sandbox here.
pub fn require_sandbox() -> Result<(), String> {
    static OUTCOME: OnceLock<Result<(), String>> = OnceLock::new();
    OUTCOME.get_or_init(|| program().and_then(try_sandbox).map_err(|error| error.to_string())).clone()
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PythonFile {
    /// Where it was read. On that machine it can find the modules and data beside it.
    path: PathBuf,
    text: String,
    class: Option<String>,
    /// By name and in Base64, the files that a sandbox has beside it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, String>,
}

/// A tournament goes on with the same player after its folder has moved.
impl PartialEq for PythonFile {
    fn eq(&self, other: &Self) -> bool {
        (self.path.file_name(), &self.text, &self.class, &self.files)
            == (other.path.file_name(), &other.text, &other.class, &other.files)
    }
}

impl PythonFile {
    pub fn load(text: &str, folder: &Path) -> Result<Self, ScriptError> {
        let (file, class) =
            text.rsplit_once(",class=").map_or((text, None), |(file, class)| (file, Some(class)));
        let path = folder.join(file);
        let text = read(&path)?;
        let path = std::path::absolute(&path).unwrap_or(path).to_string_lossy().into_owned().into();
        Ok(Self { path, text, class: class.map(str::to_owned), files: BTreeMap::new() })
    }

    /// For a sandbox, in which it finds `others` beside it.
    pub fn with_files<'a>(
        name: &str,
        text: String,
        others: impl Iterator<Item = (&'a str, &'a [u8])>,
    ) -> Self {
        let files =
            others.map(|(name, content)| (name.to_owned(), BASE64_STANDARD.encode(content))).collect();
        Self { path: name.into(), text, class: None, files }
    }
}

impl Launcher for PythonFile {
    const NAME: &str = "Python";
    const HAS_IDS: bool = true;
    const IS_ECHOED: bool = true;

    fn command(&self) -> Command {
        python(MAIN)
    }

    fn program(&self, _: Limits) -> io::Result<Program> {
        program()
    }

    fn greeting(&self, limits: Option<Limits>) -> Value {
        let mut greeting = json!(self);
        greeting["sandbox"] =
            json!(limits.map(|limits| json!({ "memory_mb": limits.memory_mb, "disk_mb": DISK_MB })));
        greeting
    }
}
