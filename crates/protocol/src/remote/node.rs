//! Runs a Gamemaster script in Node.

use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::remote::channel::MAX_REPLY_BYTES;
use crate::remote::process::Launcher;
use crate::remote::script::Script;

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

    fn command(&self) -> Command {
        let mut command = Command::new("node");
        command.env_clear().envs(
            ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        let memory = format!("--max-old-space-size={}", self.script.memory);
        command.args([self.permission_flag, &memory, "--eval", HARNESS]).stderr(Stdio::piped());
        command
    }

    fn greeting(&self) -> Value {
        json!({ "sources": self.script.sources, "speed": self.script.speed, "maxReply": MAX_REPLY_BYTES })
    }

    fn speed(&self) -> f64 {
        self.script.speed
    }

    fn cause_of_end(&self, complaints: &str) -> Option<String> {
        if complaints.contains("out of memory") {
            return Some(format!("it ran out of its {} MB of memory", self.script.memory));
        }
        // Node warns that its permission model is experimental.
        let mut lines =
            complaints.lines().filter(|line| !line.contains("Warning") && !line.contains("--trace-warnings"));
        lines.find(|line| !line.trim().is_empty()).map(|line| format!("its process ended: {line}"))
    }
}
