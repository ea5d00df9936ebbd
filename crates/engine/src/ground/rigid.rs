//! Finds the initial facts that no move can take away, such as the walls of a maze.

use rustc_hash::FxHashMap;

use crate::interpreter::Definition;
use crate::program::{Clause, Goal, Pattern, PredicateId, Relation, Var};
use crate::terms::{TermId, Terms};

fn matches(pattern: &Pattern, term: TermId, values: &mut FxHashMap<Var, TermId>, terms: &Terms) -> bool {
    match pattern {
        Pattern::Ground(id) => *id == term,
        Pattern::Var(var) => *values.entry(*var).or_insert(term) == term,
        Pattern::Compound(functor, args) => {
            terms.functor(term) == *functor
                && terms.args(term).len() == args.len()
                && args
                    .iter()
                    .zip(terms.args(term))
                    .all(|(arg, &part)| crate::deep(|| matches(arg, part, values, terms)))
        }
    }
}

pub fn rigid_facts(definition: &Definition) -> Vec<TermId> {
    let program = definition.program();
    let effects = &definition.predicates.effects;
    let heads = |predicates: &[PredicateId], is_wanted: &dyn Fn(&Clause) -> bool| -> Vec<_> {
        let clauses = predicates.iter().flat_map(|predicate| &program.predicates[predicate.0].clauses);
        clauses.filter(|clause| is_wanted(clause)).map(|clause| &clause.head[0]).collect()
    };
    let only_keeps = |clause: &Clause| match &clause.body[..] {
        [only] if !only.negated && only.args == clause.head => {
            matches!(only.goal, Goal::Lookup(relation) if matches!(program.relations[relation.0], Relation::State))
        }
        _ => false,
    };
    // In Epilog a fact stays unless something deletes it, and in KIF only if something keeps it.
    let is_epilog = definition.is_epilog();
    let patterns =
        if is_epilog { heads(&effects.deletions, &|_| true) } else { heads(&effects.additions, &only_keeps) };
    let is_named = |fact| {
        patterns.iter().any(|pattern| matches(pattern, fact, &mut FxHashMap::default(), &definition.terms))
    };
    definition.initial.iter().copied().filter(|&fact| is_named(fact) != is_epilog).collect()
}
