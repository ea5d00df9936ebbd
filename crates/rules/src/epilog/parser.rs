//! Builds terms from Epilog's tokens by precedence climbing.

use super::lexer::{self, Kind, Token};
use crate::{Diagnostic, MAX_LIST_LENGTH, MAX_NESTING, Span, Term, names};

/// Infix operators and their functors, loosest first. `~` and then `!` bind tighter than all.
const INFIXES: [(&str, &str); 6] = [
    ("::", names::HANDLER),
    (":-", names::RULE),
    (":=", names::DEFINITION),
    ("==>", names::TRANSITION),
    ("|", names::OR),
    ("&", names::AND),
];

type Parsed<T = Term> = Result<T, Diagnostic>;

/// All the expressions of `source`. One ends where no operator continues it.
pub fn parse_expressions(source: &str) -> Parsed<Vec<Term>> {
    let mut parser = Parser { source, tokens: lexer::tokens(source)?, next: 0, nesting: 0, list_depth: 0 };
    let mut terms = Vec::new();
    while parser.peek().kind != Kind::End {
        if !parser.eat(".") {
            terms.push(parser.expression(0)?);
        }
    }
    Ok(terms)
}

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    nesting: usize,
    /// Elements so far in the lists that are open, each of which makes the term a level deeper.
    list_depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.next += usize::from(found);
        found
    }

    fn span_from(&self, start: Span) -> Span {
        start.to(self.tokens[self.next - 1].span)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(Diagnostic::too_deep(self.source, self.peek().span));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// An expression whose operators are `INFIXES[loosest..]`.
    fn expression(&mut self, loosest: usize) -> Parsed {
        let mut left = self.negation()?;
        while let Some(level) = (loosest..INFIXES.len()).find(|&level| INFIXES[level].0 == self.peek().text) {
            let (mark, functor) = INFIXES[level];
            let start = left.span;
            let mut args = vec![left];
            if functor == names::AND || functor == names::OR {
                while self.eat(mark) {
                    args.push(self.expression(level + 1)?);
                }
            } else {
                self.next += 1;
                match self.nested(|parser| parser.expression(level))? {
                    body if functor == names::RULE && body.args_of(names::AND).is_some() => {
                        args.extend(body.args)
                    }
                    right => args.push(right),
                }
            }
            left = Term::compound(functor, args, self.span_from(start));
        }
        Ok(left)
    }

    fn negation(&mut self) -> Parsed {
        let start = self.peek().span;
        if self.eat("~") {
            let negated = self.nested(Self::negation)?;
            return Ok(Term::compound(names::NOT, vec![negated], self.span_from(start)));
        }
        let head = self.primary()?;
        if !self.eat("!") {
            return Ok(head);
        }
        let tail = self.nested(Self::negation)?;
        Ok(Term::compound(names::CONS, vec![head, tail], self.span_from(start)))
    }

    fn primary(&mut self) -> Parsed {
        let token = self.peek();
        match (token.kind, token.text) {
            (Kind::Symbol, name) => {
                self.next += 1;
                let args = if self.peek().text == "(" { self.bracketed(")")? } else { Vec::new() };
                Ok(Term::compound(name, args, self.span_from(token.span)))
            }
            (Kind::Variable, name) => {
                self.next += 1;
                if self.peek().text == "(" {
                    let message = format!("the variable `{name}` cannot take arguments");
                    return Err(Diagnostic::error("variable-functor", self.source, token.span, message)
                        .with_help("start the name with a small letter"));
                }
                Ok(Term::variable(name, token.span))
            }
            (_, "(") => {
                self.next += 1;
                let inner = self.nested(|parser| parser.expression(0))?;
                if self.eat(")") { Ok(inner) } else { Err(self.unclosed(token, "`)`")) }
            }
            (_, "[") => {
                let elements = self.bracketed("]")?;
                let span = self.span_from(token.span);
                let cons = |tail, head| Term::compound(names::CONS, vec![head, tail], span);
                Ok(elements.into_iter().rev().fold(Term::symbol(names::NIL, span), cons))
            }
            _ => Err(self.no_term(token)),
        }
    }

    /// The comma-separated terms between the bracket that comes next and `close`.
    fn bracketed(&mut self, close: &str) -> Parsed<Vec<Term>> {
        let open = self.peek();
        self.next += 1;
        let outer_depth = self.list_depth;
        let mut terms = Vec::new();
        while !self.eat(close) {
            if !terms.is_empty() && !self.eat(",") {
                return Err(self.unclosed(open, &format!("`,` or `{close}`")));
            }
            self.list_depth += usize::from(close == "]");
            if self.list_depth > MAX_LIST_LENGTH {
                let message = format!("this list has more than {MAX_LIST_LENGTH} elements");
                return Err(Diagnostic::error("too-deep", self.source, open.span, message));
            }
            terms.push(self.nested(|parser| parser.expression(0))?);
        }
        self.list_depth = outer_depth;
        Ok(terms)
    }

    fn unclosed(&self, open: Token<'_>, expected: &str) -> Diagnostic {
        let found = self.peek();
        let (line, column) = found.span.position(self.source);
        let message = format!(
            "this `{}` is not closed: expected {expected} at line {line}, column {column}, but found {}",
            open.text,
            describe(found)
        );
        Diagnostic::error("unclosed-bracket", self.source, open.span, message)
    }

    fn no_term(&self, found: Token<'_>) -> Diagnostic {
        let message = format!("expected a term, but found {}", describe(found));
        let error = Diagnostic::error("expected-term", self.source, found.span, message);
        match found.text {
            "," if self.nesting == 0 => error.with_help("join conditions with `&`"),
            ")" | "]" if self.nesting == 0 => error.with_help("this bracket closes nothing"),
            _ => error,
        }
    }
}

fn describe(token: Token<'_>) -> String {
    match token.kind {
        Kind::End => "the end of the text".to_owned(),
        _ => format!("`{}`", token.text),
    }
}
