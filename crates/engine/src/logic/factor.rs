//! Factoring: `a&b | a&c` becomes `a & (b|c)`.
//!
//! Each node is read as a disjunction of *cubes*, which are conjunctions of literals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Graph, Lit, Logic, Node, count_uses, image, same_leaf};

type Cube = SmallVec<[Lit; 4]>;

/// Shared conjunctions are opened only if this narrow, and only while the cube stays this short.
const MAX_OPENED_WIDTH: usize = 8;
const MAX_OPENED_CUBE: usize = 12;

impl Logic {
    pub(super) fn factored(&self, opens_shared: bool) -> Self {
        let old = &self.graph;
        let uses = count_uses(old, &self.outputs.lits());
        // A conjunction used only by another conjunction is part of it.
        let mut is_inner = vec![false; old.len()];
        for node in (0..old.len()).filter(|&node| uses[node] > 0) {
            for &input in old.inputs(node) {
                is_inner[input.node()] = uses[input.node()] == 1 && old.conjuncts(input).is_some();
            }
        }
        let mut graph = old.empty_like();
        let mut images = vec![Lit::FALSE; old.len()];
        for node in (1..old.len()).filter(|&node| uses[node] > 0 && !is_inner[node]) {
            let Node::And(inputs) = old.node(node) else {
                images[node] = same_leaf(old.node(node), &mut graph);
                continue;
            };
            let mut pending = inputs.to_vec();
            let mut cubes = Vec::new();
            while let Some(input) = pending.pop() {
                if is_inner[input.node()] {
                    pending.extend_from_slice(old.inputs(input.node()));
                    continue;
                }
                let disjunct = !image(&images, input);
                let mut cube: Cube = match graph.conjuncts(disjunct) {
                    Some(conjuncts) if uses[input.node()] == 1 => conjuncts.into(),
                    _ => smallvec![disjunct],
                };
                // Even alone, a conjunction with a set of moves is opened, since such sets merge.
                let has_moves =
                    |lit: Lit| graph.conjuncts(lit).into_iter().flatten().any(|&inner| graph.is_moves(inner));
                if opens_shared && (cube.len() > 1 || has_moves(cube[0])) {
                    open(&mut cube, &graph);
                }
                cubes.push(cube);
            }
            images[node] = !disjunction(cubes, &mut graph);
        }
        Self { outputs: self.outputs.map(|lit| image(&images, lit)), graph }
    }
}

fn open(cube: &mut Cube, graph: &Graph) {
    let mut at = 0;
    while at < cube.len() {
        match graph.conjuncts(cube[at]) {
            Some(inner) if inner.len() <= MAX_OPENED_WIDTH && cube.len() + inner.len() <= MAX_OPENED_CUBE => {
                cube.swap_remove(at);
                cube.extend_from_slice(inner);
            }
            _ => at += 1,
        }
    }
    cube.sort_unstable();
    cube.dedup();
}

fn disjunction(mut cubes: Vec<Cube>, graph: &mut Graph) -> Lit {
    if cubes.len() > 1 {
        merge_by_moves(&mut cubes, graph);
        absorb(&mut cubes, graph);
    }
    if cubes.iter().any(|cube| cube.is_empty()) {
        return Lit::TRUE;
    }
    let mut holders: FxHashMap<Lit, SmallVec<[usize; 2]>> = FxHashMap::default();
    for (place, cube) in cubes.iter().enumerate().filter(|(_, cube)| cube.len() > 1) {
        cube.iter().for_each(|&lit| holders.entry(lit).or_default().push(place));
    }
    // Pull out the commonest literal, then the commonest among the cubes that are left, and so on.
    let mut queue: BinaryHeap<_> = holders
        .iter()
        .filter(|(_, places)| places.len() > 1)
        .map(|(&lit, places)| (places.len(), Reverse(lit)))
        .collect();
    let mut products: Vec<(Lit, Lit)> = Vec::new();
    while let Some((count, Reverse(lit))) = queue.pop() {
        let left: Vec<_> = holders[&lit].iter().copied().filter(|&place| !cubes[place].is_empty()).collect();
        if left.len() == count {
            let without = |place: usize| {
                std::mem::take(&mut cubes[place]).into_iter().filter(|&other| other != lit).collect()
            };
            let rests = left.into_iter().map(without).collect();
            products.push((crate::deep(|| disjunction(rests, graph)), lit));
        } else if left.len() > 1 {
            queue.push((left.len(), Reverse(lit)));
        }
    }
    // Literals that were pulled out of equal sums share that sum.
    products.sort_unstable();
    let mut terms = Vec::new();
    for equal in products.chunk_by(|a, b| a.0 == b.0) {
        let any = graph.or(equal.iter().map(|&(_, lit)| lit));
        terms.push(graph.and([any, equal[0].0]));
    }
    terms.extend(cubes.into_iter().filter(|cube| !cube.is_empty()).map(|cube| graph.and(cube)));
    graph.or(terms)
}

/// Joins the cubes that differ only in their sets of moves.
fn merge_by_moves(cubes: &mut Vec<Cube>, graph: &mut Graph) {
    let split = |mut cube: Cube| {
        let moves = cube.iter().position(|&lit| graph.is_moves(lit)).map_or(Lit::TRUE, |at| cube.remove(at));
        (cube, moves)
    };
    let mut parts: Vec<_> = cubes.drain(..).map(split).collect();
    parts.sort_unstable();
    for equal in parts.chunk_by(|a, b| a.0 == b.0) {
        let mut cube = equal[0].0.clone();
        let moves = graph.or(equal.iter().map(|part| part.1));
        cube.extend((moves != Lit::TRUE).then_some(moves));
        cube.sort_unstable();
        cubes.push(cube);
    }
}

/// Beside a lone `a`, other cubes matter only where `a` is false: `a&b` goes, and `~a&b` becomes `b`.
fn absorb(cubes: &mut Vec<Cube>, graph: &Graph) {
    let mut lone: Vec<_> = cubes.iter().filter(|cube| cube.len() == 1).map(|cube| cube[0]).collect();
    lone.sort_unstable();
    let is_lone = |lit: Lit| lone.binary_search(&lit).is_ok();
    cubes.retain_mut(|cube| {
        if let [only] = cube[..] {
            // A shared conjunction is opened if that shortens it.
            let narrow = graph.conjuncts(only).filter(|inner| inner.len() <= 3);
            match narrow.filter(|inner| inner.iter().any(|&lit| is_lone(lit) || is_lone(!lit))) {
                Some(inner) => *cube = inner.into(),
                None => return true,
            }
        }
        let is_needed = !cube.iter().any(|&lit| is_lone(lit));
        cube.retain(|lit| !is_lone(!*lit));
        is_needed
    });
}
