//! A game's step programs on 512 lanes, and what ties their slots to an encoding's numbers.

use std::sync::Arc;

use super::plane::Plane;
use crate::circuit::step_program::StepProgram;
use crate::circuit::{Circuit, PhaseCode};
use crate::encoding::Encoding;
use crate::game::Game;
use crate::kernel::{Block, Executable, Kernel};
use crate::netlist::{ACTIVE_SLOT, Slot};

/// A move that a seat may have in a phase.
pub struct WideMove {
    /// Its place among the planes of all seats' moves.
    pub plane: usize,
    /// The slots of its row and of its column.
    lines: [Slot; 2],
}

pub struct WidePhase {
    pub code: Executable<8>,
    /// The facts that it takes to hold, or not to.
    fixed: Vec<(usize, bool)>,
    /// By seat, in the order of the step program's findings.
    pub seats: Vec<Vec<WideMove>>,
}

/// All that the lanes of a batch share.
pub struct Program {
    pub game: Game,
    pub encoding: Arc<Encoding>,
    pub kernel: Kernel,
    /// Empty if every lane is left to a machine.
    pub phases: Vec<WidePhase>,
    /// By fact, its part of a position's key. Empty unless the lanes keep a repetition rule.
    pub fact_keys: Vec<u64>,
}

impl Program {
    pub fn new(game: &Game, encoding: Arc<Encoding>) -> Self {
        let repetition = game.definition.repetition.as_ref();
        // A move that brings a position back is found only by trying every move, which a machine does.
        let circuit = game.circuit.as_deref().filter(|_| repetition.is_none_or(|rule| !rule.is_forbidden));
        let widened = |circuit: &Circuit| {
            circuit.phases.iter().map(|phase| WidePhase::new(phase, &encoding)).collect::<Option<Vec<_>>>()
        };
        let fact_keys = circuit.zip(repetition).map(|(circuit, rule)| {
            circuit.facts.iter().map(|&fact| rule.key_of_fact(fact, &circuit.terms)).collect()
        });
        Self {
            game: game.clone(),
            kernel: game.circuit.as_ref().map_or_else(Kernel::best, |circuit| circuit.kernel),
            phases: circuit.and_then(widened).unwrap_or_default(),
            fact_keys: fact_keys.unwrap_or_default(),
            encoding,
        }
    }

    /// Each phase's wide code, with the program whose slots it uses.
    #[inline(always)]
    pub fn phases(&self) -> impl Iterator<Item = (&WidePhase, &StepProgram)> {
        let narrow = self.game.circuit.as_ref().map_or(&[][..], |circuit| &circuit.phases);
        self.phases.iter().zip(narrow.iter().map(|phase| &phase.step))
    }

    /// The planes of one seat's moves, among those of all seats.
    #[inline(always)]
    pub fn moves_of(&self, seat: usize) -> std::ops::Range<usize> {
        let count = self.encoding.moves.terms.len();
        seat * count..(seat + 1) * count
    }
}

impl WidePhase {
    fn new(phase: &PhaseCode, encoding: &Encoding) -> Option<Self> {
        let seat = |seat: usize| {
            let known = &phase.seats[seat];
            let wide = |(&action, &cell)| {
                let plane = seat * encoding.moves.terms.len() + encoding.moves.number(action)?;
                Some(WideMove { plane, lines: phase.step.slots_of(seat, cell) })
            };
            known.moves.iter().zip(&known.cells).map(wide).collect::<Option<_>>()
        };
        Some(Self {
            code: phase.step.code.widened()?,
            fixed: phase.fixed_facts(),
            seats: (0..phase.seats.len()).map(seat).collect::<Option<_>>()?,
        })
    }

    /// Those of the lanes that are in this phase.
    #[inline(always)]
    pub fn among(&self, mut lanes: Plane, facts: &[Plane]) -> Plane {
        for &(fact, holds) in &self.fixed {
            lanes &= if holds { facts[fact] } else { !facts[fact] };
        }
        lanes
    }

    #[inline(always)]
    pub fn load(step: &StepProgram, lanes: Plane, facts: &[Plane], slots: &mut [Block]) {
        slots[ACTIVE_SLOT] = lanes.0;
        for (slot, fact) in slots[step.facts.clone()].iter_mut().zip(facts) {
            *slot = fact.0;
        }
    }

    #[inline(always)]
    pub fn set_moves(&self, step: &StepProgram, chosen: &[Plane], slots: &mut [Block]) {
        slots[step.all_lines.clone()].fill(Block::default());
        for action in self.seats.iter().flatten() {
            for line in action.lines {
                slots[line] = (Plane(slots[line]) | chosen[action.plane]).0;
            }
        }
    }
}
