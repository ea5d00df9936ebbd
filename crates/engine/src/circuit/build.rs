//! Makes a circuit: grounds a game, shrinks the logic of each phase, and turns that into programs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::Grid;
use super::lanes::LANES;
use super::packing::{Packing, exclusive_groups};
use super::parts::split_moves;
use super::playout_program::{PlayoutProgram, Slots};
use super::scale::GoalScale;
use super::single::SingleProgram;
use super::step_program::StepProgram;
use super::{Circuit, FixedBits, PhaseCode, SeatMoves};
use crate::budget::{Meter, Obstacle};
use crate::ground::{GroundGame, Universe, ground};
use crate::interpreter::Definition;
use crate::kernel::Kernel;
use crate::logic::{Logic, Node, Phase, clock_facts, count_uses};
use crate::terms::{TermId, Terms};

/// Lanes are refilled only if the mean playout is shorter than this share of the longest. If not,
/// little time is lost, and lanes that stay in step draw their moves faster.
const REFILL_BELOW: f64 = 0.8;
const REFILL_WITH_LOOPS_BELOW: f64 = 0.5;

/// A phase, ready to be made into programs.
struct PreparedPhase {
    fixed: Vec<(usize, bool)>,
    /// By seat, as are the grids.
    moves: Vec<Vec<TermId>>,
    grids: Vec<Grid>,
    unfactored: Logic,
    logic: Logic,
}

impl Circuit {
    pub fn new(
        definition: &Arc<Definition>,
        kernel: Kernel,
        optimises: bool,
        meter: &Meter<'_>,
    ) -> Result<Self, Obstacle> {
        let GroundGame { universe, logic, ground_logic, answers, rigid, samples, terms } =
            ground(definition, meter)?;
        let words = universe.facts.len().div_ceil(64);
        let roles = definition.roles.len();
        let scale =
            GoalScale::new(&logic.outputs.goals.iter().flatten().map(|goal| goal.0).collect::<Vec<_>>());

        let turns =
            if optimises { logic.phases(&samples, meter)? } else { vec![logic.in_phase(Vec::new(), &[])] };
        let refills = refills(&samples, !logic.outputs.loops.is_empty());
        let prepare = |Phase { mut fixed, moves, logic }| {
            fixed.extend(rigid.iter().map(|&fact| (fact, true)));
            let of_seat =
                |(kept, all): (&Vec<usize>, &Vec<TermId>)| kept.iter().map(|&place| all[place]).collect();
            let moves: Vec<Vec<_>> = moves.iter().zip(&universe.moves).map(of_seat).collect();
            let mut logic = logic.with_tidy_loops();
            let unfactored = logic.assuming_legal_moves();
            let mut split = Vec::new();
            if optimises {
                logic.note_stuck_seats();
                split = split_moves(&mut logic, &moves, &sampled_states(&samples, &fixed, 512), &terms);
                logic = logic.optimised(meter)?;
            }
            let grids = grids(&logic, &moves, split, &terms);
            Ok(PreparedPhase { fixed, moves, grids, unfactored, logic })
        };
        let turns = turns.into_iter().map(prepare).collect::<Result<Vec<_>, Obstacle>>()?;
        let frequencies = fact_frequencies(&universe.facts, &samples, &terms);
        let logics: Vec<_> = turns.iter().map(|turn| &turn.logic).collect();
        let guards = if optimises && !refills { clock_facts(&logics, &samples) } else { Vec::new() };
        let within_bounds = &universe.facts[..universe.within_bounds];
        let groups =
            if optimises { exclusive_groups(&logics, within_bounds, &samples, &terms) } else { Vec::new() };
        let packing = Packing::new(groups, &universe.facts, &terms);
        let slots = Slots::new(packing.planes.len(), roles, scale);

        let mut phases = Vec::new();
        for PreparedPhase { fixed, moves, grids, unfactored, mut logic } in turns {
            let seat = |(moves, grid): (_, &Grid)| SeatMoves {
                moves,
                cells: grid.cells.clone(),
                places: Vec::new(),
            };
            let seats: Vec<_> = moves.into_iter().zip(&grids).map(seat).collect();
            meter.check(0)?;
            let step = StepProgram::new(&logic, &grids, kernel);
            // Factoring saves gates, but makes logic deep, which word programs may not like.
            let states = sampled_states(&samples, &fixed, 64);
            let single = SingleProgram::cheapest(&[&unfactored, &logic], &frequencies, &states)
                .filter(|single| single.cost < step.cost);
            let most_singly = single.as_ref().map_or(0, |single| step.cost / (single.cost + 1));
            meter.check(0)?;
            logic.outputs.answers = Default::default();
            logic.note_guards(&guards);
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
            refill_at: refills.then(|| refill_threshold(&samples, packing.planes.len(), step_cost)),
            size: step_cost,
            bits: FxHashMap::default(),
            chance_moves: chance_moves(definition, &logic, &universe, &terms),
            facts: universe.facts,
            within_bounds: universe.within_bounds,
            leaves_goals: logic.leaves_goals(),
            ceilings: logic
                .outputs
                .goals
                .iter()
                .map(|goals| goals.last().map_or(0.0, |goal| goal.0.max(0.0)))
                .collect(),
            dearest: meter.dearest.take(),
            ground_logic,
            words,
            phases,
            answers,
            scale,
            kernel,
            terms,
            roles,
            slots,
            packing,
        };
        Ok(circuit.linked())
    }
}

