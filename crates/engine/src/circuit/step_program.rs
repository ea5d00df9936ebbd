//! The program for chosen moves rather than random ones: the path of tree search and the referee.
//! It takes from one to 64 states at a time, for about the price of one. A batch runs it on 512.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::wiring::{FIRST_FACT, Wiring};
use crate::kernel::{Executable, Kernel, transpose};
use crate::logic::{Answers, Logic};
use crate::netlist::arithmetic::width;
use crate::netlist::{ACTIVE_SLOT, Netlist, Slot};
use crate::question::{ByQuestion, Question};

pub const STEP_LANES: usize = 64;
/// Up to this many states, moving their bits one by one beats a transposition.
const FEW: usize = 2;

pub const INSPECT: usize = 0;
pub const SCORE: usize = 1;
/// The sections of the questions come next.
pub const FIRST_QUESTION: usize = 2;
pub const ADVANCE: usize = FIRST_QUESTION + Question::ALL.len();

/// The bits that `inspect` gives for a state: these two, each role's control, each seat's moves.
pub const ESCAPE_BIT: usize = 0;
pub const TERMINAL_BIT: usize = 1;
pub const FIRST_CONTROL_BIT: usize = 2;

pub type NarrowSlots = [[u64; 2]];

#[derive(Serialize, Deserialize)]
pub struct StepProgram {
    pub code: Executable<2>,
    pub facts: Range<Slot>,
    pub findings: Range<Slot>,
    /// Whether the goals escape, then for each role the digits of its value's place.
    pub scores: Range<Slot>,
    /// For each role, 0 and then the other values that it can score.
    pub values: Vec<Vec<f64>>,
    /// For each seat, the first slots of its rows and of its columns.
    lines: Vec<[Slot; 2]>,
    pub all_lines: Range<Slot>,
    /// Whether the answers escape, then whether each is given. Empty if the interpreter gives them.
    pub answers: ByQuestion<Range<Slot>>,
    /// Of inspecting and advancing a batch, roughly in cycles.
    pub cost: usize,
}

impl StepProgram {
    pub fn new(logic: &Logic, grids: &[Grid], kernel: Kernel) -> Self {
        let outputs = &logic.outputs;
        let facts = FIRST_FACT..FIRST_FACT + outputs.next.len();
        let net = &mut Netlist::new(facts.end);
        let loops = logic.loops();
        let mut wiring = Wiring::new(net, logic, &loops, grids.iter().collect());
        let start = net.mark();

        let lits =
            [&[outputs.escape, outputs.terminal], &outputs.control[..], &outputs.legal.concat()].concat();
        let findings = net.new_slots(lits.len());
        for (slot, lit) in findings.clone().zip(lits) {
            let wire = wiring.wire(net, lit);
            net.write(slot, wire);
        }
        net.end_section();

        let mut wires = vec![wiring.wire(net, outputs.goal_escape)];
        for goals in &outputs.goals {
            wires.extend(wiring.encode(net, (1..).zip(goals.iter().map(|goal| goal.1)), width(goals.len())));
        }
        let scores = net.new_slots(wires.len());
        scores.clone().zip(wires).for_each(|(slot, wire)| net.write(slot, wire));
        wiring.end_optional_section(net, start);

        let slots_of =
            |grid: &Grid| [grid.row_count(), grid.column_count()].map(|count| net.new_slots(count));
        let line_slots: Vec<_> = grids.iter().map(slots_of).collect();
        let lines = line_slots.iter().map(|[rows, columns]| [rows.start, columns.start]).collect();
        let all_lines = scores.end..net.new_slots(0).end;
        let read_moves = |net: &Netlist| {
            line_slots.iter().map(|slots| slots.clone().map(|slots| net.read_all(slots))).collect()
        };
        let stepping_length = net.len();
        let answers = outputs.answers.each_ref().map(|answers| {
            let lits = answers.as_ref().map(Answers::lits).unwrap_or_default();
            let slots = net.new_slots(lits.len());
            if answers.is_some() {
                wiring.chosen = read_moves(net);
            }
            for (slot, lit) in slots.clone().zip(lits) {
                let wire = wiring.wire(net, lit);
                net.write(slot, wire);
            }
            wiring.end_optional_section(net, start);
            slots
        });
        let asking_length = net.len() - stepping_length;
        wiring.chosen = read_moves(net);
        wiring.advance(net, &outputs.next);
        net.end_section();

        let values = outputs
            .goals
            .iter()
            .map(|goals| [0.0].into_iter().chain(goals.iter().map(|goal| goal.0)).collect())
            .collect();
        let cost = (net.len() - asking_length) / 2 + 4 * (facts.len() + findings.len()) + 200;
        Self {
            code: Executable::new(net, kernel),
            cost,
            facts,
            findings,
            scores,
            values,
            lines,
            all_lines,
            answers,
        }
    }

