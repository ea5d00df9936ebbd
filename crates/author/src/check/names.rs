//! Names that are used but never defined, defined but never used, or taken twice.

use anygame_rules::{Span, Term};
use rustc_hash::FxHashSet;

use super::Notes;
use crate::outline::{Outline, Signature, signature};

const EPILOG_ENTRIES: [Signature<'_>; 8] = [
    ("role", 1),
    ("init", 1),
    ("base", 1),
    ("action", 1),
    ("control", 1),
    ("legal", 1),
    ("goal", 2),
    ("terminal", 0),
];
const KIF_ENTRIES: [Signature<'_>; 8] = [
    ("role", 1),
    ("init", 1),
    ("base", 1),
    ("input", 2),
    ("next", 1),
    ("legal", 2),
    ("goal", 2),
    ("terminal", 0),
];
/// Gamemaster keeps relations in a JavaScript array, so these crash it.
const ARRAY_METHODS: [&str; 16] = [
    "at", "push", "pop", "fill", "find", "filter", "join", "keys", "values", "shift", "slice", "some",
    "every", "concat", "flat", "with",
];

/// The relations that the referee asks about.
pub fn entries(outline: &Outline<'_>) -> Vec<Signature<'static>> {
    let mut entries = Vec::from(if outline.is_kif { KIF_ENTRIES } else { EPILOG_ENTRIES });
    entries.extend(outline.has_chance().then_some(("odds", 2)));
    if anygame_engine::is_hidden(outline.rules) {
        entries.extend([("information", 1), ("sees", 2)]);
        entries.extend((!outline.is_kif).then_some(("hears", 2)));
    }
    entries
}

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    undefined(outline, notes);
    unused(outline, notes);
    missing(outline, notes);
    if !outline.is_kif {
        clashes(outline, notes);
        without_operation(outline, notes);
    }
}

/// The likeliest that was meant: the same name at another arity, or else a near spelling.
pub fn nearest<'a>(
    (name, arity): Signature<'_>,
    known: impl Iterator<Item = Signature<'a>>,
) -> Option<Signature<'a>> {
    let is_near = |other: &Signature<'_>| {
        other.0.len().abs_diff(name.len()) <= 2 && other.0.len() < 64 && (other.0 == name || other.1 == arity)
    };
    let ranked = known
        .filter(is_near)
        .map(|other| (strsim::osa_distance(name, other.0), other.1.abs_diff(arity), other));
    ranked
        .filter(|&(distance, gap, _)| distance <= name.len() / 4 && distance + gap > 0)
        .min()
        .map(|(.., other)| other)
}

fn report_unknown<'a>(
    atom: &Term,
    verdict: &str,
    usual_help: &str,
    known: impl Iterator<Item = Signature<'a>>,
    notes: &mut Notes<'_>,
) {
    if !notes.has_room("undefined") || !notes.has_room("wrong-arity") {
        return;
    }
    let ((name, arity), near) = (signature(atom), nearest(signature(atom), known));
    let code = if near.is_some_and(|near| near.0 == name) { "wrong-arity" } else { "undefined" };
    let help = near.map_or(usual_help.to_owned(), |(name, arity)| format!("did you mean `{name}/{arity}`?"));
    notes.warn(code, atom.span, || (format!("`{name}/{arity}` {verdict}"), help));
}

