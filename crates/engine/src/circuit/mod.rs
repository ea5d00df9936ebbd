//! The fast reasoner: a game compiled to a propositional network (propnet) of gates.

mod draw;
mod grid;
pub mod lanes;
mod packing;
mod playout_program;
mod scale;
pub mod single;
pub mod step_program;
mod wiring;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use grid::Grid;
use packing::{Packing, exclusive_groups};
use playout_program::{PlayoutProgram, Slots};
use scale::GoalScale;
use single::SingleProgram;
use step_program::StepProgram;

use crate::budget::{Meter, Obstacle};
use crate::costs::RuleCost;
use crate::ground::{GroundGame, ground};
use crate::interpreter::Definition;
use crate::kernel::Kernel;
use crate::logic::{Lit, Node, Phase, count_uses};
use crate::terms::{TermId, Terms};

/// Lanes are refilled only if the mean playout is shorter than this share of the longest. If not,
/// little time is lost, and lanes that stay in step draw their moves faster.
const REFILL_BELOW: f64 = 0.8;
const REFILL_WITH_LOOPS_BELOW: f64 = 0.5;

/// The moves that a seat may have in one phase.
#[derive(Serialize, Deserialize)]
pub struct SeatMoves {
    pub moves: Vec<TermId>,
    /// By move, its row and column.
    pub cells: Vec<[u32; 2]>,
    /// By a term's id, its place among the moves, or a number beyond them.
    #[serde(skip)]
    places: Vec<u32>,
}

impl SeatMoves {
    fn index(&mut self) {
        self.places = vec![u32::MAX; self.moves.iter().map(|action| action.index() + 1).max().unwrap_or(0)];
        self.moves.iter().zip(0..).for_each(|(action, place)| self.places[action.index()] = place);
    }

    #[inline]
    pub fn place_of(&self, action: TermId) -> Option<usize> {
        self.places.get(action.index()).filter(|&&place| place != u32::MAX).map(|&place| place as usize)
    }
}

/// The bits that a phase fixes in one word of a state.
#[derive(Serialize, Deserialize)]
struct FixedBits {
    word: usize,
    mask: u64,
    values: u64,
}

#[derive(Serialize, Deserialize)]
pub struct PhaseCode {
    fixed: Vec<FixedBits>,
    pub seats: Vec<SeatMoves>,
    pub step: StepProgram,
    pub single: Option<SingleProgram>,
    /// Up to this many states are quicker one by one than together.
    pub most_singly: usize,
    playout: PlayoutProgram,
}

