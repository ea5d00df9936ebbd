//! Lists of visited places that the rules build for themselves, as KIF's must, from names that a table gives.
//!
//! If the rules for lists treat all those names alike, they cannot tell one path from another of the same length
//! (this is *data independence*). So one path through all the places shows that every path gets through.

use rustc_hash::FxHashSet;

use super::{Search, distinct_vars, literals, mentions};
use crate::interpreter::has_answer;
use crate::program::{
    Clause, Goal, Literal, Pattern, Predicate, PredicateId, Relation, RelationId, Var, vars_of,
};
use crate::terms::TermId;

const MAX_PLACES: usize = 200;

/// A table, and for each of its columns the key that it has, or `None` for the place's name.
type Naming = (RelationId, Vec<Option<usize>>);

/// What one clause does with the list.
struct Upkeep {
    naming: Naming,
    literals: Vec<Literal>,
    name: Var,
    list: Var,
    /// What it hands on, if it goes on.
    next_list: Option<Pattern>,
    /// The rest of the clause.
    bare: Clause,
}

impl Search<'_> {
    pub(super) fn without_own_list(&self, entries: &[&Literal]) -> Option<Vec<Clause>> {
        let upkeeps = self.clauses.iter().map(|clause| self.upkeep(clause)).collect::<Option<Vec<_>>>()?;
        let start @ Pattern::Ground(_) = &entries[0].args[self.list] else { return None };
        let names = self.names(&upkeeps[0].naming)?;
        let is_proved = upkeeps.iter().all(|upkeep| upkeep.naming == upkeeps[0].naming)
            && upkeeps.iter().filter(|upkeep| upkeep.next_list.is_some()).count() == 1
            && entries.iter().all(|entry| entry.args[self.list] == *start)
            && self.treats_alike(&names, &upkeeps, start)
            && self.lets_through(&names, &upkeeps, start);
        is_proved.then(|| upkeeps.into_iter().map(|upkeep| upkeep.bare).collect())
    }

    /// `None` unless the clause begins by looking up the name of its place.
    fn upkeep(&self, clause: &Clause) -> Option<Upkeep> {
        let keys = self.key_vars(&clause.head)?;
        let Literal { goal: Goal::Lookup(table), args, negated: false } = clause.body.first()? else {
            return None;
        };
        let Pattern::Compound(_, columns) = &args[0] else { return None };
        let columns = distinct_vars(columns.iter())?;
        let name = *columns.iter().find(|var| !keys.contains(var))?;
        if columns.len() != keys.len() + 1 || !keys.iter().all(|key| columns.contains(key)) {
            return None;
        }
        let call = self.call(clause);
        let mut list_vars = vars_of([&clause.head[self.list]]);
        let mut is_upkeep = vec![false; clause.body.len()];
        while let Some(at) = (0..clause.body.len()).find(|&at| {
            !is_upkeep[at]
                && Some(at) != call
                && list_vars.iter().any(|&var| mentions(&clause.body[at].args, var))
        }) {
            is_upkeep[at] = true;
            list_vars.extend(vars_of(&clause.body[at].args).into_iter().filter(|&var| var != name));
        }
        let next_list = call.map(|at| clause.body[at].args[self.list].clone());
        let others =
            [self.others(&clause.head), call.map_or(Vec::new(), |at| self.others(&clause.body[at].args))]
                .concat();
        let keeps_apart = !list_vars.iter().any(|&var| mentions(&others, var))
            && next_list.iter().all(|next| next.all_vars(|var| var == name || list_vars.contains(&var)));
        let part = |wanted: bool| {
            clause
                .body
                .iter()
                .zip(&is_upkeep)
                .filter(move |each| *each.1 == wanted)
                .map(|each| each.0.clone())
        };
        keeps_apart.then(|| Upkeep {
            naming: (*table, columns.iter().map(|var| keys.iter().position(|key| key == var)).collect()),
            literals: part(true).collect(),
            name,
            list: list_vars[0],
            next_list,
            bare: Clause { body: part(false).collect(), ..clause.clone() },
        })
    }

    /// The places' names, if they are symbols and no two places share one.
    fn names(&self, (table, columns): &Naming) -> Option<Vec<TermId>> {
        let Relation::Table(rows) = &self.program.relations[table.0] else { return None };
        let column = columns.iter().position(Option::is_none)?;
        let names: Vec<_> = rows.iter().map(|&row| self.terms.args(row)[column]).collect();
        let symbols: FxHashSet<_> = names.iter().filter(|&&name| self.terms.args(name).is_empty()).collect();
        (symbols.len() == names.len() && names.len() <= MAX_PLACES).then_some(names)
    }

    /// Whether swapping any two of the names leaves the rules for lists as they are.
    fn treats_alike(&self, names: &[TermId], upkeeps: &[Upkeep], start: &Pattern) -> bool {
        let is_free = |pattern: &Pattern| !has_name(&pattern.spelt(self.terms), names);
        let is_fair = |rows: &[TermId]| {
            let naming: FxHashSet<_> = rows.iter().filter(|&&row| !is_free(&Pattern::Ground(row))).collect();
            let is_just_a_name =
                |&&row: &&TermId| matches!(self.terms.args(row), [only] if names.contains(only));
            naming.is_empty() || (naming.len() == names.len() && naming.iter().all(is_just_a_name))
        };
        let mut pending: Vec<_> = upkeeps.iter().flat_map(|upkeep| &upkeep.literals).collect();
        let mut seen = FxHashSet::default();
        while let Some(literal) = pending.pop() {
            let is_alike = match literal.goal {
                Goal::Call(callee) => {
                    let clauses = &self.program.predicates[callee.0].clauses;
                    pending.extend(seen.insert(callee).then(|| literals(clauses)).into_iter().flatten());
                    clauses.iter().flat_map(|clause| &clause.head).all(is_free)
                }
                Goal::Lookup(relation) => {
                    matches!(&self.program.relations[relation.0], Relation::Table(rows) if is_fair(rows))
                }
                Goal::Same | Goal::Member | Goal::Fail => true,
                Goal::Builtin(_) | Goal::Aggregate(..) => false,
            };
            if !is_alike || !literal.args.iter().all(is_free) {
                return false;
            }
        }
        upkeeps.iter().filter_map(|upkeep| upkeep.next_list.as_ref()).chain([start]).all(is_free)
    }

    /// Whether a search can go through all the places in turn, and end in each way at each of them.
    fn lets_through(&self, names: &[TermId], upkeeps: &[Upkeep], start: &Pattern) -> bool {
        let mut predicates = self.program.predicates.clone();
        let span = upkeeps[0].bare.span;
        let mut add = |head: Pattern, body: Vec<Literal>, var_count: usize| {
            let clause = Clause { head: vec![head], body, var_count, span };
            predicates.push(Predicate {
                name: "the visited list".to_owned(),
                clauses: vec![clause],
                forwards: false,
            });
            PredicateId(predicates.len() - 1)
        };
        // From the last place back, a predicate of the list with which the search comes there.
        let mut onward = None;
        for &name in names.iter().rev() {
            let mut body = Vec::new();
            let mut var_count = 1;
            for upkeep in upkeeps.iter().filter(|upkeep| upkeep.next_list.is_none() || onward.is_some()) {
                let rename = |var| match var {
                    _ if var == upkeep.name => Pattern::Ground(name),
                    _ if var == upkeep.list => Pattern::Var(0),
                    _ => Pattern::Var(var_count + var),
                };
                let goes_on =
                    upkeep.next_list.clone().zip(onward).map(|(list, next)| Literal::call(next, vec![list]));
                body.extend(upkeep.literals.iter().chain(&goes_on).map(|literal| literal.map_vars(rename)));
                var_count += upkeep.bare.var_count;
            }
            onward = Some(add(Pattern::Var(0), body, var_count));
        }
        let whole = add(
            start.clone(),
            onward.iter().map(|&first| Literal::call(first, vec![start.clone()])).collect(),
            0,
        );
        has_answer(self.program.with_predicates(predicates), self.terms.clone(), whole)
    }
}

fn has_name(spelt: &Pattern, names: &[TermId]) -> bool {
    match spelt {
        Pattern::Ground(id) => names.contains(id),
        Pattern::Var(_) => false,
        Pattern::Compound(_, args) => crate::deep(|| args.iter().any(|arg| has_name(arg, names))),
    }
}
