//! What can be known of a predicate without running it.

use super::{Clause, Goal, Pattern, Predicate, Relation, RelationId, vars_of};
use crate::components::for_each_component;

/// The changing relations that something depends on. Relations may share a bit, which only makes
/// the set seem larger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads(u128);

impl Reads {
    const MOVES: Self = Self(1);
    const STATE: Self = Self(!1);

    pub fn of(id: RelationId, relations: &[Relation]) -> Self {
        match relations[id.0] {
            Relation::Table(_) => Self::default(),
            Relation::Moves => Self::MOVES,
            Relation::State if id == RelationId::STATE => Self::STATE,
            Relation::State => Self(2 << (id.0 % 126)),
        }
    }

    /// What is stale once a state fact appears that no rule reads by name.
    pub const UNNAMED_STATE: Self = Self(1 << 127);

    pub const EVERYTHING: Self = Self(!0);

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_static(self) -> bool {
        self.0 == 0
    }

    pub fn has_moves(self) -> bool {
        self.overlaps(Self::MOVES)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub reads: Reads,
    /// Its answers are ground, and binding an argument before the call only filters them.
    pub pure: bool,
    /// Any call of it ends, so it need not wait for the conditions written before it.
    pub ends: bool,
    pub is_recursive: bool,
    /// It is recursive, or calls something that is.
    pub has_recursion: bool,
    /// How many literals call it.
    pub callers: usize,
}

pub fn analyse(predicates: &[Predicate], relations: &[Relation]) -> Vec<Traits> {
    let mut all = vec![Traits::default(); predicates.len()];
    let literals = |at: usize| predicates[at].clauses.iter().flat_map(|clause| &clause.body);
    let callees = |at: usize| literals(at).filter_map(|literal| literal.callee()).map(|callee| callee.0);
    for_each_component(predicates.len(), 0..predicates.len(), callees, |members| {
        let is_recursive = members.len() > 1 || callees(members[0]).any(|callee| callee == members[0]);
        let mut traits =
            Traits { pure: true, ends: true, is_recursive, has_recursion: is_recursive, ..Traits::default() };
        members.iter().for_each(|&member| all[member] = traits);
        for clause in members.iter().flat_map(|&member| &predicates[member].clauses) {
            traits.pure &= is_pure(clause, &all);
            traits.ends &= !is_recursive || stays_finite(clause, members);
            for literal in &clause.body {
                match (literal.goal, literal.callee()) {
                    (Goal::Lookup(relation), _) => traits.reads.add(Reads::of(relation, relations)),
                    (Goal::Builtin(builtin), _) if builtin.is_volatile() => traits.reads.add(Reads::STATE),
                    (_, Some(callee)) => {
                        traits.reads.add(all[callee.0].reads);
                        traits.has_recursion |= all[callee.0].has_recursion;
                        traits.ends &= all[callee.0].ends;
                    }
                    _ => {}
                }
            }
        }
        members.iter().for_each(|&member| all[member] = traits);
    });
    (0..predicates.len()).flat_map(callees).for_each(|callee| all[callee].callers += 1);
    all
}

/// Whether, called with nothing bound, the clause binds each variable before it tests it.
fn is_pure(clause: &Clause, traits: &[Traits]) -> bool {
    let mut bound = vec![false; clause.var_count];
    for literal in &clause.body {
        let (needs, binds): (&[Pattern], &[Pattern]) = match literal.goal {
            Goal::Fail if !literal.negated => return true,
            _ if literal.negated => (&literal.args, &[]),
            Goal::Call(callee) if traits[callee.0].pure => (&[], &literal.args),
            Goal::Lookup(_) => (&[], &literal.args),
            Goal::Builtin(builtin) if builtin.has_result() => literal.args.split_at(literal.args.len() - 1),
            _ => (&literal.args, &[]),
        };
        if !needs.iter().all(|arg| arg.all_vars(|var| bound[var])) {
            return false;
        }
        vars_of(binds).into_iter().for_each(|var| bound[var] = true);
    }
    clause.head.iter().all(|arg| arg.all_vars(|var| bound[var]))
}

/// Whether a clause of a recursive group makes no new terms, and does not negate the group.
fn stays_finite(clause: &Clause, group: &[usize]) -> bool {
    let is_flat = |args: &[Pattern]| !args.iter().any(|arg| matches!(arg, Pattern::Compound(..)));
    is_flat(&clause.head)
        && clause.body.iter().all(|literal| match literal.goal {
            Goal::Call(callee) => is_flat(&literal.args) && !(literal.negated && group.contains(&callee.0)),
            Goal::Same => literal.negated || is_flat(&literal.args),
            Goal::Builtin(builtin) => !builtin.has_result(),
            Goal::Aggregate(..) => false,
            Goal::Lookup(_) | Goal::Member | Goal::Fail => true,
        })
}
