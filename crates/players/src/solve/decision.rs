//! Best play in one position, given the values of its successors.

use anygame_engine::{Game, Goals, Role, Turn};

use super::matrix;
use super::unsolved::Unsolved;
use crate::lottery::Lottery;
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

/// Which players have more than one move in a position.
#[derive(Clone, Copy)]
pub enum Choosers {
    Player(Role),
    Nobody,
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
        let mut choosers = turn.choosers().filter(|&(role, _)| !game.is_chance(role));
        match [choosers.next(), choosers.next(), choosers.next()] {
            [None, ..] => Self::Nobody,
            [Some((role, _)), None, _] => Self::Player(role),
            [Some((first, moves)), Some((second, _)), None] => {
                Self::Pair { first, second, rows: moves.len() }
            }
            _ => Self::Several,
        }
    }

    /// Whether a player who chooses alone gets its highest goal by this successor, and need try no other.
    pub fn is_ideal(self, game: &Game, lottery: &Lottery, value: &Value) -> bool {
        lottery.is_sure()
            && matches!(self, Self::Player(role) if value.goals[role.index()] >= game.goal_ceiling(role))
    }

    /// Weighs the successors' values, which are by joint move, by how likely each is under best play.
    pub fn decide(self, game: &Game, lottery: &Lottery, values: &[Value]) -> Result<Decision, Unsolved> {
        if lottery.is_sure() {
            return self.choose(game, values);
        }
        // The players choose without knowing chance's move.
        let likeliest = lottery.likeliest();
        let expected = |choice: usize| {
            let mean = |role: usize| {
                let part = |outcome| {
                    lottery.odds.probability(outcome) * values[lottery.joint(choice, outcome)].goals[role]
                };
                (0..lottery.odds.count()).map(part).sum()
            };
            Value {
                goals: (0..game.roles().len()).map(mean).collect(),
                steps: values[lottery.joint(choice, likeliest)].steps,
            }
        };
        let expected: Vec<_> = (0..values.len() / lottery.odds.count()).map(expected).collect();
        let Decision { value, joint } = self.choose(game, &expected)?;
        Ok(Decision { value, joint: lottery.joint(joint as usize, likeliest) as u32 })
    }

    /// The same, with values by the players' joint move.
    fn choose(self, game: &Game, values: &[Value]) -> Result<Decision, Unsolved> {
        let odds = match self {
            Self::Player(role) => pure_strategy(game, role, values),
            Self::Nobody => vec![1.0],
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
