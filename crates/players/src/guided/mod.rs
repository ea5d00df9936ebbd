//! Tree search that an evaluator guides, as in AlphaZero, and self-play with it.

mod alpha_beta;
pub mod decision;
mod encoded;
pub mod evaluator;
pub mod search;
pub mod self_play;
mod tree;