/// The moves that only chance can have: in KIF those of its seat alone, and in Epilog those that need its control.
fn chance_moves(definition: &Definition, logic: &Logic, universe: &Universe, terms: &Terms) -> Vec<TermId> {
    let Some((role, seat)) = definition.chance.zip(definition.chance_seat()) else { return Vec::new() };
    let is_its_control =
        |&fact: &TermId| terms.name(fact) == "control" && terms.args(fact) == [definition.roles[role]];
    let of_players: FxHashSet<_> = if !definition.is_epilog() {
        let others = universe.moves.iter().enumerate().filter(|&(other, _)| other != seat);
        others.flat_map(|(_, moves)| moves).collect()
    } else if let Some(control) = universe.facts.iter().position(is_its_control) {
        let possible = logic.in_phase(vec![(control, false)], &[]).moves;
        possible[seat].iter().map(|&place| &universe.moves[seat][place]).collect()
    } else {
        return Vec::new();
    };
    universe.moves[seat].iter().filter(|action| !of_players.contains(action)).copied().collect()
}

/// By seat, the grid that `split` has for it, or else the one that suits the logic's sets of moves.
fn grids(logic: &Logic, moves: &[Vec<TermId>], mut split: Vec<Option<Grid>>, terms: &Terms) -> Vec<Grid> {
    let uses = count_uses(&logic.graph, &logic.outputs.lits());
    let grid = |(seat, moves): (usize, &Vec<TermId>)| {
        if let Some(grid) = split.get_mut(seat).and_then(Option::take) {
            return grid;
        }
        let set_of_seat = |node| match logic.graph.node(node) {
            Node::Moves(owner, set) if *owner as usize == seat && uses[node] > 0 => Some(&set[..]),
            _ => None,
        };
        let sets: Vec<_> = (0..logic.graph.len()).filter_map(set_of_seat).collect();
        Grid::new(moves, &sets, terms)
    };
    moves.iter().enumerate().map(grid).collect()
}

/// Up to `most` of the sampled states that have these facts, evenly spread.
fn sampled_states<'a>(
    samples: &'a [Vec<Vec<usize>>],
    fixed: &[(usize, bool)],
    most: usize,
) -> Vec<&'a [usize]> {
    let fits = |state: &&Vec<usize>| fixed.iter().all(|(fact, holds)| state.contains(fact) == *holds);
    let states: Vec<_> = samples.iter().flatten().filter(fits).collect();
    states.iter().step_by(states.len().div_ceil(most).max(1)).map(|state| &state[..]).collect()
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

fn mean_length(samples: &[Vec<Vec<usize>>]) -> f64 {
    samples.iter().map(Vec::len).sum::<usize>() as f64 / samples.len() as f64
}

/// Whether lanes that finish should start again without waiting for the rest.
fn refills(samples: &[Vec<Vec<usize>>], has_loops: bool) -> bool {
    let longest = samples.iter().map(Vec::len).max().unwrap_or(1) as f64;
    // A few samples cannot show that the lengths are all alike. Lanes in step tend to need the same loops.
    match has_loops {
        true => mean_length(samples) < REFILL_WITH_LOOPS_BELOW * longest,
        false => mean_length(samples) < REFILL_BELOW * longest || samples.len() < 4,
    }
}

/// Balances the cost of a refill against that of lanes standing idle until the next.
fn refill_threshold(samples: &[Vec<Vec<usize>>], fact_count: usize, step_cost: usize) -> u32 {
    let refill_cost = 3.0 * fact_count as f64 + 300.0;
    let share = (2.0 * refill_cost / (mean_length(samples) * (step_cost as f64 + 200.0))).sqrt();
    (LANES as f64 * share.min(1.0)) as u32
}
