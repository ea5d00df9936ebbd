//! What a player learns of a game during the start clock, from random play.
//!
//! The work and its seed are fixed, so a study that the clock does not cut short depends only on the game.

use std::time::Instant;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, JointMove, Machine, Scores, State, Turn};
use rand_core::SeedableRng;

use crate::children::{BATCH, Children};
use crate::search::{Answer, PLAYOUT_LIMIT, unless_interrupted};
use crate::value::ValueModel;

const MAX_EXAMPLES: usize = 40_000;
/// In gates run on all lanes: a few tenths of a second.
const MAX_GATE_WORK: f64 = 3e8;
/// Without lanes, in steps.
const MAX_STEP_WORK: u64 = 20_000;
const EPOCHS: usize = 3;
/// One example in this many is held out, to judge the model.
const HELD_OUT: usize = 8;
/// Where alpha-beta began to beat the tree search, over 18 games: in steps, and in gates times the fit.
const LONG_PLAYOUT: f32 = 120.0;
const DEAR_PLAYOUT: f32 = 2.3e5;
const INTERPRETED_STEP_COST: f32 = 2e4;

pub struct Study {
    pub game: Game,
    /// Whether the clock let it finish.
    pub is_whole: bool,
    /// Whether two players were seen to choose at once, or chance to choose.
    pub has_joint_choices: bool,
    /// The sum of the goals, if it was the same at every ending seen.
    pub constant_sum: Option<f64>,
    pub model: ValueModel,
    /// The share of the variance in the results of playouts that the model explains.
    fit: f32,
    /// Of a random match, roughly.
    mean_length: f32,
}

#[derive(Default)]
struct Observations {
    has_joint_choices: bool,
    sums: Vec<f64>,
    walker_count: usize,
    states: Vec<State>,
    /// By state and role, the mean goal of some playouts.
    means: Vec<f32>,
    extremes: Option<(f32, f32)>,
}

impl Study {
    pub fn new(machine: &mut Machine, deadline: Instant) -> Answer<Self> {
        let (game, began) = (machine.game().clone(), Instant::now());
        let roles = game.roles().len();
        let mut seen = Observations::default();
        let halfway = began + deadline.saturating_duration_since(began) / 2;
        machine.set_deadline(Some(halfway));
        let mut is_whole = unless_interrupted(seen.gather(machine, halfway))? == Some(true);
        machine.set_deadline(None);

        let (low, high) = seen.extremes.unwrap_or((0.0, 100.0));
        let (mut model, mut squares) = (ValueModel::new(roles, low, high), Vec::new());
        let mut examples: Vec<_> = seen.states.iter().zip(seen.means.chunks_exact(roles)).collect();
        let mut random = Random::seed_from_u64(0);
        (1..examples.len()).for_each(|place| examples.swap(place, below(&mut random, place + 1)));
        let (tests, lessons) = examples.split_at(examples.len() / HELD_OUT);
        for lessons in std::iter::repeat_n(lessons, EPOCHS).flat_map(|all| all.chunks(64)) {
            is_whole &= Instant::now() < deadline;
            if Instant::now() < deadline {
                model.fit(&game, lessons.iter().copied(), &mut squares);
            }
        }
        let tests = if Instant::now() < deadline { tests } else { &[] };
        let mean = tests.iter().map(|(_, goals)| goals[0]).sum::<f32>() / tests.len() as f32;
        let variance: f32 = tests.iter().map(|(_, goals)| (goals[0] - mean).powi(2)).sum();
        let error: f32 =
            tests.iter().map(|(state, goals)| (goals[0] - model.value(&game, state, 0)).powi(2)).sum();
        Ok(Self {
            is_whole,
            has_joint_choices: seen.has_joint_choices,
            constant_sum: seen.sums.first().copied().filter(|first| seen.sums.iter().all(|sum| sum == first)),
            fit: if variance > 0.0 { 1.0 - error / variance } else { 0.0 },
            model,
            game,
            mean_length: seen.states.len() as f32 / (seen.sums.len() + seen.walker_count / 2).max(1) as f32,
        })
    }

    /// Whether playouts are too long to say much, or so dear that the model is the better bargain.
    pub fn favours_alphabeta(&self) -> bool {
        let step_cost =
            self.game.circuit_summary().map_or(INTERPRETED_STEP_COST, |circuit| circuit.size as f32);
        self.is_duel()
            && (self.mean_length > LONG_PLAYOUT || step_cost * self.mean_length * self.fit > DEAR_PLAYOUT)
    }

    /// Whether two players take turns, and what one gains the other loses.
    pub fn is_duel(&self) -> bool {
        self.game.roles().len() == 2 && !self.has_joint_choices && self.constant_sum.is_some()
    }
}

impl Observations {
    /// Walks many matches side by side, and plays out each position. Returns whether it finished.
    fn gather(&mut self, machine: &mut Machine, deadline: Instant) -> Answer<bool> {
        let (game, mut random) = (machine.game().clone(), Random::seed_from_u64(0));
        let start = (game.initial_state(), machine.turn(&game.initial_state())?);
        let lanes = machine.lane_count();
        let max_steps = match game.circuit_summary().filter(|_| lanes > 1) {
            Some(circuit) => (MAX_GATE_WORK * lanes as f64 / (circuit.size + 1000) as f64) as u64,
            None => MAX_STEP_WORK,
        };
        let mut walkers = vec![start.clone(); BATCH.min(lanes)];
        self.walker_count = walkers.len();
        let (mut children, mut scores, mut steps) = (Children::default(), Scores::default(), 0);
        while start.1.ending.is_none() && self.states.len() < MAX_EXAMPLES && steps < max_steps {
            if Instant::now() > deadline {
                return Ok(false);
            }
            let mut pick = |turn: &Turn| -> JointMove {
                turn.seats().map(|(_, moves)| moves[below(&mut random, moves.len())]).collect()
            };
            children.make(
                machine,
                &walkers.iter().map(|(state, turn)| (state, pick(turn))).collect::<Vec<_>>(),
            )?;
            machine.playouts(
                &children.states().iter().collect::<Vec<_>>(),
                1,
                PLAYOUT_LIMIT,
                &mut random,
                &mut scores,
            )?;
            steps += scores.steps + (scores.each * walkers.len()) as u64;
            self.states.extend_from_slice(children.states());
            for mean in scores.sums.iter().map(|sum| (sum / scores.each as f64) as f32) {
                self.means.push(mean);
                self.extremes =
                    Some(self.extremes.map_or((mean, mean), |(low, high)| (low.min(mean), high.max(mean))));
            }
            for (walker, (state, turn)) in
                walkers.iter_mut().zip(children.states().iter().zip(children.turns()))
            {
                let weight = |(role, _)| if game.is_chance(role) { 2 } else { 1 };
                self.has_joint_choices |= walker.1.choosers().map(weight).sum::<usize>() > 1;
                self.sums.extend(turn.ending.map(|_| turn.goals.iter().sum::<f64>()));
                *walker = if turn.ending.is_some() { start.clone() } else { (state.clone(), turn.clone()) };
            }
        }
        Ok(true)
    }
}
