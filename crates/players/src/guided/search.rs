//! Searches many trees side by side, so that the evaluator gets their leaves in large batches.

use std::time::Instant;

use anygame_engine::random::{Random, fraction};
use anygame_engine::{Encoding, Machine, Move, Role, State};
use rand_core::{RngCore, SeedableRng};
use rand_distr::{Distribution, Gamma};

use super::decision::{Decision, Rewards};
use super::evaluator::{Estimates, GuidedError, RowEvaluator, Rows};
use super::tree::{Descent, Edge, Leaf, Places, Tree};
use crate::math::{exp2, ln};

/// A tree takes at least this many rounds, since descents of one round learn nothing from each other.
const MIN_ROUNDS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct GuidedSettings {
    /// The descents from each root.
    pub simulations: usize,
    /// How many leaves the evaluator should get at once.
    pub batch_size: usize,
    /// PUCT's constant.
    pub exploration: f32,
    /// The share of the root's priors that Dirichlet noise replaces.
    pub noise: f32,
    /// The noise's parameter for each action, times the number of legal ones.
    pub noise_concentration: f32,
    /// An action is drawn in proportion to its visits to the power of one over this. With 0 it is the most visited.
    pub temperature: f64,
    /// No round begins after this.
    pub stop_at: Option<Instant>,
}

/// What a search makes of a role's choice.
#[derive(Clone, Debug)]
pub struct Advice {
    pub role: Role,
    pub action: Move,
    /// By action, its share of the visits.
    pub policy: Vec<f32>,
    pub values: Rewards,
}

pub struct GuidedSearch<'a> {
    pub(super) machine: Machine,
    pub(super) encoding: &'a Encoding,
    pub(super) settings: GuidedSettings,
    pub(super) random: Random,
    pub(super) evaluator: &'a mut dyn RowEvaluator,
    /// Whether it has met a fact or move that has no number.
    pub has_overflowed: bool,
}

impl<'a> GuidedSearch<'a> {
    pub fn new(
        encoding: &'a Encoding,
        evaluator: &'a mut dyn RowEvaluator,
        settings: GuidedSettings,
        seed: u64,
    ) -> Result<Self, GuidedError> {
        let game = encoding.game();
        if game.is_hidden() {
            return Err(GuidedError::Hidden);
        }
        let mut random = Random::seed_from_u64(seed);
        let machine =
            game.salted(if game.random_call().is_some() { random.next_u64() | 1 } else { 0 }).machine();
        Ok(Self { machine, encoding, settings, random, evaluator, has_overflowed: false })
    }

    /// For `role` in each state, or else for the first role that is asked there.
    pub fn advise(&mut self, states: Vec<State>, role: Option<Role>) -> Result<Vec<Advice>, GuidedError> {
        let roots = states.into_iter().map(|state| Decision::at(&mut self.machine, self.encoding, state, 0));
        let roots = roots.collect::<Result<Vec<_>, _>>()?;
        let roles = roots.iter().map(|root| self.chooser(root, role)).collect::<Result<Vec<_>, _>>()?;
        let trees = self.search(roots)?;
        trees.into_iter().zip(roles).map(|(tree, role)| self.conclude(tree, role)).collect()
    }

    pub(super) fn chooser(&self, root: &Decision, wanted: Option<Role>) -> Result<Role, GuidedError> {
        let mut roles = root.choices.iter().map(|choice| choice.role);
        roles.find(|&role| wanted.is_none_or(|wanted| wanted == role)).ok_or_else(|| {
            GuidedError::NoChoice(match wanted {
                _ if root.has_overflow => "no legal move in this state has a number".to_owned(),
                _ if root.rewards.is_some() => "the game is over in this state".to_owned(),
                Some(role) => format!("{} has no choice in this state", self.machine.game().role_name(role)),
                None => "no player has a choice in this state".to_owned(),
            })
        })
    }

    /// A move that is chosen in parts takes a second search.
    fn conclude(&mut self, mut tree: Tree, role: Role) -> Result<Advice, GuidedError> {
        let choice = tree.root().choices.iter().position(|choice| choice.role == role).unwrap_or(0);
        let mut policy = vec![0.0; self.encoding.actions().len()];
        write_policy(&mut tree, choice, &mut policy);
        let places = self.pick(&mut tree, self.settings.temperature);
        let action = match tree.root().choices[choice].whole(places[choice]) {
            Some(action) => action,
            None => {
                let rest = tree.root().after(&mut self.machine, self.encoding, &places, 0)?;
                let second = self.search(vec![rest])?.remove(0);
                self.conclude(second, role)?.action
            }
        };
        Ok(Advice { role, action, policy, values: tree.root_values() })
    }

