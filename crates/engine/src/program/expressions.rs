//! Lowers `evaluate` and `:=` functions to predicates whose last argument is the value.

use anygame_rules::{Statement, Term};

use super::builder::{Builder, Lowered, Scope, grouped};
use super::{Goal, Literal, Pattern, PredicateId};
use crate::builtins::{self, Builtin};
use crate::terms::TermId;

fn with_value(args: &[Pattern], value: &Pattern) -> Vec<Pattern> {
    args.iter().chain([value]).cloned().collect()
}

fn cons(head: &Pattern, tail: &Pattern) -> Pattern {
    Pattern::Compound(TermId::CONS, vec![head.clone(), tail.clone()])
}

fn builtin(name: &str, input: &Pattern, result: &Pattern) -> Literal {
    Literal::new(Builtin::named(name).map_or(Goal::Fail, Goal::Builtin), vec![input.clone(), result.clone()])
}

impl Builder<'_> {
    pub(super) fn add_functions(&mut self) -> Lowered {
        let groups = grouped(self.rules.statements().iter().filter_map(|statement| match statement {
            Statement::Function { head, value } => Some((head, value)),
            _ => None,
        }));
        self.functions =
            groups.iter().map(|(signature, _)| (*signature, self.predicate(signature.0))).collect();
        for (place, ((name, arity), definitions)) in groups.into_iter().enumerate() {
            // A chain: each link takes its own definition's value or, failing that, the next link's.
            let mut link = self.functions[place].1;
            for (head, expression) in definitions {
                let mut scope = Scope::at(head.span);
                let own = self.predicate(name);
                let next = self.predicate(name);
                let mut body = Vec::new();
                let written = self.patterns(&head.args, &mut scope);
                let value = self.expression(expression, &mut scope, &mut body)?;
                self.add_clause(own, with_value(&written, &value), body, &scope);

                let args = scope.several(arity);
                let all = with_value(&args, &scope.fresh());
                let any = with_value(&args, &scope.fresh());
                self.add_clause(link, all.clone(), vec![Literal::call(own, all.clone())], &scope);
                let otherwise = vec![Literal::call(own, any).negate(), Literal::call(next, all.clone())];
                self.add_clause(link, all, otherwise, &scope);
                link = next;
            }
        }
        Ok(())
    }

    /// Adds the literals that evaluate `term` to `body`, and returns the value that they bind.
    pub(super) fn expression(
        &mut self,
        term: &Term,
        scope: &mut Scope,
        body: &mut Vec<Literal>,
    ) -> Lowered<Pattern> {
        let value = scope.fresh();
        let literal = match term.parts() {
            None => Literal::call(self.evaluator(scope), vec![self.pattern(term, scope), value.clone()]),
            Some((_, [])) => return Ok(self.pattern(term, scope)),
            Some((name @ ("countofall" | "setofall"), [template, condition])) => {
                self.aggregate(name, template, condition, value.clone(), scope)?
            }
            Some(("if", cases)) => self.conditional(cases, &value, scope)?,
            Some((name, args)) => {
                let values = args.iter().map(|arg| crate::deep(|| self.expression(arg, scope, body)));
                let args = values.collect::<Lowered<Vec<_>>>()?;
                let function = self.functions.iter().find(|(signature, _)| *signature == (name, args.len()));
                match (Builtin::named(name).filter(|builtin| builtin.has_result()), function) {
                    (Some(builtin), _) => Literal::new(Goal::Builtin(builtin), with_value(&args, &value)),
                    (_, Some(&(_, function))) => Literal::call(function, with_value(&args, &value)),
                    _ if name == "map" && args.len() == 2 => {
                        Literal::call(self.mapper(scope), with_value(&args, &value))
                    }
                    _ => return Ok(self.compound(name, args)),
                }
            }
        };
        body.push(literal);
        self.check_length(body.len(), scope)?;
        Ok(value)
    }

    /// `if(C1, E1, ..., Default)`. Conditions only test: they bind nothing.
    fn conditional(&mut self, cases: &[Term], value: &Pattern, scope: &mut Scope) -> Lowered<Literal> {
        let mut branches = Vec::new();
        let mut earlier_fail = Vec::new();
        for case in cases.chunks(2) {
            let mut body = earlier_fail.clone();
            if let [condition, _] = case {
                let condition = self.conjunction(condition, scope)?;
                let fails = self.negation(condition, scope);
                body.push(self.negation(vec![fails.clone()], scope));
                earlier_fail.push(fails);
            }
            let result = self.expression(&case[case.len() - 1], scope, &mut body)?;
            body.push(Literal::same(value.clone(), result));
            self.check_length(body.len(), scope)?;
            branches.push(body);
        }
        Ok(self.helper(branches, scope))
    }

    /// `map(Function, List, Values)`
    fn mapper(&mut self, outer: &Scope) -> PredicateId {
        let mapper = self.predicate("map");
        let evaluator = self.evaluator(outer);
        let mut scope = Scope::at(outer.span);
        let [function, first, rest, call, value, values] = std::array::from_fn(|_| scope.fresh());
        let nil = Pattern::Ground(TermId::NIL);
        self.add_clause(mapper, vec![function.clone(), nil.clone(), nil.clone()], Vec::new(), &scope);
        let body = vec![
            builtin("delistify", &cons(&function, &cons(&first, &nil)), &call),
            Literal::call(evaluator, vec![call, value.clone()]),
            Literal::call(mapper, vec![function.clone(), rest.clone(), values.clone()]),
        ];
        self.add_clause(mapper, vec![function, cons(&first, &rest), cons(&value, &values)], body, &scope);
        mapper
    }

    /// `evaluator(Term, Value)`, for a variable in an expression: it may hold an expression too.
    fn evaluator(&mut self, outer: &Scope) -> PredicateId {
        if let Some(evaluator) = self.evaluator {
            return evaluator;
        }
        let [evaluator, each, apply, is_function] = std::array::from_fn(|_| self.predicate("evaluate"));
        self.evaluator = Some(evaluator);
        let mut scope = Scope::at(outer.span);
        let [term, value, functor, first, rest, values, call] = std::array::from_fn(|_| scope.fresh());
        let nil = Pattern::Ground(TermId::NIL);

        let symbol = Pattern::Ground(self.terms.symbol("symbol"));
        let is_symbol = builtin("hastype", &term, &symbol);
        self.add_clause(evaluator, vec![term.clone(), term.clone()], vec![is_symbol.clone()], &scope);
        let inside_out = vec![
            is_symbol.negate(),
            builtin("listify", &term, &cons(&functor, &rest)),
            Literal::call(each, vec![rest.clone(), values.clone()]),
            builtin("delistify", &cons(&functor, &values), &call),
            Literal::call(apply, vec![call, value.clone()]),
        ];
        self.add_clause(evaluator, vec![term.clone(), value.clone()], inside_out, &scope);

        self.add_clause(each, vec![nil.clone(), nil], Vec::new(), &scope);
        let both = vec![
            Literal::call(evaluator, vec![first.clone(), value.clone()]),
            Literal::call(each, vec![rest.clone(), values.clone()]),
        ];
        self.add_clause(each, vec![cons(&first, &rest), cons(&value, &values)], both, &scope);

        for ((name, arity), function) in self.functions.clone() {
            if Builtin::named(name).is_none() {
                let args = scope.several(arity);
                let call = self.compound(name, args.clone());
                self.add_clause(is_function, vec![call.clone()], Vec::new(), &scope);
                let body = vec![Literal::call(function, with_value(&args, &value))];
                self.add_clause(apply, vec![call, value.clone()], body, &scope);
            }
        }
        let reduce = Literal::new(
            Goal::Builtin(Builtin::Function(builtins::reduce)),
            vec![term.clone(), value.clone()],
        );
        let otherwise = vec![Literal::call(is_function, vec![term.clone()]).negate(), reduce];
        self.add_clause(apply, vec![term, value], otherwise, &scope);
        evaluator
    }
}
