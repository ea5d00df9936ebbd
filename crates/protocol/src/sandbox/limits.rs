//! What goes into a sandbox, and what it may use there.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub const DISK_MB: u64 = 64;
pub const OUTPUT_MB: u64 = 16;
pub const MAX_FILES: u64 = 1000;
pub const MAX_THREADS: u64 = 32;
/// The one folder in which it can write.
pub const WORKING_FOLDER: &str = "/tmp";

pub static HIDDEN_FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps a folder from all later sandboxes, even if it lies among an interpreter's libraries.
pub fn hide(folder: &Path) {
    HIDDEN_FOLDERS.lock().push(folder.to_owned());
}

/// Those that can be chosen. They travel with a player, so that a worker applies the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub memory_mb: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_mb: 1024 }
    }
}

/// Why a sandboxed player was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Breach {
    #[error("it ran out of its {0} MB of memory")]
    Memory(u32),
    #[error("it filled its {DISK_MB} MB of disk")]
    Disk,
    #[error("it made more than {MAX_FILES} files")]
    Files,
    #[error("it started more than {MAX_THREADS} threads")]
    Threads,
    #[error("it took more processor time than one core has")]
    Processor,
    #[error("it printed more than {OUTPUT_MB} MB")]
    Output,
}

/// An interpreter, which must run none of the player's code before it has read its input.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Program {
    pub executable: PathBuf,
    pub args: Vec<String>,
    pub environment: Vec<(&'static str, String)>,
    /// What it needs to read beside the system's libraries.
    pub visible: Vec<PathBuf>,
}
