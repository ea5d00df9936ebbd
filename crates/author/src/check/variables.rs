//! Variables that have no value where they need one.

use anygame_engine::builtin_has_result;
use anygame_rules::{Severity, Statement, Term, names};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Notes;
use super::names::entries;
use crate::bindings::is_anonymous;
use crate::outline::{Clause, Outline, Signature, signature};

pub type Bound<'a> = FxHashSet<&'a str>;
/// By relation, the arguments that some caller leaves open.
type Open<'a> = FxHashSet<(Signature<'a>, usize)>;

/// The passes over the rulesheet in which open arguments are followed from caller to callee.
const MAX_PASSES: usize = 20;

pub fn names_in(term: &Term) -> impl Iterator<Item = &str> {
    term.variables().filter(|variable| !is_anonymous(variable)).map(|variable| &*variable.name)
}

fn first_unbound<'a>(terms: &'a [Term], bound: &Bound<'_>) -> Option<&'a Term> {
    terms.iter().flat_map(Term::variables).find(|variable| !bound.contains(&*variable.name))
}

/// Follows a condition or an effect from left to right. `visit` sees each atom and negation with
/// the variables that are bound when it is reached.
pub fn walk<'a>(term: &'a Term, bound: &mut Bound<'a>, visit: &mut dyn FnMut(&'a Term, &Bound<'a>)) {
    match term.parts() {
        Some((names::AND, parts @ [_, ..])) => parts.iter().for_each(|part| walk(part, bound, visit)),
        Some((names::OR, branches @ [_, ..])) => {
            let after = branches.iter().map(|branch| {
                let mut inner = bound.clone();
                walk(branch, &mut inner, visit);
                inner
            });
            *bound = after.reduce(|all, one| &all & &one).unwrap_or_default();
        }
        Some((names::NOT, [inner])) => {
            visit(term, bound);
            walk(inner, &mut bound.clone(), visit);
        }
        Some(("countofall" | "setofall", [_, inner, result])) => {
            walk(inner, &mut bound.clone(), visit);
            bound.extend(names_in(result));
        }
        Some(("exists", [_, inner])) => walk(inner, bound, visit),
        Some(("distinct", _)) | None => visit(term, bound),
        _ => {
            visit(term, bound);
            bound.extend(names_in(term));
        }
    }
}

/// `on_effect` sees each addition and deletion of an operation, and `visit` its conditions.
fn walk_effect<'a>(
    term: &'a Term,
    bound: &Bound<'a>,
    visit: &mut dyn FnMut(&'a Term, &Bound<'a>),
    on_effect: &mut dyn FnMut(&'a Term, &Bound<'a>),
) {
    match term.parts() {
        Some((names::AND, parts @ [_, ..])) => {
            parts.iter().for_each(|part| walk_effect(part, bound, visit, on_effect))
        }
        Some((names::TRANSITION, [condition, effect])) => {
            let mut inner = bound.clone();
            walk(condition, &mut inner, visit);
            walk_effect(effect, &inner, visit, on_effect);
        }
        _ => on_effect(term, bound),
    }
}

/// Walks a whole clause, and gives the variables that are bound at its end.
fn walk_clause<'a>(
    clause: &Clause<'a>,
    open: &Open<'a>,
    visit: &mut dyn FnMut(&'a Term, &Bound<'a>),
) -> Bound<'a> {
    let is_given = |&(place, _): &(usize, &Term)| {
        !matches!(clause.statement, Statement::Rule { .. })
            || !open.contains(&(signature(clause.head), place))
    };
    let mut bound =
        clause.head.args.iter().enumerate().filter(is_given).flat_map(|(_, arg)| names_in(arg)).collect();
    match clause.statement {
        Statement::Operation { effect, .. } => walk_effect(effect, &bound, visit, &mut |_, _| ()),
        _ => clause.body().iter().for_each(|condition| walk(condition, &mut bound, visit)),
    }
    bound
}

/// The variables that a rule's body binds without help from its caller, in any order.
pub fn bound_by_body(body: &[Term]) -> Bound<'_> {
    let mut bound = Bound::default();
    body.iter().for_each(|condition| walk(condition, &mut bound, &mut |_, _| ()));
    bound
}

