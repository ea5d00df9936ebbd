//! N-tuples: small sets of cells, each of whose patterns is a feature.
//!
//! A *window* is a square of four neighbouring cells, or a line whose filling ends the game. A pattern's number is a sum
//! over the facts that hold, so a move changes it by addition. Where a board has too many kinds of piece for squares, each
//! cell is a window by itself. Its patterns are just its facts, so only the policy looks at it.

use std::collections::BTreeMap;

use anygame_engine::Game;
use rustc_hash::FxHashMap;

use super::grid::{Cell, Grid};
use super::lines::{Line, find_lines};
use super::spelling::Spelling;

pub const MAX_WINDOWS: usize = 1024;
const MAX_PATTERNS: usize = 40_000;
/// With more kinds of piece than this, a window has too many patterns to learn.
const MAX_KINDS: usize = 3;
const SQUARE: [Cell; 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

/// What a fact adds to the number of a window's pattern.
#[derive(Clone, Copy)]
pub struct Digit {
    pub window: u16,
    pub amount: u8,
}

/// By kind of piece and by cell, the fact if there is one.
type Facts = Vec<Vec<Option<usize>>>;

pub struct Window {
    name: String,
    /// The windows of each set learn from each other. The last is the narrowest.
    pub sets: Vec<String>,
    /// Empty unless they are on the board.
    pub cells: Vec<Cell>,
}

/// Where a window's patterns are among all of them. Pattern 0 is the empty one, which is no feature.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last_pattern: u8,
}

/// What a pattern tells of its window.
#[derive(Clone, Copy)]
enum Detail {
    EachCell,
    /// How many pieces it has of each kind.
    Counts,
}

impl Detail {
    fn pattern_count(self, cells: &Facts) -> usize {
        let [kinds, size] = [cells.len(), cells[0].len()];
        match self {
            Self::EachCell => (kinds + 1).saturating_pow(size as u32),
            Self::Counts => (size + 1).saturating_pow(kinds as u32),
        }
    }

    fn amount(self, cells: &Facts, kind: usize, cell: usize) -> usize {
        match self {
            Self::EachCell => (kind + 1) * (cells.len() + 1).pow(cell as u32),
            Self::Counts => (cells[0].len() + 1).pow(kind as u32),
        }
    }
}

#[derive(Default)]
pub struct Windows {
    pub all: Vec<Window>,
    /// Of the first windows, whose patterns are features.
    spans: Vec<Span>,
    pattern_count: usize,
    /// By fact.
    digits: Vec<Vec<Digit>>,
}

impl Windows {
    pub fn new(game: &Game, grid: Option<&Grid>, facts: &[Spelling]) -> Self {
        let mut windows = Self { digits: vec![Vec::new(); facts.len()], ..Self::default() };
        let cells = grid.map_or_else(|| vec![Vec::new(); facts.len()], |grid| grid.cells(facts));
        let [few, many] = kinds(facts, &cells);
        windows.add(grid.map(|grid| tiles(grid, "square", &SQUARE, &few)).unwrap_or_default());
        windows.add(lines(game, facts, &cells));
        for (window, facts) in grid.map(|grid| tiles(grid, "cell", &[(0, 0)], &many)).unwrap_or_default() {
            if windows.all.len() < MAX_WINDOWS {
                windows.push(window, &facts, Detail::EachCell);
            }
        }
        windows
    }

    fn push(&mut self, window: Window, facts: &Facts, detail: Detail) {
        for (kind, of_kind) in facts.iter().enumerate() {
            for (cell, fact) in of_kind.iter().enumerate() {
                let digit =
                    Digit { window: self.all.len() as u16, amount: detail.amount(facts, kind, cell) as u8 };
                fact.inspect(|&fact| self.digits[fact].push(digit));
            }
        }
        self.all.push(window);
    }

    /// Adds all or none, in the most detail for which there is room. Beyond four cells, whole patterns are too slow to learn.
    fn add(&mut self, windows: Vec<(Window, Facts)>) {
        let fits = |detail: &Detail| {
            let counts = || windows.iter().map(|(_, cells)| detail.pattern_count(cells));
            self.all.len() + windows.len() <= MAX_WINDOWS
                && (matches!(detail, Detail::Counts)
                    || windows.iter().all(|(_, facts)| facts[0].len() <= SQUARE.len()))
                && counts().all(|count| count <= 1 << u8::BITS)
                && self.pattern_count + counts().sum::<usize>() <= MAX_PATTERNS
        };
        let Some(detail) = [Detail::EachCell, Detail::Counts].into_iter().find(fits) else { return };
        for (window, cells) in windows {
            let count = detail.pattern_count(&cells);
            self.spans.push(Span { first: self.pattern_count as u32, last_pattern: (count - 1) as u8 });
            self.pattern_count += count;
            self.push(window, &cells, detail);
        }
    }

