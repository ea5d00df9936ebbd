//! Prints terms and statements so that they parse back.

use crate::kif::NO_ARGUMENTS;
use crate::{Dialect, Statement, Term, names};

/// A term as traces have it: infix and without spaces, with Epilog's lists in brackets.
pub fn infix(term: &Term, dialect: Dialect) -> String {
    let mut text = String::new();
    write_infix(term, dialect == Dialect::Epilog, &mut text);
    text
}

/// A term in KIF.
pub fn prefix(term: &Term) -> String {
    if term.args.is_empty() {
        return term.name.strip_suffix(NO_ARGUMENTS).map_or(term.name.clone(), |name| format!("({name})"));
    }
    format!("({} {})", term.name, join(&term.args, " ", prefix))
}

fn join(terms: &[Term], separator: &str, print: impl Fn(&Term) -> String) -> String {
    terms.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn write_infix(term: &Term, lists: bool, text: &mut String) {
    let mut elements = Vec::new();
    let mut tail = term;
    while let (true, Some([head, rest])) = (lists, tail.args_of(names::CONS)) {
        elements.push(head);
        tail = rest;
    }
    if lists && tail.parts() == Some((names::NIL, &[])) {
        return write_bracketed(elements, ['[', ']'], lists, text);
    }
    for head in elements {
        // `!` groups rightwards, so a pair on its left needs brackets.
        let start = text.len();
        write_infix(head, lists, text);
        if head.args_of(names::CONS).is_some_and(|args| args.len() == 2) && !is_list(head) {
            text.insert(start, '(');
            text.push(')');
        }
        text.push('!');
    }
    text.push_str(&tail.name);
    if !tail.args.is_empty() {
        write_bracketed(&tail.args, ['(', ')'], lists, text);
    }
}

fn is_list(mut term: &Term) -> bool {
    while let Some([_, rest]) = term.args_of(names::CONS) {
        term = rest;
    }
    term.parts() == Some((names::NIL, &[]))
}

fn write_bracketed<'a>(
    terms: impl IntoIterator<Item = &'a Term>,
    marks: [char; 2],
    lists: bool,
    text: &mut String,
) {
    text.push(marks[0]);
    for (index, term) in terms.into_iter().enumerate() {
        if index > 0 {
            text.push(',');
        }
        write_infix(term, lists, text);
    }
    text.push(marks[1]);
}

/// How tightly Epilog's operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Arrow,
    Or,
    And,
    Not,
}

/// A condition or effect with its operators, in brackets if it binds looser than `context`.
fn formula(term: &Term, context: Binding) -> String {
    let (binding, text) = match term.parts() {
        Some((names::NOT, [inner])) => (Binding::Not, format!("~{}", formula(inner, Binding::Not))),
        Some((names::AND, all @ [_, _, ..])) => {
            (Binding::And, join(all, " & ", |t| formula(t, Binding::Not)))
        }
        Some((names::OR, any @ [_, _, ..])) => (Binding::Or, join(any, " | ", |t| formula(t, Binding::And))),
        Some((names::TRANSITION, [condition, effect])) => (
            Binding::Arrow,
            format!("{} ==> {}", formula(condition, Binding::Or), formula(effect, Binding::Arrow)),
        ),
        _ => return infix(term, Dialect::Epilog),
    };
    if binding < context { format!("({text})") } else { text }
}

pub(crate) fn statement(statement: &Statement, dialect: Dialect) -> String {
    let plain = |term| infix(term, dialect);
    match (dialect, statement) {
        (Dialect::Kif, Statement::Rule { head, body }) if body.is_empty() => prefix(head),
        (Dialect::Kif, Statement::Rule { head, body }) => {
            format!("(<= {} {})", prefix(head), join(body, " ", prefix))
        }
        (_, Statement::Rule { head, body }) if body.is_empty() => plain(head),
        (_, Statement::Rule { head, body }) => {
            format!("{} :- {}", plain(head), join(body, " & ", |term| formula(term, Binding::Not)))
        }
        (_, Statement::Operation { head, effect }) => {
            format!("{} :: {}", plain(head), formula(effect, Binding::Arrow))
        }
        (_, Statement::Function { head, value }) => format!("{} := {}", plain(head), plain(value)),
        // Without operators, it cannot start with a `(` that would join it to the statement before.
        (_, Statement::Inert(term)) => plain(term),
    }
}
