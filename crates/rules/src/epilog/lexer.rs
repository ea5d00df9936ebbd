//! Splits Epilog into tokens.

use crate::sheet::is_blank;
use crate::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Symbol,
    Variable,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

const PUNCTUATION: [&str; 13] = ["==>", ":-", "::", ":=", "(", ")", "[", "]", ",", "!", "~", "&", "|"];

/// The tokens of `source`, closed by one of kind `End`.
pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        if is_blank(first) {
            at += first.len_utf8();
        } else if first == '%' {
            at += rest.find(['\n', '\r']).unwrap_or(rest.len());
        } else {
            let (kind, length) = scan(rest).ok_or_else(|| stray(source, at, first))?;
            tokens.push(Token { kind, text: &rest[..length], span: Span::new(at, at + length) });
            at += length;
        }
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span::new(end, end) });
    Ok(tokens)
}

fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"./_+-*".contains(&byte)
}

fn scan(rest: &str) -> Option<(Kind, usize)> {
    let bytes = rest.as_bytes();
    let word = bytes.iter().take_while(|&&byte| continues_word(byte)).count();
    match bytes[0] {
        b'A'..=b'Z' => Some((Kind::Variable, word)),
        b'_' if word == 1 => Some((Kind::Variable, 1)),
        b'a'..=b'z' | b'0'..=b'9' | b'.' | b'/' => Some((Kind::Symbol, word)),
        b'-' if bytes.get(1).is_some_and(u8::is_ascii_digit) => Some((Kind::Symbol, word)),
        b'"' => rest[1..].find('"').map(|close| (Kind::Symbol, close + 2)),
        _ => PUNCTUATION
            .iter()
            .find(|&&mark| rest.starts_with(mark))
            .map(|mark| (Kind::Punctuation, mark.len())),
    }
}

fn stray(source: &str, at: usize, found: char) -> Diagnostic {
    let span = Span::new(at, at + found.len_utf8());
    if found == '"' {
        return Diagnostic::error("unclosed-string", source, span, "this string has no closing `\"`");
    }
    let shown = if found.is_ascii_graphic() {
        format!("`{found}`")
    } else {
        format!("`{found}` (U+{:04X})", found as u32)
    };
    let error = Diagnostic::error("stray-character", source, span, format!("{shown} has no meaning here"));
    if let Some(meant) = crate::text::intended(found).filter(|meant| !"\"'".contains(*meant)) {
        return error.with_help(format!("write `{meant}`"));
    }
    let help = match found {
        '_' => "a variable starts with a capital letter, or is a lone `_`",
        '=' => "compare terms with same(X,Y) or distinct(X,Y); the arrow of an operation is `==>`",
        '<' | '>' => "compare numbers with less(X,Y) or leq(X,Y)",
        '+' | '-' | '*' => "calculate with plus(X,Y,Z), minus(X,Y,Z) or times(X,Y,Z)",
        ':' => "write `:-` for a rule, `::` for an operation or `:=` for a function",
        ';' => "write `|` for \"or\", and `%` to start a comment",
        '#' => "a comment starts with `%`",
        '\\' => "write `~` for \"not\"",
        '\'' | '‘' | '’' | '“' | '”' => "a string stands between straight double quotes",

        _ if !found.is_ascii() => "outside strings and comments, a rulesheet is plain ASCII",
        _ => return error,
    };
    error.with_help(help)
}
