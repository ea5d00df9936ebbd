//! Counts a seat's legal moves in each lane, and finds the one with a given number: first its row, then its column.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::grid::Grid;
use super::wiring::Wiring;
use crate::logic::{Lit, Logic, RowGroup};
use crate::netlist::arithmetic::{Counter, Number, SumTree};
use crate::netlist::multiplex::{Column, Multiplexer};
use crate::netlist::{Netlist, Wire};

/// Smaller classes of exclusive moves, on average, cost more to tell apart than they save.
const MIN_CLASS_SIZE: usize = 5;

/// A [`RowGroup`] with its literals wired.
struct WiredGroup {
    rows: Vec<(usize, Wire)>,
    columns: Vec<(usize, Wire)>,
}

/// What the leaves of a tally's sums are.
enum Leaves {
    /// The columns of a grid with one row.
    Columns,
    Groups(Vec<WiredGroup>),
    /// Classes of moves that exclude each other: each move's cell, and whether it is legal.
    Classes(Vec<Vec<([u32; 2], Wire)>>),
}

pub struct Tally {
    leaves: Leaves,
    pub sums: SumTree,
    /// The lanes in which two rows of a group hold, so that the count is wrong.
    pub clash: Wire,
}

/// Which groups have a literal among their columns.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Users {
    count: usize,
    hash: u64,
}

impl Tally {
    /// `None` if the seat has no moves.
    pub fn new(
        net: &mut Netlist,
        wiring: &mut Wiring<'_>,
        logic: &Logic,
        seat: usize,
        grid: &Grid,
    ) -> Option<Self> {
        let legal = Some(&logic.outputs.legal[seat]).filter(|legal| !legal.is_empty())?;
        if let Some(weights) = logic.outputs.weights_of(seat) {
            return Some(Self::of_weights(net, wiring, grid, weights));
        }
        let are_few = |classes: &Vec<_>| MIN_CLASS_SIZE * classes.len() <= legal.len();
        Some(match (logic.outputs.row_groups.get(&seat), logic.exclusive_moves(seat).filter(are_few)) {
            (Some(groups), _) => Self::of_groups(net, wiring, groups),
            (None, Some(classes)) => Self::of_classes(net, wiring, grid, legal, &classes),
            (None, None) => Self::of_moves(net, wiring, grid, legal),
        })
    }

    /// Each move counts as often as its weight says, which is 0 if it is not legal.
    fn of_weights(net: &mut Netlist, wiring: &mut Wiring<'_>, grid: &Grid, weights: &[Vec<Lit>]) -> Self {
        let sums = SumTree::new(net, 0..weights.len(), &mut |net, action| {
            let digits: Vec<_> = weights[action].iter().map(|&digit| wiring.wire(net, digit)).collect();
            Number { max: (1 << digits.len()) - 1, digits }
        });
        let classes = grid.cells.iter().map(|&cell| vec![(cell, Wire::ONE)]).collect();
        Self { leaves: Leaves::Classes(classes), sums, clash: Wire::ZERO }
    }

    fn of_classes(
        net: &mut Netlist,
        wiring: &mut Wiring<'_>,
        grid: &Grid,
        legal: &[Lit],
        classes: &[Vec<usize>],
    ) -> Self {
        let mut wired = Vec::new();
        let sums = SumTree::new(net, 0..classes.len(), &mut |net, class| {
            let mut any = Wire::ZERO;
            let add = |&action: &usize| {
                let wire = wiring.wire(net, legal[action]);
                any = net.or(any, wire);
                (grid.cells[action], wire)
            };
            wired.push(classes[class].iter().map(add).collect());
            Number::of_bit(any)
        });
        Self { leaves: Leaves::Classes(wired), sums, clash: Wire::ZERO }
    }

    fn of_moves(net: &mut Netlist, wiring: &mut Wiring<'_>, grid: &Grid, legal: &[Lit]) -> Self {
        let mut groups: Vec<_> = (0..grid.row_count())
            .map(|row| RowGroup { rows: vec![(row, Lit::TRUE)], columns: Vec::new() })
            .collect();
        for (&[row, column], &lit) in grid.cells.iter().zip(legal) {
            groups[row as usize].columns.push((column as usize, lit));
        }
        let [RowGroup { columns, .. }] = &groups[..] else { return Self::of_groups(net, wiring, &groups) };
        let mut is_legal =
            |net: &mut Netlist, column: usize| Number::of_bit(wiring.wire(net, columns[column].1));
        Self {
            leaves: Leaves::Columns,
            sums: SumTree::new(net, 0..columns.len(), &mut is_legal),
            clash: Wire::ZERO,
        }
    }

