//! What each row of a game's network stands for. All of it follows from the rules.
//!
//! The rows are a bias, the circuit's facts, the patterns of each *window* of four neighbouring cells, the values and
//! the policy, in that order.

use std::collections::BTreeMap;
use std::ops::Range;

use anygame_engine::{Encoding, Game, Kernel, Move, Role, State, Turn};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::spelling::Spelling;

pub const BIAS_ROW: usize = 0;
pub const MAX_WINDOWS: usize = 256;
/// With more kinds of piece than this, a window has too many patterns to learn.
const MAX_KINDS: usize = 3;
/// A larger matrix would be too slow to train.
const MAX_ROWS: usize = 60_000;
const NO_ACTION: u16 = u16::MAX;

type Offsets = [(isize, isize); 4];

const WINDOW_SHAPES: [(&str, Offsets); 5] = [
    ("square", [(0, 0), (1, 0), (0, 1), (1, 1)]),
    ("across", [(0, 0), (1, 0), (2, 0), (3, 0)]),
    ("up", [(0, 0), (0, 1), (0, 2), (0, 3)]),
    ("rising", [(0, 0), (1, 1), (2, 2), (3, 3)]),
    ("falling", [(0, 0), (1, -1), (2, -2), (3, -3)]),
];

/// Why a game can have no network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unlearnable {
    #[error("a model judges whole states, and this game hides information")]
    Hidden,
    #[error("a model's features are the facts of a circuit, and this game runs on the interpreter")]
    Interpreted,
    #[error("the game has too many facts and moves for a model, which has at most {MAX_ROWS} features")]
    TooLarge,
    #[error("no player has a choice in this game")]
    NoChoice,
}

/// What a fact adds to the number of a window's pattern.
#[derive(Clone, Copy)]
pub struct Digit {
    pub window: u8,
    pub amount: u8,
}

/// A move's actions in the game's encoding: one, or two if it is chosen in parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Actions([u16; 2]);

impl Actions {
    pub const NONE: Self = Self([NO_ACTION; 2]);

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().take_while(|&action| action != NO_ACTION).map(usize::from)
    }

    pub fn try_map(self, image: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let [first, second] = self.0.map(|action| match action {
            NO_ACTION => Some(NO_ACTION),
            _ => image(action.into()).map(|image| image as u16),
        });
        Some(Self([first?, second?]))
    }
}

struct Window {
    shape: &'static str,
    corner: String,
}

pub struct Features {
    pub game: Game,
    pub kernel: Kernel,
    pub facts: Vec<String>,
    pub actions: Vec<String>,
    role_count: usize,
    windows: Vec<Window>,
    /// How many each window has. Pattern 0 is the empty one, whose row is not used.
    pattern_count: usize,
    /// By fact.
    digits: Vec<Vec<Digit>>,
    /// By a move's key.
    moves: Vec<Actions>,
}

/// The places of the bits that are set.
#[inline(always)]
pub fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &bits)| {
        let rest = std::iter::successors(Some(bits), |&bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(move |bits| 64 * word + bits.trailing_zeros() as usize)
    })
}

/// The role from whose side a position is judged: the first that has a choice.
#[inline]
pub fn mover(turn: &Turn) -> Role {
    (if turn.seats().len() > 1 { turn.choosers().next() } else { None }).unwrap_or_else(|| turn.seat(0)).0
}

impl Features {
    /// Without `has_lines`, the only windows are squares.
    pub fn new(game: &Game, has_lines: bool) -> Result<Self, Unlearnable> {
        if game.is_hidden() {
            return Err(Unlearnable::Hidden);
        }
        let circuit = game.circuit_summary().ok_or(Unlearnable::Interpreted)?;
        let encoding = Encoding::new(game);
        let mut features = Self {
            game: game.clone(),
            kernel: circuit.kernel,
            facts: encoding.columns()[..circuit.facts].iter().map(|column| column.term.clone()).collect(),
            actions: encoding.actions().to_vec(),
            role_count: game.roles().len(),
            windows: Vec::new(),
            pattern_count: 1,
            digits: vec![Vec::new(); circuit.facts],
            moves: Vec::new(),
        };
        features.add_windows(&WINDOW_SHAPES[..if has_lines { WINDOW_SHAPES.len() } else { 1 }]);
        if features.row_count() > MAX_ROWS {
            return Err(Unlearnable::TooLarge);
        }
        for action in encoding.player_moves() {
            features.moves.resize(features.moves.len().max(action.key() + 1), Actions::NONE);
            for (slot, part) in (0..).zip(encoding.actions_of(action).into_iter().flatten()) {
                features.moves[action.key()].0[slot] = part as u16;
            }
        }
        Ok(features)
    }

