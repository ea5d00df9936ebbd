//! Notes which rule each piece of the grounder's work, and each gate, is for.

use anygame_rules::{Rules, Span};
use rustc_hash::FxHashMap;

use crate::costs::{RuleCost, dearest};
use crate::logic::{Graph, Logic, count_uses};

/// A rule, and the first of a run of nodes that it made.
struct Origin {
    first_node: usize,
    span: Span,
}

#[derive(Default)]
pub struct Ledger {
    current: Span,
    work_before: usize,
    nodes_before: usize,
    /// By the start of a rule's span.
    work: FxHashMap<usize, usize>,
    origins: Vec<Origin>,
}

impl Ledger {
    /// Charges what has been done since the last switch to the rule that was current, and gives that rule.
    pub fn switch_to(&mut self, span: Span, work: usize, graph: Option<&Graph>) -> Span {
        if work > self.work_before {
            *self.work.entry(self.current.start).or_default() +=
                work - std::mem::replace(&mut self.work_before, work);
        }
        let nodes = graph.map_or(0, Graph::len);
        if nodes > self.nodes_before {
            let first_node = std::mem::replace(&mut self.nodes_before, nodes);
            if self.origins.last().is_none_or(|origin| origin.span != self.current) {
                self.origins.push(Origin { first_node, span: self.current });
            }
        }
        std::mem::replace(&mut self.current, span)
    }

    pub fn dearest_in_work(&self, rules: &Rules) -> Vec<RuleCost> {
        dearest(self.work.iter().map(|(&start, &work)| (Span::new(start, start), work)), rules)
    }

    /// `logic` is as the grounder made it.
    pub fn dearest_in_gates(&self, logic: &Logic, rules: &Rules) -> Vec<RuleCost> {
        let uses = count_uses(&logic.graph, &logic.outputs.lits());
        let ends = self.origins.iter().skip(1).map(|origin| origin.first_node).chain([self.nodes_before]);
        let gates =
            |node: usize| if uses[node] > 0 { logic.graph.inputs(node).len().saturating_sub(1) } else { 0 };
        dearest(
            self.origins
                .iter()
                .zip(ends)
                .map(|(origin, end)| (origin.span, (origin.first_node..end).map(gates).sum())),
            rules,
        )
    }
}
