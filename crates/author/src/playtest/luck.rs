//! How much of a game is luck.
//!
//! The variance of a role's goal is the sum of what each move does to its expected goal. Chance's share of that sum is
//! measured by drawing its move a second time at some step of a match, and playing on from both outcomes.

use std::time::{Duration, Instant};

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, JointMove, MAX_STEPS, Odds, Scores};
use anygame_players::Player;
use anygame_referee::driver::{self, Conditions, DiceSource};
use anygame_referee::tally::Mean;
use anygame_referee::{Ending, Match, MatchError, Penalty};
use rand_core::{RngCore, SeedableRng};
use schemars::JsonSchema;
use serde::Serialize;

use super::series::build;

/// Fewer matches than this give no interval worth stating, and nor does one wider than this.
const MIN_MATCHES: usize = 30;
const WIDEST: f64 = 0.5;
const MAX_MATCHES: usize = 200_000;
const SEARCHER: &str = "mcts:threads=1,memory=16,playouts=3000";
/// The searcher has a shorter limit of its own.
const CLOCK: Duration = Duration::from_secs(10);

/// Chance's share of the variance of the goals, from 0 to 1, and its 95% interval.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct LuckShare {
    pub share: f64,
    pub low: f64,
    pub high: f64,
    pub matches: usize,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Luck {
    /// When all players move at random.
    #[serde(flatten)]
    pub at_random: LuckShare,
    /// When all search a little, and so can use a good hand. Null if there was too little to go by.
    pub with_search: Option<LuckShare>,
}

/// `None` if the game has no chance, its goals never vary, or the time is too short.
pub fn measure(game: &Game, seed: u64, time: Duration) -> Result<Option<Luck>, MatchError> {
    if game.chance().is_none() {
        return Ok(None);
    }
    let gauge = |players, time| Gauge {
        game,
        players,
        random: Random::seed_from_u64(seed),
        deadline: Instant::now() + time,
    };
    let Some(at_random) = gauge(Vec::new(), time / 4).share()? else { return Ok(None) };
    let players = game.player_roles().iter().map(|_| build(SEARCHER)).collect::<Result<_, _>>()?;
    let with_search = gauge(players, time * 3 / 4).share()?.filter(|luck| luck.high - luck.low <= WIDEST);
    Ok(Some(Luck { at_random, with_search }))
}

/// One match.
struct Sample {
    /// By player.
    goals: Vec<f64>,
    /// An unbiased estimate of the variance that chance's moves add, over all players.
    by_chance: f64,
}

struct Gauge<'a> {
    game: &'a Game,
    /// Empty for random play.
    players: Vec<Box<dyn Player>>,
    random: Random,
    deadline: Instant,
}

impl Gauge<'_> {
    fn share(mut self) -> Result<Option<LuckShare>, MatchError> {
        let mut samples = Vec::new();
        while samples.len() < MAX_MATCHES && Instant::now() < self.deadline {
            match self.sample() {
                Err(MatchError::Rules(error)) if error.code == "interrupted" => break,
                sample => samples.extend(sample?),
            }
        }
        let count = samples.len() as f64;
        let mean_goal = |seat: usize| samples.iter().map(|sample| sample.goals[seat]).sum::<f64>() / count;
        let means: Vec<_> = (0..self.game.player_roles().len()).map(mean_goal).collect();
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
        samples
            .iter()
            .for_each(|sample| residual.add((sample.by_chance - share * spread(sample)) / variance));
        let margin = residual.margin().unwrap_or(1.0);
        let [share, low, high] = [share, share - margin, share + margin].map(|share| share.clamp(0.0, 1.0));
        Ok(Some(LuckShare { share, low, high, matches: samples.len() }))
    }

    /// `None` if the time ran out in it.
    fn sample(&mut self) -> Result<Option<Sample>, MatchError> {
        let Some(played) = self.play_on(&[])? else { return Ok(None) };
        let view = played.referee_view();
        let steps: Vec<JointMove> =
            view.steps_from(0).map(|step| step.iter().map(|record| record.action).collect()).collect();
        let mut machine = self.game.machine();
        let mut lotteries = Vec::new();
        for (step, state) in (0..steps.len()).filter_map(|step| Some((step, view.state_at(step)?))) {
            let turn = machine.turn(state)?;
            let other =
                |(seat, odds): (usize, Odds)| (step, seat, turn.seat(seat).1[odds.draw(&mut self.random)]);
            lotteries.extend(machine.lottery(state, &turn)?.map(other));
        }
        let goals = self.of_players(view.goals());
        if lotteries.is_empty() {
            return Ok(Some(Sample { goals, by_chance: 0.0 }));
        }
        // One of chance's steps stands for all.
        let (step, seat, other) = lotteries[below(&mut self.random, lotteries.len())];
        let mut lines = [0; 2].map(|_| steps[..=step].to_vec());
        lines[1][step][seat] = other;
        // The gap between the two is measured twice, so that the noise of playing on drops out of its square.
        let Some((first, second)) = self.gap(&lines)?.zip(self.gap(&lines)?) else { return Ok(None) };
        let variance: f64 = first.iter().zip(second).map(|(a, b)| a * b / 2.0).sum();
        Ok(Some(Sample { goals, by_chance: lotteries.len() as f64 * variance }))
    }

    /// By player, an estimate of how much more it gets after the first line than after the second.
    fn gap(&mut self, [first, second]: &[Vec<JointMove>; 2]) -> Result<Option<Vec<f64>>, MatchError> {
        let both = self.estimate(first)?.zip(self.estimate(second)?);
        Ok(both.map(|(first, second)| first.iter().zip(second).map(|(a, b)| a - b).collect()))
    }

    fn estimate(&mut self, line: &[JointMove]) -> Result<Option<Vec<f64>>, MatchError> {
        if !self.players.is_empty() {
            return Ok(self.play_on(line)?.map(|played| self.of_players(played.referee_view().goals())));
        }
        let (mut machine, mut scores) = (self.game.machine(), Scores::default());
        machine.set_deadline(Some(self.deadline));
        let state =
            line.iter().try_fold(self.game.initial_state(), |state, moves| machine.advance(&state, moves))?;
        machine.playouts(&[&state], 1, MAX_STEPS, &mut self.random, &mut scores)?;
        Ok(Some(self.of_players(&scores.sums).iter().map(|sum| sum / scores.each as f64).collect()))
    }

    fn play_on(&mut self, line: &[JointMove]) -> Result<Option<Match>, MatchError> {
        let mut game_match = Match::new(self.game)?;
        game_match.skip_running_goals();
        line.iter().try_for_each(|moves| game_match.play_step(moves))?;
        let is_in_time = || Instant::now() < self.deadline;
        if self.players.is_empty() {
            while !game_match.referee_view().is_over() && is_in_time() {
                game_match.play_step(&game_match.referee_view().random_joint(&mut self.random)?)?;
            }
        } else {
            let seed = self.random.next_u64();
            let conditions = Conditions {
                start_clock: CLOCK,
                play_clock: CLOCK,
                seed,
                penalty: Penalty::Random,
                dice: DiceSource::Seed,
            };
            let mut players: Vec<_> =
                self.players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
            driver::run(&mut game_match, &mut players, conditions, |_| is_in_time())?;
        }
        let is_finished = game_match.referee_view().end().is_some_and(|end| end.ending != Ending::Abort);
        Ok(is_finished.then_some(game_match))
    }

    fn of_players(&self, goals: &[f64]) -> Vec<f64> {
        self.game.player_roles().iter().map(|role| goals[role.index()]).collect()
    }
}
