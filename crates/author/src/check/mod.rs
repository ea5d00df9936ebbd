//! Finds the faults of a rulesheet: first by reading it, then by playing it.
//!
//! `docs/writing-games.md` lists the codes.

mod declarations;
mod exploration;
pub mod json;
mod names;
mod play;
mod recursion;
mod repeats;
mod syntax;
mod tables;
pub(crate) mod variables;

use std::time::{Duration, Instant};

use anygame_engine::{Budget, CircuitOptions, Game};
use anygame_rules::{Diagnostic, Rules, Severity, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::outline::Outline;

/// Past this many of one kind, more say nothing new.
const MAX_OF_A_KIND: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The text or a line of play shows it, or every position was seen.
    Proved,
    /// It held in the positions that were tried.
    Sampled,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub basis: Basis,
    /// The steps that lead to it, as `show --moves` reads them.
    pub moves: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Extent {
    pub positions: usize,
    /// Whether those are all that the game has.
    pub complete: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// `None` if it was not played.
    pub extent: Option<Extent>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

struct Notes<'a> {
    rules: &'a Rules,
    findings: Vec<Finding>,
}

impl Notes<'_> {
    fn has_room(&self, code: &str) -> bool {
        self.findings.iter().filter(|finding| finding.diagnostic.code == code).count() < MAX_OF_A_KIND
    }

    /// `words` gives the message and the fix. It runs only if the finding is kept.
    fn add(
        &mut self,
        severity: Severity,
        code: &'static str,
        span: Span,
        words: impl FnOnce() -> (String, String),
    ) -> Option<&mut Finding> {
        if !self.has_room(code) {
            return None;
        }
        let (message, help) = words();
        let error = self.rules.error(code, span, message).with_help(help);
        let diagnostic = if severity == Severity::Error { error } else { error.as_warning() };
        if self.findings.last().is_some_and(|last| {
            (last.diagnostic.line, &last.diagnostic.message) == (diagnostic.line, &diagnostic.message)
        }) {
            return None;
        }
        self.findings.push(Finding { diagnostic, basis: Basis::Proved, moves: None });
        self.findings.last_mut()
    }

    fn warn(&mut self, code: &'static str, span: Span, words: impl FnOnce() -> (String, String)) {
        self.add(Severity::Warning, code, span, words);
    }

    fn error(&mut self, code: &'static str, span: Span, words: impl FnOnce() -> (String, String)) {
        self.add(Severity::Error, code, span, words);
    }

    /// An error of the engine's, unless the same statement already has one.
    fn adopt(&mut self, diagnostic: Diagnostic, moves: Option<Vec<String>>) {
        let is_known = |known: &Finding| {
            known.diagnostic.severity == Severity::Error && known.diagnostic.line == diagnostic.line
        };
        if !self.findings.iter().any(is_known) {
            self.findings.push(Finding { diagnostic, basis: Basis::Proved, moves });
        }
    }
}

/// Plays for about `play_time`, if that is given. Grounding, if `options` asks for it, may take as long again.
pub fn check(source: &str, play_time: Option<Duration>, options: Option<CircuitOptions>) -> Report {
    let (rules, errors, skipped) = syntax::parse_what_can_be(source);
    let mut report = Report::default();
    if let Some(rules) = &rules {
        let outline = Outline::new(rules);
        let mut notes = Notes { rules, findings: Vec::new() };
        for pass in
            [syntax::check, names::check, variables::check, recursion::check, tables::check, repeats::check]
        {
            pass(&outline, &mut notes);
        }
        if !errors.is_empty() {
            notes.findings.retain(|finding| !syntax::may_follow_from(&skipped, finding, source));
        } else {
            match (Game::interpreted(rules), play_time) {
                (Err(error), _) => notes.adopt(error, None),
                (Ok(game), Some(time)) => {
                    let budget = |options: CircuitOptions| CircuitOptions {
                        budget: Budget { time: options.budget.time.min(time), ..options.budget },
                        ..options
                    };
                    let game =
                        options.and_then(|options| game.compiled(&budget(options)).ok()).unwrap_or(game);
                    report.extent = Some(play::check(&outline, &game, Instant::now() + time, &mut notes));
                }
                _ => {}
            }
        }
        report.findings = notes.findings;
    }
    report.findings.extend(errors.into_iter().map(|diagnostic| Finding {
        diagnostic,
        basis: Basis::Proved,
        moves: None,
    }));
    report.findings.sort_by_key(|finding| finding.diagnostic.span.start);
    report
}