    /// How many have patterns that are features.
    #[inline(always)]
    pub fn feature_count(&self) -> usize {
        self.spans.len()
    }

    /// Of all the windows together.
    #[inline(always)]
    pub fn pattern_count(&self) -> usize {
        self.pattern_count
    }

    #[inline(always)]
    pub fn digits(&self, fact: usize) -> &[Digit] {
        &self.digits[fact]
    }

    /// Two pieces in one cell can make a number that is too large, which then counts as the last.
    #[inline(always)]
    pub fn place_of(&self, window: usize, pattern: u8) -> usize {
        let Span { first, last_pattern } = self.spans[window];
        first as usize + usize::from(pattern.min(last_pattern))
    }

    pub fn pattern_names(&self) -> impl Iterator<Item = String> {
        self.all.iter().zip(&self.spans).flat_map(|(Window { name, .. }, span)| {
            let count = usize::from(span.last_pattern) + 1;
            (0..count).map(move |pattern| format!("{name} {pattern}/{count}"))
        })
    }

    /// The places of one pattern in all the windows of one set.
    pub fn families(&self) -> Vec<Vec<usize>> {
        let mut families = BTreeMap::<_, Vec<usize>>::new();
        for (number, (window, span)) in self.all.iter().zip(&self.spans).enumerate() {
            for (set, pattern) in
                window.sets.iter().flat_map(|set| (1..=span.last_pattern).map(move |each| (set, each)))
            {
                families
                    .entry((set, span.last_pattern, pattern))
                    .or_default()
                    .push(self.place_of(number, pattern));
            }
        }
        families.into_values().filter(|family| family.len() > 1).collect()
    }
}

/// A fact without its cell, as its facts by cell.
type Kind = FxHashMap<Cell, usize>;

/// The kinds of piece that squares have room for, of which relations with more go first, and then all the others.
fn kinds(facts: &[Spelling], cells: &[Vec<(usize, Cell)>]) -> [Vec<Kind>; 2] {
    let mut relations = BTreeMap::<&str, BTreeMap<Vec<String>, Kind>>::new();
    for (number, (fact, cells)) in facts.iter().zip(cells).enumerate() {
        let [(first, cell)] = cells[..] else { continue };
        let kind = fact.keeping(|arg| arg != first && arg != first + 1).args;
        relations.entry(&fact.shape).or_default().entry(kind).or_default().insert(cell, number);
    }
    let mut relations: Vec<_> = relations.into_values().collect();
    relations.sort_by_key(|kinds| std::cmp::Reverse(kinds.len()));
    let [mut few, mut many] = [Vec::new(), Vec::new()];
    for relation in relations {
        if few.len() + relation.len() <= MAX_KINDS {
            few.extend(relation.into_values());
        } else if many.is_empty() && relation.len() <= usize::from(u8::MAX) {
            many.extend(relation.into_values());
        }
    }
    [few, many]
}

/// One for each place on the board at which these offsets fit.
fn tiles(grid: &Grid, shape: &str, offsets: &[Cell], kinds: &[Kind]) -> Vec<(Window, Facts)> {
    let (right, up) = offsets[offsets.len() - 1];
    let [width, height] = [grid.axes[0].len() - right, grid.axes[1].len() - up];
    let tile = |(x, y): Cell| {
        let cells: Vec<_> = offsets.iter().map(|(right, up)| (x + right, y + up)).collect();
        let facts =
            kinds.iter().map(|kind| cells.iter().map(|cell| kind.get(cell).copied()).collect()).collect();
        let name = format!("{shape} {} {}", grid.axes[0][x], grid.axes[1][y]);
        (Window { name, sets: vec![shape.to_owned()], cells }, facts)
    };
    (0..width * height).filter(|_| !kinds.is_empty()).map(|at| tile((at / height, at % height))).collect()
}

/// Lines whose facts are equally far apart run in one direction. `places` are the facts' cells.
fn lines(game: &Game, facts: &[Spelling], places: &[Vec<(usize, Cell)>]) -> Vec<(Window, Facts)> {
    let window = |(name, Line { shape, gate, facts })| {
        let strides: Vec<_> = gate.iter().map(|fact| fact - gate[0]).collect();
        let sets = vec![format!("line {shape}"), format!("line {shape} {strides:?}")];
        let cells: Option<_> = gate.iter().map(|&fact| Some(places[fact].first()?.1)).collect();
        (Window { name, sets, cells: cells.unwrap_or_default() }, facts)
    };
    find_lines(game, facts, MAX_KINDS).into_iter().map(window).collect()
}
