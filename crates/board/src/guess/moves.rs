//! Works out which cells to click for each shape of move, and which way up the grid should be.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::grid::{Cell, Grid, Play};
use super::parts::{Parts, by_shape};
use crate::values::is_letter;

/// Where a shape of move has its cells.
#[derive(Default)]
pub struct Grammar<'a> {
    /// For each click, by axis, the leaf with that coordinate. `drop(3)` has none for the row.
    pub clicks: Vec<Vec<Option<usize>>>,
    /// Whether its two cells may come in either order, as a domino's.
    pub is_symmetric: bool,
    /// The shape of the facts that say where a piece is, if the move names that piece in place of the cell that it leaves.
    pub origin: Option<&'a str>,
}

fn mostly<T>(items: impl IntoIterator<Item = T>, share: f64, holds: impl Fn(T) -> bool) -> bool {
    let (hits, count) =
        items.into_iter().fold((0, 0), |(hits, count), item| (hits + u32::from(holds(item)), count + 1));
    count > 0 && f64::from(hits) >= share * f64::from(count)
}

/// The leaves of each cell that the moves name.
fn named_cells(grid: &Grid<'_>, moves: &[&Parts]) -> Vec<Vec<usize>> {
    let is_on = |(leaf, axis): (&usize, &Vec<String>)| {
        mostly(moves, 0.8, |action| action.leaves.get(*leaf).is_some_and(|value| axis.contains(value)))
    };
    let (mut cells, mut leaf) = (Vec::<Vec<usize>>::new(), 0);
    while leaf < moves[0].leaves.len() {
        // A later cell may leave out the panel, which is then that of the first.
        let within_panel = cells.first().map(|first| {
            let mut places = first.clone();
            [places[grid.plane[0]], places[grid.plane[1]]] = [leaf, leaf + 1];
            places
        });
        let mut tries = [(leaf..leaf + grid.axes.len()).collect()].into_iter().chain(within_panel);
        let found = tries.find(|places: &Vec<usize>| places.iter().zip(&grid.axes).all(is_on));
        leaf = found.iter().flatten().copied().max().unwrap_or(leaf) + 1;
        cells.extend(found);
    }
    cells
}

impl<'a> Grammar<'a> {
    fn of(grid: &Grid<'a>, play: &Play, moves: &[&Parts]) -> Self {
        let shape = &moves[0].shape;
        let played = || {
            play.steps.iter().flat_map(|step| {
                step.moves.iter().filter(|action| action.shape == *shape).map(move |action| (step, action))
            })
        };
        let mut cells = named_cells(grid, moves);
        if cells.is_empty() {
            // By axis, the leaf that nearly always gives that coordinate of a changed cell.
            let changed = |added: &[Parts]| {
                added.iter().filter_map(|fact| grid.locate(fact)).map(|(cell, _)| cell).collect::<Vec<_>>()
            };
            let cases = played().map(|(step, action)| (action, changed(&step.added), step.moves.len()));
            let cases: Vec<_> =
                cases.filter(|(_, cells, movers)| (1..=*movers).contains(&cells.len())).collect();
            let mut click = vec![None; grid.axes.len()];
            for leaf in 0..moves[0].leaves.len() {
                let fits = |axis: usize| {
                    mostly(&cases, 0.85, |(action, cells, _)| {
                        cells.iter().any(|cell| cell[axis] == action.leaves[leaf])
                    })
                };
                (0..click.len())
                    .find(|&axis| click[axis].is_none() && fits(axis))
                    .into_iter()
                    .for_each(|axis| click[axis] = Some(leaf));
            }
            return Self {
                clicks: Vec::from_iter(click.iter().any(Option::is_some).then_some(click)),
                ..Self::default()
            };
        }
        let used = cells.concat();
        if let [first, _, .., last] = &cells[..] {
            // The middle is left out where the ends tell the move, as with a jump.
            let mut alike = HashMap::<_, HashSet<_>>::new();
            for action in moves {
                alike
                    .entry([action.values(first), action.values(last)])
                    .or_default()
                    .insert(action.values(&used));
            }
            if mostly(alike.values(), 0.7, |paths| paths.len() == 1) {
                cells.drain(1..cells.len() - 1);
            }
        }
        let has_piece = |facts: &[Parts], cell: Cell| {
            facts.iter().filter_map(|fact| grid.piece(fact)).any(|(other, _)| other == cell)
        };
        // Both cells are filled, or both change their pieces.
        let is_symmetric = cells.len() == 2
            && mostly(played(), 0.9, |(step, action)| {
                let [gains, losses] = [&step.added, &step.removed].map(|facts| {
                    cells.iter().filter(|places| has_piece(facts, action.values(places))).count()
                });
                gains == 2 && losses != 1
            });
        let is_origin = |layer: &&str| {
            mostly(played(), 0.9, |(step, action)| {
                let named = action.values(&action.others(&used));
                let mut left = step
                    .removed
                    .iter()
                    .filter(|fact| fact.shape == **layer && !fact.is_spelt_out())
                    .filter_map(|fact| grid.piece(fact));
                named.len() > 1 && left.any(|(_, content)| content == named)
            })
        };
        Self {
            origin: grid.layers.keys().copied().filter(|_| cells.len() == 1).find(is_origin),
            clicks: cells.into_iter().map(|places| places.into_iter().map(Some).collect()).collect(),
            is_symmetric,
        }
    }
}

