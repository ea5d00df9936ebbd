//! Lays a seat's moves out in rows and columns.
//!
//! The move that a lane plays is then one row and one column, not one wire for each move. Rows and
//! columns follow the moves' arguments, so sets such as "all moves of this piece" or "all moves to
//! that square" are unions of a few rectangles.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::logic::complement;
use crate::netlist::arithmetic::width;
use crate::netlist::{Netlist, Wire};
use crate::terms::{TermId, Terms};

/// With more varying arguments than this, only their prefixes are tried as rows.
const MAX_FREE_ARGUMENTS: usize = 7;
/// How many of the cheapest layouts are tried against the sets of moves that the rules use.
const FINALISTS: usize = 6;
/// Sets are sampled when comparing layouts.
const MAX_TRIAL_SETS: usize = 200;

/// Rows (or columns), each with its columns (or rows) that hold a move, in rising order.
type Lines = Vec<Vec<u32>>;

pub struct Grid {
    /// The row and column of each move.
    pub cells: Vec<[u32; 2]>,
    /// By rows, then by columns.
    lines: [Lines; 2],
    /// Sets of rows that many rectangles are likely to share, the largest first.
    kinds_of_row: Vec<Vec<u32>>,
}

/// The moves in some rows and some columns; `None` stands for all.
type Rectangle = [Option<Vec<u32>>; 2];

type Symbols = smallvec::SmallVec<[TermId; 6]>;

/// A term as its form and the symbols that fill it.
pub struct Spelling {
    /// The same for terms that differ only in their symbols. Numbered from 0.
    pub shape: u32,
    pub symbols: Symbols,
}

impl Spelling {
    pub fn of_all(all: &[TermId], terms: &Terms) -> Vec<Self> {
        let mut shapes = FxHashMap::default();
        let spell = |&term: &TermId| {
            let mut shape = Vec::new();
            let mut symbols = Symbols::new();
            let mut pending = vec![term];
            while let Some(part) = pending.pop() {
                let args = terms.args(part);
                shape.push((!args.is_empty()).then(|| (terms.functor(part), args.len())));
                symbols.extend(args.is_empty().then_some(part));
                pending.extend(args.iter().rev());
            }
            Self { shape: numbered(&mut shapes, shape), symbols }
        };
        all.iter().map(spell).collect()
    }

    pub fn select(&self, is_wanted: impl Fn(usize) -> bool) -> Symbols {
        (0..self.symbols.len()).filter(|&place| is_wanted(place)).map(|place| self.symbols[place]).collect()
    }
}

