//! Matching and filling in terms as they were written.

use anygame_rules::{Span, Term, names};

pub type Bindings<'a> = Vec<(&'a str, &'a Term)>;

pub fn is_anonymous(term: &Term) -> bool {
    term.name == names::ANONYMOUS
}

/// Extends `bindings` so that `pattern` becomes `term`, whose own variables count as symbols.
pub fn matches<'a>(pattern: &'a Term, term: &'a Term, bindings: &mut Bindings<'a>) -> bool {
    if !pattern.is_variable() {
        let is_like =
            !term.is_variable() && pattern.name == term.name && pattern.args.len() == term.args.len();
        return is_like
            && pattern
                .args
                .iter()
                .zip(&term.args)
                .all(|(pattern, term)| anygame_engine::deep(|| matches(pattern, term, bindings)));
    }
    match bindings.iter().find(|(name, _)| *name == pattern.name) {
        _ if is_anonymous(pattern) => true,
        Some((_, bound)) => *bound == term && !term.variables().any(is_anonymous),
        None => {
            bindings.push((&pattern.name, term));
            true
        }
    }
}

/// Whether the two could be equal, if every variable could be anything.
pub fn overlaps(a: &Term, b: &Term) -> bool {
    let args_overlap = || a.args.iter().zip(&b.args).all(|(a, b)| anygame_engine::deep(|| overlaps(a, b)));
    a.is_variable() || b.is_variable() || (a.name == b.name && a.args.len() == b.args.len() && args_overlap())
}

pub fn fill(term: &Term, bindings: &Bindings<'_>) -> Term {
    match bindings.iter().find(|(name, _)| term.is_variable() && *name == term.name) {
        Some((_, bound)) => (*bound).clone(),
        None => {
            let args = term.args.iter().map(|arg| anygame_engine::deep(|| fill(arg, bindings))).collect();
            Term { kind: term.kind, name: term.name.clone(), args, span: term.span }
        }
    }
}

pub fn call(name: &str, args: impl IntoIterator<Item = Term>) -> Term {
    Term::compound(name, args.into_iter().collect(), Span::default())
}

pub fn variable(name: &str) -> Term {
    Term::variable(name, Span::default())
}
