//! Terms outside rulesheets: queries, moves and states, as people and traces write them.

use crate::sheet::is_blank;
use crate::{Diagnostic, Dialect, MAX_NESTING, Span, Term, epilog, kif, names};

/// Parses a sequence of terms. Those of a KIF game may be prefix, or infix as in a trace.
pub fn parse_terms(text: &str, dialect: Dialect) -> Result<Vec<Term>, Diagnostic> {
    match dialect {
        Dialect::Epilog => epilog::parse_expressions(text),
        Dialect::Kif if is_prefix(text) => kif::parse_expressions(text),
        Dialect::Kif => {
            let mut reader = InfixReader { text, at: 0 };
            let mut terms = Vec::new();
            while reader.peek().is_some() {
                terms.push(reader.term(0)?);
            }
            Ok(terms)
        }
    }
}

/// Parses exactly one term.
pub fn parse_term(text: &str, dialect: Dialect) -> Result<Term, Diagnostic> {
    <[Term; 1]>::try_from(parse_terms(text, dialect)?).map(|[term]| term).map_err(|terms| {
        let span = terms.get(1).map_or(Span::default(), |second| second.span);
        Diagnostic::error(
            "expected-term",
            text,
            span,
            format!("expected one term, but found {}", terms.len()),
        )
    })
}

/// Parses one fact or move, which can have no variable.
pub fn parse_ground_term(text: &str, dialect: Dialect) -> Result<Term, Diagnostic> {
    let term = parse_term(text, dialect)?;
    refuse_variables(text, &term).map(|()| term)
}

/// Parses a sequence of facts or moves.
pub fn parse_ground_terms(text: &str, dialect: Dialect) -> Result<Vec<Term>, Diagnostic> {
    let terms = parse_terms(text, dialect)?;
    terms.iter().try_for_each(|term| refuse_variables(text, term)).map(|()| terms)
}

fn refuse_variables(text: &str, term: &Term) -> Result<(), Diagnostic> {
    term.variables().next().map_or(Ok(()), |variable| {
        let message = format!("`{}` is a variable, which no fact or move can have", variable.name);
        Err(Diagnostic::error("unbound-variable", text, variable.span, message))
    })
}

/// In infix, the first `(` touches the name before it.
fn is_prefix(text: &str) -> bool {
    text.split_once('(').is_some_and(|(before, _)| before.chars().last().is_none_or(is_blank))
}

/// Reads infix terms whose symbols are KIF's, such as `++` or `<`, which Epilog's lexer refuses.
struct InfixReader<'a> {
    text: &'a str,
    at: usize,
}

impl InfixReader<'_> {
    fn peek(&mut self) -> Option<char> {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(is_blank).len();
        self.text[self.at..].chars().next()
    }

    fn eat(&mut self, mark: char) -> bool {
        let found = self.peek() == Some(mark);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error("expected-term", self.text, Span::new(self.at, self.at), format!("expected {what}"))
    }

    fn term(&mut self, depth: usize) -> Result<Term, Diagnostic> {
        if depth >= MAX_NESTING {
            return Err(Diagnostic::too_deep(self.text, Span::new(self.at, self.at)));
        }
        if self.eat('[') {
            let span = Span::new(self.at - 1, self.at);
            let cons = |tail, head| Term::compound(names::CONS, vec![head, tail], span);
            return Ok(self
                .arguments(']', depth)?
                .into_iter()
                .rev()
                .fold(Term::symbol(names::NIL, span), cons));
        }
        let rest = &self.text[self.at..];
        let name = &rest[..rest.find(|c| is_blank(c) || "(),]".contains(c)).unwrap_or(rest.len())];
        if name.is_empty() {
            return Err(self.expected("a term"));
        }
        let span = Span::new(self.at, self.at + name.len());
        self.at = span.end;
        if self.eat('(') {
            let args = self.arguments(')', depth)?;
            let name = name.to_lowercase() + if args.is_empty() { kif::NO_ARGUMENTS } else { "" };
            return Ok(Term::compound(name, args, Span::new(span.start, self.at)));
        }
        let is_variable = name == names::ANONYMOUS || name.starts_with(|c: char| c.is_ascii_uppercase());
        Ok(if is_variable { Term::variable(name, span) } else { kif::word(name, span) })
    }

    fn arguments(&mut self, close: char, depth: usize) -> Result<Vec<Term>, Diagnostic> {
        let mut args = Vec::new();
        while !self.eat(close) {
            if !args.is_empty() && !self.eat(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            // The elements of a list nest.
            args.push(self.term(depth + 1 + if close == ']' { args.len() } else { 0 })?);
        }
        Ok(args)
    }
}
