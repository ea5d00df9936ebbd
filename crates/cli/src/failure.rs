//! How a command fails, and how that is shown.

use std::io::{IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anygame_author::check::json::DiagnosticNote;
use anygame_rules::{Diagnostic, Severity};
use serde_json::json;

pub type CommandResult<T> = Result<T, Failure>;

pub enum Failure {
    /// The input is wrong, or a check failed.
    Input(String),
    /// Faults at places in some text.
    Located {
        origin: String,
        source: String,
        diagnostics: Vec<Diagnostic>,
    },
    Usage(String),
    /// A check failed, and has said so itself.
    Reported,
    /// By Ctrl-C.
    Interrupted,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Input(message)
    }
}

/// Errors whose text says all that the user needs.
macro_rules! fails_with_message {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Input(error.to_string())
            }
        }
    )*};
}

fails_with_message!(
    anygame_catalog::CatalogError,
    anygame_catalog::InvalidName,
    anygame_course::CourseError,
    anygame_protocol::ConfigError,
    anygame_protocol::FilesError,
    anygame_referee::NoEntropy,
    anygame_server::ServerError,
    anygame_store::StoreError,
    anygame_tournament::TournamentError,
    anygame_tournament::nats::NatsError
);

impl Failure {
    pub fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    pub fn located(origin: &str, source: &str, diagnostic: Diagnostic) -> Self {
        Self::Located { origin: origin.to_owned(), source: source.to_owned(), diagnostics: vec![diagnostic] }
    }

    /// Gives the exit status.
    pub fn report(&self, as_json: bool) -> u8 {
        let (text, json) = match self {
            Self::Reported => return 1,
            Self::Interrupted => return super::interrupt::EXIT_STATUS,
            Self::Input(message) | Self::Usage(message) => {
                (format!("error: {message}"), json!({ "error": message }))
            }
            Self::Located { origin, source, diagnostics } => {
                let shown: Vec<_> = diagnostics
                    .iter()
                    .map(|each| render(origin, source, each, None, &std::io::stderr()))
                    .collect();
                let notes: Vec<_> =
                    diagnostics.iter().map(|each| DiagnosticNote::new(each, "rulesheet")).collect();
                (
                    shown.join("\n\n"),
                    json!({ "error": format!("{origin}: {}", diagnostics[0]), "diagnostics": notes }),
                )
            }
        };
        // With nowhere to write, the exit status is all that is left.
        let _ = writeln!(std::io::stderr(), "{text}");
        if as_json {
            let _ = writeln!(std::io::stdout(), "{json}");
        }
        if matches!(self, Self::Usage(_)) { 2 } else { 1 }
    }
}

pub fn render(
    origin: &str,
    source: &str,
    diagnostic: &Diagnostic,
    note: Option<String>,
    output: &impl IsTerminal,
) -> String {
    // Of the same length, so the span still fits.
    let source = source.replace("\r\n", " \n").replace('\r', "\n");
    let span = diagnostic.span.start.min(source.len())..diagnostic.span.end.min(source.len());
    let snippet = Snippet::source(&source).path(origin).annotation(AnnotationKind::Primary.span(span));
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let notes = note
        .iter()
        .map(|note| Level::NOTE.message(note))
        .chain(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    let group = level.primary_title(&diagnostic.message).id(diagnostic.code).element(snippet).elements(notes);
    let has_colour = output.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if has_colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}
