//! Diagnostics as JSON, for both the command line and the API.

use anygame_rules::{Diagnostic, Severity};
use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{Basis, Extent, Finding, Report};

#[derive(Serialize, JsonSchema)]
pub struct DiagnosticNote {
    #[schemars(extend("enum" = ["error", "warning"]))]
    severity: &'static str,
    code: &'static str,
    #[schemars(extend("enum" = ["rulesheet", "stylesheet", "board", "description"]))]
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
pub struct CheckReport {
    diagnostics: Vec<DiagnosticNote>,
    /// Null if the game was not played.
    explored: Option<Extent>,
    /// Names the rules that cost most, if the game has no circuit or a dear one.
    speed: Option<String>,
}

impl DiagnosticNote {
    pub fn new(diagnostic: &Diagnostic, file: &'static str) -> Self {
        let Diagnostic { severity, code, line, column, message, help, .. } = diagnostic.clone();
        let severity = if severity == Severity::Error { "error" } else { "warning" };
        Self { severity, code, file, line, column, message, help, basis: Basis::Proved, moves: None }
    }
}

impl CheckReport {
    /// Each of the other diagnostics has the kind of its file.
    pub fn new(report: &Report, of_other_files: &[(&'static str, Diagnostic)]) -> Self {
        let note = |finding: &Finding| DiagnosticNote {
            basis: finding.basis,
            moves: finding.moves.clone(),
            ..DiagnosticNote::new(&finding.diagnostic, "rulesheet")
        };
        let diagnostics = report.findings.iter().map(note).chain(
            of_other_files
                .iter()
                .filter(|(_, each)| each.severity == Severity::Error || report.shows(each))
                .map(|(file, each)| DiagnosticNote::new(each, file)),
        );
        Self { diagnostics: diagnostics.collect(), explored: report.extent, speed: report.speed.clone() }
    }
}
