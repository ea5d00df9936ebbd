//! Many matches of one kind, and their statistics.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anygame_arena::tally::{Tally, wilson};
use anygame_arena::{Conditions, Match, MatchError, Penalty};
use anygame_engine::random::{Random, below};
use anygame_engine::{Ending, Game, JointMove, MAX_STEPS, Machine, State};
use anygame_players::{Player, PlayerSpec};
use rand_core::{RngCore, SeedableRng};
use schemars::JsonSchema;
use serde::Serialize;

use super::Contest;
use super::coverage::Samples;

const MAX_MATCHES: usize = 1_000_000;
/// A match that is still going this long after its series should have ended is broken off.
const GRACE: Duration = Duration::from_secs(10);

/// A mean or a percentage, and its 95% interval.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    fn percentage(hits: f64, count: usize) -> Self {
        let share = hits / count.max(1) as f64;
        let [low, high] = wilson(share, count.max(1) as f64);
        Self { mean: 100.0 * share, low: 100.0 * low, high: 100.0 * high }
    }

    /// One match says nothing of the spread, so its interval is all that a goal can be.
    fn goal(tally: &Tally) -> Self {
        let mean = if tally.mean_goal().is_nan() { 0.0 } else { tally.mean_goal() };
        tally.goal_margin().map_or(Self { mean, low: 0.0, high: 100.0 }, |margin| Self {
            mean,
            low: mean - margin,
            high: mean + margin,
        })
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SeatResult {
    pub role: String,
    pub goal: Estimate,
    /// The percentage of matches with a goal above every other role's; alone, with 100.
    pub wins: Estimate,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Series {
    pub matches: usize,
    pub seats: Vec<SeatResult>,
    /// The percentage of matches in which several roles share the highest goal.
    pub draws: Estimate,
    /// In steps.
    pub length: Estimate,
    /// How many matches had each length.
    pub lengths: BTreeMap<usize, usize>,
    /// The mean number of moves that a role chooses from, overall and at each step.
    pub branching: f64,
    pub branching_by_step: Vec<f64>,
    /// Matches that got stuck or never ended.
    pub faults: usize,
    /// The mean number of roles that have a choice in a step.
    #[serde(skip)]
    pub choosers: f64,
}

struct Gatherer {
    machine: Machine,
    seats: Vec<Tally>,
    draws: usize,
    faults: usize,
    lengths: BTreeMap<usize, usize>,
    /// By step: the moves on offer, and the roles that they were offered to.
    offers: Vec<(f64, f64)>,
}

impl Gatherer {
    fn new(game: &Game) -> Self {
        Self {
            machine: game.machine(),
            seats: vec![Tally::default(); game.player_roles().len()],
            draws: 0,
            faults: 0,
            lengths: BTreeMap::new(),
            offers: Vec::new(),
        }
    }

    /// Plays a match, whose steps `choose` gives.
    fn play(
        &mut self,
        game: &Game,
        samples: &mut Samples,
        mut choose: impl FnMut(usize, &anygame_engine::Turn) -> Option<JointMove>,
    ) -> Result<(), MatchError> {
        let (mut state, mut steps): (State, Vec<JointMove>) = (game.initial_state(), Vec::new());
        let mut turn = self.machine.turn(&state)?;
        while let Some(moves) =
            (turn.ending.is_none() && steps.len() < MAX_STEPS).then(|| choose(steps.len(), &turn)).flatten()
        {
            self.offers.resize(self.offers.len().max(steps.len() + 1), (0.0, 0.0));
            let width: usize = turn.choosers().map(|(_, moves)| moves.len()).sum();
            let offer = &mut self.offers[steps.len()];
            (offer.0, offer.1) =
                (offer.0 + width.max(1) as f64, offer.1 + turn.choosers().count().max(1) as f64);
            turn.seats().for_each(|(_, moves)| samples.legal.extend(moves));
            state = self.machine.advance(&state, &moves)?;
            self.machine.inspect(&state, &mut turn)?;
            steps.push(moves);
        }
        let all = self.machine.goals(&state)?;
        let goals: Vec<_> = game.player_roles().into_iter().map(|role| all[role.index()]).collect();
        let draws_before: usize = self.seats.iter().map(|tally| tally.draws).sum();
        for (seat, tally) in self.seats.iter_mut().enumerate() {
            tally.add_goal(
                goals[seat],
                (0..goals.len()).filter(|&other| other != seat).map(|other| goals[other]),
                0,
            );
        }
        self.draws += usize::from(self.seats.iter().map(|tally| tally.draws).sum::<usize>() > draws_before);
        self.faults += usize::from(turn.ending != Some(Ending::Terminal));
        *self.lengths.entry(steps.len()).or_default() += 1;
        samples.keep(steps);
        Ok(())
    }

    fn finish(self, game: &Game) -> Series {
        let (matches, mut length) = (self.lengths.values().sum(), Tally::default());
        self.lengths.iter().for_each(|(&steps, &count)| {
            (0..count).for_each(|_| length.add_goal(steps as f64, std::iter::empty(), 0))
        });
        let seat = |(role, tally): (_, &Tally)| SeatResult {
            role: game.role_name(role),
            goal: Estimate::goal(tally),
            wins: Estimate::percentage(tally.wins as f64, matches),
        };
        let (moves, choosers) =
            self.offers.iter().fold((0.0, 0.0), |sum, offer| (sum.0 + offer.0, sum.1 + offer.1));
        let length = Estimate::goal(&length);
        Series {
            matches,
            seats: game.player_roles().into_iter().zip(&self.seats).map(seat).collect(),
            draws: Estimate::percentage(self.draws as f64, matches),
            choosers: choosers / (length.mean * matches as f64).max(1.0),
            length,
            lengths: self.lengths,
            branching: moves / choosers.max(1.0),
            branching_by_step: self.offers.iter().map(|(moves, choosers)| moves / choosers).collect(),
            faults: self.faults,
        }
    }
}

/// Calls `play` with 0, 1, 2, …: once, and then until the deadline.
fn repeat(deadline: Instant, play: impl FnMut(usize) -> Result<(), MatchError>) -> Result<(), MatchError> {
    (0..MAX_MATCHES).take_while(|&number| number == 0 || Instant::now() < deadline).try_for_each(play)
}

pub fn random(
    game: &Game,
    deadline: Instant,
    seed: u64,
    samples: &mut Samples,
) -> Result<Series, MatchError> {
    let (mut gatherer, mut random) = (Gatherer::new(game), Random::seed_from_u64(seed));
    repeat(deadline, |_| {
        gatherer.play(game, samples, |step, turn| {
            (step % 16 != 15 || Instant::now() < deadline + GRACE)
                .then(|| turn.seats().map(|(_, moves)| moves[below(&mut random, moves.len())]).collect())
        })
    })?;
    Ok(gatherer.finish(game))
}

fn build(spec: &str) -> Result<Box<dyn Player>, MatchError> {
    Ok(spec.parse::<PlayerSpec>().map_err(MatchError::Refused)?.build())
}

fn referee(
    game: &Game,
    players: &mut [Box<dyn Player>],
    seed: u64,
    deadline: Instant,
) -> Result<Match, MatchError> {
    let (mut record, clock) = (Match::new(game)?, Duration::from_secs(10));
    let mut players: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
    let conditions = Conditions { start_clock: clock, play_clock: clock, seed, penalty: Penalty::Random };
    record.run_watched(&mut players, conditions, |_| Instant::now() < deadline + GRACE)?;
    Ok(record)
}

/// The same player in every seat.
pub fn among(
    game: &Game,
    spec: &str,
    deadline: Instant,
    seed: u64,
    samples: &mut Samples,
) -> Result<Series, MatchError> {
    let (mut gatherer, mut seeds) = (Gatherer::new(game), Random::seed_from_u64(seed));
    let mut players = game.player_roles().iter().map(|_| build(spec)).collect::<Result<Vec<_>, _>>()?;
    samples.make_room();
    repeat(deadline, |_| {
        let record = referee(game, &mut players, seeds.next_u64(), deadline)?;
        gatherer.play(game, samples, |step, _| {
            Some(record.steps().get(step)?.iter().map(|&(_, action)| action).collect())
        })
    })?;
    Ok(gatherer.finish(game))
}

/// The first player in each seat in turn, and the second in all the others.
pub fn contest(
    game: &Game,
    specs: [&str; 2],
    opponent: &str,
    deadline: Instant,
    seed: u64,
) -> Result<Contest, MatchError> {
    let (roles, mut tally, mut seeds) = (game.player_roles(), Tally::default(), Random::seed_from_u64(seed));
    let mut players =
        (0..roles.len()).map(|seat| build(specs[seat.min(1)])).collect::<Result<Vec<_>, _>>()?;
    repeat(deadline, |_| {
        for &role in &roles {
            tally.add(&referee(game, &mut players, seeds.next_u64(), deadline)?, role);
            players.rotate_right(1);
        }
        Ok(())
    })?;
    let matches = tally.wins + tally.draws + tally.losses;
    Ok(Contest {
        opponent: opponent.to_owned(),
        matches,
        match_points: Estimate::percentage(tally.share() * matches as f64, matches),
        goal: Estimate::goal(&tally),
    })
}
