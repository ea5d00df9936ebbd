//! Epilog, the language of Gamemaster's rulesheets.

mod lexer;
mod parser;

use crate::{Diagnostic, Statement, Term, names};

pub(crate) use parser::parse_expressions;

pub(crate) fn parse_statements(source: &str) -> Result<Vec<Statement>, Diagnostic> {
    parse_expressions(source)?.into_iter().map(|term| classify(term, source)).collect()
}

fn classify(mut term: Term, source: &str) -> Result<Statement, Diagnostic> {
    let statement = match term.parts() {
        Some((names::RULE, [_, ..])) => {
            let head = term.args.remove(0);
            Statement::Rule { head, body: term.args }
        }
        Some((names::HANDLER, [_, _])) => {
            Statement::Operation { effect: term.args.remove(1), head: term.args.remove(0) }
        }
        Some((names::DEFINITION, [_, _])) => {
            Statement::Function { value: term.args.remove(1), head: term.args.remove(0) }
        }
        _ if is_atom(&term) => Statement::Rule { head: term, body: Vec::new() },
        _ => Statement::Inert(term),
    };
    match statement.head() {
        Some(head) if !is_atom(head) => {
            Err(Diagnostic::error("bad-head", source, head.span, "this cannot be the head of a statement")
                .with_help("a head is one name, with or without arguments"))
        }
        _ => Ok(statement),
    }
}

fn is_atom(term: &Term) -> bool {
    !matches!(
        term.parts(),
        None | Some((names::AND | names::OR | names::NOT | names::RULE | names::HANDLER, [_, ..]))
    )
}
