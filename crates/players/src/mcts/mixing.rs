//! The mixed strategy for a root at which several players choose at once.
//!
//! Decoupled UCT's visits are no such strategy: exploring alone gives a dominated move a fair share of them.

use anygame_engine::{Move, Role};

use super::graph::{Edge, Graph, NodeId, Picks};
use super::report::move_stats;
use super::select::{MAX_MATRIX_SIZE, TreePolicy};
use crate::choice::among_the_best;

const ROUNDS: usize = 500;
/// A move that regret matching plays less often than this is only left over from its first rounds.
const MIN_PROBABILITY: f64 = 0.01;

pub fn mixed_strategy(
    graph: &Graph,
    root: NodeId,
    role: Role,
    policy: &TreePolicy,
) -> Option<Vec<(Move, f64)>> {
    let count = policy.simultaneous_moves(graph, root)?;
    let seats: Vec<&[Edge]> = graph.seats(graph.node(root)).collect();
    let is_chance = |seat: &[Edge]| policy.is_chance[usize::from(seat[0].role)];
    let own = seats.iter().position(|seat| usize::from(seat[0].role) == role.index())?;
    let Some(outcomes) = outcomes(graph, root, &seats, count) else {
        return Some(among_the_best(&move_stats(graph, root, role), policy.deviation(role.index()).into()));
    };
    let start = |seat: &&[Edge]| -> Vec<f64> {
        let odds = graph.odds.get(root as usize).filter(|_| is_chance(seat));
        (0..seat.len())
            .map(|place| odds.map_or(1.0 / seat.len() as f64, |odds| odds.probability(place)))
            .collect()
    };
    let mut game = MatrixGame { graph, outcomes, strategies: seats.iter().map(start).collect() };
    let mut regrets: Vec<_> = seats.iter().map(|seat| vec![0.0; seat.len()]).collect();
    let mut average = vec![0.0; seats[own].len()];
    for round in 1..=ROUNDS {
        for (seat, edges) in seats.iter().enumerate().filter(|(_, edges)| !is_chance(edges)) {
            game.match_regrets(seat, edges[0].role.into(), &mut regrets[seat]);
        }
        average
            .iter_mut()
            .zip(&game.strategies[own])
            .for_each(|(sum, share)| *sum += share * (round * round) as f64);
    }
    let total: f64 = average.iter().sum();
    let shares = seats[own].iter().zip(average).map(|(edge, sum)| (edge.action, sum / total));
    Some(shares.filter(|&(_, share)| share >= MIN_PROBABILITY).collect())
}

/// Each joint move, as a place for each seat, and where it leads. `None` if they are many, or not all known.
fn outcomes(graph: &Graph, root: NodeId, seats: &[&[Edge]], count: usize) -> Option<Vec<(Picks, NodeId)>> {
    let outcome = |mut joint: usize| {
        let mut first = graph.node(root).edges().start;
        let (mut places, mut picks) = (Picks::new(), Picks::new());
        for seat in seats {
            places.push(joint % seat.len());
            picks.push(first + joint % seat.len());
            joint /= seat.len();
            first += seat.len();
        }
        Some((places, graph.joint_child(root, &picks)?))
    };
    (count <= MAX_MATRIX_SIZE).then(|| (0..count).map(outcome).collect())?
}

/// The root as a game of one step, whose payoffs are the children's values.
struct MatrixGame<'a> {
    graph: &'a Graph,
    outcomes: Vec<(Picks, NodeId)>,
    /// By seat and move.
    strategies: Vec<Vec<f64>>,
}

impl MatrixGame<'_> {
    /// One step of regret matching+ for a seat.
    fn match_regrets(&mut self, seat: usize, role: usize, regrets: &mut [f64]) {
        let mut values = vec![0.0; regrets.len()];
        for (places, child) in &self.outcomes {
            let others = self.strategies.iter().zip(places).enumerate().filter(|&(other, _)| other != seat);
            let reach: f64 = others.map(|(_, (strategy, &place))| strategy[place]).product();
            values[places[seat]] += reach * f64::from(self.graph.values(*child)[role]);
        }
        let mean: f64 = values.iter().zip(&self.strategies[seat]).map(|(value, share)| value * share).sum();
        regrets
            .iter_mut()
            .zip(values)
            .for_each(|(regret, value)| *regret = (*regret + value - mean).max(0.0));
        let total: f64 = regrets.iter().sum();
        if total > 0.0 {
            self.strategies[seat]
                .iter_mut()
                .zip(regrets)
                .for_each(|(share, regret)| *share = *regret / total);
        }
    }
}
