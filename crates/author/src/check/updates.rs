//! Updates that add a fact's new value and leave the old one.

use anygame_rules::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Notes;
use crate::bindings::{Bindings, matches, overlaps};
use crate::outline::{Clause, Outline, Signature, signature};

/// Each of these costs a pass over the rulesheet.
const MAX_UPDATES: usize = 500;
/// Of each statement, so that a huge one does not take quadratic time.
const MAX_ATOMS: usize = 100;

/// A statement reads `old`, and stores `new`, which differs from it in one argument.
struct Update<'a> {
    old: &'a Term,
    new: &'a Term,
    place: usize,
}

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let all = outline
        .clauses
        .iter()
        .flat_map(|clause| updates(outline, clause).into_iter().map(move |update| (clause, update)));
    for (clause, update) in all.take(MAX_UPDATES) {
        let Update { old, new, .. } = update;
        let stays =
            if outline.is_kif { is_always_kept(outline, old) } else { !may_delete(outline, clause, old) };
        if stays && is_changing_value(outline, &update) && !is_growing_set(outline, &update) {
            notes.warn("stale-fact", new.span, || {
                let old = outline.show(old);
                let help = match outline.is_kif {
                    true => format!("narrow the rule for `next` that always keeps `{old}`"),
                    false => format!("add `~{old}` to the effects"),
                };
                (format!("this adds `{}`, but `{old}` stays, so both will hold", outline.show(new)), help)
            });
        }
    }
}

fn updates<'a>(outline: &Outline<'a>, clause: &Clause<'a>) -> Vec<Update<'a>> {
    let additions = clause.effects.iter().filter(|effect| !effect.is_deletion).map(|effect| effect.atom);
    let next = clause.head.args_of("next").filter(|_| outline.is_kif).into_iter().flatten();
    let conditions = clause.literals.iter().filter(|literal| !literal.is_negated);
    let read: Vec<_> =
        conditions.filter_map(|literal| outline.fact_read(literal.atom)).take(MAX_ATOMS).collect();
    let update = |new: &'a Term| {
        // With several facts of the kind in view, none is plainly the one that is replaced.
        let mut alike = read.iter().copied().filter(|old| signature(old) == signature(new));
        let old = alike.next().filter(|&first| alike.all(|other| other == first))?;
        let mut changed = (0..new.args.len()).filter(|&place| old.args[place] != new.args[place]);
        let place = changed.next().filter(|_| changed.next().is_none())?;
        Some(Update { old, new, place })
    };
    additions.chain(next).take(MAX_ATOMS).filter_map(update).collect()
}

/// The old fact may hold at the start, or another operation takes the new one away again.
fn is_changing_value(outline: &Outline<'_>, update: &Update<'_>) -> bool {
    let mut effects = outline.clauses.iter().flat_map(|clause| &clause.effects);
    outline.arguments_of("init", 1).any(|fact| overlaps(fact, update.old))
        || effects.any(|effect| effect.is_deletion && overlaps(effect.atom, update.new))
}

/// Whether a frame rule copies the fact to the next state with no further condition.
fn is_always_kept(outline: &Outline<'_>, fact: &Term) -> bool {
    outline.clauses_of(("next", 1)).any(|clause| {
        let kept = &clause.head.args[0];
        matches!(clause.body(), [only] if outline.fact_read(only) == Some(kept))
            && matches(kept, fact, &mut Bindings::new())
    })
}

/// Whether some move that runs this operation also runs one that deletes such a fact.
fn may_delete<'a>(outline: &Outline<'a>, operation: &Clause<'a>, fact: &Term) -> bool {
    let deletes = |clause: &Clause<'_>| {
        // An effect that is a variable could be any operation.
        clause
            .effects
            .iter()
            .any(|effect| effect.atom.is_variable() || (effect.is_deletion && overlaps(effect.atom, fact)))
    };
    if deletes(operation) {
        return true;
    }
    let mut callers = Calls::default();
    let mut callees = Calls::default();
    for clause in &outline.clauses {
        for effect in clause.effects.iter().filter(|effect| !effect.is_deletion) {
            callers.entry(signature(effect.atom)).or_default().push(signature(clause.head));
            callees.entry(signature(clause.head)).or_default().push(signature(effect.atom));
        }
    }
    let moves = closure(FxHashSet::from_iter([signature(operation.head)]), &callers);
    let run = closure(moves, &callees);
    outline.clauses.iter().any(|clause| run.contains(&signature(clause.head)) && deletes(clause))
}

type Calls<'a> = FxHashMap<Signature<'a>, Vec<Signature<'a>>>;

fn closure<'a>(mut reached: FxHashSet<Signature<'a>>, calls: &Calls<'a>) -> FxHashSet<Signature<'a>> {
    let mut pending: Vec<_> = reached.iter().copied().collect();
    while let Some(from) = pending.pop() {
        pending.extend(calls.get(&from).into_iter().flatten().filter(|&&to| reached.insert(to)));
    }
    reached
}

/// Facts that are meant to pile up, such as the places visited, are never deleted, and the rules
/// count them or ask whether one is there yet.
fn is_growing_set(outline: &Outline<'_>, update: &Update<'_>) -> bool {
    let is_alike = |fact: &Term| signature(fact) == signature(update.new);
    let mut effects = outline.clauses.iter().flat_map(|clause| &clause.effects);
    let mut negated = outline
        .clauses
        .iter()
        .flat_map(|clause| &clause.literals)
        .filter(|literal| literal.is_negated)
        .filter_map(|literal| outline.fact_read(literal.atom));
    let value = &update.new.args[update.place];
    let asks_for_value =
        |fact: &Term| fact.args[update.place].is_variable() || fact.args[update.place] == *value;
    (outline.is_kif || update.new.name != "control")
        && !effects.any(|effect| effect.is_deletion && is_alike(effect.atom))
        && negated.any(|fact| is_alike(fact) && asks_for_value(fact))
}
