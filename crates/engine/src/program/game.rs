//! The questions that playing a game asks of its rules, in one form for both dialects.

use anygame_rules::{Dialect, Span, Statement};

use super::builder::{Builder, Lowered, Scope};
use super::operations::Effects;
use super::{Pattern, PredicateId};

/// A *seat* is something that picks a move. In KIF each role is one. Epilog has a single seat,
/// named `nil`, which the role in control fills.
pub struct GamePredicates {
    /// `(Role)`
    pub role: PredicateId,
    /// `(Fact)`
    pub init: PredicateId,
    /// `(Fact)`; only ever a hint.
    pub base: PredicateId,
    pub terminal: PredicateId,
    /// `(Role)`; Epilog only.
    pub control: Option<PredicateId>,
    /// `(Seat, Move)`
    pub legal: PredicateId,
    /// `(Role, Value)`, one for each rule, in the order written.
    pub goals: Vec<PredicateId>,
    /// In Epilog the other facts stay. In KIF they go, and nothing is deleted.
    pub effects: Effects,
}

impl Builder<'_> {
    pub fn game(&mut self) -> Lowered<GamePredicates> {
        let is_kif = self.rules.dialect() == Dialect::Kif;
        if is_kif {
            self.refuse_hidden_information()?;
        }
        let legal = self.ask("legal", if is_kif { 2 } else { 1 });
        if !is_kif {
            self.predicates[legal.0].clauses[0].head.insert(0, Pattern::Ground(crate::terms::TermId::NIL));
        }
        Ok(GamePredicates {
            role: self.ask("role", 1),
            init: self.ask("init", 1),
            base: self.ask("base", 1),
            terminal: self.ask("terminal", 0),
            control: (!is_kif).then(|| self.ask("control", 1)),
            legal,
            goals: self.cases("goal", 2),
            effects: match is_kif {
                true => Effects { additions: self.cases("next", 1), deletions: Vec::new() },
                false => self.operations()?,
            },
        })
    }

    fn refuse_hidden_information(&self) -> Lowered {
        let mut heads = self.rules.statements().iter().filter_map(Statement::head);
        heads.find(|head| head.name == "sees" && head.args.len() == 2).map_or(Ok(()), |sees| {
            let message = "games with hidden information (GDL-II, which uses `sees`) are not supported";
            Err(self.rules.error("not-supported", sees.span, message))
        })
    }

    /// A new predicate that asks `name` as a rule's body would.
    fn ask(&mut self, name: &str, arity: usize) -> PredicateId {
        let first = self.views.get(&(name, arity)).and_then(|view| self.predicates[view.0].clauses.first());
        let mut scope = Scope::at(first.map_or(Span::default(), |clause| clause.span));
        let args = scope.several(arity);
        let literal = match self.rules.dialect() {
            Dialect::Kif => self.in_rulesheet(name, args.clone()),
            _ => self.atom(name, args.clone()),
        };
        let predicate = self.predicate(name);
        self.add_clause(predicate, args, vec![literal], &scope);
        predicate
    }

    /// A new predicate for each clause of `name`.
    fn cases(&mut self, name: &str, arity: usize) -> Vec<PredicateId> {
        let Some(view) = self.views.get(&(name, arity)) else { return vec![self.ask(name, arity)] };
        let clauses = self.predicates[view.0].clauses.clone();
        let as_predicate = |clause| {
            let case = self.predicate(name);
            self.predicates[case.0].clauses.push(clause);
            case
        };
        clauses.into_iter().map(as_predicate).collect()
    }
}
