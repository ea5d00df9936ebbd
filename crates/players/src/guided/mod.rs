//! Tree search that an evaluator guides, as in AlphaZero, and self-play with it.

pub mod decision;
pub mod evaluator;
pub mod search;
pub mod self_play;
mod tree;
