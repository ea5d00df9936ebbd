//! The fast reasoner: a game compiled to a propositional network (propnet) of gates.

mod draw;
mod grid;
pub mod lanes;
mod packing;
mod playout_program;
mod scale;
pub mod step_program;
mod wiring;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use grid::Grid;
use packing::{Packing, exclusive_groups};
use playout_program::{PlayoutProgram, Slots};
use scale::GoalScale;
use step_program::StepProgram;

use crate::budget::{Budget, Meter, NoCircuit};
use crate::ground::{GroundGame, ground};
use crate::interpreter::Definition;
use crate::kernel::Kernel;
use crate::logic::{Lit, Node, Phase, count_uses};
use crate::terms::{TermId, Terms};

/// Lanes are refilled only if the mean playout is shorter than this share of the longest. If not,
/// little time is lost, and lanes that stay in step draw their moves faster.
const REFILL_BELOW: f64 = 0.8;

/// The moves that a seat may have in one phase.
pub struct SeatMoves {
    pub moves: Vec<TermId>,
    pub cells: FxHashMap<TermId, [u32; 2]>,
}

/// The bits that a phase fixes in one word of a state.
struct FixedBits {
    word: usize,
    mask: u64,
    values: u64,
}

pub struct PhaseCode {
    fixed: Vec<FixedBits>,
    pub seats: Vec<SeatMoves>,
    pub step: StepProgram,
    playout: PlayoutProgram,
}

pub struct Circuit {
    /// The fact for each bit of a state.
    pub facts: Vec<TermId>,
    pub bits: FxHashMap<TermId, usize>,
    pub words: usize,
    pub phases: Vec<PhaseCode>,
    pub scale: GoalScale,
    /// For each role, the highest goal that the circuit can give.
    ceilings: Vec<f64>,
    pub kernel: Kernel,
    /// The mean cost of a step of the playouts, the same on every kernel.
    pub size: usize,
    /// Whether the interpreter works out every goal.
    pub leaves_goals: bool,
    /// A view in which all of these facts and moves are readable.
    pub terms: Terms,
    pub within_bounds: usize,
    roles: usize,
    slots: Slots,
    packing: Packing,
    /// How many lanes should have finished before they are started again.
    refill_at: Option<u32>,
}

impl Circuit {
    pub fn new(
        definition: &Arc<Definition>,
        kernel: Kernel,
        optimises: bool,
        budget: &Budget,
    ) -> Result<Self, NoCircuit> {
        let meter = Meter::start(budget);
        let GroundGame { universe, logic, samples, terms } = ground(definition, &meter)?;
        let words = universe.facts.len().div_ceil(64);
        let roles = definition.roles.len();
        let scale =
            GoalScale::new(&logic.outputs.goals.iter().flatten().map(|goal| goal.0).collect::<Vec<_>>());

        let mut turns =
            if optimises { logic.phases(&samples, &meter)? } else { vec![logic.in_phase(Vec::new(), &[])] };
        let mut groups = Vec::new();
        if optimises {
            for turn in &mut turns {
                turn.logic = turn.logic.optimised(&meter)?;
            }
            groups = exclusive_groups(
                &turns.iter().map(|turn| &turn.logic).collect::<Vec<_>>(),
                &universe.facts[..universe.within_bounds],
                &samples,
                &terms,
            );
        }
        let packing = Packing::new(groups, &universe.facts, &terms);
        let slots = Slots::new(packing.planes.len(), roles, scale);

        let mut phases = Vec::new();
        for Phase { fixed, moves, logic } in turns {
            let uses = count_uses(&logic.graph, &logic.outputs.lits());
            let mut seats = Vec::new();
            let mut grids = Vec::new();
            for (seat, (kept, all)) in moves.iter().zip(&universe.moves).enumerate() {
                let set_of_seat = |node| match logic.graph.node(node) {
                    Node::Moves(owner, set) if *owner as usize == seat && uses[node] > 0 => Some(&set[..]),
                    _ => None,
                };
                let moves: Vec<_> = kept.iter().map(|&place| all[place]).collect();
                let grid = Grid::new(
                    &moves,
                    &(0..logic.graph.len()).filter_map(set_of_seat).collect::<Vec<_>>(),
                    &terms,
                );
                seats.push(SeatMoves {
                    cells: moves.iter().copied().zip(grid.cells.iter().copied()).collect(),
                    moves,
                });
                grids.push(grid);
            }
            meter.check(0)?;
            let step = StepProgram::new(&logic, &grids, kernel);
            meter.check(0)?;
            let logic = if packing.groups.is_empty() {
                logic
            } else {
                logic.packed(&packing.groups, &packing.planes).optimised(&meter)?
            };
            let playout = PlayoutProgram::new(&logic, &grids, &packing, &slots, scale, kernel);
            phases.push(PhaseCode { fixed: by_word(&fixed), seats, step, playout });
        }
        let step_cost = phases.iter().map(|phase| phase.playout.size).sum::<usize>() / phases.len() / 2;
        Ok(Self {
            refill_at: refill_threshold(&samples, packing.planes.len(), step_cost),
            size: step_cost,
            bits: universe.facts.iter().copied().zip(0..).collect(),
            facts: universe.facts,
            within_bounds: universe.within_bounds,
            leaves_goals: logic.outputs.goal_escape == Lit::TRUE,
            ceilings: logic
                .outputs
                .goals
                .iter()
                .map(|goals| goals.last().map_or(0.0, |goal| goal.0.max(0.0)))
                .collect(),
            words,
            phases,
            scale,
            kernel,
            terms,
            roles,
            slots,
            packing,
        })
    }

