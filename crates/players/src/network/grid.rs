//! Finds a board in a game's facts: two neighbouring arguments that run through numbers or letters.
//!
//! This is a guess. A wrong one gives features that are of no use, and does no other harm.

use std::collections::{BTreeMap, BTreeSet};

use super::spelling::Spelling;

/// Places along the two axes.
pub type Cell = (usize, usize);

const SIDES: std::ops::RangeInclusive<usize> = 3..=26;
/// What a part of a move has in place of the other part's arguments.
const OPEN: &str = "_";

/// The terms that have one shape.
#[derive(Default)]
struct Relation<'a> {
    size: usize,
    /// By argument.
    values: Vec<BTreeSet<&'a str>>,
}

fn relations(spellings: &[Spelling]) -> BTreeMap<&str, Relation<'_>> {
    let mut relations = BTreeMap::<_, Relation<'_>>::new();
    for Spelling { shape, args } in spellings {
        let relation = relations.entry(shape.as_str()).or_default();
        relation.size += 1;
        relation.values.resize(relation.values.len().max(args.len()), BTreeSet::new());
        for (values, arg) in relation.values.iter_mut().zip(args).filter(|(_, arg)| *arg != OPEN) {
            values.insert(arg);
        }
    }
    relations
}

/// The values in their order, if they could be a side of a board.
fn axis(values: &BTreeSet<&str>) -> Option<Vec<String>> {
    let rank = |value: &str| match value.as_bytes() {
        &[letter] if letter.is_ascii_lowercase() => Some(i64::from(letter)),
        _ => value.parse().ok(),
    };
    let ranked = values.iter().map(|&value| Some((rank(value)?, value.to_owned())));
    let ranked: BTreeMap<_, _> = ranked.collect::<Option<_>>()?;
    SIDES.contains(&ranked.len()).then(|| ranked.into_values().collect())
}

/// Which arguments of a shape are places on the board.
#[derive(Default)]
pub struct Coordinates {
    /// The first of each pair that names a cell.
    pub cells: Vec<usize>,
    /// By axis, the others that take just its values, as the column in which a disc is dropped does.
    pub lone: [Vec<usize>; 2],
}

pub struct Grid {
    pub axes: [Vec<String>; 2],
}

impl Grid {
    /// That of the largest relation that has one.
    pub fn find(facts: &[Spelling]) -> Option<Self> {
        let mut candidates = Vec::new();
        for relation in relations(facts).values() {
            for pair in relation.values.windows(2) {
                let Some((first, second)) = axis(&pair[0]).zip(axis(&pair[1])) else { continue };
                let merit = (relation.size, first.len().min(second.len()), first.len() == second.len());
                candidates.push((merit, Self { axes: [first, second] }));
            }
        }
        candidates.into_iter().min_by_key(|&(merit, _)| std::cmp::Reverse(merit)).map(|(_, grid)| grid)
    }

    pub fn place(&self, axis: usize, value: &str) -> Option<usize> {
        self.axes[axis].iter().position(|each| each == value)
    }

    /// By term, the cells that it names, each with the first of its two arguments.
    pub fn cells(&self, terms: &[Spelling]) -> Vec<Vec<(usize, Cell)>> {
        let coordinates = self.coordinates(terms);
        let of_term = |Spelling { shape, args }: &Spelling| {
            let cell = |&first: &usize| {
                Some((first, (self.place(0, &args[first])?, self.place(1, &args[first + 1])?)))
            };
            coordinates[shape.as_str()].cells.iter().filter_map(cell).collect()
        };
        terms.iter().map(of_term).collect()
    }

    /// By shape.
    pub fn coordinates<'a>(&self, spellings: &'a [Spelling]) -> BTreeMap<&'a str, Coordinates> {
        let of_relation = |Relation { values, .. }: Relation<'_>| {
            let fits = |arg: usize, axis: usize| {
                values.get(arg).is_some_and(|values| {
                    2 * values.len() > self.axes[axis].len()
                        && values.iter().all(|value| self.place(axis, value).is_some())
                })
            };
            let mut found = Coordinates::default();
            let mut args = 0..values.len();
            while let Some(arg) = args.next() {
                if fits(arg, 0) && fits(arg + 1, 1) {
                    found.cells.push(arg);
                    args.next();
                    continue;
                }
                for axis in
                    (0..2).filter(|&axis| fits(arg, axis) && values[arg].len() == self.axes[axis].len())
                {
                    found.lone[axis].push(arg);
                }
            }
            found
        };
        relations(spellings).into_iter().map(|(shape, relation)| (shape, of_relation(relation))).collect()
    }
}
