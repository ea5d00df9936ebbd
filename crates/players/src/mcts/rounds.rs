//! The search's main loop: selection, expansion, simulation and backpropagation, a batch at a time.

use std::ops::Range;
use std::sync::Arc;

use anygame_engine::random::Random;
use anygame_engine::{Game, JointMove, Machine, Move, Odds, Role, Scores, State, Turn};
use smallvec::SmallVec;

use super::backup::{Sample, back_up, revert_virtual_loss};
use super::graph::{Graph, Kind, NO_NODE, NodeId, PathStep};
use super::mixing;
use super::report::{self, RootValue};
use super::select::{Leaf, TreePolicy};
use crate::limits::{Limits, RoundTimer};
use crate::memory::drop_in_background;
use crate::network::evaluator::{Guide, Network};
use crate::search::{MoveStats, PLAYOUT_LIMIT, Search, SearchResult};
use crate::successors::{Step, Successors};

/// The share of a move's time that carrying the graph over from the last move may take.
const CARRY_SHARE: f64 = 0.2;
/// Where states are stepped in batches. A larger one would spread a guided search too thin.
const GUIDED_BATCH: usize = 32;
const COPIES_BETWEEN_CHECKS: usize = 256;

type ByLeaf<T> = SmallVec<[T; 64]>;

pub struct Mcts {
    graph: Graph,
    root: NodeId,
    policy: TreePolicy,
    guide: Option<Guide>,
    /// With a guide, a leaf is worth the mean of the guide's value and of the playouts'.
    has_playouts: bool,
    /// Whether a move that a repetition rule bans is only found out when it is tried, which is far cheaper.
    bans_lazily: bool,
    memory: usize,
    /// The most new positions in a round.
    batch_size: usize,
    /// The steps of this round's descents, end to end. A *path* is a range of them.
    steps: Vec<PathStep>,
    /// Scratch space for a batch, as are the next two.
    parents: Vec<State>,
    leaves: Successors,
    scores: Scores,
}

impl Mcts {
    pub fn new(game: &Game, memory: usize) -> Self {
        let batch_size = match game.circuit_summary() {
            // The costlier a playout is beside the work on the graph, the fewer each leaf gets.
            Some(circuit) if !circuit.leaves_goals => (circuit.size / 32).next_power_of_two().clamp(16, 64),
            _ => 1,
        };
        Self {
            graph: Graph::new(game),
            root: NO_NODE,
            policy: TreePolicy::new(game),
            guide: None,
            has_playouts: true,
            bans_lazily: false,
            memory,
            batch_size,
            steps: Vec::new(),
            parents: vec![State::default(); batch_size],
            leaves: Successors::default(),
            scores: Scores::default(),
        }
    }

    /// A search that gives every move at the root a fair value, and not only the best.
    pub fn for_analysis(game: &Game, memory: usize) -> Self {
        let mut search = Self::new(game, memory);
        search.policy.explores_root_evenly = true;
        search
    }

    /// The same search, with a network's priors and values.
    pub fn guided_by(mut self, network: Arc<Network>, has_playouts: bool) -> Self {
        let game = &network.features.game;
        if !has_playouts {
            self.batch_size = if game.steps_singly() { 1 } else { GUIDED_BATCH };
            self.parents.resize(self.batch_size, State::default());
        }
        // Where roles move at once, a ban depends on all their moves. An analysis lists the untried moves too.
        self.bans_lazily =
            game.seat_count() == 1 && game.chance().is_none() && !self.policy.explores_root_evenly;
        self.policy.has_priors = true;
        Self { guide: Some(Guide::new(network)), has_playouts, ..self }
    }

    pub fn root_value(&self) -> Option<RootValue> {
        report::root_value(&self.graph, self.root)
    }

    pub fn principal_variation(&self) -> Vec<JointMove> {
        report::principal_variation(&self.graph, self.root)
    }

