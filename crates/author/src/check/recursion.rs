//! Relations that depend on themselves, or on what they must not.

use anygame_engine::for_each_component;
use anygame_rules::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Notes;
use crate::outline::{Clause, Outline, Signature, signature};

/// For each key on a cycle of these edges, a number that it shares with the others on it.
fn cycles<K: Copy + Eq + std::hash::Hash>(edges: impl Iterator<Item = (K, K)>) -> FxHashMap<K, usize> {
    let mut numbers = FxHashMap::default();
    let mut keys = Vec::new();
    let mut targets = Vec::<Vec<usize>>::new();
    for (from, to) in edges {
        let [from, to] = [from, to].map(|key| {
            *numbers.entry(key).or_insert_with(|| {
                keys.push(key);
                targets.push(Vec::new());
                keys.len() - 1
            })
        });
        targets[from].push(to);
    }
    let mut found = FxHashMap::default();
    for_each_component(
        keys.len(),
        0..keys.len(),
        |node| targets[node].iter().copied(),
        |members| {
            if members.len() > 1 || targets[members[0]].contains(&members[0]) {
                found.extend(members.iter().map(|&member| (keys[member], members[0])));
            }
        },
    );
    found
}

/// Of these calls from a head to an atom, the first on each cycle that is marked as suspect.
fn on_cycles<'a>(calls: &[(&'a Term, &'a Term, bool)]) -> Vec<(&'a Term, &'a Term)> {
    let cycles = cycles(calls.iter().map(|(head, atom, _)| (signature(head), signature(atom))));
    let mut reported = FxHashSet::default();
    let is_new = |&&(head, atom, is_suspect): &&(&Term, &Term, bool)| {
        let cycle = cycles.get(&signature(head));
        is_suspect
            && cycle.is_some()
            && cycle == cycles.get(&signature(atom))
            && reported.insert(cycle.copied())
    };
    calls.iter().filter(is_new).map(|&(head, atom, _)| (head, atom)).collect()
}

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let rules = || outline.clauses.iter().filter(|clause| !clause.body().is_empty());
    let calls: Vec<_> = rules()
        .flat_map(|clause| {
            clause.literals.iter().map(|literal| (clause.head, literal.atom, literal.is_negated))
        })
        .collect();
    for (head, atom) in on_cycles(&calls) {
        notes.warn("not-stratified", atom.span, || {
            (
                format!(
                    "`{}` depends on its own negation, which has a meaning only while the arguments differ",
                    head.name
                ),
                "give the negated case a relation of its own".into(),
            )
        });
    }
    if outline.is_kif {
        return forbidden_dependencies(outline, &calls, notes);
    }
    let is_same_call =
        |clause: &Clause<'_>, first: &Term| clause.head.args.iter().chain(&first.args).all(Term::is_variable);
    let firsts: Vec<_> = rules()
        .filter_map(|clause| {
            clause
                .literals
                .first()
                .filter(|first| is_same_call(clause, first.atom))
                .map(|first| (clause.head, first.atom, !first.is_negated))
        })
        .collect();
    let operations =
        outline.clauses.iter().filter(|clause| clause.is_operation() && clause.literals.is_empty());
    let expansions: Vec<_> = operations
        .flat_map(|clause| {
            clause
                .effects
                .iter()
                .filter(|effect| !effect.is_deletion && outline.is_operation(effect.atom))
                .map(|effect| (clause.head, effect.atom, effect.atom.args == clause.head.args))
        })
        .collect();
    let mut report = |atom: &Term, cause: String, help: &str| {
        notes.warn_for_gamemaster("gamemaster-cycle", atom.span, || {
            (format!("this works here, but Gamemaster cannot run it: {cause}"), help.to_owned())
        })
    };
    for (head, atom) in on_cycles(&firsts) {
        report(
            atom,
            format!("`{}` calls itself before anything else", head.name),
            "put a condition that makes progress first",
        );
    }
    for (head, atom) in on_cycles(&expansions) {
        report(atom, format!("the operation `{}` expands to itself", head.name), "break the cycle");
    }
    let mut tried = FxHashSet::default();
    for (step, call) in rules().filter_map(follows_table).filter(|(step, _)| tried.insert(&step.name)) {
        let facts = || outline.clauses_of(signature(step));
        if facts().all(Clause::is_fact)
            && !cycles(
                facts()
                    .map(|fact| (&*fact.head.args[0].name, &*fact.head.args[1].name))
                    .filter(|_| facts().next().is_some_and(|fact| fact.head.args[0].args.is_empty())),
            )
            .is_empty()
        {
            report(
                call,
                format!("it follows `{}`, which goes round in a circle", step.name),
                "keep a list of the places visited, or count the steps",
            );
        }
    }
}

/// The two conditions of a rule such as `path(X,Z) :- edge(X,Y) & path(Y,Z)`.
fn follows_table<'a>(clause: &Clause<'a>) -> Option<(&'a Term, &'a Term)> {
    let [step, call] = clause.body() else { return None };
    let [from, to] = &step.args[..] else { return None };
    let moves_on =
        |(old, new): (&Term, &Term)| old == new || (old == from && new == to) || (old == to && new == from);
    (signature(call) == signature(clause.head) && clause.head.args.iter().zip(&call.args).all(moves_on))
        .then_some((step, call))
}

/// GDL lets `legal`, `goal` and `terminal` read no moves, and `init` not the state either.
fn forbidden_dependencies<'a>(
    outline: &Outline<'a>,
    calls: &[(&'a Term, &'a Term, bool)],
    notes: &mut Notes<'_>,
) {
    let mut callers: FxHashMap<Signature<'_>, Vec<Signature<'_>>> = FxHashMap::default();
    calls
        .iter()
        .for_each(|(head, atom, _)| callers.entry(signature(atom)).or_default().push(signature(head)));
    for (source, barred) in
        [(("does", 2), &["legal", "goal", "terminal", "init"][..]), (("true", 1), &["init", "role"])]
    {
        let mut tainted = FxHashSet::from_iter([source]);
        let mut pending = vec![source];
        while let Some(callee) = pending.pop() {
            pending
                .extend(callers.get(&callee).into_iter().flatten().filter(|&&caller| tainted.insert(caller)));
        }
        for (head, atom, _) in calls
            .iter()
            .filter(|(head, atom, _)| barred.contains(&&*head.name) && tainted.contains(&signature(atom)))
        {
            notes.error("bad-dependency", atom.span, || {
                (
                    format!(
                        "`{}` cannot depend on `{}`, as it does through `{}`",
                        head.name,
                        source.0,
                        outline.show(atom)
                    ),
                    "store what is needed with `next`, and read it in the state after".into(),
                )
            });
        }
    }
}
