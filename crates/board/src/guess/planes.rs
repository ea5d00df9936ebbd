//! An encoding's columns laid out on the game's grid, as the planes of a convolutional network.

use anygame_engine::{Column, Encoding};
use indexmap::IndexMap;
use serde::Serialize;

use super::grid::{Grid, Play};
use super::parts::Parts;
use crate::sample::Sample;

/// A relation off the grid fills a plane with each of its facts, unless it has more than this, as a counter does.
const MAX_FILLED: usize = 8;

#[derive(Serialize)]
pub struct PlaneLayout {
    /// The values of the first coordinate, and of the second.
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// By plane, with `_` for the coordinates.
    pub names: Vec<String>,
    /// By plane, row and column, the place in an observation.
    pub sources: Vec<Vec<Option<usize>>>,
}

impl PlaneLayout {
    /// `None` if nothing that a role observes lies on a grid.
    pub fn of(encoding: &Encoding) -> Option<Self> {
        let game = encoding.game();
        let play = Play::new(&Sample::repeatable(game), game.rules().dialect());
        let grid = Grid::find(&play)?;
        let [rows, columns] = grid.plane.map(|axis| grid.axes[axis].clone());
        let cells = rows.len() * columns.len();
        let mut planes = IndexMap::<String, Vec<Option<usize>>>::new();
        let mut others = IndexMap::<_, Vec<_>>::new();
        for (source, Column { prefix, term }) in encoding.columns().iter().enumerate() {
            let parts = play.reader.read(term);
            let Some((cell, _)) = grid.locate(&parts) else {
                others.entry((prefix, parts.shape)).or_default().push((format!("{prefix}{term}"), source));
                continue;
            };
            let [row, column] =
                grid.plane.map(|axis| grid.axes[axis].iter().position(|value| *value == cell[axis]));
            let plane = planes.entry(format!("{prefix}{}", plane_name(&grid, &parts)));
            plane.or_insert(vec![None; cells])[row? * columns.len() + column?] = Some(source);
        }
        if planes.is_empty() {
            return None;
        }
        let few = others.into_values().filter(|facts| facts.len() <= MAX_FILLED).flatten();
        planes.extend(few.map(|(name, source)| (name, vec![Some(source); cells])));
        let (names, sources) = planes.into_iter().unzip();
        Some(Self { rows, columns, names, sources })
    }
}

fn plane_name(grid: &Grid<'_>, fact: &Parts) -> String {
    let places = &grid.layers[&*fact.shape].places;
    fact.with_open(&grid.plane.map(|axis| places[axis]))
}