    /// The phase whose circuit applies to a state, if any does.
    #[inline]
    pub fn phase_of(&self, state: &[u64]) -> Option<usize> {
        let fits =
            |phase: &PhaseCode| phase.fixed.iter().all(|bits| state[bits.word] & bits.mask == bits.values);
        self.phases.iter().position(fits).filter(|_| state.len() == self.words)
    }

    /// Whether the state has no fact that the grounder left unexplored.
    #[inline]
    pub fn is_within_bounds(&self, state: &[u64]) -> bool {
        let mut is_within = true;
        crate::for_each_bit(state, self.within_bounds..self.facts.len(), |_| is_within = false);
        is_within
    }

    /// The role's highest goal, if the circuit covers every state that play can reach.
    pub fn ceiling(&self, role: usize) -> Option<f64> {
        (!self.leaves_goals && self.within_bounds == self.facts.len()).then(|| self.ceilings[role])
    }

    /// The mean number of instructions that compute something in one step of the playouts.
    pub fn gates_per_step(&self) -> usize {
        self.phases.iter().map(|phase| phase.playout.code.gate_count).sum::<usize>() / self.phases.len()
    }
}

/// Facts and their values, as a word's place, a mask and the values under it.
fn by_word(facts: &[(usize, bool)]) -> Vec<FixedBits> {
    let mut words = std::collections::BTreeMap::<usize, FixedBits>::new();
    for &(fact, value) in facts {
        let word = fact / 64;
        let bits = words.entry(word).or_insert(FixedBits { word, mask: 0, values: 0 });
        bits.mask |= 1 << (fact % 64);
        bits.values |= u64::from(value) << (fact % 64);
    }
    words.into_values().collect()
}

/// Balances the cost of a refill against that of lanes standing idle until the next.
fn refill_threshold(samples: &[Vec<Vec<usize>>], fact_count: usize, step_cost: usize) -> Option<u32> {
    let mean_length = samples.iter().map(Vec::len).sum::<usize>() as f64 / samples.len() as f64;
    let longest = samples.iter().map(Vec::len).max().unwrap_or(1) as f64;
    let lanes = lanes::LANES as f64;
    let refill_cost = 3.0 * fact_count as f64 + 300.0;
    let threshold = lanes * (2.0 * refill_cost / (mean_length * (step_cost as f64 + 200.0))).sqrt();
    // A few samples cannot show that the lengths are all alike.
    (mean_length < REFILL_BELOW * longest || samples.len() < 4).then_some(threshold.min(lanes) as u32)
}
