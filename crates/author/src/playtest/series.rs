//! Many matches of one kind, and their statistics.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anygame_engine::random::Random;
use anygame_engine::{Game, Role, Turn};
use anygame_players::{Player, PlayerSpec};
use anygame_referee::driver::{self, Conditions, DiceSource};
use anygame_referee::tally::{Mean, Tally, wilson};
use anygame_referee::{Ending, Match, MatchError, OpenView, Outcome, Penalty, salted};
use rand_core::{RngCore, SeedableRng};
use schemars::JsonSchema;
use serde::Serialize;

use super::Contest;
use super::coverage::Samples;

const MAX_MATCHES: usize = 1_000_000;
/// The players have shorter times of their own.
const CLOCK: Duration = Duration::from_secs(10);

/// The time that a series has.
#[derive(Clone, Copy)]
pub struct Period {
    /// No match but the first begins after this.
    last_start: Instant,
    /// A match that is still going is broken off. It has no result, so it is not counted.
    cutoff: Instant,
}

impl Period {
    pub fn from_now(length: Duration) -> Self {
        let last_start = Instant::now() + length;
        Self { last_start, cutoff: last_start + length / 2 }
    }

    fn is_over(self) -> bool {
        Instant::now() >= self.cutoff
    }

    /// Calls `play` once, and then for as long as matches may begin.
    fn repeat(self, mut play: impl FnMut() -> Result<(), MatchError>) -> Result<(), MatchError> {
        (0..MAX_MATCHES)
            .take_while(|&number| number == 0 || Instant::now() < self.last_start)
            .try_for_each(|_| play())
    }
}

