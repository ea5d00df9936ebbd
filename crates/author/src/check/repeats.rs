//! Statements that say again what another says.

use anygame_rules::{Term, names};
use rustc_hash::FxHashMap;

use super::Notes;
use crate::bindings::{Bindings, matches};
use crate::outline::{Clause, Outline};

/// The matches that the search for implied rules may try in all.
const MAX_WORK: usize = 2_000_000;

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let mut firsts = FxHashMap::default();
    let mut is_repeat = vec![false; outline.clauses.len()];
    for (place, clause) in outline.clauses.iter().enumerate() {
        let first = *firsts.entry(shape(clause)).or_insert(place);
        if first != place {
            is_repeat[place] = true;
            notes.warn("duplicate", clause.head.span, || {
                (
                    format!("this is a duplicate of line {}", outline.line_of(outline.clauses[first].head)),
                    "if it was pasted, finish editing it; else remove it".into(),
                )
            });
        }
    }
    let mut groups: Vec<_> = outline.views.values().collect();
    groups.sort();
    let mut work = MAX_WORK;
    for places in groups {
        let rules: Vec<_> = places
            .iter()
            .filter(|&&place| !is_repeat[place])
            .map(|&place| &outline.clauses[place])
            .filter(|clause| !clause.is_fact())
            .collect();
        for (at, rule) in rules.iter().enumerate() {
            if let Some(general) =
                rules[..at].iter().take(work).find(|general| implies(general, rule, &mut work))
            {
                notes.warn("redundant", rule.head.span, || {
                    (
                        format!("this rule is implied by line {}", outline.line_of(general.head)),
                        "remove it, or make the other one narrower".into(),
                    )
                });
            }
        }
    }
}

/// The statement's symbols in order, with its variables numbered.
fn shape<'a>(clause: &Clause<'a>) -> (bool, Vec<(&'a str, usize)>) {
    let mut numbers = FxHashMap::default();
    let symbol = |term: &'a Term| match numbers.len() {
        next if term.is_variable() && term.name != names::ANONYMOUS => {
            ("", *numbers.entry(&*term.name).or_insert(next))
        }
        _ => (&*term.name, term.args.len()),
    };
    (clause.is_operation(), clause.terms().flat_map(Term::subterms).map(symbol).collect())
}

/// Whether `general` becomes `special`, less some conditions, when its variables are filled in.
fn implies(general: &Clause<'_>, special: &Clause<'_>, work: &mut usize) -> bool {
    *work = work.saturating_sub(1);
    let mut bindings = Bindings::new();
    // Filling in a variable that is local to a negation would weaken the rule.
    let is_plain = || {
        let bound = super::variables::bound_by_body(general.body());
        general
            .literals
            .iter()
            .flat_map(|literal| literal.atom.variables())
            .all(|variable| bound.contains(&*variable.name))
    };
    matches(general.head, special.head, &mut bindings)
        && all_among(general.body(), special.body(), &mut bindings, work)
        && is_plain()
}

fn all_among<'a>(
    wanted: &'a [Term],
    offered: &'a [Term],
    bindings: &mut Bindings<'a>,
    work: &mut usize,
) -> bool {
    let Some((first, rest)) = wanted.split_first() else { return true };
    let kept = bindings.len();
    offered.iter().take(*work).any(|condition| {
        *work = work.saturating_sub(1);
        bindings.truncate(kept);
        matches(first, condition, bindings)
            && anygame_engine::deep(|| all_among(rest, offered, bindings, work))
    })
}
