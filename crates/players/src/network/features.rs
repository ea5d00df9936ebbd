//! What each row of a game's network stands for. All of it follows from the rules.
//!
//! The rows are a bias, the circuit's facts, the patterns of the windows, the gates, the values, the policy and the
//! moves' surroundings, in that order.

use std::ops::Range;

use anygame_engine::{CircuitSummary, Encoding, Game, Kernel, Move, Role, State, Turn};

use super::grid::Grid;
use super::spelling::Spelling;
use super::surroundings::Surroundings;
use super::windows::Windows;

pub const BIAS_ROW: usize = 0;
/// A larger matrix would be too slow to train.
const MAX_ROWS: usize = 60_000;
const NO_ACTION: u16 = u16::MAX;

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

/// A move's actions in the game's encoding: one, or two if it is chosen in parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

pub struct Features {
    pub game: Game,
    pub kernel: Kernel,
    pub facts: Vec<String>,
    pub actions: Vec<String>,
    role_count: usize,
    pub windows: Windows,
    pub surroundings: Surroundings,
    /// Whether the gates that say which moves are legal are features too.
    pub has_gates: bool,
    /// By a move's key.
    moves: Vec<Actions>,
}

impl Features {
    /// Whether the game is of a kind that can have features.
    pub fn check(game: &Game) -> Result<CircuitSummary, Unlearnable> {
        if game.is_hidden() {
            Err(Unlearnable::Hidden)
        } else {
            game.circuit_summary().ok_or(Unlearnable::Interpreted)
        }
    }

    pub fn new(game: &Game, has_gates: bool) -> Result<Self, Unlearnable> {
        let circuit = Self::check(game)?;
        let encoding = Encoding::new(game);
        let facts: Vec<_> =
            encoding.columns()[..circuit.facts].iter().map(|column| column.term.clone()).collect();
        let [fact_terms, action_terms] = [&facts[..], encoding.actions()]
            .map(|texts| texts.iter().map(|text| Spelling::of(text)).collect::<Vec<_>>());
        let grid = Grid::find(&fact_terms);
        let windows = Windows::new(game, grid.as_ref(), &fact_terms);
        let mut features = Self {
            game: game.clone(),
            kernel: circuit.kernel,
            surroundings: Surroundings::new(grid.as_ref(), &windows, &action_terms),
            windows,
            facts,
            actions: encoding.actions().to_vec(),
            role_count: game.roles().len(),
            has_gates,
            moves: Vec::new(),
        };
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

    /// A bit for each fact.
    #[inline(always)]
    pub fn bits<'a>(&self, state: &'a State) -> &'a [u64] {
        &state.words()[..self.facts.len().div_ceil(64)]
    }

    /// None, for a move of chance or one beyond the circuit.
    #[inline(always)]
    pub fn actions_of(&self, action: Move) -> Actions {
        self.moves.get(action.key()).copied().unwrap_or(Actions::NONE)
    }

    /// The moves whose gates are features of a position.
    #[inline(always)]
    pub fn open_gates<'a>(&self, turn: &'a Turn, mover: Role) -> &'a [Move] {
        if self.has_gates { turn.moves_of(mover) } else { &[] }
    }

    #[inline(always)]
    pub fn fact_row(&self, fact: usize) -> usize {
        1 + fact
    }

    #[inline(always)]
    pub fn first_pattern_row(&self) -> usize {
        1 + self.facts.len()
    }

    #[inline(always)]
    pub fn pattern_row(&self, window: usize, pattern: u8) -> usize {
        self.first_pattern_row() + self.windows.place_of(window, pattern)
    }

    #[inline(always)]
    pub fn gate_row(&self, role: usize, action: usize) -> usize {
        self.first_pattern_row() + self.windows.pattern_count() + role * self.actions.len() + action
    }

    #[inline(always)]
    pub fn value_rows(&self) -> Range<usize> {
        let first = self.gate_row(if self.has_gates { self.role_count } else { 0 }, 0);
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

    #[inline(always)]
    pub fn first_surroundings_row(&self, role: usize) -> usize {
        self.policy_row(self.role_count, 0) + role * self.surroundings.row_count()
    }

    pub fn row_count(&self) -> usize {
        self.first_surroundings_row(self.role_count)
    }

    /// A model's file goes by these, so it outlives any change in how the compiler numbers facts.
    pub fn row_names(&self) -> Vec<String> {
        let roles: Vec<_> = self.game.roles().map(|role| self.game.role_name(role)).collect();
        let mut names = vec!["bias".to_owned()];
        names.extend(self.facts.iter().map(|fact| format!("fact {fact}")));
        names.extend(self.windows.pattern_names());
        for role in roles.iter().filter(|_| self.has_gates) {
            names.extend(self.actions.iter().map(|action| format!("legal {role} {action}")));
        }
        for mover in &roles {
            names.extend(roles.iter().map(|role| format!("value {mover} {role}")));
        }
        for role in &roles {
            names.extend(self.actions.iter().map(|action| format!("policy {role} {action}")));
        }
        for role in &roles {
            names.extend(self.surroundings.row_names().map(|name| format!("around {role} {name}")));
        }
        names
    }
}
