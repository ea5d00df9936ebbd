//! Finds a game's grid in the facts of some random play.

use std::collections::HashSet;

use anygame_rules::Dialect;
use indexmap::{IndexMap, IndexSet};

use super::parts::{Parts, Reader, as_axis, by_shape};
use crate::sample::Sample;
use crate::values::is_letter;

const MAX_CELLS: usize = 1000;
const BLANKS: [&str; 9] = ["blank", "blk", "empty", "none", "open", "free", "nothing", "unknown", "nil"];
const LETTER_BLANKS: [&str; 2] = ["b", "e"];

/// A cell is its coordinates.
pub type Cell = Vec<String>;

pub struct Step {
    pub is_first: bool,
    pub moves: Vec<Parts>,
    pub added: Vec<Parts>,
    pub removed: Vec<Parts>,
}

/// A sample, taken apart.
pub struct Play {
    pub reader: Reader,
    pub roles: Vec<String>,
    pub facts: Vec<Parts>,
    /// Those that a view has in place of facts.
    pub percepts: Vec<Parts>,
    pub moves: Vec<Parts>,
    pub steps: Vec<Step>,
    /// The opening is first.
    pub states: Vec<Vec<Parts>>,
}

impl Play {
    pub fn new(sample: &Sample, dialect: Dialect) -> Self {
        // A view in KIF is made of facts.
        let percepts = || {
            sample.percepts.iter().filter(|fact| dialect == Dialect::Epilog && !sample.facts.contains(*fact))
        };
        let reader = Reader::new(dialect, sample.facts.iter().chain(percepts()).chain(&sample.moves));
        let mut states = vec![reader.read_all(&sample.initial)];
        let (mut steps, mut state) = (Vec::new(), IndexSet::new());
        for (number, change) in sample.changes.iter().enumerate() {
            if change.step == 0 {
                state = sample.initial.iter().collect();
            }
            change.removed.iter().for_each(|fact| _ = state.swap_remove(fact));
            state.extend(&change.added);
            states.extend((number % 5 == 4).then(|| reader.read_all(state.iter().copied())));
            let [moves, added, removed] =
                [&change.moves, &change.added, &change.removed].map(|texts| reader.read_all(texts));
            steps.push(Step { is_first: change.step == 0, moves, added, removed });
        }
        let (facts, percepts) = (reader.read_all(&sample.facts), reader.read_all(percepts()));
        Self {
            roles: sample.roles.clone(),
            facts,
            percepts,
            moves: reader.read_all(&sample.moves),
            steps,
            states,
            reader,
        }
    }

    /// Whether every change to facts of this shape only steps the last leaf up by one.
    fn is_counter(&self, shape: &str) -> bool {
        let mut added = self.steps.iter().flat_map(|step| step.added.iter().map(move |fact| (step, fact)));
        let mut added = added.by_ref().filter(|(_, fact)| fact.shape == shape).peekable();
        added.peek().is_some()
            && added.all(|(step, fact)| {
                let mut before = fact.leaves.clone();
                let count = before.pop().and_then(|leaf| leaf.parse::<i32>().ok());
                before.extend(count.map(|count| (i64::from(count) - 1).to_string()));
                step.removed.iter().any(|other| other.shape == shape && other.leaves == before)
            })
    }
}

/// The facts of one shape that lie on the grid.
pub struct Layer<'a> {
    /// The leaves that hold the coordinates.
    pub places: Vec<usize>,
    axes: Vec<Vec<String>>,
    cells: IndexSet<Cell>,
    pub facts: Vec<&'a Parts>,
}

impl<'a> Layer<'a> {
    /// The coordinates are the fewest leaves in a row that look like axes and that no two facts of a state share.
    fn of(facts: &[&'a Parts], states: &[Vec<Parts>]) -> Option<Self> {
        let domain = |place: usize| facts.iter().map(|parts| parts.leaves[place].clone()).collect();
        let domains: Vec<IndexSet<_>> = (0..facts[0].leaves.len()).map(domain).collect();
        let axes: Vec<_> = domains.iter().map(as_axis).collect();
        let first = axes.windows(2).position(|pair| pair.iter().all(Option::is_some))?;
        // Two letters name things, as in `on(a,b)`, and a longer row of numbers is a list.
        if (domains.len() == 2 && domains.iter().flatten().all(|value| is_letter(value)))
            || axes.iter().flatten().count() > 5
        {
            return None;
        }
        let runs = (2..=4).map(|length| first..first + length);
        let runs =
            runs.filter(|run| axes.get(run.clone()).is_some_and(|run| run.iter().all(Option::is_some)));
        // A word before the coordinates may name one of several boards.
        let named = (first > 0 && domains[first - 1].len() <= 9 && domains.len() > first + 2)
            .then(|| first - 1..first + 2);
        let layer = |places: Vec<usize>| Self {
            axes: places
                .iter()
                .map(|&place| axes[place].clone().unwrap_or_else(|| domains[place].iter().cloned().collect()))
                .collect(),
            cells: facts.iter().map(|parts| parts.values(&places)).collect(),
            facts: facts.to_vec(),
            places,
        };
        let is_key = |layer: &Self| {
            states.iter().all(|state| {
                let mut seen = HashSet::new();
                state
                    .iter()
                    .filter(|fact| fact.shape == facts[0].shape)
                    .all(|fact| seen.insert(fact.values(&layer.places)))
            })
        };
        let is_full = |layer: &Self| layer.places.len() == 2 || 5 * layer.cells.len() > 2 * size(&layer.axes);
        let found =
            runs.chain(named).map(|run| layer(run.collect())).find(|layer| is_key(layer) && is_full(layer));
        Some(found.unwrap_or_else(|| layer(vec![first, first + 1])))
    }
}

fn size(axes: &[Vec<String>]) -> usize {
    axes.iter().map(Vec::len).product()
}

/// The two axes within a panel. Of three, a clearly shortest one picks the panel, and otherwise the first do.
fn plane_of(axes: &[Vec<String>]) -> [usize; 2] {
    match axes {
        [a, b, c] if c.len() + 1 < a.len().min(b.len()) => [0, 1],
        _ => [axes.len() - 2, axes.len() - 1],
    }
}

pub struct Grid<'a> {
    pub axes: Vec<Vec<String>>,
    /// The axes that lie within a panel. Any others pick the panel.
    pub plane: [usize; 2],
    /// By shape. The main one is first.
    pub layers: IndexMap<&'a str, Layer<'a>>,
    /// Where each cell always has a fact, a cell without one is no part of the board.
    pub cells: Option<HashSet<Cell>>,
    blanks: Vec<&'static str>,
}

