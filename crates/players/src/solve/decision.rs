//! Best play in one position, given the values of its successors.

use anygame_engine::{Game, Goals, Role, Turn};

use super::matrix;
use super::unsolved::Unsolved;
use crate::proof::{Proof, is_loss};

/// The most joint moves in a position that are worth starting on.
pub const MAX_JOINT_MOVES: usize = 100_000;

/// What best play leads to.
#[derive(Clone)]
pub struct Value {
    pub goals: Goals,
    /// To the ending, along the best or likeliest joint moves.
    pub steps: u16,
}

impl Value {
    pub fn of_ending(turn: &Turn) -> Self {
        Self { goals: turn.goals.clone(), steps: 0 }
    }

    /// The value one step earlier, where the step to here is certain.
    pub fn one_step_earlier(&self) -> Self {
        Self { goals: self.goals.clone(), steps: self.steps.saturating_add(1) }
    }
}

#[derive(Clone)]
pub struct Decision {
    pub value: Value,
    /// The number of the best or likeliest joint move.
    pub joint: u32,
}

/// Who has more than one move in a position.
#[derive(Clone, Copy)]
pub enum Choosers {
    Player(Role),
    /// Chance alone, or nobody.
    Chance,
    /// Two players at once. The first one's moves are the rows of a matrix game.
    Pair {
        first: Role,
        second: Role,
        rows: usize,
    },
    /// Any others, for whom no one value is right.
    Several,
}

impl Choosers {
    pub fn of(game: &Game, turn: &Turn) -> Self {
        let mut choosers = turn.choosers();
        match [choosers.next(), choosers.next(), choosers.next()] {
            [Some((role, _)), None, _] if !game.is_chance(role) => Self::Player(role),
            [_, None, _] => Self::Chance,
            [Some((first, moves)), Some((second, _)), None]
                if !game.is_chance(first) && !game.is_chance(second) =>
            {
                Self::Pair { first, second, rows: moves.len() }
            }
            _ => Self::Several,
        }
    }

    /// Whether a player who chooses alone gets its highest goal by this successor, and need try no other.
    pub fn is_ideal(self, game: &Game, value: &Value) -> bool {
        matches!(self, Self::Player(role) if value.goals[role.index()] >= game.goal_ceiling(role))
    }

    /// Weighs the successors' values, which are by joint move, by how likely each is under best play.
    pub fn decide(self, game: &Game, values: &[Value]) -> Result<Decision, Unsolved> {
        let odds = match self {
            Self::Player(role) => pure_strategy(game, role, values),
            Self::Chance => vec![1.0 / values.len() as f64; values.len()],
            Self::Pair { first, second, rows } => mixed_strategies(first, second, rows, values)?,
            Self::Several => return Err(Unsolved::NoSingleValue),
        };
        let mean =
            |role: usize| values.iter().zip(&odds).map(|(value, chance)| value.goals[role] * chance).sum();
        let goals = (0..game.roles().len()).map(mean).collect();
        let joint = (0..odds.len()).max_by(|&a, &b| odds[a].total_cmp(&odds[b])).unwrap_or(0);
        let steps = values[joint].steps.saturating_add(1);
        Ok(Decision { value: Value { goals, steps }, joint: joint as u32 })
    }
}

/// The odds of each joint move where one player chooses. Of equal goals, it takes that which leaves the
/// others least, and then the shortest win or the longest loss.
fn pure_strategy(game: &Game, role: Role, values: &[Value]) -> Vec<f64> {
    let ceiling = game.goal_ceiling(role);
    let merit = |joint: usize| {
        let Value { ref goals, steps } = values[joint];
        let goal = goals[role.index()];
        let highest = goals.iter().copied().fold(goal, f64::max);
        let proof = Proof { steps, is_loss: is_loss(goal, highest, ceiling) };
        (goal, -goals.iter().sum::<f64>(), proof.preference())
    };
    let best = (0..values.len()).reduce(|best, joint| if merit(joint) > merit(best) { joint } else { best });
    (0..values.len()).map(|joint| f64::from(Some(joint) == best)).collect()
}

/// The odds of each joint move where two choose at once, if that is a zero-sum matrix game.
fn mixed_strategies(first: Role, second: Role, rows: usize, values: &[Value]) -> Result<Vec<f64>, Unsolved> {
    let sum = |value: &Value| value.goals[first.index()] + value.goals[second.index()];
    if values.iter().any(|value| (sum(value) - sum(&values[0])).abs() > 1e-6) {
        return Err(Unsolved::NoSingleValue);
    }
    let row =
        |row: usize| values[row..].iter().step_by(rows).map(|value| value.goals[first.index()]).collect();
    let payoffs: Vec<Vec<f64>> = (0..rows).map(row).collect();
    let strategies = matrix::equilibrium(&payoffs);
    Ok((0..values.len())
        .map(|joint| strategies.rows[joint % rows] * strategies.columns[joint / rows])
        .collect())
}