fn undefined(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let moves: FxHashSet<_> = outline.moves().map(signature).collect();
    let views = || outline.views.keys().copied();
    let stored = || outline.stored.keys().copied();
    let mut reported = FxHashSet::default();
    for atom in outline.clauses.iter().flat_map(|clause| &clause.literals).map(|literal| literal.atom) {
        let fact = outline.fact_read(atom);
        let action = atom.args_of("does").and_then(<[_]>::last);
        let subject = if outline.is_kif { fact.or(action).unwrap_or(atom) } else { atom };
        if subject.is_variable() || !reported.insert((&atom.name, signature(subject))) {
            continue;
        }
        let is_stored = outline.stores_anything || outline.stored.contains_key(&signature(subject));
        match (outline.is_kif, signature(atom)) {
            (false, ("does", 2) | ("true", 1)) if !outline.defined.contains(&*atom.name) => {
                notes.warn("gdl-leftover", atom.span, || {
                    (
                        format!("`{}` belongs to classic GDL, and never holds in Epilog", atom.name),
                        "read facts directly, and write an operation (`move :: …`) for what a move does"
                            .into(),
                    )
                })
            }
            (true, _)
                if action.is_some() && !outline.allows_any_move && !moves.contains(&signature(subject)) =>
            {
                report_unknown(
                    subject,
                    "is never a legal move",
                    "add a rule for `legal`, or drop this",
                    moves.iter().copied(),
                    notes,
                );
            }
            (true, _) if fact.is_some() && !is_stored => {
                report_unknown(subject, "is never true", "add an `init` or `next` for it", stored(), notes)
            }
            _ if outline.is_builtin(atom)
                || outline.views.contains_key(&signature(atom))
                || (fact.is_some() && is_stored) => {}
            (true, _) if outline.stored.contains_key(&signature(atom)) => report_unknown(
                atom,
                "is a fact of the state, not a relation",
                "read it with (true …)",
                std::iter::empty(),
                notes,
            ),
            // That clash is reported on its own.
            (false, _) if outline.stored.contains_key(&signature(atom)) => {}
            _ => report_unknown(
                atom,
                "is never defined, so this never holds",
                "add facts or a rule for it",
                views().chain(stored().filter(|_| !outline.is_kif)),
                notes,
            ),
        }
    }
}

fn unused(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let mut used: FxHashSet<_> = entries(outline).into_iter().chain(outline.moves().map(signature)).collect();
    // The last three have findings of their own where the referee does not ask for them.
    used.extend([("repetition", 1), ("repetition", 2), ("odds", 2), ("sees", 2)]);
    used.extend((!outline.is_kif).then_some(("hears", 2)));
    for clause in &outline.clauses {
        let atoms = clause
            .literals
            .iter()
            .map(|literal| literal.atom)
            .chain(clause.effects.iter().map(|effect| effect.atom));
        used.extend(atoms.map(signature).filter(|&used| used != signature(clause.head)));
    }
    let runs_anything = outline.allows_any_move || outline.stores_anything;
    let groups = outline.views.values().chain(outline.operations.values().filter(|_| !runs_anything));
    let mut firsts: Vec<_> = groups.map(|places| places[0]).collect();
    firsts.sort_unstable();
    for head in firsts
        .into_iter()
        .map(|place| outline.clauses[place].head)
        .filter(|head| !used.contains(&signature(head)))
    {
        let (name, arity) = signature(head);
        if !outline.is_kif && (name, arity) == ("next", 1) {
            notes.warn("gdl-leftover", head.span, || {
                (
                    "`next` belongs to classic GDL, and changes nothing in Epilog".into(),
                    "write an operation instead: `move :: condition ==> effect`".into(),
                )
            });
        } else if let Some((_, wanted)) = entries(outline).into_iter().find(|entry| {
            entry.0 == name
                && (!outline.views.contains_key(entry) || ["odds", "sees", "hears"].contains(&name))
        }) {
            notes.warn("wrong-arity", head.span, || {
                (
                    format!("the referee asks for `{name}/{wanted}`, not `{name}/{arity}`"),
                    format!("give it {wanted} argument(s)"),
                )
            });
        } else if !outline.is_builtin(head) {
            notes.warn("unused", head.span, || {
                (format!("`{name}/{arity}` is never used"), "remove it, or look for a misspelt use".into())
            });
        }
    }
}

