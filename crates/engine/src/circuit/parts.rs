//! Splits moves with many arguments into two parts, so that a playout need not test each whole move.
//!
//! The first arguments pick a *row*, such as a queen and where it goes. A move is legal if its row's *guard* holds, and
//! a *rest* that other rows often have too. A row's legal moves are then counted from counts that the rows share. And
//! rows whose guards exclude each other, such as those of the kinds of piece on one square, are counted as one.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Grid, Spelling, grouped, numbered};
use crate::logic::{Graph, Implications, Lit, Logic, RowGroup, Simulation};
use crate::netlist::arithmetic::width;
use crate::terms::{TermId, Terms};

const MIN_MOVES: usize = 200;
const MAX_FIRST_ARGUMENTS: usize = 6;
/// In gates: for each bit that is tested, counted and selected, and for each digit of a row's count.
const BIT_COST: usize = 8;
const DIGIT_COST: usize = 18;
/// Likewise, for counting a column of the chosen row and picking it.
const COLUMN_COST: usize = 15;

struct Row {
    /// All that its moves' legality has in common, sorted.
    given: Vec<Lit>,
    moves: Vec<usize>,
    /// Whether it has the moves that an earlier row with the same arguments could not take.
    is_remainder: bool,
}

/// A seat's moves, split after one of their arguments.
struct Split {
    cells: Vec<[u32; 2]>,
    /// By row.
    guards: Vec<Lit>,
    /// By move.
    rests: Vec<Lit>,
    groups: Vec<RowGroup>,
    /// For each of the first arguments and each of its values, the rows that have it.
    kinds: Vec<Vec<u32>>,
}

struct Splitter<'a> {
    graph: &'a mut Graph,
    implications: Implications,
    legal: &'a [Lit],
    spellings: Vec<Spelling>,
    simulations: &'a [Simulation],
}

/// Puts each seat's moves in parts where that pays, and gives the grids of those seats.
///
/// `moves` are by seat, and `states` are sampled ones.
pub fn split_moves(
    logic: &mut Logic,
    moves: &[Vec<TermId>],
    states: &[&[usize]],
    terms: &Terms,
) -> Vec<Option<Grid>> {
    let mut grids: Vec<_> = moves.iter().map(|_| None).collect();
    for (seat, moves) in moves.iter().enumerate().filter(|(_, moves)| moves.len() >= MIN_MOVES) {
        if logic.outputs.weights_of(seat).is_some() {
            continue;
        }
        // A simulation knows nothing of loops, so it cannot say what excludes what.
        let states = if logic.outputs.loops.is_empty() { states } else { &[] };
        let simulations: Vec<_> = states.chunks(64).map(|states| logic.simulate(states)).collect();
        let mut splitter = Splitter {
            graph: &mut logic.graph,
            implications: Implications::default(),
            legal: &logic.outputs.legal[seat],
            spellings: Spelling::of_all(moves, terms),
            simulations: &simulations,
        };
        let Some(Split { cells, guards, rests, groups, kinds }) = splitter.cheapest() else { continue };
        let whole = |(cell, rest): (&[u32; 2], Lit)| logic.graph.and([guards[cell[0] as usize], rest]);
        let legal = cells.iter().zip(rests).map(whole).collect();
        logic.outputs.row_groups.insert(seat, groups);
        logic.replace_legal(seat, legal);
        grids[seat] = Some(Grid::of_cells(cells).with_kinds_of_row(kinds));
    }
    grids
}

fn cost(groups: &[RowGroup]) -> usize {
    let bits: FxHashSet<_> = groups.iter().flat_map(|group| &group.columns).map(|&(_, lit)| lit).collect();
    let digits: usize = groups.iter().map(|group| width(group.columns.len())).sum();
    let columns = groups.iter().flat_map(|group| &group.columns).map(|&(column, _)| column + 1).max();
    BIT_COST * bits.len() + DIGIT_COST * digits + COLUMN_COST * columns.unwrap_or(0)
}

