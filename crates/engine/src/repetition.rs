//! Rules about positions that come up again, and the path that such a game's states carry for them.
//!
//! Such a state's words end with a key for each position since the start, its own last, and then a word that counts
//! them. The referee and every search therefore honour the rules without knowing of them, and two states are equal
//! only if they were reached the same way.

use anygame_rules::{Diagnostic, Rules, Statement, Term};

use crate::random::mix;
use crate::terms::{TermId, Terms};

/// Marks the word that counts the keys. No fact's id has this bit.
pub const PATH_MARK: u64 = 1 << 63;

#[derive(Clone, Debug, Default)]
pub struct Repetition {
    /// The game is over when a position comes up this often.
    pub ends_at: Option<usize>,
    pub is_forbidden: bool,
    /// The names of the facts that do not count.
    ignored: Vec<TermId>,
}

impl Repetition {
    /// `None` if the rulesheet has no such rule.
    pub fn of(rules: &Rules, terms: &mut Terms) -> Result<Option<Self>, Diagnostic> {
        let mut this = Self::default();
        for statement in rules.statements() {
            let Statement::Rule { head, body } = statement else { continue };
            let Some(("repetition", [kind, rest @ ..])) = head.parts() else { continue };
            let wrong =
                |message: &str, help: &str| rules.error("bad-repetition", head.span, message).with_help(help);
            let symbol = |term: &'_ Term| {
                term.parts().filter(|(_, args)| args.is_empty()).map(|(name, _)| name.to_owned())
            };
            match (symbol(kind).as_deref(), rest) {
                (Some("forbidden"), []) | (Some("ends" | "ignores"), [_]) if !body.is_empty() => {
                    return Err(wrong("a repetition rule cannot have conditions", "write it as a fact"));
                }
                (Some("forbidden"), []) => this.is_forbidden = true,
                (Some("ends"), [count]) => {
                    let count =
                        symbol(count).and_then(|count| count.parse().ok()).filter(|&count| count >= 2);
                    let count = count.ok_or_else(|| {
                        wrong(
                            "this needs a whole number of at least 2",
                            "3 ends the game when a position comes up for the third time",
                        )
                    })?;
                    this.ends_at = Some(this.ends_at.map_or(count, |other| other.min(count)));
                }
                (Some("ignores"), [name]) => {
                    let name = symbol(name).ok_or_else(|| {
                        wrong("this needs the name of a fact", "write it without arguments, such as `step`")
                    })?;
                    this.ignored.push(terms.symbol(&name));
                }
                _ => {}
            }
        }
        Ok((this.ends_at.is_some() || this.is_forbidden).then_some(this))
    }

    /// A position's key is the sum of these for its facts, so it is the same on every engine.
    pub fn key_of_fact(&self, fact: TermId, terms: &Terms) -> u64 {
        if self.ignored.contains(&terms.functor(fact)) { 0 } else { mix(terms.fingerprint(fact)) }
    }
}

/// How often the path's last position has come up.
pub fn occurrences(path: &[u64]) -> usize {
    path.iter().filter(|&key| Some(key) == path.last()).count()
}
