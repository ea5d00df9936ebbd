//! One search tree under the PUCT rule. Roles that move at once each keep statistics of their own, and chance is sampled.

use std::ops::Range;

use anygame_engine::random::Random;
use anygame_engine::{Encoding, Machine};
use anygame_rules::Diagnostic;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::decision::{Decision, Rewards};

/// For each choice of a decision, a place in its offer.
pub type Places = SmallVec<[usize; 2]>;

#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub prior: f32,
    /// With the descents that are still under way. Those count as losses, which spreads a round's descents out.
    pub visits: f32,
    /// Of the chooser's rewards.
    sum: f32,
}

struct Node {
    decision: Decision,
    /// By choice, once it has been evaluated.
    edges: SmallVec<[Range<usize>; 1]>,
    visits: f32,
    sums: Rewards,
}

/// The nodes of a descent, each with the places that were taken there.
type Path = Vec<(usize, Places)>;

pub struct Leaf {
    node: usize,
    path: Path,
}

pub enum Descent {
    /// It reached the end of the game, and is counted.
    Finished,
    /// It needs an evaluation.
    New(Leaf),
    /// It met a leaf that is waiting for one, and is void.
    Collided,
}

pub struct Tree {
    /// The root is the first.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// By a node, the places taken there and chance's roll.
    children: FxHashMap<(usize, Places, usize), usize>,
}

impl Tree {
    /// Somebody has a choice at the root, which is the first leaf.
    pub fn new(root: Decision) -> (Self, Leaf) {
        let mut tree = Self { nodes: Vec::new(), edges: Vec::new(), children: FxHashMap::default() };
        let node = tree.add(root);
        (tree, Leaf { node, path: Path::new() })
    }

    fn add(&mut self, decision: Decision) -> usize {
        self.nodes.push(Node { decision, edges: SmallVec::new(), visits: 0.0, sums: Rewards::new() });
        self.nodes.len() - 1
    }

    pub fn root(&self) -> &Decision {
        &self.nodes[0].decision
    }

    pub fn decision(&self, leaf: &Leaf) -> &Decision {
        &self.nodes[leaf.node].decision
    }

    /// In the order of the choice's offer.
    pub fn root_edges(&mut self, choice: usize) -> &mut [Edge] {
        &mut self.edges[self.nodes[0].edges[choice].clone()]
    }

    pub fn root_values(&self) -> Rewards {
        self.nodes[0].sums.iter().map(|sum| sum / self.nodes[0].visits).collect()
    }

    /// The descents that are counted.
    pub fn simulations(&self) -> usize {
        (self.nodes[0].visits as usize).saturating_sub(1)
    }

    pub fn descend(
        &mut self,
        machine: &mut Machine,
        encoding: &Encoding,
        exploration: f32,
        random: &mut Random,
    ) -> Result<Descent, Diagnostic> {
        let mut path = Path::new();
        let mut node = 0;
        let mut is_new = false;
        loop {
            let Node { decision, edges, .. } = &self.nodes[node];
            if let Some(rewards) = decision.rewards.clone() {
                self.count_as_under_way(&path);
                self.back_up(&path, &rewards);
                return Ok(Descent::Finished);
            } else if edges.len() < decision.choices.len() {
                if !is_new {
                    return Ok(Descent::Collided);
                }
                self.count_as_under_way(&path);
                return Ok(Descent::New(Leaf { node, path }));
            }
            let places: Places =
                (0..edges.len()).map(|choice| self.select(node, choice, exploration)).collect();
            let key = (node, places.clone(), decision.roll(&places, random));
            let known = self.children.get(&key).copied();
            is_new = known.is_none();
            let child = match known {
                Some(child) => child,
                None => {
                    let next = decision.after(machine, encoding, &places, key.2)?;
                    let child = self.add(next);
                    *self.children.entry(key).or_insert(child)
                }
            };
            path.push((std::mem::replace(&mut node, child), places));
        }
    }

    /// An action that has not been tried is taken to be as good as its position.
    fn select(&self, node: usize, choice: usize, exploration: f32) -> usize {
        let Node { decision, edges, visits, sums } = &self.nodes[node];
        let untried = sums[decision.choices[choice].role.index()] / visits;
        let weight = exploration * visits.sqrt();
        let mut best = (0, f32::NEG_INFINITY);
        for (place, edge) in self.edges[edges[choice].clone()].iter().enumerate() {
            let value = if edge.visits > 0.0 { edge.sum / edge.visits } else { untried };
            let score = value + weight * edge.prior / (1.0 + edge.visits);
            if score > best.1 {
                best = (place, score);
            }
        }
        best.0
    }

    fn count_as_under_way(&mut self, path: &Path) {
        for (node, places) in path {
            for (edges, place) in self.nodes[*node].edges.iter().zip(places) {
                self.edges[edges.start + place].visits += 1.0;
            }
        }
    }

    fn back_up(&mut self, path: &Path, rewards: &[f32]) {
        for (node, places) in path {
            let node = &mut self.nodes[*node];
            node.visits += 1.0;
            node.sums.iter_mut().zip(rewards).for_each(|(sum, reward)| *sum += reward);
            for ((edges, place), choice) in node.edges.iter().zip(places).zip(&node.decision.choices) {
                self.edges[edges.start + place].sum += rewards[choice.role.index()];
            }
        }
    }

    /// Takes the evaluator's rows for a leaf, one for each of its choices.
    pub fn expand(&mut self, leaf: &Leaf, priors: &[f32], values: &[f32]) {
        let node = &mut self.nodes[leaf.node];
        let rows = node.decision.choices.len();
        for (choice, priors) in node.decision.choices.iter().zip(priors.chunks(priors.len() / rows)) {
            let given = choice.offer.iter().map(|&(action, _)| f64::from(priors[action]));
            let total: f64 = given.clone().sum();
            let share =
                |prior: f64| if total > 0.0 { prior / total } else { 1.0 / choice.offer.len() as f64 };
            let first = self.edges.len();
            self.edges.extend(given.map(|prior| Edge { prior: share(prior) as f32, ..Edge::default() }));
            node.edges.push(first..self.edges.len());
        }
        let roles = values.len() / rows;
        let mean = |role: usize| values[role..].iter().step_by(roles).sum::<f32>() / rows as f32;
        let rewards: Rewards = (0..roles).map(mean).collect();
        node.visits = 1.0;
        node.sums.clone_from(&rewards);
        self.back_up(&leaf.path, &rewards);
    }
}
