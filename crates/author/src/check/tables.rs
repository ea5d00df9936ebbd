//! Slips in tables that count: `succ(1,2) succ(2,3) …`.

use anygame_rules::Term;

use super::Notes;
use crate::bindings::call;
use crate::outline::{Clause, Outline, signature};

/// A table counts if it has at least this many rows, and nine in ten of them add one.
const MIN_ROWS: usize = 5;

type Row<'a> = (i64, i64, &'a Term);

pub fn check(outline: &Outline<'_>, notes: &mut Notes<'_>) {
    let mut tables: Vec<_> = outline
        .views
        .iter()
        .filter(|(signature, places)| signature.1 == 2 && places.len() >= MIN_ROWS)
        .map(|(_, places)| places)
        .collect();
    tables.sort();
    for places in tables {
        let number = |term: &Term| term.name.parse::<i32>().ok().map(i64::from);
        let row = |&place: &usize| {
            let clause = &outline.clauses[place];
            Some((number(&clause.head.args[0])?, number(&clause.head.args[1])?, clause.head))
                .filter(|_| clause.is_fact())
        };
        let Some(mut rows) = places.iter().map(row).collect::<Option<Vec<_>>>() else { continue };
        rows.sort_by_key(|&(from, to, _)| (from, to != from + 1, to));
        rows.dedup_by_key(|&mut (from, to, _)| (from, to));
        if 10 * rows.iter().filter(|(from, to, _)| *to == from + 1).count() >= 9 * rows.len() {
            check_rows(outline, &rows, notes);
        }
    }
}

fn check_rows(outline: &Outline<'_>, rows: &[Row<'_>], notes: &mut Notes<'_>) {
    let runs: Vec<_> = rows.chunk_by(|a, b| b.0 <= a.0 + 1).map(<[_]>::len).collect();
    // Runs of one length are the rows of a board, or several boards.
    let is_regular = runs.iter().all(|&length| length == runs[0]) || rows.len() < 4 * runs.len();
    let mut is_first_gap = true;
    for pair in rows.windows(2) {
        let ((from, to, fact), (next_from, next_to, next)) = (pair[0], pair[1]);
        let row = |from: i64| {
            outline.show(&call(&fact.name, [from, from + 1].map(|number| call(&number.to_string(), []))))
        };
        if from == next_from {
            notes.warn("table-fork", next.span, || {
                (
                    format!("{from} has two successors in `{}`: {to} and {next_to}", fact.name),
                    format!("did you mean `{}`?", row(next_to - 1)),
                )
            });
        } else if next_from == from + 2 && to == from + 1 && !is_regular {
            let counter = counter_of(outline, fact).filter(|_| std::mem::take(&mut is_first_gap));
            let effect = counter.map_or(String::new(), |name| {
                format!(", so `{name}` sticks there: values above {to} cannot be reached")
            });
            notes.warn("table-gap", fact.span, || {
                (format!("`{}` breaks after {to}{effect}", fact.name), format!("add `{}`", row(to)))
            });
        }
    }
}

/// The fact of the state that this table steps along.
fn counter_of<'a>(outline: &Outline<'a>, row: &Term) -> Option<&'a str> {
    let counter = |clause: &Clause<'a>| {
        let step = clause.literals.iter().find(|literal| signature(literal.atom) == signature(row))?.atom;
        let old = clause
            .literals
            .iter()
            .filter_map(|literal| outline.fact_read(literal.atom))
            .find(|fact| fact.args.contains(&step.args[0]))?;
        let mut stored = clause
            .effects
            .iter()
            .map(|effect| effect.atom)
            .chain(clause.head.args_of("next").into_iter().flatten());
        stored.any(|new| new.name == old.name && new.args.contains(&step.args[1])).then_some(&*old.name)
    };
    outline.clauses.iter().find_map(counter)
}
