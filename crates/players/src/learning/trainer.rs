//! Runs self-play and fitting side by side, in rounds.
//!
//! A round's work is fixed before it begins, and each match has a seed of its own. So the same seed gives the same
//! network after the same number of whole rounds, on any kernel and with any number of threads.

use std::sync::Arc;

use anygame_engine::Machine;
use anygame_engine::random::{Random, chain};
use parking_lot::Mutex;
use rand_core::SeedableRng;
use serde::{Deserialize, Serialize};

use super::example::ReplayBuffer;
use super::lookahead::Lookahead;
use super::optimiser::{Optimiser, first_weights};
use super::self_play::{self, Played};
use super::workers::share_out;
use crate::evaluator::GoalRange;
use crate::limits::Limits;
use crate::negamax::deepening::Negamax;
use crate::negamax::table::SharedTable;
use crate::network::evaluator::{Network, NetworkEvaluator};
use crate::network::features::Features;
use crate::network::row::Row;
use crate::network::symmetry::{Sample, Symmetry};
use crate::search::{Search, SearchResult};

const TABLE_BYTES: usize = 64 << 10;
/// A duel is taught by one ply of lookahead for this many positions, and then by alpha-beta.
const LOOKAHEAD_POSITIONS: u64 = 1_000_000;
const FIRST_WORK: usize = 30;
const WORK_DIVISOR: u64 = 10;
/// In positions.
const MIN_ROUND: u64 = 1000;
const MAX_ROUND: u64 = 16_000;
const MAX_STOCK: u64 = 200_000;
/// Roughly, in the measure of a circuit's size: that of a node besides its circuit, and that to be spent on playing
/// for each example that is fitted.
const NODE_COST: usize = 4000;
const EXAMPLE_COST: usize = 160_000;
/// How often an example is fitted, at least and at most.
const REUSE: [usize; 2] = [2, 5];
const BATCH: usize = 256;
/// The learning rate falls with the square root of the steps, once they are more than these.
const FIRST_RATE: f32 = 0.002;
const RATE_STEPS: f32 = 20_000.0;
/// The weights that play are an average over about this share of all the steps.
const AVERAGED_SHARE: f32 = 0.02;

/// How much training a network has had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Experience {
    pub matches: u64,
    pub positions: u64,
    /// Of gradient descent.
    pub steps: u64,
}

/// What the latest round played, by which the next is planned.
#[derive(Clone, Copy, Default)]
struct LastRound {
    positions: usize,
    node_count: usize,
}

pub struct Trainer {
    pub network: Arc<Network>,
    pub experience: Experience,
    /// Whether alpha-beta takes over the teaching once the network is old enough.
    pub may_search_deeply: bool,
    optimiser: Optimiser,
    examples: ReplayBuffer,
    memory: usize,
    last_round: LastRound,
    /// Since it was made or resumed.
    positions: usize,
    tested_symmetry: usize,
    seed: u64,
}

impl Trainer {
    /// A network that knows nothing.
    pub fn first_network(features: Arc<Features>, goals: GoalRange, seed: u64) -> Network {
        let weights = first_weights(&features, &mut Random::seed_from_u64(seed));
        Network { rows: weights.iter().map(Row::quantised).collect(), features, goals }
    }

    /// `memory` is for the examples.
    pub fn new(
        machine: &mut Machine,
        network: Arc<Network>,
        experience: Experience,
        may_search_deeply: bool,
        memory: usize,
        seed: u64,
    ) -> SearchResult<Self> {
        let symmetries = Symmetry::find_all(&network.features, machine)?;
        Ok(Self {
            optimiser: Optimiser::new(&network, symmetries),
            network,
            experience,
            may_search_deeply,
            examples: ReplayBuffer::default(),
            memory,
            last_round: LastRound::default(),
            positions: 0,
            tested_symmetry: 0,
            seed,
        })
    }

    /// Without the identity.
    pub fn symmetries(&self) -> &[Symmetry] {
        &self.optimiser.symmetries
    }

    /// Tests the next symmetry on a match of self-play, unless it is proved, and drops it if it fails.
    fn test_symmetry(&mut self, machine: &mut Machine, played: &Played) -> SearchResult {
        let symmetries = &mut self.optimiser.symmetries;
        self.tested_symmetry = (self.tested_symmetry + 1) % symmetries.len().max(1);
        let Some(symmetry) = symmetries.get(self.tested_symmetry).filter(|each| !each.is_proved) else {
            return Ok(());
        };
        let mut moves = played.moves.iter().cloned();
        machine.set_deadline(None);
        let samples = Sample::of_match(machine, played.start.clone(), |_, _, _| Ok(moves.next()))?;
        if !symmetry.holds_in_all(&samples, &self.network.features, machine) {
            symmetries.remove(self.tested_symmetry);
        }
        Ok(())
    }

