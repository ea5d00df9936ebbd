//! Compares `base`, and `action` or `input`, with what play shows.

use std::collections::BTreeMap;

use anygame_engine::Probe;
use anygame_rules::{Severity, Span, Term, infix, parse_term};
use rustc_hash::FxHashSet;

use super::play::Trial;
use crate::bindings::{call, overlaps, variable};
use crate::outline::signature;

const VALUES_SHOWN: usize = 4;

pub fn check(trial: &mut Trial<'_, '_, '_>) {
    if let Some(declared) = declared(trial, "base", 1) {
        let declared: Vec<_> = declared.into_iter().filter_map(|mut answer| answer.args.pop()).collect();
        let reached = undeclared_facts(trial, &declared);
        if let Some(possible) =
            if trial.seen.is_complete { Some(reached) } else { trial.game.possible_facts() }
        {
            unreachable_facts(trial, &declared, &possible);
        }
    }
    undeclared_moves(trial);
}

/// All instances of a relation, if the rulesheet has it and they can be listed.
fn declared(trial: &Trial<'_, '_, '_>, name: &str, arity: usize) -> Option<Vec<Term>> {
    trial.outline.clauses_of((name, arity)).next()?;
    let query = call(name, ["A", "B"].into_iter().take(arity).map(variable));
    Probe::new(trial.game, &[(query.clone(), vec![query])], trial.deadline).ok()?.answers(0).ok()
}

/// The declaration that is most like a term, or else the first.
fn nearest_declaration(trial: &Trial<'_, '_, '_>, name: &str, term: &Term) -> Span {
    let heads = || {
        trial
            .outline
            .clauses
            .iter()
            .map(|clause| clause.head)
            .filter(|head| head.name == name)
            .filter_map(|head| head.args.last())
    };
    let like = heads()
        .find(|declared| overlaps(declared, term))
        .or(heads().find(|declared| signature(declared) == signature(term)));
    like.map_or(trial.place_of(name), |declared| declared.span)
}

fn read(trial: &Trial<'_, '_, '_>, text: &str) -> Option<Term> {
    parse_term(text, trial.outline.rules.dialect()).ok()
}

/// Reports one fact of each name that `base` lacks. Gives all facts that were seen.
fn undeclared_facts(trial: &mut Trial<'_, '_, '_>, declared: &[Term]) -> Vec<String> {
    let declared: FxHashSet<_> =
        declared.iter().map(|fact| infix(fact, trial.outline.rules.dialect())).collect();
    let mut keys = FxHashSet::default();
    let mut reached = FxHashSet::default();
    let mut reported = FxHashSet::default();
    for place in trial.seen.order.clone() {
        let state = &trial.seen.positions[place].state;
        let known = keys.len();
        trial.game.for_each_fact_key(state, |key| _ = keys.insert(key));
        let facts = if keys.len() > known { trial.seen.machine.facts(state) } else { Vec::new() };
        for text in facts
            .into_iter()
            .filter(|fact| reached.insert(fact.clone()) && !declared.contains(fact))
            .collect::<Vec<_>>()
        {
            if let Some(fact) = read(trial, &text).filter(|fact| reported.insert(fact.name.clone())) {
                let words = (
                    format!("`{}` can hold, but is not in `base`", trial.outline.show(&fact)),
                    "declare it: players that trust `base` would misjudge the game".into(),
                );
                trial.witness(
                    Severity::Warning,
                    "undeclared-fact",
                    nearest_declaration(trial, "base", &fact),
                    &trial.seen.way_to(place),
                    words,
                );
            }
        }
    }
    reached.into_iter().collect()
}

/// Declarations are often loose, such as any piece on any cell. So this looks only for a kind of
/// fact that never holds, or for one that has never any of the highest numbers declared for it.
fn unreachable_facts(trial: &mut Trial<'_, '_, '_>, declared: &[Term], possible: &[String]) {
    let possible: Vec<_> = possible.iter().filter_map(|text| read(trial, text)).collect();
    let number = |fact: &Term| fact.args.last()?.name.parse::<i64>().ok();
    let mut highest = BTreeMap::new();
    possible.iter().for_each(|fact| {
        _ = highest
            .entry(signature(fact))
            .and_modify(|top: &mut Option<i64>| *top = number(fact).max(*top))
            .or_insert(number(fact))
    });
    let mut beyond: BTreeMap<_, Vec<&Term>> = BTreeMap::new();
    for fact in declared
        .iter()
        .filter(|fact| highest.get(&signature(fact)).is_none_or(|&top| top.is_some() && number(fact) > top))
    {
        beyond.entry(signature(fact)).or_default().push(fact);
    }
    for (kind, mut facts) in beyond {
        facts.sort_by_key(|fact| number(fact));
        let mut shown: Vec<_> =
            facts.iter().take(VALUES_SHOWN).map(|fact| format!("`{}`", trial.outline.show(fact))).collect();
        shown
            .extend((facts.len() > VALUES_SHOWN).then(|| format!("and {} more", facts.len() - VALUES_SHOWN)));
        let message = match highest.get(&kind).copied().flatten() {
            Some(top) => {
                format!("`{}` above {top} is declared, but cannot be reached: {}", kind.0, shown.join(", "))
            }
            None => format!("`{}` is declared, but cannot be reached", kind.0),
        };
        let span = nearest_declaration(trial, "base", facts[0]);
        trial.notes.warn("unreachable-fact", span, || {
            (message, "look for a gap in a table or a missing effect; else narrow the declaration".into())
        });
    }
}

fn undeclared_moves(trial: &mut Trial<'_, '_, '_>) {
    let (name, arity) = if trial.outline.is_kif { ("input", 2) } else { ("action", 1) };
    let Some(declared) = declared(trial, name, arity) else { return };
    let declared: FxHashSet<_> =
        declared.iter().map(|answer| infix(answer, trial.outline.rules.dialect())).collect();
    let mut undeclared = Vec::new();
    for (&(role, action), &place) in &trial.seen.first_legal {
        let text = trial.seen.machine.move_text(action);
        let role = if arity == 2 { trial.game.role_name(role) + "," } else { String::new() };
        undeclared.extend((!declared.contains(&format!("{name}({role}{text})"))).then_some((place, text)));
    }
    undeclared.sort();
    let mut reported = FxHashSet::default();
    for (place, text) in undeclared {
        if let Some(action) = read(trial, &text).filter(|action| reported.insert(action.name.clone())) {
            let words = (
                format!("`{}` can be legal, but is not in `{name}`", trial.outline.show(&action)),
                "declare it, or give its rule for `legal` the missing bounds test".into(),
            );
            let rule = trial
                .outline
                .moves()
                .find(|head| overlaps(head, &action))
                .map_or(trial.place_of(name), |head| head.span);
            trial.witness(Severity::Warning, "undeclared-move", rule, &trial.seen.way_to(place), words);
        }
    }
}
