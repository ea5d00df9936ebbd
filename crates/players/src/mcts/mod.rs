//! Monte Carlo tree search that feeds the lanes.
//!
//! A round picks a batch of new positions, makes and inspects them together, and shares the 512
//! playout lanes among them. Each role maximises its own goal.

mod backup;
mod graph;

mod report;
mod select;

use std::ops::Range;
use std::time::Instant;

use anygame_engine::random::Random;
use anygame_engine::{Game, JointMove, Machine, Role, Scores, State, Turn};
use anygame_rules::Diagnostic;
use smallvec::SmallVec;

use backup::Spread;
use graph::{Graph, Kind, NO_NODE, NodeId};
use select::{Arrival, Picks};

use crate::allowance::{Allowance, Pace};
use crate::children::Children;
use crate::search::{Opinion, PLAYOUT_LIMIT, Search, discard};

/// The share of a move's time that carrying the graph over from the last move may take.
const CARRY_SHARE: f64 = 0.2;

type Sample = SmallVec<[f32; 4]>;

pub struct Mcts {
    graph: Graph,
    root: NodeId,
    memory: usize,
    /// The most new positions in a round.
    batch_size: usize,
    /// Whether half of the search is spread evenly over the root's moves, so that each gets a fair value.
    pub is_even_handed: bool,
    is_chance: Vec<bool>,
    ceilings: Vec<f32>,
    spreads: Vec<Spread>,
    descent: u32,
    /// The steps of this round's descents, end to end.
    steps: Vec<(NodeId, Picks)>,
    /// Scratch space for a batch.
    parents: Vec<State>,
    children: Children,

    scores: Scores,
}

impl Mcts {
    pub fn new(game: &Game, memory: usize) -> Self {
        let batch_size = match game.circuit_summary() {
            // The dearer a playout is beside the work on the graph, the fewer each leaf gets.
            Some(circuit) if !circuit.leaves_goals => (circuit.size / 32).next_power_of_two().clamp(16, 64),
            _ => 1,
        };
        Self {
            graph: Graph::new(game.roles().len()),
            root: NO_NODE,
            memory,
            batch_size,
            is_chance: game.roles().map(|role| game.is_chance(role)).collect(),
            ceilings: game.roles().map(|role| game.goal_ceiling(role) as f32).collect(),
            spreads: vec![Spread::default(); game.roles().len()],
            is_even_handed: false,
            descent: 0,
            steps: Vec::new(),
            parents: vec![State::default(); batch_size],
            children: Children::default(),
            scores: Scores::default(),
        }
    }
}

impl Search for Mcts {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        allowance: Allowance,
        random: &mut Random,
    ) -> Result<(), Diagnostic> {
        self.move_root(machine, state, allowance)?;
        let mut pace = Pace::new(allowance);
        while !self.graph.node(self.root).is_proved {
            let playouts = self.round(machine, random).inspect_err(|_| self.retract(0))?;
            if !pace.allows_more_after(playouts) {
                break;
            }
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.graph.nodes.len()
    }

    fn opinions(&self, role: Role) -> Vec<Opinion> {
        self.root_edges()
            .iter()
            .filter(|edge| usize::from(edge.role) == role.index())
            .map(Opinion::from)
            .collect()
    }

    fn is_simultaneous(&self) -> bool {
        let seats = self.root_edges().chunk_by(|a, b| a.role == b.role);
        seats.filter(|seat| seat.len() > 1 && !self.is_chance[usize::from(seat[0].role)]).count() > 1
    }
}

impl Mcts {
    /// Keeps what is known below `state`. The rest is dropped only once memory is half used.
    fn move_root(
        &mut self,
        machine: &mut Machine,
        state: &State,
        allowance: Allowance,
    ) -> Result<(), Diagnostic> {
        self.root = NO_NODE;
        if self.graph.bytes() > self.memory / 2 {
            let now = Instant::now();
            let stop_at = now + allowance.stop_at.saturating_duration_since(now).mul_f64(CARRY_SHARE);
            let may_grow = |kept: &Graph| {
                kept.bytes() < self.memory / 8
                    && (!kept.nodes.len().is_multiple_of(256) || Instant::now() < stop_at)
            };
            let empty = Graph::new(self.ceilings.len());
            let kept = self.graph.find(state).map_or(empty, |root| self.graph.around(root, may_grow));
            discard(std::mem::replace(&mut self.graph, kept));
        }
        self.root = match self.graph.find(state) {
            Some(known) => known,
            None => self.add(state, &machine.turn(state)?),
        };
        Ok(())
    }

