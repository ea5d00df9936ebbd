//! Lets conjunctions share the work on the inputs that they have in common.

use rustc_hash::FxHashMap;

use super::{Graph, Lit, Logic, Node, count_uses, image, same_leaf};

/// How many smaller conjunctions are tried for each input.
const MAX_CANDIDATES: usize = 64;

/// Narrower conjunctions are left whole.
const MIN_SPLIT_WIDTH: usize = 6;

/// The conjunction of inputs with rising ranks, as a binary trie on those.
pub(super) fn trie(inputs: &[(u32, Lit)], graph: &mut Graph) -> Lit {
    let &[(first, _), .., (last, _)] = inputs else { return inputs[0].1 };
    let bit = (first ^ last).ilog2();
    let (low, high) = inputs.split_at(inputs.partition_point(|(rank, _)| rank >> bit & 1 == 0));
    let halves = [trie(low, graph), trie(high, graph)];
    graph.and(halves)
}

impl Logic {
    /// Wide conjunctions that differ in a few inputs, as in "no attacker but this one", come to share the rest.
    pub(super) fn with_shared_tries(&self) -> Self {
        let old = &self.graph;
        let uses = count_uses(old, &self.outputs.lits());
        let is_wide = |node: usize| uses[node] > 0 && old.inputs(node).len() >= MIN_SPLIT_WIDTH;
        let mut counts = FxHashMap::<Lit, u32>::default();
        for &input in (0..old.len()).filter(|&node| is_wide(node)).flat_map(|node| old.inputs(node)) {
            *counts.entry(input).or_default() += 1;
        }
        // Inputs that are about as common stand together, so that a rare one spoils no sharing among common ones.
        let mut ranked: Vec<_> = counts.iter().map(|(&lit, count)| (count.ilog2() / 2, lit)).collect();
        ranked.sort_unstable();
        let ranks: FxHashMap<_, _> =
            ranked.iter().zip(0_u32..).map(|(&(class, lit), place)| (lit, class << 27 | place)).collect();

        let mut graph = old.empty_like();
        let mut images = vec![Lit::FALSE; old.len()];
        for node in (1..old.len()).filter(|&node| uses[node] > 0) {
            images[node] = match old.node(node) {
                Node::And(inputs) if is_wide(node) => {
                    let mut inputs: Vec<_> =
                        inputs.iter().map(|input| (ranks[input], image(&images, *input))).collect();
                    inputs.sort_unstable();
                    trie(&inputs, &mut graph)
                }
                Node::And(inputs) => graph.and(inputs.iter().map(|&input| image(&images, input))),
                leaf => same_leaf(leaf, &mut graph),
            };
        }
        Self { outputs: self.outputs.map(|lit| image(&images, lit)), graph }
    }

    /// Lets a conjunction use a smaller one whose inputs are all among its own.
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
