//! Beam search with iterative widening, for games in which one player alone chooses.
//!
//! Nobody can spoil a line here, so the best one found is kept and followed. A pass that drops no
//! position has seen them all, and proves that line the best.

mod invariants;
mod lookahead_solver;
mod pass;
mod ranking;
mod target;
mod tree;
pub mod widening;
