//! Makes actions of the players' moves. Where those are too many to list, each is chosen in two parts, as in a
//! playout: its first arguments, and then the rest.

use anygame_rules::{Span, Term, names};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::circuit::Spelling;
use crate::terms::{TermId, Terms};

/// With more moves than this, a mask of them all costs more than the rest of a step.
const MAX_LISTED: usize = 10_000;

/// The actions that make a move.
#[derive(Clone, Copy)]
pub struct MoveParts {
    pub first: usize,
    pub second: Option<usize>,
}

impl MoveParts {
    pub fn actions(self) -> impl Iterator<Item = usize> {
        std::iter::once(self.first).chain(self.second)
    }
}

#[derive(Default)]
pub struct Parts {
    /// By action. The first parts come first.
    pub names: Vec<String>,
    /// By player's move.
    pub of_move: Vec<MoveParts>,
    /// Each value that an argument of a first part can have.
    pub argument_names: Vec<String>,
    /// By first part, its places among those. Empty if it is a whole move.
    pub arguments: Vec<Vec<usize>>,
}

/// Names each way to keep some of a move's arguments, the first time that it comes up.
struct Namer<'a> {
    moves: &'a [TermId],
    spellings: &'a [Spelling],
    terms: &'a Terms,
    numbers: FxHashMap<(u32, usize, Vec<TermId>), usize>,
    names: Vec<String>,
}

impl<'a> Namer<'a> {
    fn new(moves: &'a [TermId], spellings: &'a [Spelling], terms: &'a Terms) -> Self {
        Self { moves, spellings, terms, numbers: FxHashMap::default(), names: Vec::new() }
    }

    fn number(&mut self, action: usize, kept: std::ops::Range<usize>) -> usize {
        let spelling = &self.spellings[action];
        let key = (spelling.shape, kept.start, spelling.select(|place| kept.contains(&place)).to_vec());
        *self.numbers.entry(key).or_insert_with(|| {
            let mut term = self.terms.written(self.moves[action]);
            let mut place = 0;
            for_each_argument(&mut term, &mut |argument| {
                if !kept.contains(&place) {
                    *argument = Term::symbol(names::ANONYMOUS, Span::default());
                }
                place += 1;
            });
            self.names.push(anygame_rules::infix(&term, self.terms.dialect()));
            self.names.len() - 1
        })
    }
}

fn for_each_argument(term: &mut Term, visit: &mut impl FnMut(&mut Term)) {
    for argument in &mut term.args {
        if argument.args.is_empty() {
            visit(argument);
        } else {
            crate::deep(|| for_each_argument(argument, visit));
        }
    }
}

/// How many arguments the first part has: as many as leave few enough actions, or else what leaves the fewest.
fn first_length(spellings: &[Spelling]) -> usize {
    let action_count = |&length: &usize| {
        let parts = |is_first: bool| {
            let split = spellings.iter().filter(|each| is_first || each.symbols.len() > length);
            let kept = split.map(|each| (each.shape, each.select(|place| (place < length) == is_first)));
            kept.collect::<FxHashSet<_>>().len()
        };
        parts(true) + parts(false)
    };
    let longest = spellings.iter().map(|each| each.symbols.len()).max().unwrap_or(0);
    let lengths = (1..=longest).rev();
    lengths.min_by_key(|length| action_count(length).max(MAX_LISTED)).unwrap_or(0)
}

impl Parts {
    pub fn new(moves: &[TermId], terms: &Terms) -> Self {
        let spellings = Spelling::of_all(moves, terms);
        let length = if moves.len() > MAX_LISTED { first_length(&spellings) } else { usize::MAX };
        let mut actions = Namer::new(moves, &spellings, terms);
        let mut values = Namer::new(moves, &spellings, terms);
        let mut parts = Self::default();
        let is_split = |action: usize| spellings[action].symbols.len() > length;
        for action in 0..moves.len() {
            let first = actions.number(action, 0..length);
            if first == parts.arguments.len() {
                let places = 0..if is_split(action) { length } else { 0 };
                parts.arguments.push(places.map(|place| values.number(action, place..place + 1)).collect());
            }
            parts.of_move.push(MoveParts { first, second: None });
        }
        for action in (0..moves.len()).filter(|&action| is_split(action)) {
            parts.of_move[action].second = Some(actions.number(action, length..usize::MAX));
        }
        Self { names: actions.names, argument_names: values.names, ..parts }
    }

    /// Among the columns of moves that were played or heard, those of a player's or of chance's move.
    pub fn columns_of(&self, number: usize) -> impl Iterator<Item = usize> {
        let of_chance = || MoveParts { first: self.names.len() + number - self.of_move.len(), second: None };
        self.of_move.get(number).copied().unwrap_or_else(of_chance).actions()
    }
}