impl Splitter<'_> {
    /// `None` unless a split saves a quarter of the gates.
    fn cheapest(&mut self) -> Option<Split> {
        let longest = self.spellings.iter().map(|each| each.symbols.len()).max()?;
        let most = BIT_COST * self.legal.len() * 3 / 4;
        let splits = (1..longest.min(MAX_FIRST_ARGUMENTS + 1)).filter_map(|length| self.split(length));
        splits.filter(|split| cost(&split.groups) < most).min_by_key(|split| cost(&split.groups))
    }

    /// `None` if the rows have too little in common to be worth a closer look.
    fn split(&mut self, length: usize) -> Option<Split> {
        let rows = self.rows(length);
        let guarded = rows.iter().filter(|row| !row.given.is_empty() && row.moves.len() > 2);
        if 2 * guarded.map(|row| row.moves.len()).sum::<usize>() < self.legal.len() {
            return None;
        }
        let arguments = |(row, number): (&Row, u32)| {
            let symbols = self.spellings[row.moves[0]].symbols.iter().take(length);
            symbols.enumerate().map(move |argument| (argument, number))
        };
        let mut split = Split {
            cells: vec![[0; 2]; self.legal.len()],
            guards: rows.iter().map(|row| self.implications.all(&row.given, self.graph)).collect(),
            rests: self.legal.to_vec(),
            groups: Vec::new(),
            kinds: grouped(rows.iter().zip(0..).flat_map(arguments)),
        };
        let mut columns = FxHashMap::default();
        for (row, number) in rows.iter().zip(0..) {
            for &action in &row.moves {
                let column = numbered(&mut columns, self.spellings[action].select(|place| place >= length));
                split.cells[action] = [number, column];
                split.rests[action] = self.implications.given(self.legal[action], &row.given, self.graph);
            }
        }
        let apart = (0..rows.len()).map(|row| vec![row]).collect();
        let merged: Vec<_> =
            (0..length).filter_map(|place| self.exclusive_rows(&rows, length, place)).collect();
        let ways = [apart].into_iter().chain(merged).map(|partition: Vec<Vec<usize>>| -> Vec<_> {
            partition.iter().map(|members| self.group(members, &rows, &split)).collect()
        });
        let groups = ways.min_by_key(|groups| cost(groups))?;
        Some(Split { groups, ..split })
    }

    /// The moves with the same first arguments, but for those that lack the condition that most of them have.
    fn rows(&mut self, length: usize) -> Vec<Row> {
        let beginning = |spelling: &Spelling| (spelling.shape, spelling.select(|place| place < length));
        let alike: Vec<Vec<usize>> = grouped(self.spellings.iter().map(beginning).zip(0..));
        let implied: Vec<Rc<[Lit]>> =
            self.legal.iter().map(|&lit| self.implications.of(lit, self.graph)).collect();
        let implies = |action: usize, lit: &Lit| implied[action].binary_search(lit).is_ok();
        let mut rows = Vec::new();
        for moves in alike {
            let mut lits: Vec<_> = moves.iter().flat_map(|&action| &implied[action][..]).copied().collect();
            lits.sort_unstable();
            let commonest = lits.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len());
            let guard = commonest.filter(|equal| 2 * equal.len() >= moves.len()).map(|equal| equal[0]);
            let (most, others): (Vec<_>, Vec<_>) =
                moves.iter().partition(|&&action| guard.is_some_and(|guard| implies(action, &guard)));
            for (moves, is_remainder) in [(most, false), (others, true)] {
                let Some(&first) = moves.first() else { continue };
                let is_common = |lit: &Lit| moves.iter().all(|&action| implies(action, lit));
                let given = implied[first].iter().copied().filter(is_common).collect();
                rows.push(Row { given, moves, is_remainder });
            }
        }
        rows
    }

    /// The rows in groups that differ only in the argument at `varying`, if no sampled state has two guards of a group.
    fn exclusive_rows(&self, rows: &[Row], length: usize, varying: usize) -> Option<Vec<Vec<usize>>> {
        let groups = grouped(rows.iter().enumerate().map(|(number, row)| {
            let spelling = &self.spellings[row.moves[0]];
            let others = spelling.select(|place| place < length && place != varying);
            ((spelling.shape, others, row.is_remainder.then_some(number)), number)
        }));
        let are_exclusive = |simulation: &Simulation| {
            let states = |&row: &usize| simulation.states_with_all(&rows[row].given);
            let disjoint_union = |any: u64, own: u64| (any & own == 0).then_some(any | own);
            groups.iter().all(|group| group.iter().map(states).try_fold(0, disjoint_union).is_some())
        };
        (!self.simulations.is_empty() && self.simulations.iter().all(are_exclusive)).then_some(groups)
    }

    fn group(&mut self, members: &[usize], rows: &[Row], split: &Split) -> RowGroup {
        // By column and rest, the guards of the rows that have it.
        let mut ways = BTreeMap::<u32, BTreeMap<Lit, Vec<Lit>>>::new();
        for &row in members {
            for &action in &rows[row].moves {
                let guards =
                    ways.entry(split.cells[action][1]).or_default().entry(split.rests[action]).or_default();
                guards.push(if members.len() == 1 { Lit::TRUE } else { split.guards[row] });
            }
        }
        let graph = &mut *self.graph;
        let column = |(column, by_rest): (u32, BTreeMap<Lit, Vec<Lit>>)| {
            let way = |(rest, guards): (Lit, Vec<Lit>)| {
                let any = graph.or(guards);
                graph.and([any, rest])
            };
            let ways: Vec<_> = by_rest.into_iter().map(way).collect();
            (column as usize, graph.or(ways))
        };
        RowGroup {
            columns: ways.into_iter().map(column).collect(),
            rows: members.iter().map(|&row| (row, split.guards[row])).collect(),
        }
    }
}
