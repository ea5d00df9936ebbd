//! The two reasoners: an interpreter that runs any rulesheet, and a compiler from rules to circuits.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.
//! `docs/architecture.md` follows a rulesheet through these modules.

mod background;
mod batch;
mod budget;
mod builtins;
mod cache;
mod circuit;
mod components;
mod costs;
mod disk_cache;
mod encoding;
mod facts;
mod game;
mod ground;
mod ground_logic;
mod information;
mod interpreter;
mod kernel;
mod logic;
mod machine;
mod netlist;
mod odds;
mod perft;
mod plan;
mod program;
mod question;
pub mod random;
mod repetition;
mod tabling;
mod terms;

pub use batch::{Batch, BatchError, Flag, MayGoOn, reward};
pub use budget::{Budget, NoCircuit, Obstacle};
pub use cache::{CachedGame, GameCache};
pub use components::for_each_component;
pub use costs::RuleCost;
pub use encoding::{Column, Encoding, Pick};
pub use game::{CircuitOptions, CircuitSummary, Game, Move, Role, State};
pub use ground_logic::{Assignments, GoalTest, GroundLogic};
pub use information::{is_hidden, with_hidden_information};
pub use interpreter::{Probe, Queries, answer_query, apply_move};
pub use kernel::{Fallback, Kernel, UnknownKernel, in_huge_pages, prefetch};
pub use machine::{
    Ending, Goals, JointMove, MAX_STEPS, Machine, Observation, Passage, Percept, Scores, Turn,
};
pub use odds::{MAX_WEIGHT, Odds};
pub use perft::{perft, perft_while};
pub use question::CHANCE;

/// If Epilog has a built-in relation of this name, whether its last argument is a result.
pub fn builtin_has_result(name: &str) -> Option<bool> {
    builtins::Builtin::named(name).map(builtins::Builtin::has_result)
}

/// Runs a step of a recursion whose depth the rulesheet decides, on a new stack if need be.
#[inline]
pub fn deep<T>(step: impl FnOnce() -> T) -> T {
    // The reserve covers the longest rule body, which runs without coming back here.
    stacker::maybe_grow(512 << 10, 8 << 20, step)
}

/// Calls `visit` with the place of each set bit within `range`.
#[inline]
fn for_each_bit(words: &[u64], range: std::ops::Range<usize>, mut visit: impl FnMut(usize)) {
    for (word, &bits) in words.iter().enumerate().take(range.end.div_ceil(64)).skip(range.start / 64) {
        let mut bits = bits & u64::MAX << range.start.saturating_sub(64 * word);
        bits &= u64::MAX >> (64 * word + 64).saturating_sub(range.end);
        while bits != 0 {
            visit(64 * word + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
