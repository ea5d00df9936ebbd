//! The questions that playing a game asks of its rules, in one form for both dialects.

use anygame_rules::{Dialect, Span, Statement, Term};

use super::builder::{Builder, Lowered, Scope};
use super::operations::Effects;
use super::{Literal, Pattern, PredicateId};
use crate::information::{is_hidden, public_rules};
use crate::question::{ByQuestion, CHANCE};
use crate::terms::TermId;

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
    /// `(Role, Term)`, for those that the game answers.
    pub questions: ByQuestion<Option<PredicateId>>,
    /// The same, with only the rules that tell every role alike.
    pub public_questions: ByQuestion<Option<PredicateId>>,
}

impl Builder<'_> {
    pub fn game(&mut self) -> Lowered<GamePredicates> {
        let is_kif = self.rules.dialect() == Dialect::Kif;
        let legal = self.ask("legal", if is_kif { 2 } else { 1 });
        if !is_kif {
            self.predicates[legal.0].clauses[0].head.insert(0, Pattern::Ground(TermId::NIL));
        }
        let control = (!is_kif).then(|| self.ask("control", 1));
        let [shown, told] = self.percepts(false);
        let [shown_to_all, told_to_all] = self.percepts(true);
        Ok(GamePredicates {
            questions: [shown, told, self.odds(legal, control)],
            public_questions: [shown_to_all, told_to_all, None],
            role: self.ask("role", 1),
            init: self.ask("init", 1),
            base: self.ask("base", 1),
            terminal: self.ask("terminal", 0),
            control,
            legal,
            goals: self.cases("goal", 2),
            effects: match is_kif {
                true => Effects { additions: self.cases("next", 1), deletions: Vec::new() },
                false => self.operations()?,
            },
        })
    }

    /// What is shown, and what is told.
    fn percepts(&mut self, is_public: bool) -> [Option<PredicateId>; 2] {
        if !is_hidden(self.rules) {
            return [None; 2];
        }
        let sees = self.percept_rules("sees", is_public);
        if self.rules.dialect() == Dialect::Kif {
            return [None, sees];
        }
        let told = self.percept_rules("hears", is_public).map(|hears| {
            let mut scope = Scope::at(self.span_of("hears", 2));
            let (role, action, nil) = (scope.fresh(), scope.fresh(), Pattern::Ground(TermId::NIL));
            let body = vec![
                self.is_played(nil.clone(), action.clone()),
                Literal::call(hears, vec![role.clone(), action]),
            ];
            let told = self.predicate("hears");
            self.add_clause(told, vec![role, nil], body, &scope);
            told
        });
        [sees, told]
    }

    fn percept_rules(&mut self, name: &str, is_public: bool) -> Option<PredicateId> {
        let view = *self.views.get(&(name, 2))?;
        if !is_public {
            return Some(self.ask(name, 2));
        }
        let places = public_rules(self.rules, name);
        let mut clauses = self.predicates[view.0].clauses.clone();
        clauses.retain(|clause| places.contains(&clause.span));
        let public = self.predicate(name);
        self.predicates[public.0].clauses = clauses;
        Some(public)
    }

    fn odds(&mut self, legal: PredicateId, control: Option<PredicateId>) -> Option<PredicateId> {
        self.views.get(&("odds", 2))?;
        let chance = self.compound(CHANCE, Vec::new());
        // In a game without chance it is an ordinary name, which may not even bear this question.
        let is_chance = |head: &&Term| {
            head.args_of("role")
                .is_some_and(|args| matches!(args, [role] if role.name == CHANCE || role.is_variable()))
        };
        self.rules.statements().iter().filter_map(Statement::head).find(is_chance)?;
        let mut scope = Scope::at(self.span_of("odds", 2));
        let pair = scope.several(2);
        let seat = if control.is_some() { Pattern::Ground(TermId::NIL) } else { chance.clone() };
        let mut body: Vec<_> =
            control.iter().map(|&control| Literal::call(control, vec![chance.clone()])).collect();
        body.push(Literal::call(legal, vec![seat, pair[0].clone()]));
        body.push(self.in_rulesheet("odds", pair.clone()));
        let head = vec![chance, self.compound("odds", pair)];
        let odds = self.predicate("odds");
        self.add_clause(odds, head, body, &scope);
        Some(odds)
    }

    fn span_of(&self, name: &str, arity: usize) -> Span {
        let first = self.views.get(&(name, arity)).and_then(|view| self.predicates[view.0].clauses.first());
        first.map_or(Span::default(), |clause| clause.span)
    }

    /// A new predicate that asks `name` as a rule's body would.
    fn ask(&mut self, name: &str, arity: usize) -> PredicateId {
        let mut scope = Scope::at(self.span_of(name, arity));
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
