//! Terms, the Epilog and KIF parsers, printing and diagnostics.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod diagnostic;
mod epilog;
pub mod html;
mod kif;
mod loose;
pub mod page;
mod print;
mod rewrite;
mod sheet;
mod term;
pub mod text;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use loose::{parse_ground_term, parse_ground_terms, parse_term, parse_terms};
pub use print::{infix, prefix};
pub use sheet::{Dialect, Rules, Statement};
pub use term::{Term, TermKind, flatten, names, unflatten};

/// The deepest nesting of brackets and operators that the parsers accept.
pub const MAX_NESTING: usize = 128;
/// The most elements that a list written in a rulesheet may have. Each adds a level to the term.
pub const MAX_LIST_LENGTH: usize = 1000;
/// The largest rulesheet, in bytes.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
