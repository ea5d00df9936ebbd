//! Guesses where the line breaks were in a text that has lost them, so that its comments end.

use crate::Statement;
use crate::epilog::{parse_expressions, parse_statements};

/// A comment is taken to have at most this many words, which keeps the work linear.
const MAX_COMMENT_WORDS: usize = 60;

fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    text.split_whitespace()
        .map(move |word| word.as_ptr().addr() - text.as_ptr().addr())
        .take(MAX_COMMENT_WORDS)
}

pub fn rulesheet(text: &str) -> String {
    let mut relined = String::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let after = rest.trim_start_matches('%');
        let marks = &rest[..rest.len() - after.len()];
        let segment = &after[..after.find('%').unwrap_or(after.len())];
        let (comment, code) = segment.split_at(if marks.is_empty() { 0 } else { code_start(segment) });
        let starts = parse_expressions(code).unwrap_or_default().into_iter().map(|term| term.span.start);
        let cuts: Vec<_> = [0]
            .into_iter()
            .chain(starts.filter(|&start| code[..start].ends_with(' ')))
            .chain([code.len()])
            .collect();
        let heading = format!("{marks}{comment}");
        let lines = [&*heading].into_iter().chain(cuts.windows(2).map(|cut| &code[cut[0]..cut[1]]));
        relined.extend(lines.map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
        rest = &after[segment.len()..];
    }
    relined
}

/// Prose parses too, as bare words. Code is the longest ending that has none.
fn code_start(segment: &str) -> usize {
    let is_prose = |statement: &Statement| match statement {
        Statement::Rule { head, body } => head.args.is_empty() && body.is_empty(),
        Statement::Inert(_) => true,
        _ => false,
    };
    let is_code = |&at: &usize| {
        parse_statements(&segment[at..]).is_ok_and(|statements| !statements.iter().any(is_prose))
    };
    let has_arguments = |&at: &usize| {
        segment[at..].split_whitespace().next().is_some_and(|word| word.find('(').is_some_and(|at| at > 0))
    };
    word_starts(segment)
        .find(is_code)
        .or_else(|| word_starts(segment).find(has_arguments))
        .unwrap_or(segment.len())
}

pub fn script(text: &str) -> String {
    let mut relined = String::new();
    let mut rest = text.trim();
    let mut brackets = 0_usize;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' | '`' => string_length(rest, first),
            '/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |at| at + 2),
            '/' if rest.starts_with("//") => 2 + comment_length(&rest[2..]),
            _ => first.len_utf8(),
        };
        let taken = &rest[..length];
        let is_comment = rest.starts_with("//");
        rest = &rest[length..];
        brackets = (brackets + usize::from(first == '(')).saturating_sub(usize::from(first == ')'));
        relined += taken;
        if is_comment || (first == '}' && (rest.starts_with(" function ") || rest.starts_with(" //"))) {
            relined += if is_comment { "\n" } else { "\n\n" };
            rest = rest.trim_start();
        } else if first == ';' && brackets == 0 {
            relined += "\n ";
        }
    }
    relined
}

fn string_length(text: &str, quote: char) -> usize {
    let mut is_escaped = true;
    let closes = |c: char| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    };
    text.find(closes).map_or(text.len(), |at| at + 1)
}

/// Code that was commented out ends at its semicolon, and prose where something like code begins.
fn comment_length(text: &str) -> usize {
    let is_code = |&at: &usize| {
        let mut words = text[at..].split_whitespace();
        let word = words.next().unwrap_or_default();
        let next = words.next().unwrap_or_default();
        let third = words.next().unwrap_or_default();
        let is_call = word.starts_with(|c: char| c.is_alphabetic()) && word.contains('(');
        word.starts_with("//")
            || word.starts_with(['{', '}'])
            || is_call
            || ["=", "+=", "-="].contains(&next)
            || (["if", "for", "while", "switch"].contains(&word) && next.starts_with('('))
            || (word == "function" && (next.contains('(') || third.starts_with('(')))
            || (["var", "let", "const"].contains(&word) && (third == "=" || next.contains(['=', ';', ','])))
            || (word == "return" && next.ends_with([';', '}']))
    };
    match word_starts(text).find(is_code) {
        Some(0) if !text.starts_with("//") => statement_length(text),
        Some(at) => text[..at].trim_end().len(),
        None => text.len(),
    }
}

fn statement_length(text: &str) -> usize {
    let mut at = 0;
    while let Some(offset) = text[at..].find([';', '\'', '"']) {
        at += offset;
        match text.as_bytes()[at] {
            b';' => return at + 1,
            quote => at += string_length(&text[at..], quote.into()),
        }
    }
    text.len()
}
