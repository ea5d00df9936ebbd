//! Compiles predicates for the ways in which they are called.
//!
//! Which variables are bound at each point of a rule is known once the caller's are. So a
//! *procedure* is a predicate compiled for one shape of call, and running it needs no unification:
//! only ground terms, matching and table look-ups.

mod emit;
mod modes;
mod order;
mod planner;

use anygame_rules::Span;

pub use order::MANY_CELLS;
pub use planner::Planner;

use crate::builtins::Builtin;
use crate::program::{Aggregate, Pattern, PredicateId, Reads, RelationId, Var};
use crate::question::ByQuestion;
use crate::terms::{TermId, Terms};

/// How freely the conditions of a rule are rearranged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Tests move forward, but answers come in the order that the rules as written give them.
    Written,
    /// Joins are ordered to keep the intermediate results, and so the circuit, small.
    Compact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcedureId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexId(pub usize);

/// Takes a ground term apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Matcher {
    Equal(TermId),
    Check(Var),
    Bind(Var),
    Compound(TermId, Vec<Matcher>),
}

impl Matcher {
    #[inline]
    pub fn matches(&self, term: TermId, values: &mut [TermId], terms: &Terms) -> bool {
        match self {
            Self::Equal(id) => *id == term,
            Self::Check(var) => values[*var] == term,
            Self::Bind(var) => {
                values[*var] = term;
                true
            }
            Self::Compound(functor, parts) => {
                terms.functor(term) == *functor && matches_all(parts, term, values, terms)
            }
        }
    }
}

fn matches_all(parts: &[Matcher], term: TermId, values: &mut [TermId], terms: &Terms) -> bool {
    let args = terms.args(term);
    args.len() == parts.len() && parts.iter().zip(args).all(|(part, &arg)| part.matches(arg, values, terms))
}

#[derive(Debug)]
pub enum Action {
    Call {
        procedure: ProcedureId,
        inputs: Vec<Pattern>,
        outputs: Vec<Var>,
    },
    Lookup {
        index: IndexId,
        key: Vec<Var>,
        outputs: Vec<Var>,
    },
    Match {
        value: Pattern,
        against: Matcher,
    },
    Builtin {
        builtin: Builtin,
        inputs: Vec<Pattern>,
        result: Option<Matcher>,
    },
    Member {
        list: Pattern,
        element: Matcher,
    },
    /// The procedure has one output, whose values are gathered.
    Aggregate {
        kind: Aggregate,
        procedure: ProcedureId,
        inputs: Vec<Pattern>,
        result: Matcher,
    },
}

impl Action {
    pub fn procedure(&self) -> Option<ProcedureId> {
        match self {
            Self::Call { procedure, .. } | Self::Aggregate { procedure, .. } => Some(*procedure),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub negated: bool,
    /// The variables whose values matter after this step.
    pub live: Vec<Var>,
    /// Whether solutions that differed before or in this step may agree on `live` after it.
    pub forgets: bool,
}

/// One way to prove a procedure. The inputs are its first variables.
#[derive(Debug)]
pub struct Body {
    pub steps: Vec<Step>,
    /// `None` if a proof would leave an output without a value, which is a fault of the rules.
    pub outputs: Option<Vec<Pattern>>,
    pub var_count: usize,
    pub span: Span,
}

#[derive(Debug)]
pub struct Procedure {
    pub predicate: PredicateId,
    pub input_count: usize,
    pub output_count: usize,
    /// The most that any body has.
    pub var_count: usize,
    pub bodies: Vec<Body>,
    pub reads: Reads,
}

/// Finds the facts of a relation that fit a pattern, by the values of some of its variables.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IndexSpec {
    pub relation: RelationId,
    /// Binds the key, then the outputs, then variables that nobody reads.
    pub pattern: Matcher,
    pub key_count: usize,
    pub output_count: usize,
    pub var_count: usize,
}

#[derive(Default)]
pub struct Plans {
    pub procedures: Vec<Procedure>,
    pub indexes: Vec<IndexSpec>,
}

/// The procedures of [`crate::program::GamePredicates`]. A role or seat is an input.
pub struct GameProcedures {
    pub terminal: ProcedureId,
    pub control: Option<ProcedureId>,
    pub legal: ProcedureId,
    pub goals: Vec<ProcedureId>,
    pub additions: Vec<ProcedureId>,
    pub deletions: Vec<ProcedureId>,
    pub questions: ByQuestion<Option<ProcedureId>>,
}
