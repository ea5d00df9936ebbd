//! Textbook UCT: one new node and one random playout at a time, and a new tree for each move.
//! It is the yardstick for the other players, so it must not be improved.

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, Goals, JointMove, Machine, Move, Odds, Role, State};
use rustc_hash::FxHashMap;

use crate::limits::{Limits, RoundTimer};
use crate::math::ln;
use crate::search::{MoveStats, PLAYOUT_LIMIT, Search, SearchResult};

/// UCB1's constant, for goals from 0 to 100.
const EXPLORATION: f64 = 100.0 * std::f64::consts::SQRT_2;

struct Arm {
    action: Move,
    visits: f64,
    total: f64,
}

/// The bandit of one role at a node.
struct Seat {
    role: Role,
    arms: Vec<Arm>,
}

/// An arm that a simulation took, by its places.
struct Pull {
    node: usize,
    seat: usize,
    arm: usize,
}

struct Node {
    state: State,
    visits: f64,
    /// Decoupled UCT: each seat picks on its own. Empty at an ending.
    seats: Vec<Seat>,
    goals: Goals,
    /// Those of chance, if it acts.
    odds: Option<Box<Odds>>,
}

#[derive(PartialEq, Eq, Hash)]
struct ChildKey {
    parent: usize,
    moves: JointMove,
}

pub struct Uct {
    nodes: Vec<Node>,
    children: FxHashMap<ChildKey, usize>,
    is_chance: Vec<bool>,
    memory: usize,
    bytes: usize,
}

impl Uct {
    pub fn new(game: &Game, memory: usize) -> Self {
        let is_chance = game.roles().map(|role| game.is_chance(role)).collect();
        Self { nodes: Vec::new(), children: FxHashMap::default(), is_chance, memory, bytes: 0 }
    }

    fn add(&mut self, machine: &mut Machine, state: State) -> SearchResult<usize> {
        let turn = machine.turn(&state)?;
        let arms =
            |moves: &[Move]| moves.iter().map(|&action| Arm { action, visits: 0.0, total: 0.0 }).collect();
        let seats: Vec<_> = turn.seats().map(|(role, moves)| Seat { role, arms: arms(moves) }).collect();
        self.bytes += 400
            + 8 * state.words().len()
            + seats.iter().map(|seat| size_of_val(&seat.arms[..])).sum::<usize>();
        let chance = turn.seats().find(|(role, _)| self.is_chance[role.index()]);
        let odds = chance.map(|(_, moves)| machine.odds(&state, moves).map(Box::new)).transpose()?;
        self.nodes.push(Node { state, visits: 0.0, seats, goals: turn.goals, odds });
        Ok(self.nodes.len() - 1)
    }

    /// UCB1, once every arm has been tried.
    fn pick(&self, node: &Node, Seat { role, arms }: &Seat, random: &mut Random) -> usize {
        let untried = arms.iter().filter(|arm| arm.visits == 0.0).count();
        if self.is_chance[role.index()] {
            return node.odds.as_ref().map_or(0, |odds| odds.draw(random));
        } else if untried > 0 {
            return (0..arms.len())
                .filter(|&at| arms[at].visits == 0.0)
                .nth(below(random, untried))
                .unwrap_or(0);
        }
        let log_visits = ln(node.visits);
        let bounds =
            arms.iter().map(|arm| arm.total / arm.visits + EXPLORATION * (log_visits / arm.visits).sqrt());
        bounds.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(at, _)| at)
    }

    fn simulate(&mut self, machine: &mut Machine, random: &mut Random) -> SearchResult {
        let mut path = Vec::new();
        let mut at = 0;
        let goals = loop {
            let node = &self.nodes[at];
            if node.seats.is_empty() {
                break node.goals.clone();
            }
            let mut moves = JointMove::new();
            for (place, seat) in node.seats.iter().enumerate() {
                let arm = self.pick(node, seat, random);
                path.push(Pull { node: at, seat: place, arm });
                moves.push(seat.arms[arm].action);
            }
            let key = ChildKey { parent: at, moves };
            let Some(&child) = self.children.get(&key) else {
                let state = machine.advance(&node.state, &key.moves)?;
                let (goals, _) = machine.playout(&state, PLAYOUT_LIMIT, random)?;
                if self.bytes < self.memory {
                    let child = self.add(machine, state)?;
                    self.children.insert(key, child);
                }
                break goals;
            };
            at = child;
        };
        for Pull { node, seat, arm } in path {
            let node = &mut self.nodes[node];
            let Seat { role, arms } = &mut node.seats[seat];
            node.visits += f64::from(seat == 0);
            arms[arm].visits += 1.0;
            arms[arm].total += goals[role.index()];
        }
        Ok(())
    }
}

impl Search for Uct {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        self.nodes.clear();
        self.children.clear();
        self.bytes = 0;
        self.add(machine, state.clone())?;
        let mut timer = RoundTimer::start(limits);
        self.simulate(machine, random)?;
        while timer.allows_more_after(1) {
            self.simulate(machine, random)?;
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn move_stats(&self, role: Role) -> Vec<MoveStats> {
        let seats = self.nodes.first().into_iter().flat_map(|root| &root.seats);
        let arms = seats.filter(|seat| seat.role == role).flat_map(|seat| &seat.arms);
        arms.map(|arm| MoveStats {
            action: arm.action,
            visits: arm.visits,
            value: arm.total / arm.visits,
            proof: None,
        })
        .collect()
    }
}