    /// The work for a move of self-play, which grows with the network's experience.
    fn work(&self) -> usize {
        FIRST_WORK + (self.experience.positions.isqrt() / WORK_DIVISOR) as usize
    }

    /// A young network learns most from many quick matches, and an old one from good ones.
    fn teacher(network: &Arc<Network>, searches_deeply: bool) -> Box<dyn Search> {
        match searches_deeply {
            true => Box::new(Negamax::new(
                NetworkEvaluator::new(Arc::clone(network)),
                Arc::new(SharedTable::new(TABLE_BYTES)),
            )),
            false => Box::new(Lookahead::new(Arc::clone(network))),
        }
    }

    pub fn searches_deeply(&self) -> bool {
        self.may_search_deeply && self.experience.positions >= LOOKAHEAD_POSITIONS
    }

    /// Goes back to an earlier network, and forgets the examples since.
    pub fn go_back_to(&mut self, network: &Arc<Network>) {
        self.optimiser.set_weights(network);
        self.network = Arc::clone(network);
        self.examples = ReplayBuffer::default();
        self.positions = 0;
    }

    /// How many examples to fit in this round. The dearer they were to play, the more often each is used.
    fn examples_to_fit(&self) -> usize {
        let LastRound { positions, node_count } = self.last_round;
        let size = self.network.features.game.circuit_summary().map_or(0, |circuit| circuit.size);
        let affordable = node_count * (NODE_COST + size) / EXAMPLE_COST;
        // After resuming, there are at first too few examples to learn more from than was known.
        let is_stocked = self.positions as u64 >= (self.experience.positions / 20).min(MAX_STOCK);
        let [least, most] = REUSE.map(|times| times * positions);
        if is_stocked && !self.examples.is_empty() { affordable.clamp(least, most) } else { 0 }
    }

    pub fn round(&mut self, machines: &mut [Machine], limits: Limits<'_>) -> SearchResult {
        let Experience { matches, positions, steps } = self.experience;
        let wanted_positions = (positions / 100).clamp(MIN_ROUND, MAX_ROUND);
        let match_count = (wanted_positions * matches / positions.max(1)).max(4) as usize;
        let step_count = self.examples_to_fit().div_ceil(BATCH);
        let rate = FIRST_RATE / (1.0 + steps as f32 / RATE_STEPS).sqrt();
        let average_share = (step_count as f32 / (1.0 + steps as f32 * AVERAGED_SHARE)).min(1.0);
        let limits = Limits { playouts: self.work(), ..limits };
        let seed = chain(self.seed, matches);
        let searches_deeply = self.searches_deeply();

        // The first job fits the earlier rounds' examples, while the others play.
        let fitting = Mutex::new((&mut self.optimiser, None));
        let played = share_out(machines, 1 + match_count, limits, |machine, number| {
            let mut random = Random::seed_from_u64(chain(seed, number as u64));
            if number > 0 {
                let mut teacher = Self::teacher(&self.network, searches_deeply);
                return self_play::play(machine, &self.network, &mut *teacher, limits, &mut random);
            }
            let (optimiser, fitted) = &mut *fitting.lock();
            let in_time = (0..step_count).take_while(|_| !limits.is_out_of_time());
            let steps = in_time.map(|_| optimiser.step(&self.examples, BATCH, rate, &mut random)).count();
            *fitted = (steps > 0).then(|| (steps, optimiser.averaged(average_share)));
            Ok(Played::default())
        })?;

        if let (_, Some((steps, rows))) = fitting.into_inner() {
            self.experience.steps += steps as u64;
            self.network = Arc::new(Network {
                features: Arc::clone(&self.network.features),
                goals: self.network.goals,
                rows,
            });
        }
        if let Some(first) = played.get(1) {
            self.test_symmetry(&mut machines[0], first)?;
        }
        self.last_round = LastRound::default();
        for Played { examples, node_count, .. } in played.into_iter().skip(1) {
            self.last_round.positions += examples.len();
            self.last_round.node_count += node_count;
            self.experience.matches += 1;
            self.examples.extend(examples, self.memory);
        }
        self.positions += self.last_round.positions;
        self.experience.positions += self.last_round.positions as u64;
        Ok(())
    }
}
