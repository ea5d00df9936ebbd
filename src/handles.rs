//! Roles, moves and states. The last two know their game, so that no other game's engine gets them.

use std::sync::atomic::{AtomicU64, Ordering};

use anygame_engine as engine;

use crate::diagnostic::Diagnostic;

/// One of a game's roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Role(pub(crate) engine::Role);

impl Role {
    /// The role's place in [`Game::roles`](crate::Game::roles), and so in a list of goals.
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// A move, which has meaning only in the game that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    game: GameId,
    inner: engine::Move,
}

/// A position, which has meaning only in the game that it came from. The default is of no game.
///
/// It has no history, so a [`Machine`](crate::Machine) takes no notice of repetition rules. A
/// [`Match`](crate::Match) does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    game: GameId,
    inner: engine::State,
    path: Path,
}

/// The state with the way to it, which a match hands to a built-in player of a game with a repetition rule.
#[derive(Clone, Debug, Default)]
struct Path(Option<engine::State>);

impl PartialEq for Path {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Path {}

impl std::hash::Hash for Path {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// Tells a game and its clones from all others. No game has the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct GameId(u64);

impl GameId {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn wrap_move(self, inner: engine::Move) -> Move {
        Move { game: self, inner }
    }

    pub fn wrap_moves(self, moves: &[engine::Move]) -> Vec<Move> {
        moves.iter().map(|&action| self.wrap_move(action)).collect()
    }

    pub fn wrap_state(self, game: &engine::Game, state: &engine::State) -> State {
        State {
            game: self,
            inner: game.without_path(state),
            path: Path(game.has_paths().then(|| state.clone())),
        }
    }

    pub fn own_state_with_path(self, state: &State) -> Result<&engine::State, Diagnostic> {
        Ok(state.path.0.as_ref().unwrap_or(self.own_state(state)?))
    }

    pub fn own_move(self, action: Move) -> Result<engine::Move, Diagnostic> {
        (action.game == self).then_some(action.inner).ok_or_else(|| of_another_game("move"))
    }

    pub fn own_moves(self, moves: &[Move]) -> Result<engine::JointMove, Diagnostic> {
        moves.iter().map(|&action| self.own_move(action)).collect()
    }

    pub fn own_state(self, state: &State) -> Result<&engine::State, Diagnostic> {
        (state.game == self).then_some(&state.inner).ok_or_else(|| of_another_game("state"))
    }
}

pub(crate) fn of_another_game(what: &str) -> Diagnostic {
    Diagnostic::unplaced("other-game", format!("this {what} belongs to another game"))
}