impl<'a> Grid<'a> {
    pub fn find(play: &'a Play) -> Option<Self> {
        let shapes = by_shape(play.facts.iter().chain(&play.percepts))
            .into_iter()
            .filter(|(shape, _)| !play.is_counter(shape));
        let mut layers: Vec<_> =
            shapes.filter_map(|(shape, facts)| Some((shape, Layer::of(&facts, &play.states)?))).collect();
        // Percepts lie on the grid of the facts, and make one only if those have none.
        layers.sort_by_key(|(shape, layer)| {
            (play.facts.iter().all(|fact| fact.shape != *shape), usize::MAX - layer.cells.len())
        });
        let is_board = |layer: &Layer<'_>| {
            layer.cells.len() >= 4 && plane_of(&layer.axes).iter().all(|&axis| layer.axes[axis].len() > 1)
        };
        let (shape, main) = layers.remove(layers.iter().position(|(_, layer)| is_board(layer))?);
        let is_along = |(own, main): (&Vec<String>, &Vec<String>)| {
            5 * own.iter().filter(|value| main.contains(value)).count() >= 3 * own.len()
        };
        layers.retain(|(_, layer)| {
            layer.axes.len() == main.axes.len() && layer.axes.iter().zip(&main.axes).all(is_along)
        });

        let covers = |state: &Vec<Parts>| {
            10 * state.iter().filter(|fact| fact.shape == shape).count() >= 9 * main.cells.len()
        };
        let is_covered = play.states.iter().all(covers);
        let contents: HashSet<_> =
            main.facts.iter().flat_map(|fact| fact.values(&fact.others(&main.places))).collect();
        let has_letter_blank = covers(&play.states[0])
            && !contents.contains("c")
            && !BLANKS.iter().any(|&word| contents.contains(word));
        let letters = LETTER_BLANKS
            .into_iter()
            .filter(|&word| has_letter_blank && !play.roles.iter().any(|role| role == word));

        let layers: IndexMap<_, _> = [(shape, main)].into_iter().chain(layers).collect();
        let axis = |(place, own): (usize, &Vec<String>)| {
            as_axis(&layers.values().flat_map(|layer| layer.axes[place].clone()).collect())
                .unwrap_or_else(|| own.clone())
        };
        let axes: Vec<_> = layers[0].axes.iter().enumerate().map(axis).collect();
        (size(&axes) <= MAX_CELLS).then(|| Self {
            plane: plane_of(&axes),
            cells: is_covered.then(|| layers.values().flat_map(|layer| layer.cells.clone()).collect()),
            blanks: BLANKS.into_iter().chain(letters).collect(),
            axes,
            layers,
        })
    }

    pub fn panel_axes(&self) -> Vec<usize> {
        (0..self.axes.len()).filter(|axis| !self.plane.contains(axis)).collect()
    }

    /// The cell of a fact, if it lies on the grid, and the rest of its leaves.
    pub fn locate(&self, fact: &Parts) -> Option<(Cell, Vec<String>)> {
        let places = &self.layers.get(&*fact.shape)?.places;
        let cell = fact.values(places);
        cell.iter()
            .zip(&self.axes)
            .all(|(value, axis)| axis.contains(value))
            .then(|| (cell, fact.values(&fact.others(places))))
    }

    /// The same, unless the fact says that the cell is empty.
    pub fn piece(&self, fact: &Parts) -> Option<(Cell, Vec<String>)> {
        let is_blank = |word: &String| self.blanks.contains(&&**word);
        self.locate(fact).filter(|(_, content)| {
            !is_blank(content.first().unwrap_or(&fact.name)) && !content.last().is_some_and(is_blank)
        })
    }
}
