//! Join ordering: chooses the order in which a clause's literals run.

use std::cmp::Reverse;

use super::Order;
use super::modes::ModedLiteral;
use super::planner::Planner;
use crate::program::{Goal, Reads, RelationId};

/// How early a literal that may run now should run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Gives at most one solution.
    Filter,
    /// The move is one fact for the interpreter, and a set of moves is one gate for the grounder.
    Move,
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
    ) -> Vec<ModedLiteral> {
        let mut bound = vec![false; var_count];
        bound[..input_count].fill(true);
        let mut arranged = Vec::new();
        while !waiting.is_empty() {
            // Variables that a waiting call must find unbound, as it would in the written order.
            let mut reserved = vec![false; var_count];
            let mut best = None;
            for (at, candidate) in waiting.iter().enumerate() {
                let is_free = vars(candidate).all(|var| !reserved[var]);
                if at == 0 || (is_free && self.can_run_early(candidate, &bound)) {
                    let urgency = self.urgency(candidate, &bound);
                    if best.as_ref().is_none_or(|(most, _)| urgency < *most) {
                        best = Some((urgency, at));
                    }
                }
                if self.is_mode_sensitive(candidate) {
                    candidate.binds.iter().for_each(|&var| reserved[var] = true);
                }
            }
            let chosen = waiting.remove(best.map_or(0, |(_, at)| at));
            vars(&chosen).for_each(|var| bound[var] = true);
            arranged.push(chosen);
        }
        arranged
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
