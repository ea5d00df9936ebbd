//! Runs a Gamemaster script in Node.

use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::remote::channel::MAX_REPLY_BYTES;
use crate::remote::process::{Launcher, try_sandbox};
use crate::remote::script::Script;
use crate::sandbox::{Breach, Limits, Program};

const HARNESS: &str = include_str!("harness.cjs");

#[derive(Clone, Debug, thiserror::Error)]
pub enum NoNode {
    #[error("a js: player needs Node 20 or later, and `node` does not run: {0}")]
    Missing(String),
    #[error("a js: player needs Node 20 or later, not {0}")]
    TooOld(String),
}

/// The flag with which this machine's Node denies a script files and child processes.
pub fn permission_flag() -> Result<&'static str, NoNode> {
    static FLAG: OnceLock<Result<&'static str, NoNode>> = OnceLock::new();
    let find = || {
        let output = Command::new("node").arg("--version").output();
        let output = output.map_err(|error| NoNode::Missing(error.to_string()))?;
        let version = String::from_utf8_lossy(&output.stdout);
        match version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok()) {
            Some(24..) => Ok("--permission"),
            Some(20..) => Ok("--experimental-permission"),
            _ => Err(NoNode::TooOld(version.trim().to_owned())),
        }
    };
    FLAG.get_or_init(find).clone()
}

/// The file itself, since what is on the path may be a version manager's script.
fn executable() -> io::Result<PathBuf> {
    static PATH: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    let find = || {
        let output = Command::new("node").args(["--print", "process.execPath"]).output();
        Ok(String::from_utf8_lossy(&output.map_err(|error| error.to_string())?.stdout).trim().into())
    };
    PATH.get_or_init(find).clone().map_err(io::Error::other)
}

fn args(permission_flag: &str, heap_mb: u32) -> Vec<String> {
    let heap = format!("--max-old-space-size={heap_mb}");
    [permission_flag, "--no-warnings", &heap, "--eval", HARNESS].map(String::from).into()
}

fn program(limits: Limits) -> io::Result<Program> {
    let executable = executable()?;
    Ok(Program {
        // With room beside the heap, garbage is collected before the sandbox's limit is reached.
        args: args(permission_flag().map_err(io::Error::other)?, limits.memory_mb / 4 * 3),
        environment: Vec::new(),
        visible: executable.ancestors().nth(2).map(|prefix| prefix.join("lib")).into_iter().collect(),
        executable,
    })
}

/// Fails with the reason if Node does not run in a sandbox here.
pub fn require_sandbox() -> Result<(), String> {
    static OUTCOME: OnceLock<Result<(), String>> = OnceLock::new();
    let attempt = || program(Limits::default()).and_then(try_sandbox).map_err(|error| error.to_string());
    OUTCOME.get_or_init(attempt).clone()
}

pub struct Node {
    script: Script,
    permission_flag: &'static str,
}

impl Node {
    pub fn new(script: Script) -> Result<Self, NoNode> {
        Ok(Self { script, permission_flag: permission_flag()? })
    }
}

impl Launcher for Node {
    const NAME: &str = "Node";
    const HAS_IDS: bool = false;
    const IS_ECHOED: bool = false;

    fn command(&self) -> Command {
        let mut command = Command::new("node");
        command.env_clear().envs(
            ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command.args(args(self.permission_flag, self.script.memory));
        command
    }

    fn program(&self, limits: Limits) -> io::Result<Program> {
        program(limits)
    }

    fn greeting(&self, _: Option<Limits>) -> Value {
        let Script { sources, lines_before, speed, .. } = &self.script;
        json!({ "sources": sources, "linesBefore": lines_before, "speed": speed, "maxReply": MAX_REPLY_BYTES })
    }

    fn speed(&self) -> f64 {
        self.script.speed
    }

    fn breach_in(&self, last_words: &str, limits: Option<Limits>) -> Option<Breach> {
        let megabytes = limits.map_or(self.script.memory, |limits| limits.memory_mb);
        last_words.contains("out of memory").then_some(Breach::Memory(megabytes))
    }
}
