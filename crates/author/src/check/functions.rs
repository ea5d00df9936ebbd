//! Calls of functions that do not exist. `evaluate` takes them for data, so nothing fails.

use anygame_engine::builtin_has_result;
use anygame_rules::{Statement, Term};
use rustc_hash::FxHashSet;

use super::Notes;
use super::names::nearest;
use crate::outline::{Clause, Outline, Signature, signature};

/// The built-in functions that are offered as corrections.
const COMMON: [&str; 16] = [
    "plus",
    "minus",
    "times",
    "quotient",
    "remainder",
    "floor",
    "ceil",
    "round",
    "sqrt",
    "length",
    "first",
    "last",
    "append",
    "reverse",
    "minimum",
    "maximum",
];

struct Call<'a> {
    term: &'a Term,
    /// `map` gives the function that it names one argument.
    arity: usize,
}

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    if outline.is_kif {
        return;
    }
    let is_function = |clause: &&Clause<'_>| matches!(clause.statement, Statement::Function { .. });
    let defined: FxHashSet<_> =
        outline.clauses.iter().filter(is_function).map(|clause| signature(clause.head)).collect();
    let calls: Vec<_> = outline.clauses.iter().flat_map(calls_in).collect();
    let mut accepted = data(outline, &calls);
    for Call { term, arity } in calls {
        let name = &*term.name;
        let exists = builtin_has_result(name) == Some(true) || defined.contains(&(name, arity));
        if exists || !notes.has_room("unknown-function") || !accepted.insert((name, arity)) {
            continue;
        }
        notes.warn("unknown-function", term.span, || {
            let known = defined.iter().copied().chain(COMMON.map(|name| (name, arity)));
            let help = match nearest((name, arity), known) {
                Some((name, arity)) => format!("did you mean `{name}/{arity}`?"),
                None if outline.defined.contains(name) || builtin_has_result(name).is_some() => {
                    "a relation has no value: use it in a condition of its own".to_owned()
                }
                None => "define it with `:=`".to_owned(),
            };
            (
                format!("there is no function `{name}/{arity}`, so this stays a term and is not worked out"),
                help,
            )
        });
    }
}

/// What the engine tries to call when it evaluates this statement's expressions.
fn calls_in<'a>(clause: &Clause<'a>) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    let mut pending: Vec<_> = clause.expressions.iter().copied().rev().collect();
    while let Some(term) = pending.pop() {
        match term.parts() {
            None | Some((_, []) | ("countofall" | "setofall", [_, _])) => {}
            Some(("if", cases)) => pending.extend(cases.chunks(2).filter_map(<[_]>::last)),
            Some(("cons", parts)) => pending.extend(parts),
            Some(("map", [function, list] | [function, list, _])) => {
                if let Some((_, [])) = function.parts() {
                    calls.push(Call { term: function, arity: 1 });
                }
                pending.push(list);
            }
            Some((_, args)) => {
                calls.push(Call { term, arity: args.len() });
                pending.extend(args.iter().rev());
            }
        }
    }
    calls
}

/// The compounds that are also written as arguments elsewhere, and so are meant as data.
fn data<'a>(outline: &Outline<'a>, calls: &[Call<'a>]) -> FxHashSet<Signature<'a>> {
    let called: FxHashSet<_> = calls.iter().map(|call| std::ptr::from_ref(call.term)).collect();
    outline
        .clauses
        .iter()
        .flat_map(Clause::atoms)
        .flat_map(|atom| atom.subterms().skip(1))
        .filter(|&term| !called.contains(&std::ptr::from_ref(term)))
        .map(signature)
        .collect()
}
