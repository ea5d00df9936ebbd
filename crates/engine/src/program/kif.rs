//! Lowers KIF's rule bodies, whose literals may stand in any order.

use anygame_rules::{Term, names};
use rustc_hash::FxHashSet;

use super::builder::{Builder, Lowered, Scope};
use super::{Goal, Literal};

/// The most clauses that one rule's disjunctions may multiply out to.
const MAX_BRANCHES: usize = 4096;

fn is_test(term: &Term) -> bool {
    matches!(term.parts(), Some((names::NOT | "distinct", [_, ..])))
}

impl Builder<'_> {
    /// The bodies of the clauses that a rule stands for, each with its tests after their binders.
    pub(super) fn kif_bodies(&mut self, body: &[Term], scope: &mut Scope) -> Lowered<Vec<Vec<Literal>>> {
        let mut bodies = Vec::new();
        let mut pending = vec![body.iter().collect::<Vec<_>>()];
        while let Some(mut conditions) = pending.pop() {
            while let Some(at) = conditions.iter().position(|term| term.args_of(names::AND).is_some()) {
                let conjunction = conditions[at];
                conditions.splice(at..=at, &conjunction.args);
            }
            self.check_length(conditions.len(), scope)?;
            let is_binder = |term: &Term| !is_test(term) && term.args_of(names::OR).is_none();
            let bound: FxHashSet<_> = conditions
                .iter()
                .filter(|term| is_binder(term))
                .flat_map(|term| term.variables())
                .map(|v| &v.name)
                .collect();
            // A disjunction that binds nothing stays whole, as a test. Others are multiplied out.
            let binds = |term: &&Term| {
                term.args_of(names::OR).is_some()
                    && term.variables().any(|variable| !bound.contains(&variable.name))
            };
            if let Some(at) = conditions.iter().position(binds) {
                for branch in conditions[at].args.iter().rev() {
                    pending.push([&conditions[..at], &[branch], &conditions[at + 1..]].concat());
                }
            } else {
                bodies.push(self.kif_conjunction(&conditions, is_binder, scope)?);
            }
            if bodies.len() > MAX_BRANCHES {
                let message = format!("this rule's disjunctions make more than {MAX_BRANCHES} cases");
                return Err(self
                    .rules
                    .error("too-large", scope.span, message)
                    .with_help("give some a rule of their own"));
            }
        }
        Ok(bodies)
    }

    /// Keeps the written order, except that a test waits for the last of its variables.
    fn kif_conjunction(
        &mut self,
        conditions: &[&Term],
        is_binder: impl Fn(&Term) -> bool,
        scope: &mut Scope,
    ) -> Lowered<Vec<Literal>> {
        let first_binder = |variable: &Term| {
            conditions
                .iter()
                .position(|term| is_binder(term) && term.variables().any(|other| other == variable))
        };
        let mut placed: Vec<_> = conditions.iter().enumerate().collect();
        placed.sort_by_cached_key(|&(at, term)| match term.variables().filter_map(first_binder).max() {
            Some(binder) if binder > at => (binder, true),
            _ => (at, false),
        });
        placed.into_iter().map(|(_, term)| self.kif_literal(term, scope)).collect()
    }

    fn kif_literal(&mut self, term: &Term, scope: &mut Scope) -> Lowered<Literal> {
        Ok(match term.parts() {
            None => Literal::new(Goal::Fail, Vec::new()),
            Some((names::NOT, [inner])) => {
                let inner = self.kif_literal(inner, scope)?;
                self.negation(vec![inner], scope)
            }
            Some((names::OR | names::AND, parts @ [_, ..])) => {
                let branches: Vec<_> =
                    if term.name == names::OR { parts.chunks(1).collect() } else { vec![parts] };
                let mut bodies = Vec::new();
                for branch in branches {
                    let conditions: Vec<_> = branch.iter().collect();
                    self.check_length(conditions.len(), scope)?;
                    bodies.push(self.kif_conjunction(&conditions, |term| !is_test(term), scope)?);
                }
                self.helper(bodies, scope)
            }
            Some(("distinct", pair @ [_, _])) => {
                Literal::new(Goal::Same, self.patterns(pair, scope)).negate()
            }
            Some(("true", [fact])) => {
                let fact = self.pattern(fact, scope);
                self.in_state(fact)
            }
            Some(("does", [role, action])) => {
                let role = self.pattern(role, scope);
                let action = self.pattern(action, scope);
                self.is_played(role, action)
            }
            Some((name @ (names::NOT | "true" | "does" | "distinct"), [_, ..])) => {
                let wanted =
                    if matches!(name, "does" | "distinct") { "two arguments" } else { "one argument" };
                return Err(self.rules.error("wrong-arity", term.span, format!("`{name}` takes {wanted}")));
            }
            Some((name, args)) => {
                let args = self.patterns(args, scope);
                self.in_rulesheet(name, args)
            }
        })
    }
}
