//! A parsed rulesheet.

use std::fmt;

use crate::diagnostic::Diagnostic;

/// A rulesheet that parses. Cloning is cheap, and `Display` prints it in its own language.
#[derive(Clone, Debug)]
pub struct Rules(pub(crate) anygame_rules::Rules);

impl Rules {
    /// Parses Epilog or KIF, whichever the text is.
    ///
    /// ```
    /// let fault = anygame::Rules::parse("role(white").unwrap_err();
    /// assert_eq!((fault.code, fault.line), ("unclosed-bracket", 1));
    /// ```
    pub fn parse(source: &str) -> Result<Self, Diagnostic> {
        anygame_rules::Rules::parse(source).map(Self).map_err(Diagnostic::wrap)
    }

    /// The text that was parsed.
    pub fn source(&self) -> &str {
        self.0.source()
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
