//! What a player learns of a game during the start clock, from random play.
//!
//! The work and its seed are fixed, so a profile that the clock does not cut short depends only on the game.

use std::sync::OnceLock;

use anygame_engine::random::Random;
use anygame_engine::{Game, Machine, Scores, State, Turn};
use rand_core::SeedableRng;

use crate::choice::has_joint_choice;
use crate::limits::Limits;
use crate::search::{PLAYOUT_LIMIT, SearchResult, unless_interrupted};
use crate::shuffle::shuffle;
use crate::successors::{BATCH, Step, Successors};
use crate::value::{Example, ValueModel};

const MAX_EXAMPLES: usize = 40_000;
/// In gates run on all lanes: a few tenths of a second.
const MAX_GATE_WORK: f64 = 3e8;
/// Without lanes, in steps.
const MAX_STEP_WORK: u64 = 20_000;
const EPOCHS: usize = 3;
const EXAMPLES_BETWEEN_CHECKS: usize = 64;

pub struct GameProfile {
    pub game: Game,
    /// Whether the limits let it finish.
    pub is_complete: bool,
    /// Whether two players were seen to choose at once, or chance to choose.
    pub has_joint_choices: bool,
    /// The sum of the goals, if it was the same at every ending seen.
    pub constant_sum: Option<f64>,
    pub model: ValueModel,
    /// Of a random match, roughly.
    pub mean_length: f32,
    /// Once a [trial](crate::method_trial) has told.
    pub favours_alphabeta: OnceLock<bool>,
}

impl GameProfile {
    pub fn measure(machine: &mut Machine, limits: Limits<'_>) -> SearchResult<Self> {
        let game = machine.game().clone();
        let roles = game.roles().len();

        // 1. Sample positions, and label them by playouts.
        let mut samples = Samples::default();
        let first_half = limits.with_time_share(0.5);
        machine.set_deadline(Some(first_half.stop_at));
        let is_sampled = unless_interrupted(samples.gather(machine, first_half))?.is_some();
        machine.set_deadline(None);

        // 2. Fit the value function to them.
        let examples = samples.shuffled_examples(roles);
        let low = samples.mean_goals.iter().copied().reduce(f32::min).unwrap_or(0.0);
        let high = samples.mean_goals.iter().copied().reduce(f32::max).unwrap_or(100.0);
        let mut model = ValueModel::new(roles, low, high);
        let is_trained = train(&mut model, &game, &examples, limits);

        let sums = &samples.goal_sums;
        let match_count = (sums.len() + samples.walk_count / 2).max(1);
        Ok(Self {
            game,
            is_complete: is_sampled && is_trained,
            has_joint_choices: samples.has_joint_choices,
            constant_sum: sums.first().copied().filter(|first| sums.iter().all(|sum| sum == first)),
            model,
            favours_alphabeta: OnceLock::new(),
            mean_length: samples.states.len() as f32 / match_count as f32,
        })
    }

    /// Whether two players take turns, and what one gains the other loses.
    pub fn is_sequential_zero_sum(&self) -> bool {
        self.game.roles().len() == 2 && !self.has_joint_choices && self.constant_sum.is_some()
    }
}

/// Returns whether the limits let it finish.
fn train(model: &mut ValueModel, game: &Game, examples: &[Example<'_>], limits: Limits<'_>) -> bool {
    let mut squared_gradients = Vec::new();
    for batch in (0..EPOCHS).flat_map(|_| examples.chunks(EXAMPLES_BETWEEN_CHECKS)) {
        if limits.is_out_of_time() {
            return false;
        }
        model.fit(game, batch, &mut squared_gradients);
    }
    true
}

/// Where a random walk through the game has got to.
#[derive(Clone)]
struct Walk {
    state: State,
    turn: Turn,
}

impl Walk {
    fn random_step(&self, machine: &mut Machine, random: &mut Random) -> SearchResult<Step<'_>> {
        Ok(Step { state: &self.state, moves: machine.random_joint(&self.state, &self.turn, random)? })
    }
}

#[derive(Default)]
struct Samples {
    has_joint_choices: bool,
    /// One for each ending seen.
    goal_sums: Vec<f64>,
    walk_count: usize,
    states: Vec<State>,
    /// By state and role, over some playouts.
    mean_goals: Vec<f32>,
}

impl Samples {
    /// Walks many matches side by side, and plays out each position.
    fn gather(&mut self, machine: &mut Machine, limits: Limits<'_>) -> SearchResult {
        let game = machine.game().clone();
        let mut random = Random::seed_from_u64(0);
        let start = Walk { state: game.initial_state(), turn: machine.turn(&game.initial_state())? };
        let lanes = machine.lane_count();
        let max_work = match game.circuit_summary().filter(|_| lanes > 1) {
            Some(circuit) => (MAX_GATE_WORK * lanes as f64 / (circuit.size + 1000) as f64) as u64,
            None => MAX_STEP_WORK,
        };
        let mut walks = vec![start.clone(); BATCH.min(lanes)];
        self.walk_count = walks.len();
        let mut successors = Successors::default();
        let mut scores = Scores::default();
        let mut work = 0;
        while start.turn.ending.is_none() && self.states.len() < MAX_EXAMPLES && work < max_work {
            if limits.is_out_of_time() {
                return Err(machine.interrupted());
            }
            let steps = walks
                .iter()
                .map(|walk| walk.random_step(machine, &mut random))
                .collect::<SearchResult<Vec<_>>>()?;
            successors.make(machine, &steps)?;
            let starts: Vec<_> = successors.states().iter().collect();
            machine.playouts(&starts, 1, PLAYOUT_LIMIT, &mut random, &mut scores)?;
            work += scores.steps + (scores.each * walks.len()) as u64;
            self.states.extend_from_slice(successors.states());
            self.mean_goals.extend(scores.sums.iter().map(|sum| (sum / scores.each as f64) as f32));
            for (walk, (state, turn)) in walks.iter_mut().zip(successors.iter()) {
                self.has_joint_choices |= has_joint_choice(&game, &walk.turn);
                if turn.ending.is_some() {
                    self.goal_sums.push(turn.goals.iter().sum());
                    *walk = start.clone();
                } else {
                    *walk = Walk { state: state.clone(), turn: turn.clone() };
                }
            }
        }
        Ok(())
    }

    /// Shuffled, since neighbouring samples come from the same stage of play.
    fn shuffled_examples(&self, roles: usize) -> Vec<Example<'_>> {
        let labelled = self.states.iter().zip(self.mean_goals.chunks_exact(roles));
        let mut examples: Vec<_> = labelled.map(|(state, goals)| Example { state, goals }).collect();
        shuffle(&mut examples, &mut Random::seed_from_u64(0));
        examples
    }
}