/// By shape.
pub fn grammars<'a>(grid: &Grid<'a>, play: &'a Play) -> IndexMap<&'a str, Grammar<'a>> {
    by_shape(&play.moves).into_iter().map(|(shape, moves)| (shape, Grammar::of(grid, play, &moves))).collect()
}

pub struct Orientation {
    pub vertical: usize,
    /// Whether it counts from the bottom.
    pub rises: bool,
    /// Whether two sides face each other, so that the second should see it turned round.
    pub has_sides: bool,
}

impl Orientation {
    pub fn of(grid: &Grid<'_>, play: &Play, grammars: &IndexMap<&str, Grammar<'_>>) -> Self {
        let [first, second] = grid.plane;
        // From 0 to 1.
        let height = |cells: &[Cell], axis: usize| {
            let values = &grid.axes[axis];
            let sum: usize =
                cells.iter().filter_map(|cell| values.iter().position(|value| *value == cell[axis])).sum();
            sum as f64 / (cells.len() * (values.len() - 1)) as f64
        };
        let first_steps = || play.steps.iter().filter(|step| step.is_first);
        // Pieces that are dropped into a column come to rest at the bottom.
        let mut clicks = grammars.values().flat_map(|grammar| &grammar.clicks);
        if let Some(click) = clicks.find(|click| click[first].is_some() != click[second].is_some()) {
            let vertical = if click[first].is_some() { second } else { first };
            let early = first_steps().flat_map(|step| &step.added).filter_map(|fact| grid.piece(fact));
            return Self {
                vertical,
                rises: height(&early.map(|(cell, _)| cell).collect::<Vec<_>>(), vertical) < 0.5,
                has_sides: false,
            };
        }
        // The first to move sits at the bottom, if its pieces start on one side.
        let is_journey = |action: &Parts| {
            grammars
                .get(&*action.shape)
                .is_some_and(|grammar| grammar.clicks.len() > 1 || grammar.origin.is_some())
        };
        let moved =
            first_steps().filter(|step| step.moves.iter().any(is_journey)).flat_map(|step| &step.removed);
        let owners: HashSet<_> =
            moved.filter_map(|fact| grid.piece(fact)).map(|(_, content)| content.first().cloned()).collect();
        let opening = play.states[0].iter().filter_map(|fact| grid.piece(fact));
        let army: Vec<_> = opening
            .filter(|(_, content)| owners.contains(&content.first().cloned()))
            .map(|(cell, _)| cell)
            .collect();
        if let Some(side) = [second, first].into_iter().find(|&axis| (height(&army, axis) - 0.5).abs() > 0.2)
        {
            return Self { vertical: side, rises: height(&army, side) < 0.5, has_sides: true };
        }
        let has_files = is_letter(&grid.axes[first][0]) && !is_letter(&grid.axes[second][0]);
        Self { vertical: if has_files { second } else { first }, rises: has_files, has_sides: false }
    }
}