    /// Tree reuse: keeps what is known below `state`. The rest is dropped only once memory is half used.
    fn move_root(&mut self, machine: &mut Machine, state: &State, limits: Limits<'_>) -> SearchResult {
        self.root = NO_NODE;
        if self.graph.bytes() > self.memory / 2 {
            let limits = limits.with_time_share(CARRY_SHARE);
            let may_grow = |kept: &Graph| {
                kept.bytes() < self.memory / 8
                    && !(kept.nodes.len().is_multiple_of(COPIES_BETWEEN_CHECKS) && limits.is_out_of_time())
            };
            let empty = self.graph.emptied();
            let kept = self.graph.find(state).map_or(empty, |root| self.graph.subgraph(root, may_grow));
            drop_in_background(std::mem::replace(&mut self.graph, kept));
        }
        self.root = match self.graph.find(state) {
            Some(known) => known,
            None => {
                let turn = machine.turn(state)?;
                self.graph.odds.extend(odds_of(machine, state, &turn)?);
                let root = self.graph.add(state, &turn, &self.policy.is_chance);
                if let Some(guide) = self.guide.as_mut().filter(|_| turn.ending.is_none()) {
                    guide.judge(state, &turn, self.graph.values_mut(root));
                    set_priors(&mut self.graph, root, &turn, guide);
                }
                root
            }
        };
        Ok(())
    }

    /// Returns the number of playouts that the round counts as.
    fn round(&mut self, machine: &mut Machine, random: &mut Random) -> SearchResult<usize> {
        // 1. Selection. While the root is little known, small batches waste less.
        let root = self.graph.node(self.root);
        let least = if self.has_playouts { root.choices().len() } else { 2 };
        let wanted = self.batch_size.min(least + root.visits as usize / 4);
        let paths = self.select(wanted, random);

        // 2. Expansion: make the new positions, and find their moves.
        self.expand(machine, &paths)?;

        // 3. Simulation.
        let played_out = if self.has_playouts { self.simulate(machine, random)? } else { ByLeaf::new() };

        let odds = self.leaves.iter().filter_map(|(state, turn)| odds_of(machine, state, turn).transpose());
        let odds = odds.collect::<SearchResult<Vec<_>>>()?;
        // 4. Backpropagation.
        for (place, path) in paths.into_iter().enumerate() {
            if self.bans_lazily && machine.game().is_banned(&self.leaves.states()[place]) {
                revert_virtual_loss(&mut self.graph, &self.steps[path.clone()]);
                self.graph.edges[self.steps[path.end - 1].picks[0]].ban();
            } else {
                self.record(place, path, played_out.binary_search(&place).ok(), odds.get(place));
            }
        }
        Ok((played_out.len() * self.scores.each).max(wanted))
    }

    /// The paths to at most `wanted` new leaves.
    fn select(&mut self, wanted: usize, random: &mut Random) -> ByLeaf<Range<usize>> {
        self.steps.clear();
        let mut paths = ByLeaf::new();
        for _ in 0..2 * wanted {
            let start = self.steps.len();
            match self.policy.descend(&mut self.graph, self.root, &mut self.steps, random) {
                Leaf::Unexpanded => paths.push(start..self.steps.len()),
                Leaf::Collision => {
                    revert_virtual_loss(&mut self.graph, &self.steps[start..]);
                    self.steps.truncate(start);
                }
                Leaf::Settled(node) => {
                    let sample = Sample::from(self.graph.values(node));
                    back_up(&mut self.graph, &self.steps[start..], Some(node), sample);
                    self.steps.truncate(start);
                }
            }
            if paths.len() == wanted {
                break;
            }
        }
        paths
    }

    fn expand(&mut self, machine: &mut Machine, paths: &[Range<usize>]) -> SearchResult {
        let mut steps = Vec::with_capacity(paths.len());
        for (parent, path) in self.parents.iter_mut().zip(paths) {
            let last = &self.steps[path.end - 1];
            parent.set_words(self.graph.words(last.node));
            steps.push(Step { state: parent, moves: self.graph.joint_move(last.node, &last.picks) });
        }
        if self.bans_lazily {
            self.leaves.make_leniently(machine, &steps)
        } else {
            self.leaves.make(machine, &steps)
        }
    }

