//! Values by the names of roles, as JSON has them.

use anygame_engine::{Game, Role};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// A JSON object that keeps the roles in their order.
pub type ByRole<T> = IndexMap<String, T>;

pub fn by_role<T>(game: &Game, values: impl IntoIterator<Item = (Role, T)>) -> ByRole<T> {
    values.into_iter().map(|(role, value)| (game.role_name(role), value)).collect()
}

/// A goal, which JSON shows without a fraction if it is whole.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Goal(pub f64);

impl Goal {
    /// `goals` are in the order of the roles.
    pub fn by_role(game: &Game, goals: &[f64]) -> ByRole<Self> {
        by_role(game, game.roles().zip(goals.iter().copied().map(Self)))
    }
}

impl Serialize for Goal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 as i64 as f64 == self.0 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
