//! How much of a game is luck.
//!
//! Under random play, the variance of a role's goal is the sum of what each move does to its expected goal. Chance's
//! share of that sum is measured by drawing its move twice at a step, and comparing the two outcomes by playouts.

use std::time::Instant;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, MAX_STEPS, Machine, Role, Scores, State};
use anygame_referee::tally::Mean;
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;
use schemars::JsonSchema;
use serde::Serialize;

/// Fewer matches than this give no interval worth stating.
const MIN_MATCHES: usize = 30;
const MAX_MATCHES: usize = 200_000;

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Luck {
    /// From 0 to 1: chance's share of the variance of the goals, when all players move at random.
    pub share: f64,
    /// Its 95% interval.
    pub low: f64,
    pub high: f64,
    pub matches: usize,
}

/// `None` if the game has no chance, its goals never vary, or the time is too short.
pub fn measure(game: &Game, seed: u64, deadline: Instant) -> Result<Option<Luck>, Diagnostic> {
    let Some(chance) = game.chance() else { return Ok(None) };
    let mut gauge = Gauge {
        machine: game.machine(),
        random: Random::seed_from_u64(seed),
        chance,
        players: game.player_roles(),
    };
    gauge.machine.set_deadline(Some(deadline));
    let mut samples = Vec::new();
    while samples.len() < MAX_MATCHES && Instant::now() < deadline {
        match gauge.sample() {
            Err(error) if error.code == "interrupted" => break,
            sample => samples.push(sample?),
        }
    }
    let count = samples.len() as f64;
    let mean_goal = |seat: usize| samples.iter().map(|sample| sample.goals[seat]).sum::<f64>() / count;
    let means: Vec<_> = (0..gauge.players.len()).map(mean_goal).collect();
    let spread = |sample: &Sample| {
        sample.goals.iter().zip(&means).map(|(goal, mean)| (goal - mean).powi(2)).sum::<f64>()
    };
    let variance = samples.iter().map(spread).sum::<f64>() / count;
    if samples.len() < MIN_MATCHES || variance < 1e-9 {
        return Ok(None);
    }
    let share = samples.iter().map(|sample| sample.by_chance).sum::<f64>() / count / variance;
    // The delta method for a ratio of two means.
    let mut residual = Mean::default();
    samples.iter().for_each(|sample| residual.add((sample.by_chance - share * spread(sample)) / variance));
    let margin = residual.margin().unwrap_or(1.0);
    let [share, low, high] = [share, share - margin, share + margin].map(|share| share.clamp(0.0, 1.0));
    Ok(Some(Luck { share, low, high, matches: samples.len() }))
}

/// One random match.
struct Sample {
    /// By player.
    goals: Vec<f64>,
    /// An unbiased estimate of the variance that chance's moves add, over all players.
    by_chance: f64,
}

struct Gauge {
    machine: Machine,
    random: Random,
    chance: Role,
    players: Vec<Role>,
}

impl Gauge {
    fn sample(&mut self) -> Result<Sample, Diagnostic> {
        let mut state = self.machine.initial_state();
        let mut turn = self.machine.turn(&state)?;
        // One of chance's steps stands for all, since each costs a batch of playouts.
        let (mut lotteries, mut picked) = (0, None);
        for _ in 0..MAX_STEPS {
            if turn.ending.is_some() {
                break;
            }
            let mut moves = self.machine.random_joint(&state, &turn, &mut self.random)?;
            let next = self.machine.advance(&state, &moves)?;
            if let Some(seat) = turn.seat_of(self.chance).filter(|&seat| turn.seat(seat).1.len() > 1) {
                lotteries += 1;
                if below(&mut self.random, lotteries) == 0 {
                    let legal = turn.seat(seat).1;
                    moves[seat] = legal[self.machine.draw(&state, self.chance, legal, &mut self.random)?];
                    picked = Some([next.clone(), self.machine.advance(&state, &moves)?]);
                }
            }
            state = next;
            self.machine.inspect(&state, &mut turn)?;
        }
        let goals = self.machine.goals(&state)?;
        let variance = picked.map(|outcomes| self.variance_between(&outcomes)).transpose()?;
        Ok(Sample {
            goals: self.players.iter().map(|role| goals[role.index()]).collect(),
            by_chance: lotteries as f64 * variance.unwrap_or(0.0),
        })
    }

    /// The gap between two outcomes is measured twice, so that the playouts' own noise drops out of its square.
    fn variance_between(&mut self, [first, second]: &[State; 2]) -> Result<f64, Diagnostic> {
        let mut scores = Scores::default();
        self.machine.playouts(
            &[first, second, first, second],
            1,
            MAX_STEPS,
            &mut self.random,
            &mut scores,
        )?;
        let roles = scores.sums.len() / 4;
        let gap = |start: usize, role: &Role| {
            (scores.sums[start * roles + role.index()] - scores.sums[(start + 1) * roles + role.index()])
                / scores.each as f64
        };
        Ok(self.players.iter().map(|role| gap(0, role) * gap(2, role) / 2.0).sum())
    }
}
