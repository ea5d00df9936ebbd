//! The fast reasoner: a game compiled to a propositional network (propnet) of gates.

mod build;
mod draw;
mod grid;
pub mod lanes;
mod packing;
mod parts;
mod playout_program;
mod scale;
pub mod single;
pub mod step_program;
mod tally;
mod wiring;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use grid::Spelling;
use packing::Packing;
use playout_program::{PlayoutProgram, Slots};
use scale::GoalScale;
use single::SingleProgram;
use step_program::StepProgram;

use crate::costs::RuleCost;
use crate::ground_logic::GroundLogic;
use crate::kernel::{Fallback, Kernel};
use crate::question::{PossibleAnswers, Question};
use crate::terms::{TermId, Terms};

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

impl PhaseCode {
    /// The facts that it takes to hold, or not to.
    pub fn fixed_facts(&self) -> Vec<(usize, bool)> {
        let mut facts = Vec::new();
        for &FixedBits { word, mask, values } in &self.fixed {
            crate::for_each_bit(&[mask], 0..64, |bit| facts.push((64 * word + bit, values >> bit & 1 == 1)));
        }
        facts
    }
}

#[derive(Serialize, Deserialize)]
pub struct Circuit {
    /// The fact for each bit of a state.
    pub facts: Vec<TermId>,
    #[serde(skip)]
    pub bits: FxHashMap<TermId, usize>,
    pub words: usize,
    pub phases: Vec<PhaseCode>,
    /// The moves that are proved never to be legal for a player.
    pub chance_moves: Vec<TermId>,
    /// One for each bit that a question's program gives after its escape.
    pub answers: PossibleAnswers,
    pub ground_logic: Option<GroundLogic>,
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
    /// The ids of its facts, moves and answers, which are all that ties it to this run.
    pub fn term_ids(&mut self) -> impl Iterator<Item = &mut TermId> {
        let seats = self.phases.iter_mut().flat_map(|phase| &mut phase.seats);
        let answers = self.answers.iter_mut().flatten().map(|(_, answer)| answer);
        self.facts
            .iter_mut()
            .chain(seats.flat_map(|seat| &mut seat.moves))
            .chain(&mut self.chance_moves)
            .chain(self.ground_logic.iter_mut().flat_map(|logic| logic.moves.iter_mut().flatten()))
            .chain(answers)
    }

    /// With the parts that follow from the rest, and are not stored.
    pub fn linked(mut self) -> Self {
        self.bits = self.facts.iter().copied().zip(0..).collect();
        for phase in &mut self.phases {
            phase.seats.iter_mut().for_each(SeatMoves::index);
            phase.single.iter_mut().for_each(|single| single.code.assemble(self.kernel));
        }
        self.fallback().into_iter().for_each(Fallback::report);
        self
    }

    /// Why some of it is not machine code, unless that was a choice.
    pub fn fallback(&self) -> Option<Fallback> {
        let is_native = |phase: &PhaseCode| {
            phase.step.code.is_native()
                && phase.playout.code.is_native()
                && phase.single.iter().all(|single| single.code.is_native())
        };
        match self.kernel {
            Kernel::Portable => Kernel::fallback(),
            _ => (!self.phases.iter().all(is_native)).then_some(Fallback::Refused),
        }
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

    pub fn can_answer(&self, question: Question) -> bool {
        !self.phases[0].step.answers[question as usize].is_empty()
    }

    /// The role's highest goal, if the circuit covers every state that play can reach.
    pub fn ceiling(&self, role: usize) -> Option<f64> {
        (!self.leaves_goals && self.within_bounds == self.facts.len()).then(|| self.ceilings[role])
    }

    /// The mean number of machine instructions in one step of all lanes, with a loop's sweeps taken once.
    pub fn instructions_per_step(&self) -> usize {
        self.phases.iter().map(|phase| phase.playout.code.instruction_count()).sum::<usize>()
            / self.phases.len()
    }

    /// The mean number of instructions that compute something in one step of the playouts.
    pub fn gates_per_step(&self) -> usize {
        self.phases.iter().map(|phase| phase.playout.code.gate_count()).sum::<usize>() / self.phases.len()
    }
}

fn no_terms() -> Terms {
    Terms::new(anygame_rules::Dialect::Epilog)
}
