//! Lowers Epilog's conditions, keeping the order in which they were written.

use anygame_rules::{Term, names};

use super::builder::{Builder, Lowered, Scope};
use super::{Aggregate, Goal, Literal, Pattern, vars_of};
use crate::builtins::Builtin;

impl Builder<'_> {
    pub(super) fn conditions(&mut self, conditions: &[Term], scope: &mut Scope) -> Lowered<Vec<Literal>> {
        let mut body = Vec::new();
        for condition in conditions {
            self.condition(condition, scope, &mut body)?;
            self.check_length(body.len(), scope)?;
        }
        Ok(body)
    }

    pub(super) fn conjunction(&mut self, condition: &Term, scope: &mut Scope) -> Lowered<Vec<Literal>> {
        self.conditions(std::slice::from_ref(condition), scope)
    }

    fn condition(&mut self, condition: &Term, scope: &mut Scope, body: &mut Vec<Literal>) -> Lowered {
        let literal = match condition.parts() {
            None | Some(("false", [])) => Literal::new(Goal::Fail, Vec::new()),
            Some(("true", [])) => return Ok(()),
            Some((names::AND, all @ [_, ..])) => {
                return self.conditions(all, scope).map(|more| body.extend(more));
            }
            Some(("exists", [_, inner])) => return self.condition(inner, scope, body),
            Some((names::OR, any @ [_, ..])) => {
                let branches =
                    any.iter().map(|branch| self.conjunction(branch, scope)).collect::<Lowered<_>>()?;
                self.helper(branches, scope)
            }
            Some((names::NOT, [inner])) => {
                let inner = self.conjunction(inner, scope)?;
                self.negation(inner, scope)
            }
            Some(("same", pair @ [_, _])) => Literal::new(Goal::Same, self.patterns(pair, scope)),
            Some(("distinct", pair @ [_, _])) => {
                Literal::new(Goal::Same, self.patterns(pair, scope)).negate()
            }
            Some(("member", pair @ [_, _])) => Literal::new(Goal::Member, self.patterns(pair, scope)),
            Some((name @ ("countofall" | "setofall"), [template, inner, result])) => {
                let result = self.pattern(result, scope);
                self.aggregate(name, template, inner, result, scope)?
            }
            Some(("evaluate", [expression, result])) => {
                Literal::same(self.expression(expression, scope, body)?, self.pattern(result, scope))
            }
            Some(("map", [function, list, result])) => {
                let call = Term::compound("map", vec![function.clone(), list.clone()], condition.span);
                Literal::same(self.expression(&call, scope, body)?, self.pattern(result, scope))
            }
            Some((name, args)) => {
                let args = self.patterns(args, scope);
                self.atom(name, args)
            }
        };
        body.push(literal);
        Ok(())
    }

    /// Built-ins win over the rulesheet, and the rulesheet over the state.
    pub(super) fn atom(&mut self, name: &str, args: Vec<Pattern>) -> Literal {
        match Builtin::named(name) {
            Some(builtin) if !args.is_empty() => Literal::new(Goal::Builtin(builtin), args),
            _ if self.defined.contains(name) => self.in_rulesheet(name, args),
            _ => {
                let fact = self.compound(name, args);
                self.in_state(fact)
            }
        }
    }

    pub(super) fn aggregate(
        &mut self,
        name: &str,
        template: &Term,
        condition: &Term,
        result: Pattern,
        scope: &mut Scope,
    ) -> Lowered<Literal> {
        let template = self.pattern(template, scope);
        let body = self.conjunction(condition, scope)?;
        let vars = vars_of(body.iter().flat_map(|literal| &literal.args).chain([&template]));
        let with_vars = |first| [first].into_iter().chain(vars.iter().copied().map(Pattern::Var)).collect();
        let predicate = self.predicate(name);
        self.add_clause(predicate, with_vars(template), body, scope);
        let kind = if name == "countofall" { Aggregate::Count } else { Aggregate::List };
        Ok(Literal::new(Goal::Aggregate(kind, predicate), with_vars(result)))
    }
}