    /// Plays out the leaves that are neither endings nor transpositions. Returns their places, in order.
    fn simulate(&mut self, machine: &mut Machine, random: &mut Random) -> SearchResult<ByLeaf<usize>> {
        let states = self.leaves.states();
        let turns = self.leaves.turns();
        let is_open =
            |&place: &usize| turns[place].ending.is_none() && self.graph.find(&states[place]).is_none();
        let open: ByLeaf<usize> = (0..states.len()).filter(is_open).collect();
        if !open.is_empty() {
            let starts: ByLeaf<_> = open.iter().map(|&place| &states[place]).collect();
            machine.playouts(&starts, 1, PLAYOUT_LIMIT, random, &mut self.scores)?;
        }
        Ok(open)
    }

    /// Adds the leaf at `place` to the graph if there is room, and backs its value up.
    /// `score_row` is its place among those played out.
    fn record(&mut self, place: usize, path: Range<usize>, score_row: Option<usize>, odds: Option<&Odds>) {
        let state = &self.leaves.states()[place];
        let turn = &self.leaves.turns()[place];
        let mut child = self.graph.find(state);
        let mut sample: Sample = if let Some(row) = score_row {
            let roles = self.graph.role_count();
            let sums = &self.scores.sums[row * roles..][..roles];
            sums.iter().map(|sum| (sum / self.scores.each as f64) as f32).collect()
        } else if let Some(known) = child {
            self.graph.values(known).into()
        } else {
            turn.goals.iter().map(|&goal| goal as f32).collect()
        };
        let mut guide = self.guide.as_mut().filter(|_| child.is_none() && turn.ending.is_none());
        if let Some(guide) = &mut guide {
            let mut judged = Sample::from_elem(0.0, self.graph.role_count());
            guide.judge(state, turn, &mut judged);
            judged.iter_mut().zip(&sample).for_each(|(judged, played)| *judged += (played - *judged) / 2.0);
            sample = judged;
        }
        self.policy.observe(&sample);

        let has_room = self.graph.bytes() < self.memory / 4 * 3;
        if child.is_none() && has_room {
            self.graph.odds.extend(odds.cloned());
            let new = self.graph.add(state, turn, &self.policy.is_chance);
            self.graph.values_mut(new).copy_from_slice(&sample);
            self.graph.nodes[new as usize].visits = 1;
            if let Some(guide) = guide {
                set_priors(&mut self.graph, new, turn, guide);
            }
            child = Some(new);
        }
        if let Some(child) = child {
            let last = &self.steps[path.end - 1];
            match self.graph.node(last.node).kind {
                Kind::Choice => self.graph.edges[last.picks[0]].child = child,
                Kind::Joint if has_room => self.graph.set_joint_child(last.node, &last.picks, child),
                Kind::Joint => {}
            }
        }
        back_up(&mut self.graph, &self.steps[path], child, sample);
    }
}

/// The guide has just judged the node's position.
fn set_priors(graph: &mut Graph, id: NodeId, turn: &Turn, guide: &mut Guide) {
    let mut first = graph.node(id).edges().start;
    for (role, moves) in turn.seats() {
        graph.edges[first..]
            .iter_mut()
            .zip(guide.priors(role, moves))
            .for_each(|(edge, prior)| edge.set_prior(prior));
        first += moves.len();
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
        self.policy.begin(&self.graph, self.root);
        let mut timer = RoundTimer::start(limits);
        while !self.graph.node(self.root).is_proved {
            let playouts = self
                .round(machine, random)
                .inspect_err(|_| revert_virtual_loss(&mut self.graph, &self.steps))?;
            if !timer.allows_more_after(playouts) {
                break;
            }
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.graph.nodes.len()
    }

    fn move_stats(&self, role: Role) -> Vec<MoveStats> {
        report::move_stats(&self.graph, self.root, role)
    }

    fn mixed_strategy(&self, role: Role) -> Option<Vec<(Move, f64)>> {
        mixing::mixed_strategy(&self.graph, self.root, role, &self.policy)
    }
}
