//! What a move's logit gets straight from the windows around the cells that it names.
//!
//! The weights are the same all over the board, so "take the queen" or "connect here" is learnt from few examples. They
//! are in tables with one weight for each pattern, which are kept as rows of the network.

use rustc_hash::FxHashMap;

use super::grid::{Cell, Grid};
use super::row::WIDTH;
use super::spelling::Spelling;
use super::windows::Windows;

/// A table has room for any pattern's number.
const ROWS_A_TABLE: usize = (1_usize << u8::BITS).div_ceil(WIDTH);
const MAX_TABLES: usize = 1024;

/// A window that bears on an action, and the table in which its pattern is looked up.
#[derive(Clone, Copy)]
pub struct Lookup {
    window: u16,
    table: u16,
}

impl Lookup {
    /// The row among one role's, and the place in it. `patterns` are by window.
    #[inline(always)]
    pub fn weight_of(self, patterns: &[u8]) -> (usize, usize) {
        let pattern = usize::from(patterns[usize::from(self.window)]);
        (usize::from(self.table) * ROWS_A_TABLE + pattern / WIDTH, pattern % WIDTH)
    }
}

pub struct Surroundings {
    /// Their names.
    tables: Vec<String>,
    /// By action.
    lookups: Vec<Vec<Lookup>>,
}

/// Tells the steps to neighbouring cells apart, and no others.
fn direction(cells: &[(usize, Cell)]) -> String {
    match cells {
        [(_, from), (_, to), ..] if from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)) == 1 => {
            format!(" {},{}", to.0 + 1 - from.0, to.1 + 1 - from.1)
        }
        _ => String::new(),
    }
}

impl Surroundings {
    pub fn new(grid: Option<&Grid>, windows: &Windows, actions: &[Spelling]) -> Self {
        let mut this = Self { tables: Vec::new(), lookups: vec![Vec::new(); actions.len()] };
        let Some(grid) = grid else { return this };
        // Each with the cell's place in it.
        let mut windows_at = FxHashMap::<Cell, Vec<(usize, usize)>>::default();
        for (number, window) in windows.all.iter().enumerate() {
            window
                .cells
                .iter()
                .zip(0..)
                .for_each(|(&cell, place)| windows_at.entry(cell).or_default().push((number, place)));
        }
        let mut numbers = FxHashMap::default();
        for ((action, cells), lookups) in actions.iter().zip(grid.cells(actions)).zip(&mut this.lookups) {
            let is_in_cell = |arg: usize| cells.iter().any(|&(first, _)| arg == first || arg == first + 1);
            let kind = action.keeping(|arg| !is_in_cell(arg)).args.join(",") + &direction(&cells);
            for (first, cell) in &cells {
                for &(number, place) in windows_at.get(cell).into_iter().flatten() {
                    let window = &windows.all[number];
                    let name =
                        format!("{} {first} {} {place}", action.shape, window.sets[window.sets.len() - 1]);
                    // Moves of one kind are rarer, so all of them also share a table for what stands on the cell.
                    let general = (window.cells.len() == 1).then(|| name.clone());
                    for name in general.into_iter().chain([format!("{name} {kind}")]) {
                        if numbers.len() < MAX_TABLES && !numbers.contains_key(&name) {
                            numbers.insert(name.clone(), this.tables.len() as u16);
                            this.tables.push(name.clone());
                        }
                        lookups
                            .extend(numbers.get(&name).map(|&table| Lookup { window: number as u16, table }));
                    }
                }
            }
        }
        this
    }

    #[inline(always)]
    pub fn lookups(&self, action: usize) -> &[Lookup] {
        &self.lookups[action]
    }

    /// Of one role.
    #[inline(always)]
    pub fn row_count(&self) -> usize {
        self.tables.len() * ROWS_A_TABLE
    }

    pub fn row_names(&self) -> impl Iterator<Item = String> {
        self.tables.iter().flat_map(|name| (0..ROWS_A_TABLE).map(move |part| format!("{name} {part}")))
    }
}