    /// Puts `count` states in the lanes.
    pub fn load<'a>(&self, slots: &mut NarrowSlots, count: usize, state: impl Fn(usize) -> &'a [u64]) {
        slots[ACTIVE_SLOT] = [u64::MAX >> (64 - count), 0];
        for (word, planes) in slots[self.facts.clone()].chunks_mut(64).enumerate() {
            if count <= FEW {
                let first = state(0)[word];
                let last = state(count - 1)[word];
                for (bit, plane) in planes.iter_mut().enumerate() {
                    *plane = [(first >> bit & 1) | (last >> bit << 1); 2];
                }
            } else {
                let mut rows = [0; 64];
                rows[..count].iter_mut().enumerate().for_each(|(lane, row)| *row = state(lane)[word]);
                transpose(&mut rows);
                planes.iter_mut().zip(rows).for_each(|(plane, row)| *plane = [row; 2]);
            }
        }
    }

    /// Gives `take` each lane's findings about the loaded states, as a lane, a word's place and the word.
    pub fn inspect(&self, slots: &mut NarrowSlots, count: usize, take: impl FnMut(usize, usize, u64)) {
        self.code.run(INSPECT, slots);
        unload(&slots[self.findings.clone()], count, take);
    }

    /// Works out the goals of the states just inspected.
    pub fn score(&self, slots: &mut NarrowSlots) {
        self.code.run(SCORE, slots);
    }

    /// The goals that `score` found in a lane, or `None` if only the interpreter knows them.
    pub fn goals(&self, slots: &NarrowSlots, lane: usize) -> Option<impl Iterator<Item = f64>> {
        let mut bits = slots[self.scores.clone()].iter().map(move |plane| (plane[0] >> lane & 1) as usize);
        (bits.next()? == 0).then(|| {
            self.values.iter().map(move |values| {
                let digits = bits.by_ref().take(width(values.len() - 1)).enumerate();
                values[digits.fold(0, |number, (place, digit)| number | digit << place)]
            })
        })
    }

    pub fn clear_moves(&self, slots: &mut NarrowSlots) {
        slots[self.all_lines.clone()].fill([0; 2]);
    }

    /// Those of a move's row and column.
    #[inline(always)]
    pub fn slots_of(&self, seat: usize, cell: [u32; 2]) -> [Slot; 2] {
        [0, 1].map(|axis| self.lines[seat][axis] + cell[axis] as usize)
    }

    pub fn set_move(&self, slots: &mut NarrowSlots, lane: usize, seat: usize, cell: [u32; 2]) {
        for slot in self.slots_of(seat, cell) {
            let plane = &mut slots[slot];
            *plane = [plane[0] | 1 << lane; 2];
        }
    }

    /// Likewise gives `take` the answers about the loaded states and the moves that were set.
    pub fn ask(
        &self,
        question: Question,
        slots: &mut NarrowSlots,
        count: usize,
        take: impl FnMut(usize, usize, u64),
    ) {
        self.code.run(FIRST_QUESTION + question as usize, slots);
        unload(&slots[self.answers[question as usize].clone()], count, take);
    }

    /// Plays the moves that were set in the loaded states, and gives `take` the next ones.
    pub fn advance(&self, slots: &mut NarrowSlots, count: usize, take: impl FnMut(usize, usize, u64)) {
        self.code.run(ADVANCE, slots);
        unload(&slots[self.facts.clone()], count, take);
    }
}

fn unload(slots: &NarrowSlots, count: usize, mut take: impl FnMut(usize, usize, u64)) {
    for (word, planes) in slots.chunks(64).enumerate() {
        if count <= FEW {
            for lane in 0..count {
                take(
                    lane,
                    word,
                    planes.iter().rev().fold(0, |bits, plane| bits * 2 + (plane[0] >> lane & 1)),
                );
            }
        } else {
            let mut rows = [0; 64];
            rows.iter_mut().zip(planes).for_each(|(row, plane)| *row = plane[0]);
            transpose(&mut rows);
            rows[..count].iter().enumerate().for_each(|(lane, &row)| take(lane, word, row));
        }
    }
}
