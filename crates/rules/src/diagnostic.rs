//! Located messages about a text.

use std::fmt;

/// A range of bytes in a source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self::new(self.start, last.end)
    }

    /// The line and column of the span's start, both from 1. LF, CRLF and CR each end a line.
    pub fn position(self, source: &str) -> (usize, usize) {
        let before = source.get(..self.start).unwrap_or(source);
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let last_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        (breaks + 1, last_line.trim_start_matches('\u{feff}').chars().count() + 1)
    }
}

/// Whether a diagnostic stops a rulesheet from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    Error,
    Warning,
}

/// A fault in a text, with its place and cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name for the kind of fault, such as `unclosed-bracket`.
    pub code: &'static str,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    pub message: String,
    /// A suggested fix.
    pub help: Option<String>,
    pub span: Span,
}

impl Diagnostic {
    pub fn error(code: &'static str, source: &str, span: Span, message: impl Into<String>) -> Self {
        let (line, column) = span.position(source);
        Self { severity: Severity::Error, code, line, column, message: message.into(), help: None, span }
    }

    #[must_use]
    pub fn as_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn too_deep(source: &str, span: Span) -> Self {
        let message = format!("this is nested more than {} levels deep", crate::MAX_NESTING);
        Self::error("too-deep", source, span, message)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.line, self.column, self.message)?;
        match &self.help {
            Some(help) => write!(f, " ({help})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Diagnostic {}