#[derive(Serialize, Deserialize)]
pub struct Circuit {
    /// The fact for each bit of a state.
    pub facts: Vec<TermId>,
    #[serde(skip)]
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
    #[serde(skip, default = "no_terms")]
    pub terms: Terms,
    pub within_bounds: usize,
    pub dearest: Vec<RuleCost>,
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
        meter: &Meter<'_>,
    ) -> Result<Self, Obstacle> {
        let GroundGame { universe, logic, rigid, samples, terms } = ground(definition, meter)?;
        let words = universe.facts.len().div_ceil(64);
        let roles = definition.roles.len();
        let scale =
            GoalScale::new(&logic.outputs.goals.iter().flatten().map(|goal| goal.0).collect::<Vec<_>>());

        let turns =
            if optimises { logic.phases(&samples, meter)? } else { vec![logic.in_phase(Vec::new(), &[])] };
        let mut turns: Vec<_> =
            turns.into_iter().map(|turn| Phase { logic: turn.logic.with_tidy_loops(), ..turn }).collect();
        let unfactored: Vec<_> = turns.iter().map(|turn| turn.logic.assuming_legal_moves()).collect();
        let frequencies = fact_frequencies(&universe.facts, &samples, &terms);
        let mut groups = Vec::new();
        if optimises {
            for turn in &mut turns {
                turn.logic = turn.logic.optimised(meter)?;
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
        for (Phase { mut fixed, moves, logic }, unfactored) in turns.into_iter().zip(unfactored) {
            fixed.extend(rigid.iter().map(|&fact| (fact, true)));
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
                seats.push(SeatMoves { moves, cells: grid.cells.clone(), places: Vec::new() });
                grids.push(grid);
            }
            meter.check(0)?;
            let step = StepProgram::new(&logic, &grids, kernel);
            // Factoring saves gates, but makes logic deep, which word programs may not like.
            let states = sampled_states(&samples, &fixed);
            let single = SingleProgram::cheapest(&[&unfactored, &logic], &frequencies, &states)
                .filter(|single| single.cost < step.cost);
            let most_singly = single.as_ref().map_or(0, |single| step.cost / (single.cost + 1));
            meter.check(0)?;
            let logic = if packing.groups.is_empty() {
                logic
            } else {
                logic.packed(&packing.groups, &packing.planes).optimised(meter)?
            };
            let playout = PlayoutProgram::new(&logic, &grids, &packing, &slots, scale, kernel);
            phases.push(PhaseCode { fixed: by_word(&fixed), seats, step, single, most_singly, playout });
        }
        let step_cost = phases.iter().map(|phase| phase.playout.size).sum::<usize>() / phases.len() / 2;
        let circuit = Self {
            refill_at: refill_threshold(
                &samples,
                packing.planes.len(),
                step_cost,
                !logic.outputs.loops.is_empty(),
            ),
            size: step_cost,
            bits: FxHashMap::default(),
            facts: universe.facts,
            within_bounds: universe.within_bounds,
            leaves_goals: logic.outputs.goal_escape == Lit::TRUE,
            ceilings: logic
                .outputs
                .goals
                .iter()
                .map(|goals| goals.last().map_or(0.0, |goal| goal.0.max(0.0)))
                .collect(),
            dearest: meter.dearest.take(),
            words,
            phases,
            scale,
            kernel,
            terms,
            roles,
            slots,
            packing,
        };
        Ok(circuit.linked())
    }

    /// The ids of its facts and moves, which are all that ties it to this run.
    pub fn term_ids(&mut self) -> impl Iterator<Item = &mut TermId> {
        let seats = self.phases.iter_mut().flat_map(|phase| &mut phase.seats);
        self.facts.iter_mut().chain(seats.flat_map(|seat| &mut seat.moves))
    }

    /// With the parts that follow from the rest, and are not stored.
    pub fn linked(mut self) -> Self {
        self.bits = self.facts.iter().copied().zip(0..).collect();
        for phase in &mut self.phases {
            phase.seats.iter_mut().for_each(SeatMoves::index);
            phase.single.iter_mut().for_each(|single| single.code.assemble(self.kernel));
        }
        self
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
        let mut beyond = state.iter().take(self.words).skip(self.within_bounds / 64);
        self.within_bounds == self.facts.len()
            || (beyond.next().is_none_or(|word| word >> (self.within_bounds % 64) == 0)
                && beyond.all(|&word| word == 0))
    }

    /// The role's highest goal, if the circuit covers every state that play can reach.
    pub fn ceiling(&self, role: usize) -> Option<f64> {
        (!self.leaves_goals && self.within_bounds == self.facts.len()).then(|| self.ceilings[role])
    }

    /// The mean number of instructions that compute something in one step of the playouts.
    pub fn gates_per_step(&self) -> usize {
        self.phases.iter().map(|phase| phase.playout.code.gate_count()).sum::<usize>() / self.phases.len()
    }
}

fn no_terms() -> Terms {
    Terms::new(anygame_rules::Dialect::Epilog)
}

/// Up to 64 of the sampled states that have these facts, evenly spread.
fn sampled_states<'a>(samples: &'a [Vec<Vec<usize>>], fixed: &[(usize, bool)]) -> Vec<&'a [usize]> {
    let fits = |state: &&Vec<usize>| fixed.iter().all(|(fact, holds)| state.contains(fact) == *holds);
    let states: Vec<_> = samples.iter().flatten().filter(fits).collect();
    states.iter().step_by(states.len().div_ceil(64).max(1)).map(|state| &state[..]).collect()
}

/// By fact, how often those of its name hold on average. The samples are too few to tell them apart.
fn fact_frequencies(facts: &[TermId], samples: &[Vec<Vec<usize>>], terms: &Terms) -> Vec<f32> {
    let mut counts = FxHashMap::<TermId, [f32; 2]>::default();
    let states = samples.iter().flatten().count() as f32;
    facts.iter().for_each(|&fact| counts.entry(terms.functor(fact)).or_default()[1] += states);
    samples
        .iter()
        .flatten()
        .flatten()
        .for_each(|&fact| counts.entry(terms.functor(facts[fact])).or_default()[0] += 1.0);
    facts.iter().map(|&fact| counts[&terms.functor(fact)]).map(|[held, possible]| held / possible).collect()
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
fn refill_threshold(
    samples: &[Vec<Vec<usize>>],
    fact_count: usize,
    step_cost: usize,
    has_loops: bool,
) -> Option<u32> {
    let mean_length = samples.iter().map(Vec::len).sum::<usize>() as f64 / samples.len() as f64;
    let longest = samples.iter().map(Vec::len).max().unwrap_or(1) as f64;
    let lanes = lanes::LANES as f64;
    let refill_cost = 3.0 * fact_count as f64 + 300.0;
    let threshold = lanes * (2.0 * refill_cost / (mean_length * (step_cost as f64 + 200.0))).sqrt();
    // A few samples cannot show that the lengths are all alike. Lanes in step tend to need the same loops.
    let pays = match has_loops {
        true => mean_length < REFILL_WITH_LOOPS_BELOW * longest,
        false => mean_length < REFILL_BELOW * longest || samples.len() < 4,
    };
    pays.then_some(threshold.min(lanes) as u32)
}
