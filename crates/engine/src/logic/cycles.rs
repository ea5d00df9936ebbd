//! Unrolls recursion, which leaves a graph without cycles.

use super::{Graph, Lit, Logic, Node, image, same_leaf};
use crate::budget::{Meter, NoCircuit};
use crate::components::for_each_component;

impl Logic {
    /// Replaces each recursive node by its least fixed point.
    pub fn unrolled(&self, meter: &Meter<'_>) -> Result<Self, NoCircuit> {
        let old = &self.graph;
        let mut graph = old.empty_like();
        let mut images = vec![Lit::FALSE; old.len()];
        let mut outcome = Ok(());
        let update = |node: usize, graph: &mut Graph, images: &mut [Lit]| {
            let lit = match old.node(node) {
                Node::And(_) | Node::Recursive(_) => {
                    graph.and(old.inputs(node).iter().map(|&input| image(images, input)))
                }
                leaf => same_leaf(leaf, graph),
            };
            std::mem::replace(&mut images[node], lit) != lit
        };
        let roots = self.outputs.lits().into_iter().map(Lit::node);
        let inputs = |node| old.inputs(node).iter().map(|input| input.node());
        for_each_component(old.len(), roots, inputs, |members| {
            if let [only] = members {
                update(*only, &mut graph, &mut images);
                return;
            }
            // Start from the values that hold when every recursive node is false.
            let mut by_age = members.to_vec();
            by_age.sort_unstable();
            for &node in by_age.iter().filter(|&&node| matches!(old.node(node), Node::And(_))) {
                update(node, &mut graph, &mut images);
            }
            // A shortest proof meets no node twice. A sweep carries it over all its forward edges
            // and one backward edge, so the backward edges' targets bound the number of sweeps.
            let mut is_swept = vec![false; members.len()];
            let mut is_target = vec![false; members.len()];
            for &node in members {
                for place in inputs(node).filter_map(|input| by_age.binary_search(&input).ok()) {
                    is_target[place] |= !is_swept[place];
                }
                is_swept[by_age.partition_point(|&other| other < node)] = true;
            }
            for _ in 0..=is_target.iter().filter(|&&is| is).count() {
                outcome = meter.check(graph.bytes() + old.bytes());
                if outcome.is_err()
                    || members.iter().filter(|&&node| update(node, &mut graph, &mut images)).count() == 0
                {
                    break;
                }
            }
        });
        outcome?;
        meter.check(graph.bytes() + old.bytes())?;
        Ok(Self { outputs: self.outputs.map(|lit| image(&images, lit)), graph })
    }
}
