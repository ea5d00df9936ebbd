//! The search's main loop: selection, expansion, simulation and backpropagation, a batch at a time.

use std::ops::Range;

use anygame_engine::random::Random;
use anygame_engine::{Game, JointMove, Machine, Move, Odds, Role, Scores, State, Turn};

use super::backup::{Sample, revert_virtual_loss};
use super::graph::{NO_NODE, PathStep};
use super::mixing;
use super::report::{self, RootValue};
use super::tree::{ByLeaf, NewLeaf, Tree};
use crate::evaluator::{Evaluator, Judgements};
use crate::limits::{Limits, RoundTimer};
use crate::search::{MoveStats, PLAYOUT_LIMIT, Search, SearchResult};
use crate::successors::{Step, Successors};

/// Where states are stepped in batches. A larger one would spread a guided search too thin.
const GUIDED_BATCH: usize = 32;

pub struct Mcts {
    tree: Tree,
    evaluator: Option<Box<dyn Evaluator>>,
    /// With an evaluator, a leaf is worth the mean of its value and of the playouts'.
    has_playouts: bool,
    /// Whether a move that a repetition rule bans is only found out when it is tried, which is far cheaper.
    bans_lazily: bool,
    /// The most new positions in a round.
    batch_size: usize,
    /// The steps of this round's descents, end to end. A *path* is a range of them.
    steps: Vec<PathStep>,
    /// Scratch space for a batch, as are the next three.
    parents: Vec<State>,
    leaves: Successors,
    scores: Scores,
    judgements: Judgements,
}

impl Mcts {
    pub fn new(game: &Game, memory: usize) -> Self {
        let batch_size = match game.circuit_summary() {
            // The costlier a playout is beside the work on the graph, the fewer each leaf gets.
            Some(circuit) if !circuit.leaves_goals => (circuit.size / 32).next_power_of_two().clamp(16, 64),
            _ => 1,
        };
        Self {
            tree: Tree::new(game, memory),
            evaluator: None,
            has_playouts: true,
            bans_lazily: false,
            batch_size,
            steps: Vec::new(),
            parents: Vec::new(),
            leaves: Successors::default(),
            scores: Scores::default(),
            judgements: Judgements::new(game.roles().len()),
        }
    }

    /// A search that gives every move at the root a fair value, and not only the best.
    pub fn for_analysis(game: &Game, memory: usize) -> Self {
        let mut search = Self::new(game, memory);
        search.tree.policy.explores_root_evenly = true;
        search
    }

    /// The same search, with an evaluator's priors and values.
    pub fn guided_by(mut self, game: &Game, evaluator: impl Evaluator + 'static, has_playouts: bool) -> Self {
        if !has_playouts {
            self.batch_size =
                if game.steps_singly() && !evaluator.prefers_batches() { 1 } else { GUIDED_BATCH };
        }
        self.tree.policy.has_priors = true;
        // Where roles move at once, a ban depends on all their moves. An analysis lists the untried moves too.
        self.bans_lazily =
            game.seat_count() == 1 && game.chance().is_none() && !self.tree.policy.explores_root_evenly;
        Self { evaluator: Some(Box::new(evaluator)), has_playouts, ..self }
    }

    pub fn root_value(&self) -> Option<RootValue> {
        report::root_value(&self.tree.graph, self.tree.root)
    }

    pub fn principal_variation(&self) -> Vec<JointMove> {
        report::principal_variation(&self.tree.graph, self.tree.root)
    }

    fn move_root(&mut self, machine: &mut Machine, state: &State, limits: Limits<'_>) -> SearchResult {
        let Self { tree, evaluator, judgements, .. } = self;
        tree.root = NO_NODE;
        tree.make_room(state, limits);
        if let Some(known) = tree.graph.find(state) {
            tree.root = known;
            return Ok(());
        }
        let turn = &machine.turn(state)?;
        let odds = odds_of(machine, state, turn)?;
        let mut root = NewLeaf { state, turn, sample: None, priors: &[], odds: odds.as_ref() };
        if let Some(evaluator) = evaluator.as_deref_mut().filter(|_| turn.ending.is_none()) {
            judgements.make(
                evaluator,
                (std::slice::from_ref(state), std::slice::from_ref(turn)),
                &[0],
                true,
            )?;
            root.sample = Some(judgements.goals(0).into());
            root.priors = judgements.priors(0);
        }
        tree.root = tree.add(&root);
        Ok(())
    }

