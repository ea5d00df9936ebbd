//! The program for one step of 512 random playouts.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::packing::Packing;
use super::scale::GoalScale;
use super::wiring::{FIRST_FACT, Wiring};
use crate::kernel::{Executable, Kernel};
use crate::logic::{Lit, Logic};
use crate::netlist::arithmetic::{Counter, Number, SumTree, subtract, width};
use crate::netlist::multiplex::Multiplexer;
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
    pub has_loops: bool,
    /// The same on every kernel.
    pub size: usize,
}

/// A seat's legal moves, counted.
struct Tally {
    /// By row: each move's column, and whether it is legal.
    rows: Vec<Vec<(usize, Wire)>>,
    /// Over the rows, or over the columns if there is one row.
    sums: SumTree,
    index: Number,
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

        let mut over = Wire::ZERO;
        let mut tallies = Vec::new();
        let mut draws = Vec::new();
        for (grid, legal) in grids.iter().zip(&outputs.legal) {
            let mut tally = (!legal.is_empty()).then(|| count(net, &mut wiring, grid, legal));
            let mut is_stuck = Wire::ONE;
            if let Some(Tally { sums, index, .. }) = &mut tally {
                let last;
                (last, is_stuck) = subtract(net, &sums.total, &Number::of_bit(Wire::ONE));
                let draw =
                    Draw { last: net.new_slots(width(index.max)), index: net.new_slots(width(index.max)) };
                draw.last.clone().zip(last).for_each(|(slot, digit)| net.write(slot, digit));
                index.digits = net.read_all(draw.index.clone());
                wiring.provide_none_of(legal, is_stuck);
                draws.extend((index.max > 0).then_some(draw));
            }
            over = net.or(over, is_stuck);
            tallies.push(tally);
        }
        if !outputs.control.is_empty() {
            let control: Vec<_> = outputs.control.iter().map(|&lit| wiring.wire(net, lit)).collect();
            let has_mover = net.any(control);
            over = net.or(over, !has_mover);
        }
        let terminal = wiring.wire(net, outputs.terminal);
        over = net.or(over, terminal);
        net.write(slots.over, over);
        let escape = wiring.wire(net, outputs.escape);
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

        for (seat, (grid, tally)) in grids.iter().zip(tallies).enumerate() {
            wiring.chosen[seat] = tally.map(|tally| choose(net, grid, tally)).unwrap_or_default();
        }
        wiring.advance(net, &outputs.next);
        net.end_section();
        Self { code: Executable::new(net, kernel), draws, has_loops: !loops.all.is_empty(), size: net.len() }
    }
}

fn count(net: &mut Netlist, wiring: &mut Wiring<'_>, grid: &Grid, legal: &[Lit]) -> Tally {
    let mut lits = vec![Vec::new(); grid.row_count()];
    grid.cells
        .iter()
        .zip(legal)
        .for_each(|(&[row, column], &lit)| lits[row as usize].push((column as usize, lit)));
    let mut rows = Vec::new();
    let sums = match &lits[..] {
        [only] => SumTree::new(net, 0..only.len(), &mut |net, column| {
            Number::of_bit(wiring.wire(net, only[column].1))
        }),
        _ => SumTree::new(net, 0..lits.len(), &mut |net, row| {
            let mut counter = Counter::default();
            let add = |&(column, lit): &(usize, Lit)| {
                let wire = wiring.wire(net, lit);
                counter.add(net, wire);
                (column, wire)
            };
            rows.push(lits[row].iter().map(add).collect());
            counter.total(net)
        }),
    };
    Tally { rows, sums, index: Number { digits: Vec::new(), max: legal.len() - 1 } }
}

/// Picks the row, selects that row's legal bits, and picks the column.
fn choose(net: &mut Netlist, grid: &Grid, tally: Tally) -> [Vec<Wire>; 2] {
    let (found, within) = tally.sums.locate(net, tally.index);
    if grid.row_count() == 1 {
        return [vec![Wire::ONE], found];
    }
    let mut columns = vec![Vec::new(); grid.column_count()];
    for (moves, &is_row) in tally.rows.iter().zip(&found) {
        moves.iter().for_each(|&(column, is_legal)| columns[column].push((is_row, is_legal)));
    }
    let mut multiplexer = Multiplexer::new(net, &columns);
    let mut is_legal = |net: &mut Netlist, column: usize| {
        Number::of_bit(multiplexer.select(net, &columns[column], found.len()))
    };
    let sums = SumTree::new(net, 0..columns.len(), &mut is_legal);
    [found, sums.locate(net, within).0]
}
