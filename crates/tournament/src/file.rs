//! A tournament's TOML file.

use std::ops::Range;

use anygame_rules::text::{intended, look_alike};
use anygame_rules::{Diagnostic, Span};
use toml::Spanned;

use crate::mistakes::Mistake;
use crate::request::Request;

pub fn parse(text: &str) -> Result<Request, Diagnostic> {
    toml::from_str(text).map_err(|error| {
        let Range { start, end } = error.span().unwrap_or_default();
        let span = Span::new(start, end);
        let line = text.lines().nth(span.position(text).0 - 1);
        let suspect = line.filter(|line| line.contains(|c| intended(c).is_some())).and_then(look_alike);
        let message = error
            .message()
            .trim()
            .replace("usize", "a whole number")
            .replace("u64", "a whole number")
            .replace("f64", "a number");
        suspect
            .into_iter()
            .fold(Diagnostic::error("tournament-file", text, span, message), Diagnostic::with_help)
    })
}

/// Finds a mistake's place in the file, which parses.
pub fn locate(mistake: Mistake, text: &str) -> Diagnostic {
    let table = toml::de::DeTable::parse(text).map(Spanned::into_inner).unwrap_or_default();
    let value = table.iter().find(|(key, _)| key.get_ref() == mistake.key).map(|(_, value)| value);
    let element = value.zip(mistake.place).and_then(|(list, place)| list.get_ref().as_array()?.get(place));
    let span =
        element.or(value).map_or(Span::default(), |value| Span::new(value.span().start, value.span().end));
    Diagnostic::error("tournament-file", text, span, mistake.message)
}
