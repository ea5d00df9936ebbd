//! Backward induction over every reachable position, for games that are not sequential and zero-sum.

use std::time::Instant;

use anygame_engine::{Game, Goals, JointMove, Machine, Role, State, Turn};

use super::matrix;
use super::unsolved::Unsolved;
use crate::state_set::StateSet;
use crate::successors::Successors;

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
        // 1. An ending or a transposition needs no search.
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
        }

        // 2. Check the limits, and mark the state so that a cycle is noticed.
        if Instant::now() > self.deadline {
            return Err(Unsolved::OutOfTime);
        } else if turn.joint_count() > MAX_JOINT_MOVES
            || self.seen.bytes() + 12 * self.goals.len() > self.memory / 2
        {
            return Err(Unsolved::TooLarge);
        }
        let id = self.seen.add(state.words()) as usize;
        self.best.push(UNDER_WAY);
        self.goals.resize((id + 1) * roles, 0.0);

        // 3. Solve the successors. A player who chooses alone need not look beyond its highest goal.
        let game = machine.game().clone();
        let choosers: Vec<_> =
            turn.choosers().map(|(role, moves)| Chooser { role, move_count: moves.len() }).collect();
        let sole_player = match choosers[..] {
            [only] if !game.is_chance(only.role) => Some(only.role),
            _ => None,
        };
        let mut values = Vec::new();
        for (state, turn) in Successors::of(machine, state, turn)?.iter() {
            let value = anygame_engine::deep(|| self.value(machine, state, turn))?;
            let is_ideal = sole_player.is_some_and(|role| value[role.index()] >= game.goal_ceiling(role));
            values.push(value);
            if is_ideal {
                break;
            }
        }

        // 4. Weigh them by how likely each joint move is under best play.
        let odds = match (sole_player, &choosers[..]) {
            (Some(role), _) => pure_strategy(role, &values),
            (_, [] | [_]) => vec![1.0 / values.len() as f64; values.len()],
            (_, &[first, second]) => mixed_strategies(&game, first, second, &values)?,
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

/// A seat with more than one move.
#[derive(Clone, Copy)]
struct Chooser {
    role: Role,
    move_count: usize,
}

/// The odds of each joint move where one player chooses. Of equal goals, it takes that which leaves the
/// others least.
fn pure_strategy(role: Role, values: &[Goals]) -> Vec<f64> {
    let merit = |joint: usize| (values[joint][role.index()], -values[joint].iter().sum::<f64>());
    let best = (0..values.len()).reduce(|best, joint| if merit(joint) > merit(best) { joint } else { best });
    (0..values.len()).map(|joint| f64::from(Some(joint) == best)).collect()
}

/// The odds of each joint move where two choose at once, if that is a zero-sum matrix game.
fn mixed_strategies(
    game: &Game,
    first: Chooser,
    second: Chooser,
    values: &[Goals],
) -> Result<Vec<f64>, Unsolved> {
    let sum = |goals: &Goals| goals[first.role.index()] + goals[second.role.index()];
    let sum_varies = values.iter().any(|goals| (sum(goals) - sum(&values[0])).abs() > 1e-6);
    if game.is_chance(first.role) || game.is_chance(second.role) || sum_varies {
        return Err(Unsolved::NoSingleValue);
    }
    let rows = first.move_count;
    let row =
        |row: usize| values[row..].iter().step_by(rows).map(|goals| goals[first.role.index()]).collect();
    let payoffs: Vec<Vec<f64>> = (0..rows).map(row).collect();
    let strategies = matrix::equilibrium(&payoffs);
    Ok((0..values.len())
        .map(|joint| strategies.rows[joint % rows] * strategies.columns[joint / rows])
        .collect())
}