    /// Returns the number of playouts that the round counts as.
    fn round(&mut self, machine: &mut Machine, random: &mut Random) -> SearchResult<usize> {
        // 1. Selection. While the root is little known, small batches waste less.
        let tree = &mut self.tree;
        let root = tree.graph.node(tree.root);
        let least = if self.has_playouts { root.choices().len() } else { 2 };
        let wanted = self.batch_size.min(least + root.visits as usize / 4);
        let paths = tree.select(wanted, &mut self.steps, random);

        // 2. Expansion: make the new positions, and find their moves.
        self.parents.resize(self.batch_size, State::default());
        let mut steps = ByLeaf::new();
        for (parent, path) in self.parents.iter_mut().zip(&paths) {
            let last = &self.steps[path.end - 1];
            parent.set_words(tree.graph.words(last.node));
            steps.push(Step { state: parent, moves: tree.graph.joint_move(last.node, &last.picks) });
        }
        match self.bans_lazily {
            true => self.leaves.make_leniently(machine, &steps)?,
            false => self.leaves.make(machine, &steps)?,
        }
        drop(steps);

        // 3. Simulation.
        let open = self.evaluate(machine, random)?;
        let odds = self.leaves.iter().filter_map(|(state, turn)| odds_of(machine, state, turn).transpose());
        let odds = odds.collect::<SearchResult<Vec<_>>>()?;

        // 4. Backpropagation.
        self.record(machine.game(), &paths, &open, &odds);
        Ok(wanted.max(if self.has_playouts { open.len() * self.scores.each } else { 0 }))
    }

    /// Plays out and judges the leaves that are neither endings nor transpositions. Returns their places, in order.
    fn evaluate(&mut self, machine: &mut Machine, random: &mut Random) -> SearchResult<ByLeaf<usize>> {
        let (states, turns) = (self.leaves.states(), self.leaves.turns());
        let is_open =
            |&place: &usize| turns[place].ending.is_none() && self.tree.graph.find(&states[place]).is_none();
        let open: ByLeaf<usize> = (0..states.len()).filter(is_open).collect();
        if self.has_playouts && !open.is_empty() {
            let starts: ByLeaf<_> = open.iter().map(|&place| &states[place]).collect();
            machine.playouts(&starts, 1, PLAYOUT_LIMIT, random, &mut self.scores)?;
        }
        if let Some(evaluator) = self.evaluator.as_deref_mut() {
            self.judgements.make(evaluator, (states, turns), &open, true)?;
        }
        Ok(open)
    }

    /// `number` is the leaf's place among those that were evaluated.
    fn sample(&self, number: usize, role_count: usize) -> Sample {
        let played =
            |role: usize| (self.scores.sums[number * role_count + role] / self.scores.each as f64) as f32;
        match (self.has_playouts, self.evaluator.is_some()) {
            (false, _) => self.judgements.goals(number).into(),
            (true, false) => (0..role_count).map(played).collect(),
            (true, true) => (0..role_count)
                .map(|role| played(role).midpoint(self.judgements.goals(number)[role]))
                .collect(),
        }
    }

    fn record(&mut self, game: &Game, paths: &[Range<usize>], open: &[usize], odds: &[Odds]) {
        for (place, (path, (state, turn))) in paths.iter().zip(self.leaves.iter()).enumerate() {
            let path = &self.steps[path.clone()];
            if self.bans_lazily && game.is_banned(state) {
                self.tree.ban(path);
                continue;
            }
            let number = open.binary_search(&place).ok();
            let sample = number.map(|number| self.sample(number, game.roles().len()));
            let priors =
                number.filter(|_| self.evaluator.is_some()).map_or(&[][..], |at| self.judgements.priors(at));
            self.tree.record(path, &NewLeaf { state, turn, sample, priors, odds: odds.get(place) });
        }
    }
}

/// `None` unless the game has odds.
fn odds_of(machine: &mut Machine, state: &State, turn: &Turn) -> SearchResult<Option<Odds>> {
    if !machine.game().has_odds() {
        return Ok(None);
    }
    Ok(Some(machine.lottery(state, turn)?.map_or(Odds::even(1), |(_, odds)| odds)))
}

impl Search for Mcts {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        self.move_root(machine, state, limits)?;
        self.tree.policy.begin(&self.tree.graph, self.tree.root);
        let mut timer = RoundTimer::start(limits);
        while !self.tree.graph.node(self.tree.root).is_proved {
            let playouts = self
                .round(machine, random)
                .inspect_err(|_| revert_virtual_loss(&mut self.tree.graph, &self.steps))?;
            if !timer.allows_more_after(playouts) {
                break;
            }
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.tree.graph.nodes.len()
    }

    fn move_stats(&self, role: Role) -> Vec<MoveStats> {
        report::move_stats(&self.tree.graph, self.tree.root, role)
    }

    fn mixed_strategy(&self, role: Role) -> Option<Vec<(Move, f64)>> {
        mixing::mixed_strategy(&self.tree.graph, self.tree.root, role, &self.tree.policy)
    }
}
