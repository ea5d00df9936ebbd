//! Finds the faults of a rulesheet: first by reading it, then by playing it.
//!
//! `docs/writing-games.md` lists the codes.

mod chance;
mod declarations;
mod exploration;
mod functions;
pub mod json;
mod knowledge;
mod names;
mod play;
mod recursion;
mod repeats;
mod silence;
mod symbols;
mod syntax;
mod tables;
mod updates;
pub(crate) mod variables;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anygame_engine::{CircuitOptions, Game, Obstacle};
use anygame_rules::{Diagnostic, Rules, Severity, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::outline::Outline;
use silence::{Silences, WARNINGS};

/// Past this many of one kind, more say nothing new.
const MAX_OF_A_KIND: usize = 20;
/// Finding a fault can be costly, so the search for a silenced kind ends too.
const MAX_SILENCED: usize = 1000;

/// Where the rulesheet has to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Anygame,
    /// As well as here.
    Gamemaster,
}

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
    /// A sentence on the rules that cost most, if the game has no circuit or a dear one.
    pub speed: Option<String>,
    /// The codes of the warnings that comments kept out of `findings`.
    pub silenced: Vec<&'static str>,
    silences: Silences,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }

    /// Whether to show a warning about another of the game's files, such as its stylesheet.
    pub fn shows(&self, warning: &Diagnostic) -> bool {
        !self.silences.covers_everywhere(warning.code)
    }
}

struct Notes<'a> {
    rules: &'a Rules,
    target: Target,
    silences: &'a Silences,
    findings: Vec<Finding>,
    /// How many warnings of each code were left out.
    silenced: BTreeMap<&'static str, usize>,
}

impl Notes<'_> {
    /// Whether more warnings of this code are worth looking for.
    fn has_room(&self, code: &str) -> bool {
        !self.is_full(code, Severity::Warning)
            && self.silenced.get(code).is_none_or(|&count| count < MAX_SILENCED)
    }

    /// Warnings never crowd out an error of the same code.
    fn is_full(&self, code: &str, severity: Severity) -> bool {
        let kept = self.findings.iter().map(|finding| &finding.diagnostic);
        kept.filter(|known| known.code == code && known.severity == severity).count() >= MAX_OF_A_KIND
    }

    /// `words` gives the message and the fix. It runs only if the finding is kept.
    fn add(
        &mut self,
        severity: Severity,
        code: &'static str,
        span: Span,
        words: impl FnOnce() -> (String, String),
    ) -> Option<&mut Finding> {
        if severity == Severity::Warning {
            debug_assert!(WARNINGS.contains(&code), "`{code}` cannot be silenced");
            if self.silences.covers(code, span) {
                *self.silenced.entry(code).or_default() += 1;
                return None;
            }
        }
        if self.is_full(code, severity) {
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

    /// For what works here, and not in Gamemaster.
    fn warn_for_gamemaster(
        &mut self,
        code: &'static str,
        span: Span,
        words: impl FnOnce() -> (String, String),
    ) {
        if self.target == Target::Gamemaster {
            self.warn(code, span, words);
        }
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
    check_for(Target::Anygame, source, play_time, options)
}

pub fn check_for(
    target: Target,
    source: &str,
    play_time: Option<Duration>,
    options: Option<CircuitOptions>,
) -> Report {
    let (rules, errors, skipped) = syntax::parse_what_can_be(source);
    let mut report = Report { silences: Silences::read(source), ..Report::default() };
    if let Some(rules) = &rules {
        let outline = Outline::new(rules);
        let mut notes = Notes {
            rules,
            target,
            silences: &report.silences,
            findings: Vec::new(),
            silenced: BTreeMap::new(),
        };
        for pass in [
            syntax::check,
            chance::check,
            knowledge::check,
            names::check,
            functions::check,
            symbols::check,
            updates::check,
            variables::check,
            recursion::check,
            tables::check,
            repeats::check,
        ] {
            pass(&outline, &mut notes);
        }
        if !errors.is_empty() {
            notes.findings.retain(|finding| !syntax::may_follow_from(&skipped, finding, source));
        } else {
            let game = Game::interpreted(rules);
            game.iter().for_each(|game| chance::builtin_random(game, &mut notes));
            match (game, play_time) {
                (Err(error), _) => notes.adopt(error, None),
                (Ok(game), Some(time)) => {
                    let mut game = game;
                    if let Some(mut options) = options {
                        options.budget.limit_time(time);
                        report.speed = match game.compiled(&options) {
                            Ok(compiled) => {
                                game = compiled;
                                game.cost_remark().map(|remark| format!("It may play slowly: {remark}."))
                            }
                            Err(reason) => Some(match reason.obstacle {
                                Obstacle::OutOfTime(_) => {
                                    format!("It was checked on the interpreter, because {reason}.")
                                }
                                _ => {
                                    format!("It runs on the interpreter, which is slower, because {reason}.")
                                }
                            }),
                        };
                    }
                    report.extent = Some(play::check(&outline, &game, Instant::now() + time, &mut notes));
                }
                _ => {}
            }
        }
        report.findings = notes.findings;
        report.silenced = notes.silenced.into_keys().collect();
    }
    report.findings.extend(errors.into_iter().map(|diagnostic| Finding {
        diagnostic,
        basis: Basis::Proved,
        moves: None,
    }));
    report.findings.sort_by_key(|finding| finding.diagnostic.span.start);
    report
}
