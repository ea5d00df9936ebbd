//! Faults of spelling and punctuation, and a parse that goes on past them.

use anygame_rules::{Diagnostic, Dialect, Rules, Statement};

use super::{Finding, Notes};
use crate::outline::Outline;

const MAX_SYNTAX_ERRORS: usize = 20;

/// The rules without the statements that do not parse, the errors in those, and their text.
pub fn parse_what_can_be(source: &str) -> (Option<Rules>, Vec<Diagnostic>, String) {
    let mut text = source.to_owned();
    let mut errors = Vec::new();
    let mut skipped = String::new();
    while errors.len() < MAX_SYNTAX_ERRORS {
        let error = match Rules::parse_as(&text, Dialect::of(source)) {
            Ok(rules) => return (Some(rules), errors, skipped),
            Err(error) => error,
        };
        let range = statement_around(&text, error.span.start);
        let is_hopeless = error.code == "too-large";
        errors.push(error);
        if is_hopeless || text[range.clone()].trim().is_empty() {
            break;
        }
        skipped += &text[range.clone()];
        let blanks: String =
            text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(range, &blanks);
    }
    (None, errors, skipped)
}

/// A statement is taken to begin on an unindented line, unless the line before ends in an operator.
fn statement_around(text: &str, at: usize) -> std::ops::Range<usize> {
    let mut start = 0;
    let mut offset = 0;
    let mut is_open = false;
    for line in text.split_inclusive('\n') {
        let code = line.split(['%', ';']).next().unwrap_or_default().trim_end();
        if !code.trim().is_empty() {
            if !is_open && !code.starts_with(|c: char| c.is_whitespace() || "&|=:)".contains(c)) {
                if offset > at {
                    return start..offset;
                }
                start = offset;
            }
            is_open = code.ends_with(['&', '|', '-', ':', '>', ',', '~']);
        }
        offset += line.len();
    }
    start..text.len()
}

/// Whether a finding could be due only to statements that were skipped.
pub fn may_follow_from(skipped: &str, finding: &Finding, source: &str) -> bool {
    let Diagnostic { code, span, .. } = finding.diagnostic;
    let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
    let name = source[span.start..span.end].split(is_edge).find(|word| !word.is_empty());
    let is_about_absence =
        ["undefined", "wrong-arity", "no-operation", "table-gap", "unknown-function", "misspelt-symbol"]
            .contains(&code);
    ["unused", "missing-rule", "stale-fact"].contains(&code)
        || (is_about_absence && skipped.split(is_edge).any(|word| Some(word) == name))
}

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    for &span in &notes.silences.unknown {
        notes.warn("bad-silence", span, || {
            (
                format!("no warning has the code `{}`", &outline.rules.source()[span.start..span.end]),
                "name codes as `check` prints them, and put a reason in brackets; errors cannot be silenced"
                    .into(),
            )
        });
    }
    for statement in outline.rules.statements() {
        if let Statement::Inert(term) = statement {
            notes.warn("stray-statement", term.span, || {
                (
                    "this is no fact, rule or operation, so it has no effect".into(),
                    "look for a misplaced `&` or a missing `:-` before it".into(),
                )
            });
        }
    }
    for clause in &outline.clauses {
        for atom in clause.literals.iter().map(|literal| literal.atom).filter(|atom| atom.is_variable()) {
            notes.warn("variable-condition", atom.span, || {
                (
                    format!("the variable `{}` is used as a condition, which never holds", atom.name),
                    "look for a misplaced `&` or bracket, or a capital that should be small".into(),
                )
            });
        }
        for term in clause.terms().flat_map(|term| term.subterms()).filter(|_| !outline.is_kif) {
            let name = &term.name;
            let written = &outline.rules.source()[term.span.start..term.span.end];
            if name.len() > 1 && name.ends_with('.') {
                notes.warn("glued-word", term.span, || {
                    (
                        format!("`{name}` is one word, full stop included"),
                        "drop the full stop: a statement needs none".into(),
                    )
                });
            } else if term.is_variable() && name.contains(['+', '-', '*', '/']) {
                notes.warn("glued-word", term.span, || {
                    (
                        format!("`{name}` is one variable, not a sum"),
                        "calculate with plus(X,1,Y), minus(X,1,Y) or times(X,2,Y)".into(),
                    )
                });
            } else if name == "random" && term.args.is_empty() && written.ends_with(')') {
                notes.warn("builtin-random", term.span, || {
                    (
                        "`random()` is only the name `random` here, and gives no number".into(),
                        super::chance::USE_THE_ROLE.into(),
                    )
                });
            } else if term.args.is_empty() && written.starts_with(name) && written.ends_with(')') {
                notes.warn_for_gamemaster("empty-brackets", term.span, || {
                    (
                        format!("`{name}()` means `{name}` here, but not in Gamemaster"),
                        "drop the brackets".into(),
                    )
                });
            }
        }
    }
}
