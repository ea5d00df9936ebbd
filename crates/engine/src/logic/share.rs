//! Lets a conjunction use a smaller one whose inputs are all among its own.

use rustc_hash::FxHashMap;

use super::{Lit, Logic, Node, count_uses, image, same_leaf};

/// How many smaller conjunctions are tried for each input.
const MAX_CANDIDATES: usize = 64;

impl Logic {
    pub(super) fn with_shared_subsets(&self) -> Self {
        let old = &self.graph;
        let uses = count_uses(old, &self.outputs.lits());
        let live = || (1..old.len()).filter(|&node| uses[node] > 0);
        // Each conjunction is filed under its least used input, which keeps the lists short.
        let mut filed: FxHashMap<Lit, Vec<usize>> = FxHashMap::default();
        for node in live() {
            if let Some(&rarest) = old.inputs(node).iter().min_by_key(|input| uses[input.node()]) {
                filed.entry(rarest).or_default().push(node);
            }
        }
        let shortened = |node: usize| {
            let mut inputs = old.inputs(node).to_vec();
            let lists = inputs.iter().filter_map(|input| filed.get(input));
            let mut candidates: Vec<_> =
                lists.flat_map(|list| list.iter().copied().take(MAX_CANDIDATES)).collect();
            candidates.retain(|&other| old.inputs(other).len() < inputs.len());
            candidates.sort_by_key(|&other| std::cmp::Reverse(old.inputs(other).len()));
            let mut parts = Vec::new();
            for part in candidates {
                if old.inputs(part).iter().all(|input| inputs.binary_search(input).is_ok()) {
                    inputs.retain(|input| old.inputs(part).binary_search(input).is_err());
                    parts.push(Lit::of(part));
                }
            }
            [parts, inputs].concat()
        };

        let mut graph = old.empty_like();
        let mut images = vec![Lit::FALSE; old.len()];
        // A part may be newer than its user, so build by depth, then width: both are less for a part.
        let mut depths = vec![0; old.len()];
        live().for_each(|node| {
            depths[node] = old.inputs(node).iter().map(|input| depths[input.node()] + 1).max().unwrap_or(0)
        });
        let mut order: Vec<_> = live().collect();
        order.sort_by_key(|&node| (depths[node], old.inputs(node).len()));
        for node in order {
            images[node] = match old.node(node) {
                Node::And(inputs) if inputs.len() == 2 => {
                    graph.and(inputs.iter().map(|&input| image(&images, input)))
                }
                Node::And(_) => graph.and(shortened(node).into_iter().map(|input| image(&images, input))),
                leaf => same_leaf(leaf, &mut graph),
            };
        }
        Self { outputs: self.outputs.map(|lit| image(&images, lit)), graph }
    }
}
