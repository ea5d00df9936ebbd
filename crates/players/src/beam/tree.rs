//! The positions that a pass has seen, each with a parent pointer by which its line is rebuilt.

use anygame_engine::{JointMove, Machine, State};

use crate::search::SearchResult;
use crate::state_set::StateSet;

const NO_PARENT: u32 = u32::MAX;
/// A position's cost beside its words: its link, its place in a layer and its rank.
const BYTES_PER_POSITION: usize = 32;

/// How a position was first reached.
#[derive(Clone, Copy)]
pub struct Link {
    pub parent: u32,
    /// The number of the joint move from there.
    pub joint: u32,
}

impl Link {
    pub const ROOT: Self = Self { parent: NO_PARENT, joint: 0 };
}

/// A position on a line of play, and the moves made there.
pub struct LineStep {
    pub state: State,
    pub moves: JointMove,
}

/// Positions are numbered in the order in which they came.
#[derive(Default)]
pub struct Tree {
    states: StateSet,
    links: Vec<Link>,
}

impl Tree {
    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + BYTES_PER_POSITION * self.links.len()
    }

    pub fn words(&self, id: u32) -> &[u64] {
        self.states.words(id)
    }

    /// Adds a position unless it is a transposition. Returns whether it was new.
    pub fn insert(&mut self, state: &State, link: Link) -> bool {
        let is_new = self.states.find(state.words()).is_none();
        if is_new {
            self.states.add(state.words());
            self.links.push(link);
        }
        is_new
    }

    /// The steps from the root to a position.
    pub fn line_to(&self, id: u32, machine: &mut Machine) -> SearchResult<Vec<LineStep>> {
        let mut steps = Vec::new();
        let mut link = self.links[id as usize];
        while link.parent != NO_PARENT {
            let mut state = State::default();
            state.set_words(self.words(link.parent));
            let moves = machine.turn(&state)?.joint(link.joint as usize);
            steps.push(LineStep { state, moves });
            link = self.links[link.parent as usize];
        }
        steps.reverse();
        Ok(steps)
    }
}
