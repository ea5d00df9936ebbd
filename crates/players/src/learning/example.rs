//! What self-play leaves to learn from.

use std::collections::VecDeque;

use anygame_engine::random::{Random, below};
use smallvec::SmallVec;

use crate::network::features::Actions;

/// An example keeps the best move and a sample of the others, this many in all: a *sampled softmax*.
pub const SAMPLED_MOVES: usize = 10;
const MIN_KEPT: usize = 20_000;

pub struct Example {
    /// A bit for each.
    pub facts: SmallVec<[u64; 4]>,
    pub mover: u8,
    /// The mover's legal moves, if their gates are features.
    pub gates: Box<[Actions]>,
    /// The role whose moves these are.
    pub chooser: u8,
    /// By role, from 0 to 1.
    pub values: SmallVec<[f32; 4]>,
    /// The best is first. Empty if no player had a choice.
    pub moves: SmallVec<[Actions; SAMPLED_MOVES]>,
}

/// The latest examples, oldest first.
#[derive(Default)]
pub struct ReplayBuffer {
    examples: VecDeque<Example>,
    /// Those that were dropped too.
    added: usize,
}

impl ReplayBuffer {
    /// Keeps a quarter of all that it was given, since the older ones came from weaker play.
    pub fn extend(&mut self, examples: Vec<Example>, memory: usize) {
        let Some(first) = examples.first() else { return };
        let gates =
            examples.iter().map(|example| size_of_val(&*example.gates)).sum::<usize>() / examples.len();
        let most = memory / (size_of::<Example>() + size_of_val(&first.facts[..]) + gates);
        self.added += examples.len();
        let wanted = (MIN_KEPT + self.added / 4).min(most);
        let excess = (self.examples.len() + examples.len()).saturating_sub(wanted);
        self.examples.drain(..excess.min(self.examples.len()));
        self.examples.extend(examples);
    }

    pub fn is_empty(&self) -> bool {
        self.examples.is_empty()
    }

    #[inline]
    pub fn sample(&self, random: &mut Random) -> &Example {
        &self.examples[below(random, self.examples.len())]
    }
}