    /// Somebody has a choice at each root.
    pub(super) fn search(&mut self, roots: Vec<Decision>) -> Result<Vec<Tree>, GuidedError> {
        let GuidedSettings { simulations, batch_size, exploration, stop_at, .. } = self.settings;
        let (mut trees, first_leaves): (Vec<_>, Vec<_>) = roots.into_iter().map(Tree::new).unzip();
        self.evaluate(&mut trees, first_leaves.into_iter().enumerate().collect())?;
        trees.iter_mut().for_each(|tree| self.add_noise(tree));
        let width = (batch_size / trees.len().max(1)).min(simulations / MIN_ROUNDS).max(1);
        while trees.iter().any(|tree| tree.simulations() < simulations)
            && stop_at.is_none_or(|stop_at| Instant::now() < stop_at)
        {
            let mut leaves = Vec::new();
            for (number, tree) in trees.iter_mut().enumerate() {
                for _ in 0..width.min(simulations - tree.simulations()) {
                    match tree.descend(&mut self.machine, self.encoding, exploration, &mut self.random)? {
                        Descent::Finished => {}
                        Descent::New(leaf) => leaves.push((number, leaf)),
                        Descent::Collided => break,
                    }
                }
            }
            self.evaluate(&mut trees, leaves)?;
        }
        Ok(trees)
    }

    /// Each leaf comes with the place of its tree.
    fn evaluate(&mut self, trees: &mut [Tree], leaves: Vec<(usize, Leaf)>) -> Result<(), GuidedError> {
        let mut rows = Rows::default();
        for (tree, leaf) in &leaves {
            self.has_overflowed |=
                !trees[*tree].decision(leaf).describe(&self.machine, self.encoding, &mut rows);
        }
        let Estimates { priors, values } = self.evaluator.evaluate(rows).map_err(GuidedError::Evaluator)?;
        let actions = self.encoding.actions().len();
        let roles = self.machine.game().roles().len();
        let mut first = 0;
        for (tree, leaf) in &leaves {
            let end = first + trees[*tree].decision(leaf).choices.len();
            trees[*tree].expand(
                leaf,
                &priors[first * actions..end * actions],
                &values[first * roles..end * roles],
            );
            first = end;
        }
        Ok(())
    }

    fn add_noise(&mut self, tree: &mut Tree) {
        let GuidedSettings { noise, noise_concentration, .. } = self.settings;
        for choice in (0..tree.root().choices.len()).filter(|_| noise > 0.0) {
            let edges = tree.root_edges(choice);
            let Ok(gamma) = Gamma::new(f64::from(noise_concentration) / edges.len() as f64, 1.0) else {
                return;
            };
            let draws: Vec<f64> = edges.iter().map(|_| gamma.sample(&mut self.random)).collect();
            let total = draws.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            for (edge, draw) in edges.iter_mut().zip(draws) {
                edge.prior += noise * ((draw / total) as f32 - edge.prior);
            }
        }
    }

    /// An action for each choice at the root.
    pub(super) fn pick(&mut self, tree: &mut Tree, temperature: f64) -> Places {
        let choices = tree.root().choices.len();
        let place = |choice: usize| {
            let edges = &*tree.root_edges(choice);
            let rank = |place: usize| (edges[place].visits, edges[place].prior);
            let best =
                (0..edges.len()).reduce(|best, other| if rank(other) > rank(best) { other } else { best });
            let best = best.unwrap_or(0);
            if temperature == 0.0 {
                return best;
            }
            let shares = shares(edges);
            let weight = |&share: &f32| match share > 0.0 {
                true => exp2(ln((share / shares[best]).into()) / std::f64::consts::LN_2 / temperature),
                false => 0.0,
            };
            let mut left = fraction(&mut self.random) * shares.iter().map(weight).sum::<f64>();
            let covers = |share: &f32| {
                left -= weight(share);
                left < 0.0
            };
            shares.iter().position(covers).unwrap_or(best)
        };
        (0..choices).map(place).collect()
    }
}

/// Of the visits, or without any the priors.
fn shares(edges: &[Edge]) -> Vec<f32> {
    let total: f32 = edges.iter().map(|edge| edge.visits).sum();
    edges.iter().map(|edge| if total > 0.0 { edge.visits / total } else { edge.prior }).collect()
}

/// By action.
pub(super) fn write_policy(tree: &mut Tree, choice: usize, policy: &mut [f32]) {
    let shares = shares(tree.root_edges(choice));
    for (&(action, _), share) in tree.root().choices[choice].offer.iter().zip(shares) {
        policy[action] = share;
    }
}
