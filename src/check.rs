//! The checker.

use std::time::Duration;

use anygame_author::check as inner;
use anygame_engine::CircuitOptions;
use anygame_referee::LONGEST_CLOCK;

use crate::diagnostic::Diagnostic;

/// A fault in a rulesheet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Its place and cause.
    pub diagnostic: Diagnostic,
    /// Whether the text or a line of play shows it. Otherwise it held in the positions that were tried.
    pub is_proved: bool,
    /// The steps that lead to it, if it came up in play, as `anygame show --moves` reads them.
    pub moves: Option<Vec<String>>,
}

/// What [`check`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckReport {
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// How many positions were tried.
    pub positions: usize,
    /// Whether those are all that the game has. If not, others may have faults.
    pub is_exhaustive: bool,
}

/// Finds the faults in a rulesheet, which need not parse: by reading it, and then by playing it for
/// about `time`. Compiling it may take as long again. With no time, it is only read.
///
/// It leaves out warnings that concern Gamemaster alone, and those that the rulesheet silences with a
/// comment such as `% check: allow unused`.
///
/// ```
/// let report = anygame::check("role(p) init(control(p)) legal(go) :- redy", std::time::Duration::ZERO);
/// assert!(report.findings.iter().any(|finding| finding.diagnostic.message.contains("redy")));
/// ```
pub fn check(source: &str, time: Duration) -> CheckReport {
    let play_time = Some(time.min(LONGEST_CLOCK)).filter(|time| !time.is_zero());
    let report = inner::check(source, play_time, Some(CircuitOptions::default()));
    let finding = |found: inner::Finding| Finding {
        diagnostic: Diagnostic::wrap(found.diagnostic),
        is_proved: found.basis == inner::Basis::Proved,
        moves: found.moves,
    };
    let extent = report.extent.unwrap_or_default();
    CheckReport {
        findings: report.findings.into_iter().map(finding).collect(),
        positions: extent.positions,
        is_exhaustive: extent.complete,
    }
}
