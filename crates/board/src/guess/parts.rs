//! Terms taken apart into a shape and its leaves: `at(cell(a,1),king)` is `at(cell(_,_),_)` with a, 1 and king.

use std::collections::HashSet;

use anygame_rules::{Dialect, Span, Term, parse_ground_term};
use indexmap::{IndexMap, IndexSet};

use crate::values::{is_letter, printed};

/// The helper that splits a name such as `e4`.
pub const SQUARE_TABLE: &str = "square_name";
const MAX_AXIS: i32 = 30;

#[derive(Clone)]
pub struct Parts {
    pub term: Term,
    pub shape: String,
    pub name: String,
    pub leaves: Vec<String>,
    /// By leaf of the term, whether it is a square such as `e4`, which counts as two.
    squares: Vec<bool>,
}

/// A term with variables, as a board file has it.
pub struct Pattern {
    pub term: String,
    /// Those that give the variables their values, after the term has matched.
    pub conditions: Vec<String>,
    /// By leaf, its variable or its value.
    pub leaves: Vec<String>,
}

pub fn by_shape<'a>(all: impl IntoIterator<Item = &'a Parts>) -> IndexMap<&'a str, Vec<&'a Parts>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    all.into_iter().for_each(|parts| groups.entry(&*parts.shape).or_default().push(parts));
    groups
}

fn with_leaves(term: &Term, leaf: &mut impl FnMut(&Term) -> String) -> Term {
    let arg = |arg: &Term| {
        if arg.args.is_empty() { Term::symbol(leaf(arg), arg.span) } else { with_leaves(arg, leaf) }
    };
    Term::compound(&term.name, term.args.iter().map(arg).collect(), term.span)
}

fn is_square(leaf: &str) -> bool {
    matches!(leaf.as_bytes(), [b'a'..=b'z', b'0'..=b'9'] | [b'a'..=b'z', b'0'..=b'9', b'0'..=b'9'])
}

impl Parts {
    fn of(term: Term) -> Self {
        let mut words: Vec<_> = term.name.split(['_', '-']).map(str::to_owned).collect();
        // Rulesheets without variables spell their arguments into names: `cell_1_2_x`.
        if term.args.is_empty()
            && words[1..].iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        {
            let name = words.remove(0);
            return Self {
                shape: format!("{name} {}", words.len()),
                name,
                leaves: words,
                squares: Vec::new(),
                term,
            };
        }
        let mut leaves = Vec::new();
        let shape = with_leaves(&term, &mut |leaf| {
            leaves.push(leaf.name.clone());
            "_".to_owned()
        });
        Self {
            shape: printed(&shape),
            name: term.name.clone(),
            squares: vec![false; leaves.len()],
            leaves,
            term,
        }
    }

    pub fn values(&self, places: &[usize]) -> Vec<String> {
        places.iter().map(|&place| self.leaves[place].clone()).collect()
    }

    /// The places of the leaves that are not among these.
    pub fn others(&self, places: &[usize]) -> Vec<usize> {
        (0..self.leaves.len()).filter(|place| !places.contains(place)).collect()
    }

    pub fn is_spelt_out(&self) -> bool {
        self.term.args.is_empty()
    }

    /// The term with `_` for these leaves.
    pub fn with_open(&self, open: &[usize]) -> String {
        let leaf = |place: usize| if open.contains(&place) { "_" } else { &self.leaves[place] };
        let mut leaves = (0..self.leaves.len()).map(leaf);
        if self.is_spelt_out() {
            return format!("{}({})", self.name, leaves.collect::<Vec<_>>().join(","));
        }
        let mut squares = self.squares.iter();
        let mut next =
            |_: &Term| leaves.by_ref().take(1 + usize::from(squares.next() == Some(&true))).collect();
        printed(&with_leaves(&self.term, &mut next))
    }

    /// `variable` names the leaves that are to vary, which a name that spells them out cannot.
    pub fn pattern(&self, variable: impl Fn(usize) -> Option<String>) -> Pattern {
        let variable = |place| variable(place).filter(|_| !self.is_spelt_out());
        let leaves: Vec<_> = (0..self.leaves.len())
            .map(|place| variable(place).unwrap_or_else(|| self.leaves[place].clone()))
            .collect();
        let (mut squares, mut place, mut conditions) = (self.squares.iter(), 0, Vec::new());
        let term = with_leaves(&self.term, &mut |_| {
            let is_square = squares.next() == Some(&true);
            place += 1 + usize::from(is_square);
            if !is_square {
                return leaves[place - 1].clone();
            }
            let name = format!("Square{}", conditions.len() + 1);
            conditions.push(format!("{SQUARE_TABLE}({name},{},{})", leaves[place - 2], leaves[place - 1]));
            name
        });
        Pattern { term: printed(&term), conditions, leaves }
    }
}

/// Takes terms apart, and splits the leaves that are squares in all of its examples.
pub struct Reader {
    dialect: Dialect,
    /// By shape and leaf.
    squares: HashSet<(String, usize)>,
}

impl Reader {
    pub fn new<'a>(dialect: Dialect, examples: impl IntoIterator<Item = &'a String>) -> Self {
        let mut reader = Self { dialect, squares: HashSet::new() };
        let examples = reader.read_all(examples);
        for (shape, group) in by_shape(&examples) {
            for place in 0..group[0].squares.len() {
                let values = || group.iter().map(|parts| &parts.leaves[place]);
                if values().all(|value| is_square(value))
                    && values().map(|value| &value[..1]).collect::<HashSet<_>>().len() > 2
                {
                    reader.squares.insert((shape.to_owned(), place));
                }
            }
        }
        reader
    }

    pub fn read_all<'a>(&self, texts: impl IntoIterator<Item = &'a String>) -> Vec<Parts> {
        texts.into_iter().map(|text| self.read(text)).collect()
    }

    pub fn read(&self, text: &str) -> Parts {
        let term = parse_ground_term(text, self.dialect)
            .unwrap_or_else(|_| Term::symbol("unreadable", Span::default()));
        let mut parts = Parts::of(term);
        for place in (0..parts.squares.len()).rev().filter(|_| !self.squares.is_empty()) {
            if self.squares.contains(&(parts.shape.clone(), place)) {
                let leaf = &mut parts.leaves[place];
                let rank = leaf.split_off(leaf.chars().next().map_or(0, char::len_utf8));
                parts.leaves.insert(place + 1, rank);
                parts.squares[place] = true;
            }
        }
        parts
    }
}

/// The values in order, with any gaps filled, if they look like coordinates: 1 2 3, a b c, or r1 r2 r3.
pub fn as_axis(values: &IndexSet<String>) -> Option<Vec<String>> {
    let prefix = values.first()?.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('-');
    let is_letters = values.iter().all(|value| is_letter(value));
    let name = |number: i32| {
        if is_letters { (number as u8 as char).to_string() } else { format!("{prefix}{number}") }
    };
    let number = |value: &String| match is_letters {
        true => Some(value.as_bytes()[0].into()),
        false => value
            .strip_prefix(prefix)?
            .parse()
            .ok()
            .filter(|&number: &i32| (-99..100).contains(&number) && name(number) == *value),
    };
    let numbers: Vec<i32> = values.iter().map(number).collect::<Option<_>>()?;
    let range = *numbers.iter().min()?..=*numbers.iter().max()?;
    let count = range.end() - range.start() + 1;
    let is_dense = values.len() as f64 >= if is_letters { 0.75 } else { 0.5 } * f64::from(count);
    (count <= MAX_AXIS && is_dense).then(|| range.map(name).collect())
}
