//! A parsed rulesheet.

use std::fmt;
use std::sync::Arc;

use crate::{Diagnostic, MAX_SOURCE_BYTES, Span, Term, epilog, kif, print};

/// The language of a rulesheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Gamemaster's language, in which one role moves at a time.
    Epilog,
    /// Classic GDL, in which every role moves at every step.
    Kif,
}

impl Dialect {
    /// KIF starts with a bracket or a `;` comment, as no Epilog game does.
    pub fn of(source: &str) -> Self {
        match source.chars().find(|&c| !is_blank(c)) {
            Some('(' | ';') => Self::Kif,
            _ => Self::Epilog,
        }
    }
}

/// Whether `c` only separates tokens. Editors add byte-order marks and non-breaking spaces unseen.
pub(crate) fn is_blank(c: char) -> bool {
    c <= ' ' || c.is_whitespace() || c == '\u{feff}'
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// `head :- body`; a fact has no body.
    Rule { head: Term, body: Vec<Term> },
    /// `head :: effect`
    Operation { head: Term, effect: Term },
    /// `head := value`
    Function { head: Term, value: Term },
    /// Well formed but without meaning, such as a stray conjunction.
    Inert(Term),
}

impl Statement {
    pub fn head(&self) -> Option<&Term> {
        match self {
            Self::Rule { head, .. } | Self::Operation { head, .. } | Self::Function { head, .. } => {
                Some(head)
            }
            Self::Inert(_) => None,
        }
    }
}

/// A rulesheet that parses. Cloning is cheap, and `Display` prints it in its own dialect.
#[derive(Clone, Debug)]
pub struct Rules {
    dialect: Dialect,
    source: Arc<str>,
    statements: Arc<[Statement]>,
}

impl Rules {
    /// Parses Epilog or KIF, whichever the text is.
    pub fn parse(source: &str) -> Result<Self, Diagnostic> {
        Self::parse_as(source, Dialect::of(source))
    }

    pub fn parse_as(source: &str, dialect: Dialect) -> Result<Self, Diagnostic> {
        if source.len() > MAX_SOURCE_BYTES {
            let message = format!("the rulesheet is larger than {} MB", MAX_SOURCE_BYTES >> 20);
            return Err(Diagnostic::error("too-large", source, Span::default(), message));
        }
        let statements = match dialect {
            Dialect::Epilog => epilog::parse_statements(source)?,
            Dialect::Kif => kif::parse_statements(source)?,
        };
        Ok(Self { dialect, source: source.into(), statements: statements.into() })
    }

    /// The text that was parsed.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// Other statements, whose places are in the same text.
    #[must_use]
    pub fn with_statements(&self, statements: Vec<Statement>) -> Self {
        Self { statements: statements.into(), ..self.clone() }
    }

    /// Each statement as text, without comments.
    pub fn printed(&self) -> impl Iterator<Item = String> {
        self.statements.iter().map(|each| print::statement(each, self.dialect))
    }

    pub fn error(&self, code: &'static str, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, &self.source, span, message)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.printed().try_for_each(|line| writeln!(f, "{line}"))
    }
}
