//! Comments that silence warnings, such as `% check: allow unused, duplicate`.

use anygame_rules::{Dialect, Span};

/// The codes that a warning can have.
pub const WARNINGS: [&str; 41] = [
    "bad-goal",
    "bad-silence",
    "builtin-name",
    "builtin-random",
    "double-goal",
    "duplicate",
    "early-negation",
    "empty-brackets",
    "endless-play",
    "fixed-control",
    "gamemaster-cycle",
    "gdl-leftover",
    "glued-word",
    "idle-role",
    "missing-goal",
    "missing-image",
    "misspelt-symbol",
    "no-operation",
    "not-hidden",
    "not-stratified",
    "redundant",
    "single-use",
    "stale-fact",
    "stored-and-defined",
    "stray-statement",
    "table-fork",
    "table-gap",
    "unbound-effect",
    "unbound-head",
    "unbound-input",
    "undeclared-fact",
    "undeclared-move",
    "undefined",
    "unknowable-move",
    "unknown-function",
    "unreachable-fact",
    "unsafe-rule",
    "unused",
    "unused-odds",
    "variable-condition",
    "wrong-arity",
];

struct Comment {
    /// Without the mark that begins it.
    text: Span,
    /// The line that it ends, unless it has that line to itself.
    line: Option<Span>,
}

#[derive(Clone, Debug)]
struct SilencedLine {
    line: Span,
    codes: Vec<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Silences {
    everywhere: Vec<&'static str>,
    /// In the order of the text.
    lines: Vec<SilencedLine>,
    /// The words that stand for a code, but are no warning's.
    pub unknown: Vec<Span>,
}

impl Silences {
    pub fn read(source: &str) -> Self {
        let mut silences = Self::default();
        for Comment { text, line } in comments(source) {
            let mut codes = Vec::new();
            for word in listed_words(source, text) {
                match WARNINGS.into_iter().find(|&code| code == &source[word.start..word.end]) {
                    Some(code) => codes.push(code),
                    None => silences.unknown.push(word),
                }
            }
            match line {
                _ if codes.is_empty() => {}
                Some(line) => silences.lines.push(SilencedLine { line, codes }),
                None => silences.everywhere.extend(codes),
            }
        }
        silences.everywhere.sort_unstable();
        silences.everywhere.dedup();
        silences
    }

    pub fn covers_everywhere(&self, code: &str) -> bool {
        self.everywhere.contains(&code)
    }

    pub fn covers(&self, code: &str, span: Span) -> bool {
        let nearest = self.lines.get(self.lines.partition_point(|each| each.line.end <= span.start));
        self.covers_everywhere(code)
            || nearest.is_some_and(|each| each.line.start <= span.start && each.codes.contains(&code))
    }
}

/// Found without the parser, since a rulesheet with errors is checked too.
fn comments(source: &str) -> Vec<Comment> {
    let is_kif = Dialect::of(source) == Dialect::Kif;
    let mark = if is_kif { ';' } else { '%' };
    let mut comments = Vec::new();
    let mut is_in_string = false;
    let mut start = 0;
    for text in source.split(['\n', '\r']) {
        let line = Span::new(start, start + text.len());
        let begins_comment = |c: char| {
            is_in_string ^= c == '"' && !is_kif;
            c == mark && !is_in_string
        };
        if let Some(at) = text.find(begins_comment) {
            let is_alone = text[..at].chars().all(|c| c.is_whitespace() || c == '\u{feff}');
            let length = text[at..].trim_start_matches(mark).len();
            comments.push(Comment {
                text: Span::new(line.end - length, line.end),
                line: (!is_alone).then_some(line),
            });
        }
        start = line.end + 1;
    }
    comments
}

/// The words after `check: allow`, up to a reason in brackets. Any other comment has none.
fn listed_words(source: &str, comment: Span) -> Vec<Span> {
    let text = source[comment.start..comment.end].trim_start();
    let list = text.strip_prefix("check:").and_then(|rest| rest.trim_start().strip_prefix("allow"));
    let Some(mut rest) = list.filter(|list| list.starts_with(char::is_whitespace)) else { return Vec::new() };
    let is_gap = |c: char| c == ',' || c.is_whitespace();
    let mut words = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_gap);
        let start = comment.end - rest.len();
        let length = rest.find(|c| is_gap(c) || c == '(').unwrap_or(rest.len());
        if length == 0 {
            return words;
        }
        words.push(Span::new(start, start + length));
        rest = &rest[length..];
    }
}