/// A mean or a percentage, and its 95% interval.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub(super) fn percentage(hits: f64, count: usize) -> Self {
        if count == 0 {
            return Self { mean: 0.0, low: 0.0, high: 100.0 };
        }
        let share = hits / count as f64;
        let [low, high] = wilson(share, count as f64);
        Self { mean: 100.0 * share, low: 100.0 * low, high: 100.0 * high }
    }

    /// One match says nothing of the spread, so its interval is all that a goal can be.
    fn mean(of: Mean) -> Self {
        let mean = if of.value().is_nan() { 0.0 } else { of.value() };
        of.margin().map_or(Self { mean, low: 0.0, high: 100.0 }, |margin| Self {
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
    /// The step that the last match had reached, if time ran out in it.
    #[serde(skip)]
    pub broken_off_at: Option<usize>,
}

/// What the roles had to choose from at some step, over all matches.
#[derive(Clone, Copy, Default)]
struct Choices {
    moves: f64,
    choosers: f64,
}

/// The statistics of a series so far.
struct Statistics {
    chance: Option<Role>,
    seats: Vec<Tally>,
    draws: usize,
    faults: usize,
    length: Mean,
    lengths: BTreeMap<usize, usize>,
    by_step: Vec<Choices>,
    steps: usize,
    broken_off_at: Option<usize>,
}

impl Statistics {
    fn new(game: &Game) -> Self {
        Self {
            seats: vec![Tally::default(); game.player_roles().len()],
            chance: game.chance(),
            draws: 0,
            faults: 0,
            length: Mean::default(),
            lengths: BTreeMap::new(),
            by_step: Vec::new(),
            steps: 0,
            broken_off_at: None,
        }
    }

    /// Counts the choices in a step.
    fn add_step(&mut self, step: usize, turn: &Turn, samples: &mut Samples) {
        self.steps += 1;
        self.by_step.resize(self.by_step.len().max(step + 1), Choices::default());
        let choices = &mut self.by_step[step];
        let choosers = turn.choosers().filter(|&(role, _)| Some(role) != self.chance);
        choices.moves += choosers.clone().map(|(_, moves)| moves.len()).sum::<usize>().max(1) as f64;
        choices.choosers += choosers.count().max(1) as f64;
        turn.seats().for_each(|(_, moves)| samples.legal.extend(moves));
    }

    fn add_match(&mut self, view: OpenView<'_>, samples: &mut Samples) {
        if is_broken_off(view) {
            self.broken_off_at = Some(view.step());
            return;
        }
        let mut is_draw = false;
        for (role, tally) in view.game().player_roles().into_iter().zip(&mut self.seats) {
            is_draw |= tally.add(view, role) == Outcome::Draw;
        }
        self.draws += usize::from(is_draw);
        self.faults += usize::from(view.end().is_none_or(|end| end.ending != Ending::Rules));
        self.length.add(view.step() as f64);
        *self.lengths.entry(view.step()).or_default() += 1;
        samples.keep(view.steps_from(0).map(|step| step.iter().map(|record| record.action).collect()));
    }

    fn finish(self, game: &Game) -> Series {
        let matches = self.lengths.values().sum();
        let seat = |(role, tally): (_, &Tally)| SeatResult {
            role: game.role_name(role),
            goal: Estimate::mean(tally.goal),
            wins: Estimate::percentage(tally.wins as f64, matches),
        };
        let moves: f64 = self.by_step.iter().map(|choices| choices.moves).sum();
        let choosers: f64 = self.by_step.iter().map(|choices| choices.choosers).sum();
        Series {
            matches,
            seats: game.player_roles().into_iter().zip(&self.seats).map(seat).collect(),
            draws: Estimate::percentage(self.draws as f64, matches),
            choosers: choosers / self.steps.max(1) as f64,
            length: Estimate::mean(self.length),
            lengths: self.lengths,
            branching: moves / choosers.max(1.0),
            branching_by_step: self.by_step.iter().map(|choices| choices.moves / choices.choosers).collect(),
            faults: self.faults,
            broken_off_at: self.broken_off_at,
        }
    }
}

fn is_broken_off(view: OpenView<'_>) -> bool {
    view.end().is_none_or(|end| end.ending == Ending::Abort)
}

pub fn random(game: &Game, period: Period, seed: u64, samples: &mut Samples) -> Result<Series, MatchError> {
    let mut statistics = Statistics::new(game);
    let mut random = Random::seed_from_u64(seed);
    let mut game_match = Match::new(game)?;
    game_match.skip_running_goals();
    period.repeat(|| {
        if game.random_call().is_some() {
            game_match = Match::new(&salted(game, random.next_u64(), None))?;
        } else {
            game_match.restart()?;
        }
        loop {
            let view = game_match.referee_view();
            if view.is_over() || (view.step() > 0 && period.is_over()) {
                break;
            }
            statistics.add_step(view.step(), view.turn(), samples);
            let moves = view.random_joint(&mut random)?;
            game_match.play_step(&moves)?;
        }
        statistics.add_match(game_match.referee_view(), samples);
        Ok(())
    })?;
    Ok(statistics.finish(game))
}

pub fn build(spec: &str) -> Result<Box<dyn Player>, MatchError> {
    Ok(spec
        .parse::<PlayerSpec>()
        .map_err(|error| MatchError::Refused(error.to_string()))?
        .without_learning()
        .build())
}

fn referee(
    game: &Game,
    players: &mut [Box<dyn Player>],
    seed: u64,
    period: Period,
) -> Result<Match, MatchError> {
    let mut players: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
    let conditions = Conditions {
        start_clock: CLOCK.min(period.cutoff.saturating_duration_since(Instant::now())),
        play_clock: CLOCK,
        seed,
        penalty: Penalty::Random,
        dice: DiceSource::Seed,
    };
    let mut game_match = conditions.new_match(game)?;
    driver::run(&mut game_match, &mut players, conditions, |_| !period.is_over())?;
    Ok(game_match)
}

/// The same player in every seat.
pub fn among(
    game: &Game,
    spec: &str,
    period: Period,
    seed: u64,
    samples: &mut Samples,
) -> Result<Series, MatchError> {
    let mut statistics = Statistics::new(game);
    let mut seeds = Random::seed_from_u64(seed);
    let mut players = game.player_roles().iter().map(|_| build(spec)).collect::<Result<Vec<_>, _>>()?;
    samples.make_room();
    period.repeat(|| {
        let played = referee(game, &mut players, seeds.next_u64(), period)?;
        let view = played.referee_view();
        for (step, state) in (0..view.step()).filter_map(|step| Some((step, view.state_at(step)?))) {
            statistics.add_step(step, &view.scored_turn(state)?, samples);
        }
        statistics.add_match(played.referee_view(), samples);
        Ok(())
    })?;
    Ok(statistics.finish(game))
}

/// The first player in each seat in turn, and the second in all the others.
pub fn contest(
    game: &Game,
    specs: [&str; 2],
    opponent: &str,
    period: Period,
    seed: u64,
) -> Result<Contest, MatchError> {
    let roles = game.player_roles();
    let mut tally = Tally::default();
    let mut all_seats = Tally::default();
    let mut seeds = Random::seed_from_u64(seed);
    let mut players =
        (0..roles.len()).map(|seat| build(specs[seat.min(1)])).collect::<Result<Vec<_>, _>>()?;
    period.repeat(|| {
        let mut round = Vec::new();
        for _ in &roles {
            let played = referee(game, &mut players, seeds.next_u64(), period)?;
            // A part of a round would favour some seats, so none of it counts.
            if is_broken_off(played.referee_view()) {
                return Ok(());
            }
            round.push(played);
            players.rotate_right(1);
        }
        for (played, &own) in round.iter().zip(&roles) {
            let view = played.referee_view();
            tally.add(view, own);
            roles.iter().for_each(|&role| _ = all_seats.add(view, role));
        }
        Ok(())
    })?;
    let matches = tally.matches();
    Ok(Contest {
        opponent: opponent.to_owned(),
        matches,
        match_points: Estimate::percentage(tally.share() * matches as f64, matches),
        goal: Estimate::mean(tally.goal),
        par: if matches == 0 { 50.0 } else { 100.0 * all_seats.share() },
    })
}
