//! A game counts as a duel by a sample of its matches. Where chance or both roles turn out to choose, another search takes over.

use anygame_engine::random::Random;
use anygame_engine::{Machine, Move, Role, State};

use crate::choice::has_joint_choice;
use crate::limits::Limits;
use crate::search::{MoveStats, Search, SearchResult};

pub struct WithFallback<A, B> {
    usual: A,
    spare: B,
    /// In the last search.
    has_fallen_back: bool,
}

impl<A: Search, B: Search> WithFallback<A, B> {
    pub fn new(usual: A, spare: B) -> Self {
        Self { usual, spare, has_fallen_back: false }
    }

    fn last(&self) -> &dyn Search {
        if self.has_fallen_back { &self.spare } else { &self.usual }
    }
}

impl<A: Search, B: Search> Search for WithFallback<A, B> {
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult {
        let turn = machine.turn(state)?;
        self.has_fallen_back = has_joint_choice(machine.game(), &turn);
        let search: &mut dyn Search = if self.has_fallen_back { &mut self.spare } else { &mut self.usual };
        search.search(machine, state, limits, random)
    }

    fn move_stats(&self, role: Role) -> Vec<MoveStats> {
        self.last().move_stats(role)
    }

    fn node_count(&self) -> usize {
        self.last().node_count()
    }

    fn mixed_strategy(&self, role: Role) -> Option<Vec<(Move, f64)>> {
        self.last().mixed_strategy(role)
    }
}
