//! The one form to which both dialects reduce: clauses over ground relations.
//!
//! Disjunctions, aggregates, functions and Epilog's operations all become helper predicates here,
//! so the planner and the two reasoners see only the literals below.

mod builder;
mod conditions;
mod expressions;
mod game;
mod kif;
mod operations;
mod pattern;
mod traits;

use anygame_rules::{Rules, Span};
use rustc_hash::FxHashMap;

pub use builder::Builder;
pub use game::GamePredicates;
pub use pattern::{Pattern, Var, vars_of};
pub use traits::{Reads, Traits};

use crate::builtins::Builtin;
use crate::terms::TermId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PredicateId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RelationId(pub usize);

impl RelationId {
    /// The moves being made, as `does(Seat, Move)`.
    pub const MOVES: Self = Self(0);
    /// Every fact of the state, whatever its name.
    pub const STATE: Self = Self(1);
}

/// A set of ground facts.
#[derive(Clone)]
pub enum Relation {
    Moves,
    /// The state's facts, or those with one name and arity.
    State,
    /// Facts of the rulesheet, in the order written.
    Table(Vec<TermId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Count,
    List,
}

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Call(PredicateId),
    /// One argument: the whole fact.
    Lookup(RelationId),
    /// Two arguments, which unify.
    Same,
    /// The inputs, then the result if it has one.
    Builtin(Builtin),
    /// An element, then a list.
    Member,
    /// The result, then the predicate's arguments after its first, whose values are gathered.
    Aggregate(Aggregate, PredicateId),
    Fail,
}

#[derive(Clone, Debug)]
pub struct Literal {
    pub goal: Goal,
    pub args: Vec<Pattern>,
    pub negated: bool,
}

impl Literal {
    pub fn new(goal: Goal, args: Vec<Pattern>) -> Self {
        Self { goal, args, negated: false }
    }

    pub fn call(predicate: PredicateId, args: Vec<Pattern>) -> Self {
        Self::new(Goal::Call(predicate), args)
    }

    pub fn same(left: Pattern, right: Pattern) -> Self {
        Self::new(Goal::Same, vec![left, right])
    }

    #[must_use]
    pub fn negate(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    #[must_use]
    pub fn map_vars(&self, mut replace: impl FnMut(Var) -> Pattern) -> Self {
        Self { args: self.args.iter().map(|arg| arg.map_vars(&mut replace)).collect(), ..*self }
    }

    pub fn callee(&self) -> Option<PredicateId> {
        match self.goal {
            Goal::Call(predicate) | Goal::Aggregate(_, predicate) => Some(predicate),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub head: Vec<Pattern>,
    pub body: Vec<Literal>,
    /// Every variable's number is below this.
    pub var_count: usize,
    pub span: Span,
}

#[derive(Clone)]
pub struct Predicate {
    /// What to call it in a message.
    pub name: String,
    pub clauses: Vec<Clause>,
    /// Whether calls must leave every argument open, so that it is worked out forwards, once.
    pub forwards: bool,
}

pub struct Program {
    pub rules: Rules,
    pub predicates: Vec<Predicate>,
    /// One for each predicate.
    pub traits: Vec<Traits>,
    pub relations: Vec<Relation>,
    /// The relations of state facts that the rules read, by functor and arity.
    pub state_relations: FxHashMap<(TermId, usize), RelationId>,
    /// The functor of the facts in [`RelationId::MOVES`].
    pub does: TermId,
    /// Gives the value of whatever a variable in an expression holds. A number is its own.
    pub evaluator: Option<PredicateId>,
}

impl Program {
    #[must_use]
    pub fn with_predicates(&self, predicates: Vec<Predicate>) -> Self {
        Self {
            traits: traits::analyse(&predicates, &self.relations),
            predicates,
            rules: self.rules.clone(),
            relations: self.relations.clone(),
            state_relations: self.state_relations.clone(),
            ..*self
        }
    }

    fn has_goal(&self, test: impl Fn(Goal) -> bool) -> bool {
        let clauses = self.predicates.iter().flat_map(|predicate| &predicate.clauses);
        clauses.flat_map(|clause| &clause.body).any(|literal| test(literal.goal))
    }

    /// Whether the order of proofs can show in a term.
    pub fn lists_answers(&self) -> bool {
        self.has_goal(|goal| matches!(goal, Goal::Aggregate(Aggregate::List, _)))
    }

    /// Where the rules first call the built-in `random`.
    pub fn random_call(&self) -> Option<Span> {
        let calls = |literal: &Literal| matches!(literal.goal, Goal::Builtin(Builtin::Random));
        let clauses = self.predicates.iter().flat_map(|predicate| &predicate.clauses);
        // The evaluator knows every built-in, whether or not the rulesheet names it.
        let is_written = |clause: &&Clause| clause.span != Span::default();
        clauses.filter(is_written).find(|clause| clause.body.iter().any(calls)).map(|clause| clause.span)
    }

    /// Whether the rules can make symbols that the rulesheet does not contain.
    pub fn invents_symbols(&self) -> bool {
        self.has_goal(|goal| matches!(goal, Goal::Builtin(builtin) if builtin.has_result()))
    }
}