    fn add_windows(&mut self, shapes: &[(&'static str, Offsets)]) {
        let facts: Vec<_> = self.facts.iter().map(|fact| Spelling::of(fact)).collect();
        let Some(grid) = Grid::find(&facts) else { return };
        let coordinates = grid.coordinates(&facts);

        // 1. A kind of piece is a fact without its cell. Relations with more kinds go first, if those fit.
        let mut relations = BTreeMap::<&str, BTreeMap<Vec<String>, Vec<_>>>::new();
        for (number, fact) in facts.iter().enumerate() {
            let [first] = coordinates[fact.shape.as_str()].cells[..] else { continue };
            let cell = grid.place(0, &fact.args[first]).zip(grid.place(1, &fact.args[first + 1]));
            let kind = fact.keeping(|arg| arg != first && arg != first + 1).args;
            relations
                .entry(&fact.shape)
                .or_default()
                .entry(kind)
                .or_default()
                .extend(cell.map(|cell| (cell, number)));
        }
        let mut relations: Vec<_> = relations.into_values().collect();
        relations.sort_by_key(|kinds| std::cmp::Reverse(kinds.len()));
        let mut kinds = Vec::new();
        for relation in relations {
            if kinds.len() + relation.len() <= MAX_KINDS {
                kinds.extend(relation.into_values().map(FxHashMap::from_iter));
            }
        }
        if kinds.is_empty() {
            return;
        }

        // 2. A pattern's number has a digit for each cell of its window.
        let base = kinds.len() + 1;
        self.pattern_count = base.pow(4);
        let [width, height] = grid.axes.each_ref().map(Vec::len);
        for &(shape, offsets) in shapes {
            let cells_from = |(x, y): (usize, usize)| -> Option<Vec<(usize, usize)>> {
                let cell = |(right, up)| x.checked_add_signed(right).zip(y.checked_add_signed(up));
                offsets
                    .into_iter()
                    .map(|offset| cell(offset).filter(|&(x, y)| x < width && y < height))
                    .collect()
            };
            let windows: Vec<_> =
                (0..width * height).filter_map(|at| cells_from((at / height, at % height))).collect();
            if self.windows.len() + windows.len() > MAX_WINDOWS.min(MAX_ROWS / 2 / self.pattern_count) {
                return;
            }
            for cells in windows {
                for (power, cell) in (0..).zip(&cells) {
                    for (kind, facts) in (1..).zip(&kinds) {
                        let digit = Digit {
                            window: self.windows.len() as u8,
                            amount: (kind * base.pow(power)) as u8,
                        };
                        facts.get(cell).inspect(|&&fact| self.digits[fact].push(digit));
                    }
                }
                let corner = format!("{} {}", grid.axes[0][cells[0].0], grid.axes[1][cells[0].1]);
                self.windows.push(Window { shape, corner });
            }
        }
    }

    /// A bit for each fact.
    #[inline(always)]
    pub fn bits<'a>(&self, state: &'a State) -> &'a [u64] {
        &state.words()[..self.facts.len().div_ceil(64)]
    }

    #[inline(always)]
    pub fn digits(&self, fact: usize) -> &[Digit] {
        &self.digits[fact]
    }

    /// None, for a move of chance or one beyond the circuit.
    #[inline(always)]
    pub fn actions_of(&self, action: Move) -> Actions {
        self.moves.get(action.key()).copied().unwrap_or(Actions::NONE)
    }

    /// By window, the pattern that some facts make.
    #[inline(always)]
    pub fn patterns(&self, facts: impl Iterator<Item = usize>) -> [u8; MAX_WINDOWS] {
        let mut patterns = [0_u8; MAX_WINDOWS];
        for fact in facts {
            for digit in self.digits(fact) {
                let pattern = &mut patterns[usize::from(digit.window)];
                *pattern = pattern.wrapping_add(digit.amount);
            }
        }
        patterns
    }