/// Numbers keys in the order in which they first come.
pub fn numbered<K: std::hash::Hash + Eq>(numbers: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

/// The items that have the same key, in the order in which the keys first come.
pub fn grouped<K: std::hash::Hash + Eq, T>(items: impl IntoIterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut numbers = FxHashMap::default();
    let mut groups = Vec::new();
    for (key, item) in items {
        let number = numbered(&mut numbers, key);
        groups.resize_with(numbers.len(), Vec::new);
        groups[number as usize].push(item);
    }
    groups
}

impl Grid {
    /// The cheapest layout for choosing among `moves` and for recognising the `sets` of them.
    pub fn new(moves: &[TermId], sets: &[&[u32]], terms: &Terms) -> Self {
        let count = moves.len() as u32;
        let mut grids = Self::layouts(moves, &[count, 2 * count.isqrt()], terms);
        grids.sort_by_key(Self::choice_cost);
        grids.truncate(FINALISTS);
        let stride = sets.len().div_ceil(MAX_TRIAL_SETS).max(1);
        let cost = |grid: &Self| {
            let recognising: usize = sets.iter().step_by(stride).map(|set| cost(&grid.cover(set).0)).sum();
            grid.choice_cost() + stride * recognising / 4
        };
        grids.into_iter().min_by_key(cost).unwrap_or_else(|| Self::of_cells(Vec::new()))
    }

    /// A layout of `facts` with few lines, and one more cell in a row and column of its own.
    pub fn compact(facts: &[TermId], terms: &Terms) -> Self {
        // Lines that follow the arguments are worth a few more, as the rules' sets follow them too.
        let layouts = Self::layouts(facts, &[(facts.len() as u32).isqrt()], terms);
        let in_turn = layouts.len() - 1;
        let cost = |(place, grid): &(usize, Self)| {
            (grid.row_count() + grid.column_count()) * if *place == in_turn { 3 } else { 2 }
        };
        let mut cells =
            layouts.into_iter().enumerate().min_by_key(cost).map(|(_, grid)| grid.cells).unwrap_or_default();
        cells.push([0, 1].map(|axis| cells.iter().map(|cell| cell[axis] + 1).max().unwrap_or(0)));
        Self::of_cells(cells)
    }

    /// Each way to share the arguments between row and column, then rows of the given lengths.
    fn layouts(all: &[TermId], lengths: &[u32], terms: &Terms) -> Vec<Self> {
        let spellings = Spelling::of_all(all, terms);
        let longest = spellings.iter().map(|each| each.symbols.len()).max().unwrap_or(0);
        let varies = |&place: &usize| {
            spellings.iter().any(|each| each.symbols.get(place) != spellings[0].symbols.get(place))
        };
        let varying: Vec<_> = (0..longest).filter(varies).collect();
        let in_rows: Vec<Vec<usize>> = match varying.len() {
            count @ ..=MAX_FREE_ARGUMENTS => (0..1 << count)
                .map(|mask: usize| {
                    (0..count).filter(|bit| mask >> bit & 1 == 1).map(|bit| varying[bit]).collect()
                })
                .collect(),
            count => (0..=count.min(64)).map(|length| varying[..length].to_vec()).collect(),
        };
        let by_arguments = in_rows.iter().map(|in_row| {
            let mut rows = FxHashMap::default();
            let mut columns = FxHashMap::default();
            let cell = |each: &Spelling| {
                let [row, column] =
                    [true, false].map(|is_row| each.select(|place| in_row.contains(&place) == is_row));
                [numbered(&mut rows, (each.shape, row)), numbered(&mut columns, column)]
            };
            spellings.iter().map(cell).collect()
        });
        let in_turn =
            lengths.iter().map(|length| (0..all.len() as u32).map(|at| [at / length, at % length]).collect());
        by_arguments.chain(in_turn).map(Self::of_cells).collect()
    }

    pub fn of_cells(cells: Vec<[u32; 2]>) -> Self {
        let lines = [0, 1].map(|axis| {
            let mut lines =
                vec![Vec::new(); cells.iter().map(|cell| cell[axis] as usize + 1).max().unwrap_or(0)];
            cells.iter().for_each(|cell| lines[cell[axis] as usize].push(cell[1 - axis]));
            lines.iter_mut().for_each(|line| line.sort_unstable());
            lines
        });
        Self { cells, lines, kinds_of_row: Vec::new() }
    }

    #[must_use]
    pub fn with_kinds_of_row(self, mut kinds_of_row: Vec<Vec<u32>>) -> Self {
        kinds_of_row.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        Self { kinds_of_row, ..self }
    }

    /// A whole kind of row that has these rows, and no move outside `set` in these columns.
    fn widened(&self, rows: &[u32], columns: &[u32], set: &FxHashSet<[u32; 2]>) -> Option<&Vec<u32>> {
        let fits = |row: u32, column: &u32| {
            set.contains(&[row, *column]) || self.lines[0][row as usize].binary_search(column).is_err()
        };
        self.kinds_of_row.iter().find(|kind| {
            rows.iter().all(|row| kind.binary_search(row).is_ok())
                && kind.iter().all(|&row| columns.iter().all(|column| fits(row, column)))
        })
    }

    pub fn row_count(&self) -> usize {
        self.lines[0].len()
    }

    pub fn column_count(&self) -> usize {
        self.lines[1].len()
    }

    /// Roughly the instructions that choosing a move takes.
    fn choice_cost(&self) -> usize {
        let columns = 7 * self.column_count();
        match self.row_count() {
            0 | 1 => columns,
            _ => {
                columns
                    + 3 * self.cells.len()
                    + self.lines[0].iter().map(|row| 3 * width(row.len()) + 3).sum::<usize>()
            }
        }
    }

    /// Rectangles whose union is the set, or its complement if the flag is set.
    fn cover(&self, set: &[u32]) -> (Vec<Rectangle>, bool) {
        let mut covers = vec![(self.cover_along(set, 0), false), (self.cover_along(set, 1), false)];
        if set.len() * 4 > self.cells.len() {
            let others = complement(set, self.cells.len());
            covers.extend([(self.cover_along(&others, 0), true), (self.cover_along(&others, 1), true)]);
        }
        covers.into_iter().min_by_key(|(rectangles, _)| cost(rectangles)).unwrap_or_default()
    }

    fn cover_along(&self, set: &[u32], axis: usize) -> Vec<Rectangle> {
        let mut cells: Vec<_> = set
            .iter()
            .map(|&action| self.cells[action as usize])
            .map(|cell| [cell[axis], cell[1 - axis]])
            .collect();
        cells.sort_unstable();
        let whole = [0, 1].map(|side| {
            let mut lines: Vec<_> = cells.iter().map(|cell| cell[side]).collect();
            lines.sort_unstable();
            let is_whole = |line: &&[u32]| line.len() == self.lines[axis ^ side][line[0] as usize].len();
            lines.chunk_by(|a, b| a == b).filter(is_whole).map(|line| line[0]).collect::<Vec<_>>()
        });
        let is_covered = |cell: &[u32; 2]| [0, 1].map(|side| whole[side].binary_search(&cell[side]).is_ok());
        // A short line that lies within whole lines of the other kind is not worth naming.
        let [mut lines, mut acrosses] = whole.clone();
        let sticks_out =
            |cells: &[u32], others: &[u32]| cells.iter().any(|other| others.binary_search(other).is_err());
        lines.retain(|&line| sticks_out(&self.lines[axis][line as usize], &acrosses));
        acrosses.retain(|&across| sticks_out(&self.lines[1 - axis][across as usize], &lines));

        // A rectangle may spread over cells that hold no move, but not over another move.
        let fits = |line: u32, across: &u32| {
            cells.binary_search(&[line, *across]).is_ok()
                || self.lines[axis][line as usize].binary_search(across).is_err()
        };
        let mut partial: Vec<[Vec<u32>; 2]> = Vec::new();
        for line in cells.chunk_by(|a, b| a[0] == b[0]) {
            let needed: Vec<_> =
                line.iter().filter(|cell| is_covered(cell) == [false; 2]).map(|cell| cell[1]).collect();
            let line = line[0][0];
            let can_join = |[lines, acrosses]: &&mut [Vec<u32>; 2]| {
                acrosses.iter().all(|across| fits(line, across))
                    && needed.iter().all(|across| {
                        acrosses.contains(across) || lines.iter().all(|&other| fits(other, across))
                    })
            };
            match partial.iter_mut().find(can_join) {
                _ if needed.is_empty() => {}
                Some([lines, acrosses]) => {
                    lines.push(line);
                    acrosses.extend(needed);
                    acrosses.sort_unstable();
                    acrosses.dedup();
                }
                None => partial.push([vec![line], needed]),
            }
        }
        let all = [[Some(lines), None], [None, Some(acrosses)]]
            .into_iter()
            .chain(partial.into_iter().map(|sides| sides.map(Some)));
        let upright = |[line, across]: Rectangle| if axis == 0 { [line, across] } else { [across, line] };
        all.filter(|sides| sides.iter().flatten().all(|side| !side.is_empty())).map(upright).collect()
    }

    /// Whether the move in the `chosen` row and column is in `set`.
    pub fn recognise(&self, net: &mut Netlist, set: &[u32], chosen: &[Vec<Wire>; 2]) -> Wire {
        let (mut rectangles, is_complement) = self.cover(set);
        if !is_complement && !self.kinds_of_row.is_empty() {
            let cells = set.iter().map(|&action| self.cells[action as usize]).collect();
            for rectangle in &mut rectangles {
                if let [Some(rows), Some(columns)] = rectangle
                    && rows.len() > 1
                    && let Some(kind) = self.widened(rows, columns, &cells)
                {
                    rows.clone_from(kind);
                }
            }
        }
        let mut found = Wire::ZERO;
        for rectangle in rectangles {
            let [row, column] = [0, 1].map(|axis| {
                let wires = &chosen[axis];
                match &rectangle[axis] {
                    None => Wire::ONE,
                    // Exactly one line is chosen, so most of them is none of the rest.
                    Some(lines) if lines.len() * 2 > wires.len() => {
                        !net.any(complement(lines, wires.len()).iter().map(|&at| wires[at as usize]))
                    }
                    Some(lines) => net.any(lines.iter().map(|&at| wires[at as usize])),
                }
            });
            let inside = net.and(row, column);
            found = net.or(found, inside);
        }
        found.negated_if(is_complement)
    }
}

/// In quarters of an instruction. Unions of lines count for little, as sets tend to share them.
fn cost(rectangles: &[Rectangle]) -> usize {
    rectangles.iter().map(|sides| sides.iter().flatten().map(|lines| 1 + lines.len()).sum::<usize>()).sum()
}
