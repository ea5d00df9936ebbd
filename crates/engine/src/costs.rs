//! Which rules a circuit's cost comes from.

use anygame_rules::{Rules, Span, Statement};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const MAX_NAMED: usize = 5;
const MIN_SHARE: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleCost {
    pub line: usize,
    pub name: String,
    /// From 0 to 1.
    pub share: f64,
}

impl std::fmt::Display for RuleCost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` at line {} ({:.0}%)", self.name, self.line, 100.0 * self.share)
    }
}

pub fn listed(costs: &[RuleCost]) -> String {
    costs.iter().map(RuleCost::to_string).collect::<Vec<_>>().join(", ")
}

/// The dearest few, given amounts at places within the rules.
pub fn dearest(amounts: impl IntoIterator<Item = (Span, usize)>, rules: &Rules) -> Vec<RuleCost> {
    let heads: Vec<_> = rules.statements().iter().filter_map(Statement::head).collect();
    let mut by_rule = FxHashMap::<usize, usize>::default();
    let mut total = 0;
    for (span, amount) in amounts {
        total += amount;
        // What the engine itself adds has no place.
        if let Some(rule) = heads.partition_point(|head| head.span.start <= span.start).checked_sub(1)
            && span != Span::default()
        {
            *by_rule.entry(rule).or_default() += amount;
        }
    }
    let mut ranked: Vec<_> = by_rule.into_iter().collect();
    ranked.sort_unstable_by_key(|&(rule, amount)| (std::cmp::Reverse(amount), rule));
    let cost = |(rule, amount): (usize, usize)| RuleCost {
        line: heads[rule].span.position(rules.source()).0,
        name: heads[rule].name.clone(),
        share: amount as f64 / total.max(1) as f64,
    };
    let ranked = ranked.into_iter().take(MAX_NAMED).map(cost).enumerate();
    ranked.filter(|(place, cost)| *place == 0 || cost.share >= MIN_SHARE).map(|(_, cost)| cost).collect()
}