    /// How many lines have one kind of piece in all their cells.
    pub fn full_lines(&self, state: &State) -> usize {
        let base = self.pattern_count.isqrt().isqrt();
        let all_ones = (0..4).map(|power| base.pow(power)).sum::<usize>();
        let is_full = |&(window, pattern): &(&Window, u8)| {
            window.shape != WINDOW_SHAPES[0].0 && pattern > 0 && usize::from(pattern) % all_ones == 0
        };
        self.windows.iter().zip(self.patterns(set_bits(self.bits(state)))).filter(is_full).count()
    }

    pub fn window_count(&self) -> usize {
        self.windows.len()
    }

    #[inline(always)]
    pub fn fact_row(&self, fact: usize) -> usize {
        1 + fact
    }

    /// Two pieces in one cell can make a number that is too large, which then counts as the last.
    #[inline(always)]
    pub fn pattern_row(&self, window: usize, pattern: u8) -> usize {
        1 + self.facts.len() + window * self.pattern_count + usize::from(pattern).min(self.pattern_count - 1)
    }

    #[inline(always)]
    pub fn value_rows(&self) -> Range<usize> {
        let first = self.pattern_row(self.windows.len(), 0);
        first..first + self.role_count * self.role_count
    }

    #[inline(always)]
    pub fn value_row(&self, mover: usize, role: usize) -> usize {
        self.value_rows().start + mover * self.role_count + role
    }

    #[inline(always)]
    pub fn policy_row(&self, role: usize, action: usize) -> usize {
        self.value_rows().end + role * self.actions.len() + action
    }

    pub fn row_count(&self) -> usize {
        self.policy_row(self.role_count, 0)
    }

    /// A model's file goes by these, so it outlives any change in how the compiler numbers facts.
    pub fn row_names(&self) -> Vec<String> {
        let roles: Vec<_> = self.game.roles().map(|role| self.game.role_name(role)).collect();
        let mut names = vec!["bias".to_owned()];
        names.extend(self.facts.iter().map(|fact| format!("fact {fact}")));
        for Window { shape, corner } in &self.windows {
            let count = self.pattern_count;
            names.extend((0..count).map(|pattern| format!("{shape} {corner} {pattern}/{count}")));
        }
        for mover in &roles {
            names.extend(roles.iter().map(|role| format!("value {mover} {role}")));
        }
        for role in &roles {
            names.extend(self.actions.iter().map(|action| format!("policy {role} {action}")));
        }
        names
    }

    /// Sets of rows that should learn from each other: a pattern in all its places, and the facts or actions that
    /// agree in all their arguments but one, or in their first or last few.
    pub fn families(&self) -> Vec<Vec<usize>> {
        let mut families = Vec::new();
        let mut first = 0;
        for alike in self.windows.chunk_by(|a, b| a.shape == b.shape) {
            let windows = first..first + alike.len();
            first = windows.end;
            let family =
                |pattern| windows.clone().map(|window| self.pattern_row(window, pattern as u8)).collect();
            families.extend((1..self.pattern_count).map(family));
        }
        for family in similar(&self.facts) {
            families.push(family.into_iter().map(|fact| self.fact_row(fact)).collect());
        }
        for family in similar(&self.actions) {
            let of_role =
                |role: Role| family.iter().map(|&action| self.policy_row(role.index(), action)).collect();
            families.extend(self.game.player_roles().into_iter().map(of_role));
        }
        families
    }
}

/// Sets of places in `terms`.
fn similar(terms: &[String]) -> Vec<Vec<usize>> {
    const MAX_ARGUMENTS: usize = 8;
    let mut sets = FxHashMap::<Spelling, Vec<usize>>::default();
    for (place, term) in terms.iter().enumerate() {
        let spelling = Spelling::of(term);
        let count = spelling.args.len();
        for arg in (0..count).filter(|_| (2..=MAX_ARGUMENTS).contains(&count)) {
            sets.entry(spelling.keeping(|other| other != arg)).or_default().push(place);
            if (1..count - 1).contains(&arg) {
                sets.entry(spelling.keeping(|other| other < arg)).or_default().push(place);
                sets.entry(spelling.keeping(|other| other > arg)).or_default().push(place);
            }
        }
    }
    // Two that differ in their owner alone are opposites.
    let mut sets: Vec<_> = sets.into_values().filter(|set| set.len() > 2).collect();
    sets.sort();
    sets.dedup();
    sets
}