pub(super) fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    if outline.is_kif {
        return outline.clauses.iter().for_each(|clause| unsafe_rule(outline, clause, notes));
    }
    let mut open: Open<'_> = entries(outline)
        .into_iter()
        .flat_map(|entry| (0..entry.1).map(move |place| (entry, place)))
        .collect();
    let mut open_calls = Vec::new();
    for _ in 0..MAX_PASSES {
        open_calls.clear();
        for clause in &outline.clauses {
            walk_clause(clause, &open, &mut |atom, bound| {
                let is_open = |&place: &usize| first_unbound(&atom.args[place..=place], bound).is_some();
                open_calls.extend((0..atom.args.len()).filter(is_open).map(|place| (signature(atom), place)));
            });
        }
        if open_calls.iter().filter(|&&call| open.insert(call)).count() == 0 {
            break;
        }
    }
    let mut calls: FxHashMap<_, usize> = FxHashMap::default();
    outline
        .clauses
        .iter()
        .flat_map(|clause| &clause.literals)
        .for_each(|literal| *calls.entry(signature(literal.atom)).or_default() += 1);
    for clause in &outline.clauses {
        out_of_order(outline, clause, &open, notes);
        unbound_head(clause, &open, notes);
        unbound_effects(clause, notes);
        singletons(outline, clause, &calls, notes);
    }
}

fn unsafe_rule(outline: &Outline<'_>, clause: &Clause<'_>, notes: &mut Notes<'_>) {
    let bound = bound_by_body(clause.body());
    let tests =
        clause.literals.iter().filter(|literal| literal.is_negated || literal.atom.name == "distinct");
    let places = [(clause.head, "the head")]
        .into_iter()
        .chain(tests.map(|literal| (literal.atom, "a `not` or `distinct`")));
    // A test within a disjunction may rely on its own branch.
    let in_any_branch: Bound<'_> = clause
        .literals
        .iter()
        .filter(|literal| !literal.is_negated && literal.atom.name != "distinct")
        .flat_map(|literal| names_in(literal.atom))
        .collect();
    let mut faults = places.filter_map(|(term, place)| {
        Some((first_unbound(&term.args, if term == clause.head { &bound } else { &in_any_branch })?, place))
    });
    if let Some((Term { name, span, .. }, place)) = faults.next() {
        // A helper's callers may supply the value, and most reasoners then run it.
        let severity = if entries(outline).contains(&signature(clause.head)) {
            Severity::Error
        } else {
            Severity::Warning
        };
        notes.add(severity, "unsafe-rule", *span, || {
            (
                format!("`{name}` is in {place}, but no positive condition binds it"),
                format!("add a condition that lists its values, such as (role {name})"),
            )
        });
    }
}

fn out_of_order<'a>(outline: &Outline<'a>, clause: &Clause<'a>, open: &Open<'a>, notes: &mut Notes<'_>) {
    let positives =
        || clause.literals.iter().filter(|literal| !literal.is_negated && literal.atom.name != "distinct");
    walk_clause(clause, open, &mut |atom, bound| {
        let inputs = match (atom.parts(), builtin_has_result(&atom.name)) {
            (Some((names::NOT, _)), _) => {
                let later: Bound<'_> = positives()
                    .filter(|literal| literal.atom.span.start > atom.span.end)
                    .flat_map(|literal| names_in(literal.atom))
                    .collect();
                let early = atom
                    .variables()
                    .find(|variable| !bound.contains(&*variable.name) && later.contains(&*variable.name));
                if let Some(Term { name, .. }) =
                    early.filter(|_| !atom.subterms().any(|term| term.name == names::TRANSITION))
                {
                    notes.warn("early-negation", atom.span, || {
                        (format!("`{name}` may have no value yet, and then this means \"for no `{name}` at all\""), format!("bind `{name}` before negating: move this condition later"))
                    });
                }
                return;
            }
            (Some(("distinct", args)), _) | (Some((_, args)), Some(false)) => args,
            (Some((_, [inputs @ .., _])), Some(true)) => inputs,
            (Some(("member", [_, list])), _) => std::slice::from_ref(list),
            _ => return,
        };
        if let Some(Term { name, span, .. }) =
            first_unbound(inputs, bound).filter(|_| outline.is_builtin(atom))
        {
            notes.warn("unbound-input", *span, || {
                (
                    format!("`{name}` is unbound here, so `{}` fails", atom.name),
                    format!("put a condition that binds `{name}` before this one"),
                )
            });
        }
    });
}

