//! What training needs to know of a game beforehand, from some seeded random matches.

use anygame_engine::random::Random;
use anygame_engine::{Game, Machine};
use rand_core::SeedableRng;

use crate::choice::{deciding_seats, has_joint_choice};
use crate::evaluator::GoalRange;
use crate::limits::Limits;
use crate::search::{PLAYOUT_LIMIT, SearchResult};

/// In gates. The matches' steps are as many as that pays for, within the bounds below.
const WORK: usize = 20_000_000;
const MIN_STEPS: usize = 1000;
const MAX_STEPS: usize = 20_000;
const USUAL_CEILING: f64 = 100.0;
const MIN_SLOPE: f64 = 1.0 / 16.0;

#[derive(Default)]
pub struct Survey {
    /// Whether any player was seen to have a choice.
    pub has_choices: bool,
    /// Whether chance was, or two players at once.
    has_joint_choices: bool,
    /// By match and role.
    goals: Vec<Vec<f64>>,
    /// The legal ones, over all the steps.
    moves: usize,
    steps: usize,
}

impl Survey {
    pub fn of(machine: &mut Machine, limits: Limits<'_>) -> SearchResult<Self> {
        let size = machine.game().circuit_summary().map_or(0, |circuit| circuit.size);
        let mut random = Random::seed_from_u64(0);
        let mut survey = Self::default();
        while survey.steps + survey.goals.len() < (WORK / (size + 1)).clamp(MIN_STEPS, MAX_STEPS) {
            if limits.is_out_of_time() {
                return Err(machine.interrupted());
            }
            survey.add_match(machine, &mut random)?;
        }
        Ok(survey)
    }

    fn add_match(&mut self, machine: &mut Machine, random: &mut Random) -> SearchResult {
        let mut state = machine.varied_initial_state();
        for _ in 0..PLAYOUT_LIMIT {
            let turn = machine.turn(&state)?;
            if turn.ending.is_some() {
                break;
            }
            self.has_choices |= !deciding_seats(machine.game(), &turn).is_empty();
            self.has_joint_choices |= has_joint_choice(machine.game(), &turn);
            self.moves += turn.seats().map(|(_, moves)| moves.len()).sum::<usize>();
            let moves = machine.random_joint(&state, &turn, random)?;
            state = machine.advance(&state, &moves)?;
            self.steps += 1;
        }
        self.goals.push(machine.goals(&state)?);
        Ok(())
    }

    pub fn mean_moves(&self) -> usize {
        self.moves / self.steps.max(1)
    }

    /// If two roles seem to take turns with opposed goals, the sum of those.
    fn duel_sum(&self) -> Option<f64> {
        let mut sums = self.goals.iter().map(|goals| goals.iter().sum::<f64>());
        let first = sums.next()?;
        (self.goals[0].len() == 2 && !self.has_joint_choices && sums.all(|sum| sum == first)).then_some(first)
    }

    pub fn is_duel(&self) -> bool {
        self.duel_sum().is_some()
    }

    /// In a duel, one role's highest goal leaves the other its lowest.
    pub fn goal_range(&self, game: &Game) -> GoalRange {
        let seen = || self.goals.iter().flatten().copied();
        let ceiling =
            game.player_roles().into_iter().map(|role| game.goal_ceiling(role)).fold(f64::MIN, f64::max);
        let high = seen().fold(if ceiling.is_finite() { ceiling } else { USUAL_CEILING }, f64::max);
        let low = self.duel_sum().map_or_else(|| seen().fold(0.0, f64::min), |sum| sum - high);
        let spare = if high as f32 > low as f32 { 0.0 } else { 1.0 + low.abs() };
        let (low, high) = (low - spare, high.max(low) + spare);
        let spread = (seen().fold(low, f64::max) - seen().fold(high, f64::min)) / (high - low);
        let slope = if spread > 0.0 { (spread * spread.sqrt()).clamp(MIN_SLOPE, 1.0) } else { 1.0 };
        GoalRange { low: low as f32, high: high as f32, slope: slope as f32 }
    }
}
