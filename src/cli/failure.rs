//! How a command fails, and how that is shown.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anygame_rules::Diagnostic;
use serde_json::json;

pub type Outcome<T> = Result<T, Failure>;

pub enum Failure {
    /// The input is wrong, or a check failed.
    Input(String),
    /// A fault at a place in some text.
    Located {
        origin: String,
        source: String,
        diagnostic: Box<Diagnostic>,
    },
    Usage(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Input(message)
    }
}

impl Failure {
    pub fn located(origin: &str, source: &str, diagnostic: Diagnostic) -> Self {
        Self::Located {
            origin: origin.to_owned(),
            source: source.to_owned(),
            diagnostic: Box::new(diagnostic),
        }
    }

    pub fn report(&self, as_json: bool) -> ExitCode {
        let (text, json) = match self {
            Self::Input(message) | Self::Usage(message) => {
                (format!("error: {message}"), json!({ "error": message }))
            }
            Self::Located { origin, source, diagnostic } => {
                let Diagnostic { code, line, column, message, help, .. } = &**diagnostic;
                let details = json!({ "severity": "error", "code": code, "line": line, "column": column, "message": message, "help": help });
                (
                    render(origin, source, diagnostic),
                    json!({ "error": format!("{origin}: {diagnostic}"), "diagnostics": [details] }),
                )
            }
        };
        // With nowhere to write, the exit status is all that is left.
        let _ = writeln!(std::io::stderr(), "{text}");
        if as_json {
            let _ = writeln!(std::io::stdout(), "{json}");
        }
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

fn render(origin: &str, source: &str, diagnostic: &Diagnostic) -> String {
    // Of the same length, so the span still fits.
    let source = source.replace("\r\n", " \n").replace('\r', "\n");
    let span = diagnostic.span.start.min(source.len())..diagnostic.span.end.min(source.len());
    let snippet = Snippet::source(&source).path(origin).annotation(AnnotationKind::Primary.span(span));
    let mut group = Level::ERROR.primary_title(&diagnostic.message).id(diagnostic.code).element(snippet);
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(help));
    }
    let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if has_colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}
