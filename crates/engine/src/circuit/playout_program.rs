//! The program for one step of 512 random playouts.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::packing::Packing;
use super::scale::GoalScale;
use super::tally::Tally;
use super::wiring::{FIRST_FACT, Wiring};
use crate::kernel::{Executable, Kernel};
use crate::logic::Logic;
use crate::netlist::arithmetic::{Number, decrement, width};
use crate::netlist::{Netlist, Slot, Wire};

/// Finds the lanes that are over, and counts the others' legal moves.
pub const CHECK: usize = 0;
/// Adds the goals of the lanes in `Slots::done` to the results. Optional.
pub const SCORE: usize = 1;
/// Plays the legal move that each lane has drawn.
pub const ADVANCE: usize = 2;

/// The slots that all phases share.
#[derive(Clone, Serialize, Deserialize)]
pub struct Slots {
    pub over: Slot,
    pub escape: Slot,
    pub done: Slot,
    pub goal_escape: Slot,
    /// Role by role, the digits of the goals' codes.
    pub results: Range<Slot>,
}

impl Slots {
    pub fn new(planes: usize, roles: usize, scale: GoalScale) -> Self {
        let first = FIRST_FACT + planes;
        let results = first + 4..first + 4 + roles * scale.width;
        Self { over: first, escape: first + 1, done: first + 2, goal_escape: first + 3, results }
    }
}

/// The caller puts a number from 0 to `last`, both given as binary digits, in `index`.
#[derive(Serialize, Deserialize)]
pub struct Draw {
    pub last: Range<Slot>,
    pub index: Range<Slot>,
}

#[derive(Serialize, Deserialize)]
pub struct PlayoutProgram {
    pub code: Executable<8>,
    pub draws: Vec<Draw>,
    /// Whether it needs to know which lanes are active.
    pub can_skip: bool,
    /// The same on every kernel.
    pub size: usize,
}

impl PlayoutProgram {
    /// `logic` is on the packed state.
    pub fn new(
        logic: &Logic,
        grids: &[Grid],
        packing: &Packing,
        slots: &Slots,
        scale: GoalScale,
        kernel: Kernel,
    ) -> Self {
        let outputs = &logic.outputs;
        let net = &mut Netlist::new(slots.results.end);
        let loops = logic.loops();
        let mut wiring = Wiring::new(net, logic, &loops, grids.iter().chain(&packing.grids).collect());
        for (chosen, lines) in wiring.chosen[grids.len()..].iter_mut().zip(&packing.lines) {
            *chosen = lines
                .each_ref()
                .map(|planes| planes.iter().map(|plane| net.read(FIRST_FACT + plane)).collect());
        }

        wiring.skip_within(net, &outputs.legal_parts());
        let mut over = Wire::ZERO;
        let mut tallies = Vec::new();
        let mut draws = Vec::new();
        let mut clash = Wire::ZERO;
        for (seat, grid) in grids.iter().enumerate() {
            let Some(tally) = Tally::new(net, &mut wiring, logic, seat, grid) else {
                over = Wire::ONE;
                continue;
            };
            let max = tally.sums.total.max - 1;
            let (last, is_stuck) = decrement(net, &tally.sums.total);
            let draw = Draw { last: net.new_slots(width(max)), index: net.new_slots(width(max)) };
            draw.last.clone().zip(last).for_each(|(slot, digit)| net.write(slot, digit));
            outputs.stuck.get(&seat).inspect(|&&stuck| wiring.provide(stuck, is_stuck));
            over = net.or(over, is_stuck);
            clash = net.or(clash, tally.clash);
            tallies.push((seat, tally, Number { digits: net.read_all(draw.index.clone()), max }));
            draws.extend((max > 0).then_some(draw));
        }
        if !outputs.control.is_empty() {
            let control: Vec<_> = outputs.control.iter().map(|&lit| wiring.wire(net, lit)).collect();
            let has_mover = net.any(control);
            over = net.or(over, !has_mover);
        }
        wiring.skip_within(net, &[outputs.terminal]);
        let terminal = wiring.wire(net, outputs.terminal);
        over = net.or(over, terminal);
        net.write(slots.over, over);
        let escape = wiring.wire(net, outputs.escape);
        let escape = net.or(escape, clash);
        net.write(slots.escape, escape);
        wiring.end_section(net);

        let mark = net.mark();
        let escape = wiring.wire(net, outputs.goal_escape);
        net.write(slots.goal_escape, escape);
        let scored = net.and(net.read(slots.done), !escape);
        let mut results = slots.results.clone();
        for goals in &outputs.goals {
            // A missing goal is 0, whose code need not be: encode the difference from it.
            let zero = scale.code(0.0);
            let digits = wiring.encode(
                net,
                goals.iter().map(|&(value, lit)| (scale.code(value) ^ zero, lit)),
                scale.width,
            );
            for ((place, digit), slot) in digits.into_iter().enumerate().zip(&mut results) {
                let added = net.and(scored, digit.negated_if(zero >> place & 1 == 1));
                let result = net.or(net.read(slot), added);
                net.write(slot, result);
            }
        }
        wiring.end_optional_section(net, mark);

        for (seat, tally, index) in tallies {
            wiring.chosen[seat] = tally.choose(net, &grids[seat], index);
        }
        wiring.advance_skipping(net, &outputs.next);
        net.end_section();
        Self { code: Executable::new(net, kernel), draws, can_skip: wiring.can_skip(), size: net.len() }
    }
}
