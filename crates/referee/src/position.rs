//! A position as a page draws it.

use std::collections::HashSet;

use anygame_rules::Diagnostic;
use schemars::JsonSchema;
use serde::Serialize;

use crate::by_role::{ByRole, Goal};
use crate::trace;
use crate::view::OpenView;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Position {
    pub step: usize,
    /// The oldest facts first, as Gamemaster's stylesheets expect.
    pub state: Vec<String>,
    pub over: bool,
    /// In KIF, null until the end.
    pub goals: Option<ByRole<Goal>>,
    pub legal: ByRole<Vec<String>>,
    /// Null if this is the truth. If not, `state` is only what that viewer knows, and `legal` only its own moves.
    pub viewpoint: Option<Viewpoint>,
}

/// Whose knowledge a position of a game with hidden information shows.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Viewpoint {
    /// Null for a spectator, who knows what the rules tell all roles alike.
    pub role: Option<String>,
    /// Those that came with this position.
    pub percepts: Vec<String>,
    /// If false, the state has the facts on which a sample of the possible states agrees, and some may be wrong.
    pub exact: bool,
}

impl Position {
    /// The one after `step` steps, which have been played.
    pub fn at(view: OpenView<'_>, step: usize) -> Result<Self, Diagnostic> {
        FactsByAge::default().position(view, step)
    }
}

/// The facts of a match's states in the order of their age, kept up step by step until a take-back.
#[derive(Default)]
pub struct FactsByAge {
    facts: Vec<String>,
    states_seen: usize,
}

impl FactsByAge {
    pub fn position(&mut self, view: OpenView<'_>, step: usize) -> Result<Position, Diagnostic> {
        if self.states_seen == 0 || self.states_seen > step + 1 {
            *self = Self { facts: view.initial_facts(), states_seen: 1 };
        }
        while let Some(state) = view.state_at(self.states_seen).filter(|_| self.states_seen <= step) {
            let facts = view.facts(state);
            self.facts.retain(|fact| facts.binary_search(fact).is_ok());
            let survivors: HashSet<_> = self.facts.iter().cloned().collect();
            self.facts.extend(facts.into_iter().filter(|fact| !survivors.contains(fact)));
            self.states_seen += 1;
        }
        let line = trace::line(view, 0, step)?;
        let over = line.terminal || line.fault.is_some();
        let legal = line.legal.filter(|_| !over).unwrap_or_default();
        Ok(Position { step, state: self.facts.clone(), over, goals: line.goals, legal, viewpoint: None })
    }
}
