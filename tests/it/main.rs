//! The `anygame` command, as a user runs it.

mod architecture;
mod authoring;
mod boards;
mod cards;
mod collections;
mod commands;
mod course;
mod dice;
mod faults;
mod library;
mod live_matches;
mod matches;
mod nats;
mod outside;
mod percept_protocols;
mod players;
mod secrecy;
mod server;
mod service;
mod shared;
mod tournaments;
mod training;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn anygame() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_anygame"));
    // Never the user's own data.
    command
        .env("ANYGAME_DATA", Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-data"))
        .env_remove("ANYGAME_JS_LIBRARY")
        .env_remove("ANYGAME_NATS");
    command
}

fn run_with_input(args: &[&str], input: &str) -> Ran {
    let mut command = anygame();
    let mut child = command
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(args: &[&str]) -> Ran {
    run_with_input(args, "")
}

/// The JSON of a command that must succeed.
fn json(args: &[&str]) -> Value {
    let ran = run(&[args, &["--json"]].concat());
    assert_eq!(ran.status, 0, "{args:?}: {}", ran.err);
    serde_json::from_str(&ran.out).unwrap()
}

#[track_caller]
fn assert_fails(args: &[&str], status: i32, reason: &str) {
    let ran = run(args);
    assert!(ran.status == status && ran.err.contains(reason), "{args:?} gave {}: {}", ran.status, ran.err);
    assert_eq!(ran.out, "");
}

/// An empty folder of the running test's own.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        let name = std::thread::current().name().unwrap().replace(':', "-");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    fn path(&self, name: &str) -> String {
        self.0.join(name).to_str().unwrap().to_owned()
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.0.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self.path(name)
    }
}

fn test_game(file: &str) -> String {
    format!("{}/tests/games/{file}", env!("CARGO_MANIFEST_DIR"))
}

/// The first block of code in this language on a page of the docs.
fn code_in_docs(page: &str, language: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.to_owned()
}

const ROSHAMBO: &str = include_str!("../games/roshambo.kif");
