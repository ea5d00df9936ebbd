//! Join ordering: chooses the order in which a clause's literals run.

use std::cmp::Reverse;

use super::Order;
use super::modes::ModedLiteral;
use super::planner::Planner;
use crate::program::{Goal, Literal, Pattern, PredicateId, Reads, RelationId, Var, vars_of};

/// A fixed relation of this many values from the state, such as the rank of a hand, is too large to list.
pub const MANY_CELLS: usize = 5;

/// How early a literal that may run now should run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Gives at most one solution.
    Filter,
    /// The move is one fact for the interpreter, and a set of moves is one gate for the grounder.
    Move,
    /// Finds the far ends of a path. The grounder then searches back from them all at once.
    FarEnd,
    /// Shares variables with what ran before: fixed relations first, then the most bound.
    Joined {
        changes: bool,
        bound_share: Reverse<usize>,
    },
    InTurn,
}

impl Planner<'_> {
    pub(super) fn arrange(
        &self,
        mut waiting: Vec<ModedLiteral>,
        input_count: usize,
        var_count: usize,
        outputs: &[Var],
    ) -> Vec<ModedLiteral> {
        let mut bound = vec![false; var_count];
        bound[..input_count].fill(true);
        let mut arranged = Vec::new();
        // Finishing with one input before the next lets the grounder forget each in turn, if they are symbolic.
        let only_tests = waiting.iter().all(|moded| {
            moded.binds.is_empty() && !self.is_mode_sensitive(moded) && self.can_run_early(moded, &bound)
        });
        if self.order == Order::Compact && input_count >= MANY_CELLS && only_tests {
            waiting.sort_by_key(|moded| vars(moded).max());
        }
        while !waiting.is_empty() {
            // Variables that a waiting call must find unbound, as it would in the written order.
            let mut reserved = vec![false; var_count];
            // Variables that waiting arithmetic will work out. Guessing them first would square the rows.
            let mut computed = vec![false; var_count];
            let mut best = None;
            for (at, candidate) in waiting.iter().enumerate() {
                let is_move = matches!(candidate.literal.goal, Goal::Lookup(RelationId::MOVES));
                let is_free =
                    vars(candidate).all(|var| !reserved[var] && (is_move || bound[var] || !computed[var]));
                if at == 0 || (is_free && self.can_run_early(candidate, &bound)) {
                    let is_far_end = self.finds_far_end(candidate, &waiting, &bound, outputs);
                    let urgency = if self.should_keep_its_mode(candidate, &arranged, &waiting[..at], &bound) {
                        Urgency::InTurn
                    } else {
                        self.urgency(candidate, &bound)
                    };
                    let urgency = urgency.min(if is_far_end { Urgency::FarEnd } else { Urgency::InTurn });
                    if best.as_ref().is_none_or(|(most, _)| urgency < *most) {
                        best = Some((urgency, at));
                    }
                }
                if self.is_mode_sensitive(candidate) {
                    candidate.binds.iter().for_each(|&var| reserved[var] = true);
                } else if self.order == Order::Compact && matches!(candidate.literal.goal, Goal::Builtin(_)) {
                    candidate.binds.iter().for_each(|&var| computed[var] = true);
                }
            }
            let best = best.map_or(0, |(_, at)| at);
            let chosen =
                waiting.remove(self.lookup_to_precede(best, &waiting, &bound, outputs).unwrap_or(best));
            vars(&chosen).for_each(|var| bound[var] = true);
            arranged.push(chosen);
        }
        arranged
    }

    /// A look-up in the state that should bind variables for a negation, in place of the call at `best`. If it has
    /// only one answer at a time, the grounder can then pass that on as one symbolic value.
    fn lookup_to_precede(
        &self,
        best: usize,
        waiting: &[ModedLiteral],
        bound: &[bool],
        outputs: &[Var],
    ) -> Option<usize> {
        let is_call = |moded: &ModedLiteral| matches!(moded.literal.goal, Goal::Call(_));
        if self.order == Order::Written
            || !is_call(&waiting[best])
            || waiting[..best].iter().any(|moded| self.is_mode_sensitive(moded))
        {
            return None;
        }
        let has = |moded: &ModedLiteral, var| vars(moded).any(|other| other == var);
        let is_passed_on = |var| {
            !outputs.contains(&var)
                && has(&waiting[best], var)
                && waiting.iter().any(|moded| moded.literal.negated && is_call(moded) && has(moded, var))
        };
        waiting[..best].iter().position(|moded| {
            let mut open = vars(moded).filter(|&var| !bound[var]).peekable();
            self.is_state_lookup(moded) && open.peek().is_some() && open.all(is_passed_on)
        })
    }

    /// Some fixed relations are vast in modes that they were not written for: those of many cells, and the recursions
    /// that KIF has for sums and comparisons.
    fn should_keep_its_mode(
        &self,
        candidate: &ModedLiteral,
        arranged: &[ModedLiteral],
        earlier: &[ModedLiteral],
        bound: &[bool],
    ) -> bool {
        let traits = |callee: PredicateId| self.program.traits[callee.0];
        let Some(callee) = candidate.literal.callee().filter(|&callee| traits(callee).reads.is_static())
        else {
            return false;
        };
        let open: Vec<_> = vars(candidate).filter(|&var| !bound[var]).collect();
        let mut below = self.program.predicates[callee.0]
            .clauses
            .iter()
            .flat_map(|clause| &clause.body)
            .filter_map(Literal::callee);
        let binds_it = |moded: &ModedLiteral| {
            moded.literal.callee().is_some_and(|other| !traits(other).reads.is_static())
                && moded.binds.iter().any(|var| open.contains(var))
        };
        let reads_a_cell = |moded: &&ModedLiteral| {
            self.is_state_lookup(moded) && vars(candidate).any(|var| moded.binds.contains(&var))
        };
        if self.order == Order::Written {
            return false;
        }
        let holds_back = !self.reorders_recursions
            && ((traits(callee).is_recursive && open.len() > 1)
                || (earlier.iter().any(binds_it) && below.any(|inner| traits(inner).is_recursive)));
        self.has_held_back.set(self.has_held_back.get() || holds_back);
        holds_back
            || (!open.is_empty() && arranged.iter().chain(earlier).filter(reads_a_cell).count() >= MANY_CELLS)
    }

    /// Whether the literal binds an argument that a waiting recursion only hands on, and that is no output.
    fn finds_far_end(
        &self,
        candidate: &ModedLiteral,
        waiting: &[ModedLiteral],
        bound: &[bool],
        outputs: &[Var],
    ) -> bool {
        let recursion = |moded: &ModedLiteral| {
            moded.literal.callee().filter(|callee| self.program.traits[callee.0].is_recursive)
        };
        let hands_on = |callee: PredicateId, place: usize| {
            self.program.predicates[callee.0].clauses.iter().any(|clause| {
                let mut users = clause.body.iter().filter(|literal| {
                    vars_of(&literal.args).iter().any(|&var| clause.head[place] == Pattern::Var(var))
                });
                users.next().is_some_and(|only| {
                    only.callee() == Some(callee) && only.args.get(place) == Some(&clause.head[place])
                }) && users.next().is_none()
            })
        };
        let is_far_end = |var: Var| {
            waiting.iter().filter(|moded| !moded.literal.negated).any(|moded| {
                let place = moded.literal.args.iter().position(|arg| *arg == Pattern::Var(var));
                let callee =
                    recursion(moded).filter(|callee| !self.program.traits[callee.0].reads.is_static());
                matches!(moded.literal.goal, Goal::Call(_))
                    && callee.zip(place).is_some_and(|(callee, place)| hands_on(callee, place))
            })
        };
        let mut open = vars(candidate).filter(|&var| !bound[var]).peekable();
        self.order == Order::Compact
            && recursion(candidate).is_none()
            && open.peek().is_some()
            && open.all(|var| !outputs.contains(&var) && is_far_end(var))
    }

    fn is_state_lookup(&self, moded: &ModedLiteral) -> bool {
        let changes = |relation| !Reads::of(relation, &self.program.relations).is_static();
        !moded.literal.negated && matches!(moded.literal.goal, Goal::Lookup(relation) if changes(relation))
    }

    fn is_mode_sensitive(&self, moded: &ModedLiteral) -> bool {
        matches!(moded.literal.goal, Goal::Call(callee)
            if !self.program.traits[callee.0].pure || self.program.predicates[callee.0].forwards)
    }

    fn can_run_early(&self, moded: &ModedLiteral, bound: &[bool]) -> bool {
        if moded.literal.callee().is_some_and(|callee| !self.program.traits[callee.0].ends) {
            return false;
        }
        let takes_any_mode = !moded.literal.negated
            && matches!(moded.literal.goal, Goal::Lookup(_) | Goal::Call(_))
            && !self.is_mode_sensitive(moded);
        takes_any_mode || moded.needs.iter().all(|&var| bound[var])
    }

    fn urgency(&self, moded: &ModedLiteral, bound: &[bool]) -> Urgency {
        let all = vars(moded).count();
        let known = vars(moded).filter(|&var| bound[var]).count();
        let reads = match moded.literal.goal {
            Goal::Lookup(RelationId::MOVES) if known < all => return Urgency::Move,
            Goal::Lookup(relation) => Reads::of(relation, &self.program.relations),
            Goal::Call(callee) => self.program.traits[callee.0].reads,
            Goal::Member => Reads::default(),
            _ => return Urgency::Filter,
        };
        match self.order {
            _ if known == all => Urgency::Filter,
            Order::Compact if known > 0 => {
                Urgency::Joined { changes: !reads.is_static(), bound_share: Reverse(known * 1000 / all) }
            }
            _ => Urgency::InTurn,
        }
    }
}

fn vars(moded: &ModedLiteral) -> impl Iterator<Item = usize> {
    moded.needs.iter().chain(&moded.binds).copied()
}
