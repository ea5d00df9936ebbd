//! A state as text that outlives the process. Users keep these, so format 1 must always be read.

use anygame_referee::stable_hash;
use anygame_rules::{Rules, Term, flatten, unflatten};
use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    /// Of the rules and the facts, in hexadecimal.
    checksum: String,
    /// The facts, flattened.
    symbols: Vec<(String, usize)>,
}

fn checksum(rules: &Rules, symbols: &[(String, usize)]) -> String {
    let text = format!("{rules}{}", serde_json::json!(symbols));
    format!("{:016x}", stable_hash(text.bytes()))
}

pub fn write(rules: &Rules, facts: &[Term]) -> String {
    let symbols = flatten(facts);
    serde_json::json!(Saved { format: FORMAT, checksum: checksum(rules, &symbols), symbols }).to_string()
}

pub fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::unplaced("not-a-state", format!("this is not a saved state: {cause}"))
}

pub fn read(rules: &Rules, text: &str) -> Result<Vec<Term>, Diagnostic> {
    let saved: Saved = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(damaged)?;
    if saved.format != FORMAT {
        return Err(damaged(format!("it has format {}, of a later release", saved.format)));
    } else if saved.checksum != checksum(rules, &saved.symbols) {
        return Err(Diagnostic::unplaced(
            "other-game",
            "this state was saved from other rules, or has been changed",
        ));
    }
    unflatten(saved.symbols).ok_or_else(|| damaged("a fact lacks arguments"))
}
