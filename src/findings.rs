//! Diagnostics as JSON, for both the command line and the API.

use anygame_author::check::{Basis, Extent, Finding, Report};
use anygame_rules::{Diagnostic, Severity};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Note {
    /// `error` or `warning`
    severity: &'static str,
    code: &'static str,
    /// `rulesheet` or `stylesheet`
    file: &'static str,
    line: usize,
    column: usize,
    message: String,
    help: Option<String>,
    basis: Basis,
    /// The steps that lead to the fault.
    moves: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Checked {
    diagnostics: Vec<Note>,
    /// Null if the game was not played.
    explored: Option<Extent>,
}

impl Note {
    pub fn new(diagnostic: &Diagnostic, file: &'static str) -> Self {
        let Diagnostic { severity, code, line, column, message, help, .. } = diagnostic.clone();
        let severity = if severity == Severity::Error { "error" } else { "warning" };
        Self { severity, code, file, line, column, message, help, basis: Basis::Proved, moves: None }
    }
}

impl Checked {
    pub fn new(report: &Report, of_stylesheet: &[Diagnostic]) -> Self {
        let note = |finding: &Finding| Note {
            basis: finding.basis,
            moves: finding.moves.clone(),
            ..Note::new(&finding.diagnostic, "rulesheet")
        };
        let diagnostics = report
            .findings
            .iter()
            .map(note)
            .chain(of_stylesheet.iter().map(|each| Note::new(each, "stylesheet")));
        Self { diagnostics: diagnostics.collect(), explored: report.extent }
    }
}