fn missing(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let effects = [
        ("legal", "nobody can move"),
        ("goal", "every role scores 0"),
        ("terminal", "the game never ends"),
        ("control", "nobody can move"),
    ];
    for entry in entries(outline).into_iter().filter(|_| outline.defined.contains("role")) {
        let is_stored = !outline.is_kif && (outline.stores_anything || outline.stored.contains_key(&entry));
        if let Some((name, effect)) = effects
            .into_iter()
            .find(|effect| effect.0 == entry.0 && !is_stored && !outline.views.contains_key(&entry))
        {
            let help = if name == "control" {
                "say who begins, as in `init(control(white))`".to_owned()
            } else {
                format!("add a rule for `{name}/{}`", entry.1)
            };
            notes.error("missing-rule", Span::default(), || {
                (format!("there is no `{name}`, so {effect}"), help)
            });
        }
    }
}

fn clashes(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let mut stored: Vec<_> = outline.stored.values().copied().filter(|fact| !fact.is_variable()).collect();
    stored.sort_by_key(|fact| fact.span.start);
    let mut seen = FxHashSet::default();
    let heads = outline.clauses.iter().filter(|clause| !clause.is_operation()).map(|clause| clause.head);
    for term in heads.chain(stored.iter().copied()).filter(|term| seen.insert(&term.name)) {
        if outline.is_builtin(term) {
            notes.warn("builtin-name", term.span, || {
                (format!("`{}` is built in, so conditions ignore this", term.name), "rename it".into())
            });
        } else if ARRAY_METHODS.contains(&&*term.name) {
            notes.warn_for_gamemaster("builtin-name", term.span, || {
                (
                    format!("a relation called `{}` works here, but crashes Gamemaster", term.name),
                    "rename it".into(),
                )
            });
        }
    }
    let reads: FxHashSet<_> = outline
        .clauses
        .iter()
        .flat_map(|clause| &clause.literals)
        .map(|literal| signature(literal.atom))
        .collect();
    for fact in stored.into_iter().filter(|fact| {
        outline.defined.contains(&*fact.name) && (reads.contains(&signature(fact)) || fact.name == "control")
    }) {
        notes.warn("stored-and-defined", fact.span, || {
            (
                format!("`{}` is both stored and defined, and conditions see only the definition", fact.name),
                "give the fact of the state a name of its own".into(),
            )
        });
    }
    if let Some(clause) = outline
        .clauses_of(("control", 1))
        .next()
        .filter(|_| outline.clauses_of(("control", 1)).all(|clause| clause.is_fact()))
    {
        notes.warn("fixed-control", clause.head.span, || {
            (
                "`control` can never change, since it is a fact of the rulesheet".into(),
                format!("write `init({})`", outline.show(clause.head)),
            )
        });
    }
}

/// What matches no operation is stored. That is a slip if nothing reads, declares or deletes it.
fn without_operation(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let effects = || outline.clauses.iter().flat_map(|clause| &clause.effects);
    let reads = outline.clauses.iter().flat_map(|clause| &clause.literals).map(|literal| literal.atom);
    let facts = reads
        .chain(outline.arguments_of("base", 1))
        .chain(outline.arguments_of("init", 1))
        .chain(effects().filter(|effect| effect.is_deletion).map(|effect| effect.atom));
    let mut known: FxHashSet<_> = facts.map(signature).chain(EPILOG_ENTRIES).collect();
    for atom in outline.moves().chain(effects().map(|effect| effect.atom)).filter(|atom| !atom.is_variable())
    {
        if !outline.is_operation(atom) && known.insert(signature(atom)) {
            notes.warn("no-operation", atom.span, || {
                let shown = outline.show(atom);
                let near =
                    nearest(signature(atom), outline.operations.keys().chain(outline.stored.keys()).copied());
                let help = near.map_or(format!("add `{shown} :: …`"), |(name, arity)| {
                    format!("did you mean `{name}/{arity}`?")
                });
                (
                    format!("`{shown}` matches no operation, so it is stored as a fact that nothing reads"),
                    help,
                )
            });
        }
    }
}
