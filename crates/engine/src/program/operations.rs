//! Lowers Epilog's operations to rules for the facts that a move adds and deletes.
//!
//! Each operation gets a predicate that holds for the instances that fire: the move itself, and
//! those that other firing operations name. Cycles of operations are then plain recursion.

use anygame_rules::{Span, Statement, Term, names};

use super::builder::{Builder, Lowered, Scope, Signature, grouped, signature};
use super::{Literal, Pattern, PredicateId, vars_of};
use crate::terms::TermId;

struct Operation<'a> {
    signature: Signature<'a>,
    fires: PredicateId,
    /// Whether some head takes any arguments at all.
    matches_all: bool,
}

/// Predicates of one argument, each with one clause.
#[derive(Default)]
pub struct Effects {
    pub additions: Vec<PredicateId>,
    pub deletions: Vec<PredicateId>,
}

struct Lowering<'a> {
    operations: Vec<Operation<'a>>,
    /// Holds for the terms that match an operation's head.
    is_operation: PredicateId,
    effects: Effects,
}

impl<'a> Builder<'a> {
    pub fn operations(&mut self) -> Lowered<Effects> {
        let groups = grouped(self.rules.statements().iter().filter_map(|statement| match statement {
            Statement::Operation { head, effect } => Some((head, effect)),
            _ => None,
        }));
        let is_operation = self.predicate("operation");
        let mut lowering = Lowering { operations: Vec::new(), is_operation, effects: Effects::default() };
        for (signature, handlers) in &groups {
            let fires = self.predicate(signature.0);
            self.predicates[fires.0].forwards = true;
            let mut matches_all = false;
            for (head, _) in handlers {
                if !matches_all {
                    let mut scope = Scope::at(head.span);
                    let pattern = self.pattern(head, &mut scope);
                    matches_all = head.args.iter().all(Term::is_variable)
                        && vars_of([&pattern]).len() == head.args.len();
                    self.add_clause(is_operation, vec![pattern], Vec::new(), &scope);
                }
            }
            lowering.operations.push(Operation { signature: *signature, fires, matches_all });
        }

        let mut scope = Scope::at(Span::default());
        let action = scope.fresh();
        let played = self.is_played(Pattern::Ground(TermId::NIL), action.clone());
        self.invoke_unknown(&action, &[played], &mut scope, &mut lowering);

        for (place, (_, handlers)) in groups.iter().enumerate() {
            for (head, effect) in handlers {
                let mut scope = Scope::at(head.span);
                let fired =
                    Literal::call(lowering.operations[place].fires, self.patterns(&head.args, &mut scope));
                self.effect(effect, &[fired], &mut scope, &mut lowering)?;
            }
        }
        Ok(lowering.effects)
    }

    fn effect(
        &mut self,
        effect: &Term,
        when: &[Literal],
        scope: &mut Scope,
        lowering: &mut Lowering<'a>,
    ) -> Lowered {
        scope.span = effect.span;
        match effect.parts() {
            Some(("true", [])) => {}
            Some((names::AND, all @ [_, ..])) => {
                all.iter().try_for_each(|each| self.effect(each, when, scope, lowering))?;
            }
            Some((names::TRANSITION, [condition, then])) => {
                let when = [when, &self.conjunction(condition, scope)?].concat();
                self.check_length(when.len(), scope)?;
                self.effect(then, &when, scope, lowering)?;
            }
            Some((names::OR, [_, ..])) => {
                let error = self.rules.error("bad-effect", effect.span, "an effect cannot be a choice");
                return Err(error.with_help("`|` belongs in a condition, before `==>`"));
            }
            Some((names::NOT, [fact])) => {
                if let Some((names::AND | names::OR | names::NOT | names::TRANSITION, [_, ..])) = fact.parts()
                {
                    return Err(self.rules.error(
                        "bad-effect",
                        effect.span,
                        "`~` deletes one fact at a time",
                    ));
                }
                let fact = self.pattern(fact, scope);
                let bound = vars_of(
                    when.iter().filter(|literal| binds_all(literal)).flat_map(|literal| &literal.args),
                );
                let mut body = when.to_vec();
                if !fact.all_vars(|var| bound.contains(&var)) {
                    // An unbound variable deletes every fact that matches.
                    body.push(self.in_state(fact.clone()));
                }
                lowering.effects.deletions.push(self.single(fact, body, scope));
            }
            None => {
                let action = self.pattern(effect, scope);
                self.invoke_unknown(&action, when, scope, lowering);
            }
            Some((_, args)) => {
                let operation =
                    lowering.operations.iter().find(|operation| operation.signature == signature(effect));
                let args = self.patterns(args, scope);
                let fact = self.compound(&effect.name, args.clone());
                let mut body = when.to_vec();
                if let Some(operation) = operation {
                    self.add_clause(operation.fires, args, body.clone(), scope);
                    if operation.matches_all {
                        return Ok(());
                    }
                    body.push(Literal::call(lowering.is_operation, vec![fact.clone()]).negate());
                }
                lowering.effects.additions.push(self.single(fact, body, scope));
            }
        }
        Ok(())
    }

    /// Expands a term whose functor is known only during play.
    fn invoke_unknown(
        &mut self,
        action: &Pattern,
        when: &[Literal],
        scope: &mut Scope,
        lowering: &mut Lowering<'a>,
    ) {
        for &Operation { signature: (name, arity), fires, .. } in &lowering.operations {
            let args = scope.several(arity);
            let is_this = Literal::same(action.clone(), self.compound(name, args.clone()));
            self.add_clause(fires, args, [&[is_this], when].concat(), scope);
        }
        let is_fact = Literal::call(lowering.is_operation, vec![action.clone()]).negate();
        lowering.effects.additions.push(self.single(action.clone(), [when, &[is_fact]].concat(), scope));
    }

    fn single(&mut self, fact: Pattern, body: Vec<Literal>, scope: &Scope) -> PredicateId {
        let predicate = self.predicate("this effect");
        self.add_clause(predicate, vec![fact], body, scope);
        predicate
    }
}

fn binds_all(literal: &Literal) -> bool {
    use super::Goal;
    !literal.negated && !matches!(literal.goal, Goal::Same | Goal::Aggregate(..))
}
