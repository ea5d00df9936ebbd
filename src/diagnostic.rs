//! Located errors and warnings.

use std::fmt;

/// Whether a diagnostic stops a rulesheet from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The game cannot be played as it is meant.
    Error,
    /// It can, but this is likely a mistake.
    Warning,
}

/// A fault in a text, with its place and cause. One that has no place, such as a state of another
/// game, is at line 1, column 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How grave it is.
    pub severity: Severity,
    /// A stable name for the kind of fault, such as `unclosed-bracket`.
    pub code: &'static str,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The cause.
    pub message: String,
    /// A suggested fix.
    pub help: Option<String>,
}

impl Diagnostic {
    // Not `From`, which would make the inner type public.
    pub(crate) fn wrap(inner: anygame_rules::Diagnostic) -> Self {
        let anygame_rules::Diagnostic { severity, code, line, column, message, help, .. } = inner;
        let severity =
            if severity == anygame_rules::Severity::Error { Severity::Error } else { Severity::Warning };
        Self { severity, code, line, column, message, help }
    }

    pub(crate) fn unplaced(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, line: 1, column: 1, message: message.into(), help: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Diagnostic {}