fn unbound_head<'a>(clause: &Clause<'a>, open: &Open<'a>, notes: &mut Notes<'_>) {
    if !matches!(clause.statement, Statement::Rule { .. }) || clause.head.is_ground() {
        return;
    }
    let bound = walk_clause(clause, open, &mut |_, _| ());
    let is_dead = clause.literals.iter().any(|literal| literal.atom.is_variable());
    let uses = |name: &str| clause.terms().flat_map(names_in).filter(|&other| other == name).count();
    let is_unbound = |variable: &&Term| {
        !is_anonymous(variable) && (!bound.contains(&*variable.name) || uses(&variable.name) == 1)
    };
    if let Some(Term { name, span, .. }) =
        clause.head.variables().take(64).find(is_unbound).filter(|_| !is_dead)
    {
        let help = match ["goal", "sees", "hears"].into_iter().find_map(|name| clause.head.args_of(name)) {
            Some([role, _]) if role.name == *name => format!("add `role({name})`"),
            _ if bound.contains(&**name) => "write `_` if any value will do".to_owned(),
            _ => "add a condition that lists its values".to_owned(),
        };
        notes.warn("unbound-head", *span, || {
            (format!("no condition binds `{name}`, so this works only when the caller does"), help)
        });
    }
}

fn unbound_effects(clause: &Clause<'_>, notes: &mut Notes<'_>) {
    let Statement::Operation { effect, .. } = clause.statement else { return };
    walk_effect(effect, &names_in(clause.head).collect(), &mut |_, _| (), &mut |effect, bound| {
        let unbound = effect.variables().filter(|variable| !bound.contains(&*variable.name));
        let Some(variable @ Term { name, span, .. }) = unbound.min_by_key(|variable| is_anonymous(variable))
        else {
            return;
        };
        let help = "bind it in a condition, before `==>`".to_owned();
        if effect.name == names::NOT {
            let message = format!(
                "`{name}` is unbound: here this deletes every fact that fits, and in Gamemaster none"
            );
            // `_` asks for just that, while a name may be a slip.
            if is_anonymous(variable) {
                notes.warn_for_gamemaster("unbound-effect", *span, || (message, help));
            } else {
                notes.warn("unbound-effect", *span, || (message, help));
            }
        } else {
            notes.error("unbound-effect", *span, || {
                (format!("`{name}` is unbound, so this fact cannot be stored"), help)
            });
        }
    });
}

/// Authors often name a variable that they do not need. Only two kinds of lone variable are
/// suspect: a near miss of another, and a name that other rules bind before they pass it on.
fn singletons<'a>(
    outline: &Outline<'a>,
    clause: &Clause<'a>,
    calls: &FxHashMap<Signature<'a>, usize>,
    notes: &mut Notes<'_>,
) {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    clause.terms().flat_map(names_in).for_each(|name| *counts.entry(name).or_default() += 1);
    let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    for atom in clause.literals.iter().map(|literal| literal.atom).filter(|_| counts.len() < 100) {
        for lone in atom
            .variables()
            .filter(|variable| (4..64).contains(&variable.name.len()) && counts[&*variable.name] == 1)
        {
            let near = counts
                .keys()
                .filter(|other| {
                    other.len() < 64
                        && stem(other) != stem(&lone.name)
                        && strsim::osa_distance(other, &lone.name) == 1
                })
                .min();
            let place = atom.args.iter().position(|arg| arg == lone);
            let is_parameter = |callee: &Clause<'_>| {
                !callee.is_fact() && place.is_some_and(|place| callee.head.args[place] == *lone)
            };
            let is_passed_on = calls[&signature(atom)] > 1
                && outline.clauses_of(signature(atom)).take(8).any(|callee| {
                    is_parameter(callee)
                        && callee.literals.iter().any(|literal| signature(literal.atom) == signature(atom))
                });
            if near.is_some() || is_passed_on {
                let help = near.map_or(
                    "bind it in an earlier condition, or write `_` if any value will do".to_owned(),
                    |other| format!("did you mean `{other}`?"),
                );
                notes.warn("single-use", lone.span, || {
                    (format!("`{}` appears only once, so it matches anything", lone.name), help)
                });
            }
        }
    }
}