    fn add(&mut self, state: &State, turn: &Turn) -> NodeId {
        self.graph.add(state, turn, |role| self.is_chance[role.index()])
    }

    /// Returns the number of playouts that the round counts as.
    fn round(&mut self, machine: &mut Machine, random: &mut Random) -> Result<usize, Diagnostic> {
        // 1. Select. While the root is little known, small batches waste less.
        self.steps.clear();
        let wanted = self
            .batch_size
            .min(self.graph.node(self.root).choices().len() + self.graph.node(self.root).visits as usize / 4);
        let mut leaves: SmallVec<[Range<usize>; 64]> = SmallVec::new();
        for _ in 0..2 * wanted {
            let start = self.steps.len();
            match self.descend(random) {
                Arrival::Frontier => leaves.push(start..self.steps.len()),
                Arrival::Collision => self.retract(start),
                Arrival::Settled(node) => {
                    self.back_up(start..self.steps.len(), Some(node), &Sample::from(self.graph.values(node)));
                    self.steps.truncate(start);
                }
            }
            if leaves.len() == wanted {
                break;
            }
        }

        // 2. Make the new positions, and find their moves.
        let mut children = std::mem::take(&mut self.children);
        let outcome = self.evaluate(&leaves, &mut children, machine, random);
        self.children = children;
        Ok(outcome?.max(wanted))
    }

    fn evaluate(
        &mut self,
        leaves: &[Range<usize>],
        children: &mut Children,
        machine: &mut Machine,
        random: &mut Random,
    ) -> Result<usize, Diagnostic> {
        for (parent, steps) in self.parents.iter_mut().zip(leaves) {
            parent.set_words(self.graph.words(self.steps[steps.end - 1].0));
        }
        let last_steps = leaves.iter().map(|steps| &self.steps[steps.end - 1]);
        let moves = last_steps.map(|(id, picks)| self.moves_of(*id, picks));
        children.make(machine, &self.parents.iter().zip(moves).collect::<Vec<_>>())?;
        let (states, turns) = (children.states(), children.turns());

        // 3. Play out those that are neither endings nor known by another move order.
        let is_open =
            |&place: &usize| turns[place].ending.is_none() && self.graph.find(&states[place]).is_none();
        let open: SmallVec<[usize; 64]> = (0..leaves.len()).filter(is_open).collect();
        if !open.is_empty() {
            let starts: SmallVec<[_; 64]> = open.iter().map(|&place| &states[place]).collect();
            machine.playouts(&starts, 1, PLAYOUT_LIMIT, random, &mut self.scores)?;
        }

        // 4. Add them to the graph while there is room, and back their values up.
        let roles = self.ceilings.len();
        for (place, steps) in leaves.iter().enumerate() {
            let mut child = self.graph.find(&states[place]);
            let sample: Sample = match (open.binary_search(&place), child) {
                (Ok(at), _) => self.scores.sums[at * roles..][..roles]
                    .iter()
                    .map(|sum| (sum / self.scores.each as f64) as f32)
                    .collect(),
                (_, Some(known)) => self.graph.values(known).into(),
                _ => turns[place].goals.iter().map(|&goal| goal as f32).collect(),
            };
            self.spreads.iter_mut().zip(&sample).for_each(|(spread, &value)| spread.add(value));
            let has_room = self.graph.bytes() < self.memory / 4 * 3;
            if child.is_none() && has_room {
                let new = self.add(&states[place], &turns[place]);
                self.graph.values_mut(new).copy_from_slice(&sample);
                self.graph.nodes[new as usize].visits = 1.0;

                child = Some(new);
            }
            let (parent, picks) = &self.steps[steps.end - 1];
            match (child, self.graph.node(*parent).kind) {
                (Some(child), Kind::Choice) => self.graph.edges[picks[0]].child = child,
                (Some(child), Kind::Joint) if has_room => self.graph.set_joint_child(*parent, picks, child),
                _ => {}
            }
            self.back_up(steps.clone(), child, &sample);
        }
        Ok(open.len() * self.scores.each)
    }

    /// The move of every seat at a step; those without a pick are forced.
    fn moves_of(&self, id: NodeId, picks: &[usize]) -> JointMove {
        let (node, edges) = (self.graph.node(id), &self.graph.edges);
        if node.kind == Kind::Joint {
            return picks.iter().map(|&pick| edges[pick].action).collect();
        }
        let forced_before = node.edges().start..node.choices().start;
        forced_before
            .chain([picks[0]])
            .chain(node.choices().end..node.edges().end)
            .map(|edge| edges[edge].action)
            .collect()
    }
}
