//! Selects one row of a table of wires.
//!
//! The plain way keeps every wire until the row is known, at a store and a load each. But where
//! the rows of a column are the same gates on different inputs, as the rows of a board are, it is
//! cheaper to select the inputs and build those gates once more.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Gate, Netlist, Wire};

/// How many levels of gates are built again.
const MAX_DEPTH: usize = 6;

/// Pairs of a row's selector and its wire. At most one selector is set in a lane.
pub type Column = Vec<(Wire, Wire)>;

pub struct Multiplexer {
    depth: usize,
    selected: FxHashMap<Column, Wire>,
}

impl Multiplexer {
    /// Picks the depth at which `columns` take the fewest loads and stores.
    pub fn new(net: &Netlist, columns: &[Column]) -> Self {
        let cost = |&depth: &usize| {
            let mut seen = FxHashSet::default();
            columns.iter().map(|column| net.selection_cost(column, depth, &mut seen)).sum::<usize>()
        };
        Self { depth: (0..=MAX_DEPTH).min_by_key(cost).unwrap_or(0), selected: FxHashMap::default() }
    }

    /// The wire of the selected row, or 0 if the column lacks that row, one of `row_count`.
    pub fn select(&mut self, net: &mut Netlist, column: &Column, row_count: usize) -> Wire {
        if self.depth == 0 {
            return plain(net, column);
        }
        let wire = self.select_within(net, column, self.depth);
        let has_row =
            if column.len() == row_count { Wire::ONE } else { net.any(column.iter().map(|entry| entry.0)) };
        net.and(has_row, wire)
    }

    /// Any value, if the column lacks the selected row.
    fn select_within(&mut self, net: &mut Netlist, column: &Column, depth: usize) -> Wire {
        let (column, is_negated) = upright(column);
        let wire = match (self.selected.get(&column), net.operand_columns(&column).filter(|_| depth > 0)) {
            (Some(&known), _) => known,
            _ if is_constant(&column) => column[0].1,
            (_, Some(operands)) => {
                let [a, b] = operands.map(|operand| self.select_within(net, &operand, depth - 1));
                net.and(a, b)
            }
            _ => plain(net, &column),
        };
        self.selected.insert(column, wire);
        wire.negated_if(is_negated)
    }
}

fn plain(net: &mut Netlist, column: &Column) -> Wire {
    column.iter().fold(Wire::ZERO, |any, &(selector, wire)| {
        let selected = net.and(selector, wire);
        net.or(any, selected)
    })
}

fn is_constant(column: &Column) -> bool {
    column.iter().all(|entry| entry.1 == column[0].1)
}

/// The column or its negation, whichever has more plain wires, and whether it is the negation.
fn upright(column: &Column) -> (Column, bool) {
    let is_negated = 2 * column.iter().filter(|entry| entry.1.is_negated()).count() > column.len();
    (column.iter().map(|&(selector, wire)| (selector, wire.negated_if(is_negated))).collect(), is_negated)
}

impl Netlist {
    /// If most wires are conjunctions, the columns of their operands, like matched with like.
    fn operand_columns(&self, column: &Column) -> Option<[Column; 2]> {
        let operands_of = |wire: Wire| match self.gates[wire.gate()] {
            Gate::And(a, b) if !wire.is_negated() => Some([a, b]),
            _ => None,
        };
        let mut regular = column.iter().filter_map(|entry| operands_of(entry.1));
        let model = regular
            .clone()
            .nth(column.len() / 2)
            .filter(|_| regular.by_ref().count() * 3 >= column.len() * 2)?;
        let likeness = |a, b| self.likeness(a, b, 2);
        let mut operands = [Column::new(), Column::new()];
        for &(selector, wire) in column {
            // At an edge of the board a rule may have fewer conditions.
            let [a, b] = operands_of(wire).unwrap_or([wire, Wire::ONE]);
            let is_swapped =
                likeness(a, model[1]) + likeness(b, model[0]) > likeness(a, model[0]) + likeness(b, model[1]);
            operands[usize::from(is_swapped)].push((selector, a));
            operands[usize::from(!is_swapped)].push((selector, b));
        }
        Some(operands)
    }

    /// How alike two wires are, down to `depth` gates.
    fn likeness(&self, a: Wire, b: Wire, depth: usize) -> usize {
        let in_form = match (self.gates[a.gate()], self.gates[b.gate()]) {
            _ if a == b => 16,
            (Gate::Input(_), Gate::Input(_)) => 1,
            (Gate::And(a, b), Gate::And(c, d)) if depth > 0 => {
                let [straight, crossed] = [[c, d], [d, c]]
                    .map(|[c, d]| self.likeness(a, c, depth - 1) + self.likeness(b, d, depth - 1));
                1 + straight.max(crossed) / 2
            }
            _ => 0,
        };
        in_form + 2 * usize::from(a.is_negated() == b.is_negated())
    }

    /// In loads: a gate's value must be stored as well, and that costs more.
    fn selection_cost(&self, column: &Column, depth: usize, seen: &mut FxHashSet<Column>) -> usize {
        let (column, _) = upright(column);
        if is_constant(&column) || !seen.insert(column.clone()) {
            return 0;
        }
        match self.operand_columns(&column).filter(|_| depth > 0) {
            Some(operands) => {
                1 + operands
                    .iter()
                    .map(|operand| self.selection_cost(operand, depth - 1, seen))
                    .sum::<usize>()
            }
            None => column
                .iter()
                .map(|entry| if matches!(self.gates[entry.1.gate()], Gate::Input(_)) { 1 } else { 3 })
                .sum(),
        }
    }
}
