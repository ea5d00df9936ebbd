//! A loaded game.

use std::fmt;

use anygame_engine as engine;

use crate::diagnostic::Diagnostic;
use crate::handles::{GameId, Role, State, of_another_game};
use crate::rules::Rules;

/// A game that is ready to play. It never changes, is cheap to clone, and can be shared between
/// threads; each thread asks its questions of a [`Machine`](crate::Machine).
#[derive(Clone)]
pub struct Game {
    pub(crate) id: GameId,
    pub(crate) inner: engine::Game,
}

// Its locks guard only what is added to, or is scratch space, so a panic leaves nothing half done there.
impl std::panic::UnwindSafe for Game {}
impl std::panic::RefUnwindSafe for Game {}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl Game {
    /// Loads a game. It runs on a circuit if one can be built with a fixed amount of work, and otherwise
    /// on the interpreter, with the same results.
    pub fn new(rules: &Rules) -> Result<Self, Diagnostic> {
        Ok(Self { id: GameId::fresh(), inner: engine::Game::new(&rules.0).map_err(Diagnostic::wrap)? })
    }

    /// The roles, in the order that the rulesheet gives them.
    pub fn roles(&self) -> impl ExactSizeIterator<Item = Role> + Clone + use<> {
        self.inner.roles().map(Role)
    }

    /// The role as the rulesheet names it.
    ///
    /// # Panics
    ///
    /// If the role is one of a game that has more.
    pub fn role_name(&self, role: Role) -> String {
        self.inner.role_name(self.own_role(role).unwrap_or_else(|error| panic!("{}", error.message)))
    }

    /// Whether the referee plays this role at random. That is so for the role named `random`.
    pub fn is_chance(&self, role: Role) -> bool {
        self.inner.is_chance(role.0)
    }

    /// Whether a role learns only what the rules tell it, as [`Observation`](crate::Observation)s.
    pub fn is_hidden(&self) -> bool {
        self.inner.is_hidden()
    }

    /// The position in which play begins.
    pub fn initial_state(&self) -> State {
        self.id.wrap_state(&self.inner, &self.inner.initial_state())
    }

    pub(crate) fn own_role(&self, role: Role) -> Result<engine::Role, Diagnostic> {
        self.inner.roles().nth(role.index()).ok_or_else(|| of_another_game("role"))
    }
}
