//! Backward induction over every reachable position, for games that are not simple duels.

use std::time::Instant;

use anygame_engine::{Goals, JointMove, Machine, State, Turn};

use super::{Unsolved, matrix};
use crate::children::Children;
use crate::directory::StateSet;

/// The most joint moves in a position that are worth starting on.
const MAX_JOINT_MOVES: usize = 100_000;
const UNDER_WAY: u32 = u32::MAX;

pub struct Induction {
    seen: StateSet,
    /// By state: the number of the best or likeliest joint move.
    best: Vec<u32>,
    /// By state and role.
    goals: Vec<f64>,
    deadline: Instant,
    memory: usize,
}

impl Induction {
    pub fn new(deadline: Instant, memory: usize) -> Self {
        Self { seen: StateSet::default(), best: Vec::new(), goals: Vec::new(), deadline, memory }
    }

    /// The step that best play takes from a state that has been solved.
    pub fn best_step(&self, state: &State, turn: &Turn) -> Option<JointMove> {
        self.seen.find(state.words()).map(|id| turn.joint(self.best[id as usize] as usize))
    }

    pub fn value(&mut self, machine: &mut Machine, state: &State, turn: &Turn) -> Result<Goals, Unsolved> {
        let roles = machine.game().roles().len();
        if turn.ending.is_some() {
            return Ok(turn.goals.clone());
        } else if let Some(id) = self.seen.find(state.words()) {
            let is_cycle = self.best[id as usize] == UNDER_WAY;
            return if is_cycle {
                Err(Unsolved::Repeats)
            } else {
                Ok(self.goals[id as usize * roles..][..roles].into())
            };
        } else if Instant::now() > self.deadline {
            return Err(Unsolved::OutOfTime);
        } else if turn.joint_count() > MAX_JOINT_MOVES
            || self.seen.bytes() + 12 * self.goals.len() > self.memory / 2
        {
            return Err(Unsolved::TooLarge);
        }
        let id = self.seen.add(state.words()) as usize;
        self.best.push(UNDER_WAY);
        self.goals.resize((id + 1) * roles, 0.0);

        let game = machine.game().clone();
        let choosers: Vec<_> = turn.choosers().map(|(role, moves)| (role, moves.len())).collect();
        let player = if let [(role, _)] = choosers[..] {
            Some(role).filter(|&role| !game.is_chance(role))
        } else {
            None
        };
        let mut children = Children::default();
        children.make(
            machine,
            &(0..turn.joint_count()).map(|joint| (state, turn.joint(joint))).collect::<Vec<_>>(),
        )?;
        let mut values = Vec::new();
        for (state, turn) in children.states().iter().zip(children.turns()) {
            let value = anygame_engine::deep(|| self.value(machine, state, turn))?;
            let is_ideal = player.is_some_and(|role| value[role.index()] >= game.goal_ceiling(role));
            values.push(value);
            if is_ideal {
                break;
            }
        }
        let odds = match (player, &choosers[..]) {
            (Some(role), _) => {
                // Of equal goals, a player takes that which leaves the others least.
                let merit = |joint: usize| (values[joint][role.index()], -values[joint].iter().sum::<f64>());
                let best = (0..values.len())
                    .reduce(|best, joint| if merit(joint) > merit(best) { joint } else { best });
                (0..values.len()).map(|joint| f64::from(Some(joint) == best)).collect()
            }
            (_, [] | [_]) => vec![1.0 / values.len() as f64; values.len()],
            (_, &[(first, rows), (second, _)]) => {
                let payoffs = |role: usize| -> Vec<Vec<f64>> {
                    (0..rows)
                        .map(|row| values[row..].iter().step_by(rows).map(|goals| goals[role]).collect())
                        .collect()
                };
                let sum = |goals: &Goals| goals[first.index()] + goals[second.index()];
                if game.is_chance(first)
                    || game.is_chance(second)
                    || values.iter().any(|goals| (sum(goals) - sum(&values[0])).abs() > 1e-6)
                {
                    return Err(Unsolved::NoSingleValue);
                }
                let [by_row, by_column] = matrix::strategies(&payoffs(first.index()));
                (0..values.len()).map(|joint| by_row[joint % rows] * by_column[joint / rows]).collect()
            }
            _ => return Err(Unsolved::NoSingleValue),
        };
        let value: Goals = (0..roles)
            .map(|role| values.iter().zip(&odds).map(|(goals, chance)| goals[role] * chance).sum())
            .collect();
        self.best[id] = (0..odds.len()).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0) as u32;
        self.goals[id * roles..][..roles].copy_from_slice(&value);
        Ok(value)
    }
}