    fn of_groups(net: &mut Netlist, wiring: &mut Wiring<'_>, groups: &[RowGroup]) -> Self {
        let mut users = FxHashMap::<Lit, Users>::default();
        for (number, group) in groups.iter().enumerate() {
            for &(_, lit) in &group.columns {
                let users = users.entry(lit).or_default();
                *users = Users { count: users.count + 1, hash: FxBuildHasher.hash_one((users.hash, number)) };
            }
        }
        let mut wired = Vec::new();
        let mut clash = Wire::ZERO;
        let sums = SumTree::new(net, 0..groups.len(), &mut |net, number| {
            let group = &groups[number];
            let mut count = count(net, wiring, group, &users);
            let mut wire_all = |lits: &[(usize, Lit)]| -> Vec<_> {
                lits.iter().map(|&(line, lit)| (line, wiring.wire(net, lit))).collect()
            };
            let group = WiredGroup { rows: wire_all(&group.rows), columns: wire_all(&group.columns) };
            if let [(_, guard)] = group.rows[..] {
                count.digits.iter_mut().for_each(|digit| *digit = net.and(*digit, guard));
            }
            let mut any = Wire::ZERO;
            for &(_, guard) in &group.rows {
                let is_second = net.and(any, guard);
                clash = net.or(clash, is_second);
                any = net.or(any, guard);
            }
            wired.push(group);
            count
        });
        Self { leaves: Leaves::Groups(wired), sums, clash }
    }

    /// Whether each row, and each column, holds the legal move that has `index` others before it.
    pub fn choose(&self, net: &mut Netlist, grid: &Grid, index: Number) -> [Vec<Wire>; 2] {
        let (found, within) = self.sums.locate(net, index);
        match &self.leaves {
            Leaves::Columns => [vec![Wire::ONE], found],
            Leaves::Groups(groups) => choose_in_group(net, grid, groups, &found, within),
            Leaves::Classes(classes) => choose_in_class(net, grid, classes, &found),
        }
    }
}

/// Selects the legal bits of the group that was `found`, and picks one of them.
fn choose_in_group(
    net: &mut Netlist,
    grid: &Grid,
    groups: &[WiredGroup],
    found: &[Wire],
    index: Number,
) -> [Vec<Wire>; 2] {
    let mut rows = vec![Wire::ZERO; grid.row_count()];
    let mut columns = vec![Column::new(); grid.column_count()];
    for (group, &is_group) in groups.iter().zip(found) {
        for &(row, guard) in &group.rows {
            rows[row] = if group.rows.len() == 1 { is_group } else { net.and(is_group, guard) };
        }
        group.columns.iter().for_each(|&(column, is_legal)| columns[column].push((is_group, is_legal)));
    }
    columns.iter_mut().for_each(|column| join_equal_wires(net, column));
    let mut multiplexer = Multiplexer::new(net, &columns);
    let mut is_legal = |net: &mut Netlist, column: usize| {
        Number::of_bit(multiplexer.select(net, &columns[column], found.len()))
    };
    let sums = SumTree::new(net, 0..columns.len(), &mut is_legal);
    [rows, sums.locate(net, index).0]
}

fn choose_in_class(
    net: &mut Netlist,
    grid: &Grid,
    classes: &[Vec<([u32; 2], Wire)>],
    found: &[Wire],
) -> [Vec<Wire>; 2] {
    let with_class =
        |(moves, &is_class): (&Vec<_>, &Wire)| moves.clone().into_iter().map(move |each| (each, is_class));
    let mut moves: Vec<(([u32; 2], Wire), Wire)> = classes.iter().zip(found).flat_map(with_class).collect();
    moves.sort_unstable();
    let mut lines = [grid.row_count(), grid.column_count()].map(|count| vec![Wire::ZERO; count]);
    for ((cell, is_legal), is_class) in moves {
        let is_chosen = net.and(is_class, is_legal);
        for (lines, line) in lines.iter_mut().zip(cell) {
            lines[line as usize] = net.or(lines[line as usize], is_chosen);
        }
    }
    lines
}

/// The group's columns that hold. Those that other groups have too are counted apart, so that they share the gates.
fn count(
    net: &mut Netlist,
    wiring: &mut Wiring<'_>,
    group: &RowGroup,
    users: &FxHashMap<Lit, Users>,
) -> Number {
    let mut shared = BTreeMap::<Users, Vec<Lit>>::new();
    let mut own = Vec::new();
    let mut always = 0;
    for &(_, lit) in &group.columns {
        match users[&lit] {
            _ if lit == Lit::TRUE => always += 1,
            Users { count: 1, .. } => own.push(lit),
            users => shared.entry(users).or_default().push(lit),
        }
    }
    let mut counter = Counter::default();
    for lits in shared.into_values().rev() {
        let mut part = Counter::default();
        for lit in lits {
            let wire = wiring.wire(net, lit);
            part.add(net, &Number::of_bit(wire));
        }
        let part = part.total(net);
        counter.add(net, &part);
    }
    for lit in own {
        let wire = wiring.wire(net, lit);
        counter.add(net, &Number::of_bit(wire));
    }
    counter.add(net, &Number::constant(always));
    counter.total(net)
}

/// Leaves one entry for each wire, which is selected if any of its entries was.
fn join_equal_wires(net: &mut Netlist, column: &mut Column) {
    let mut places = FxHashMap::default();
    for (selector, wire) in std::mem::take(column) {
        let place = *places.entry(wire).or_insert(column.len());
        column.extend((place == column.len()).then_some((Wire::ZERO, wire)));
        column[place].0 = net.or(column[place].0, selector);
    }
}
