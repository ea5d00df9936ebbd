//! Selective alpha-beta on an evaluator, for two roles that take turns and have opposed goals.
//!
//! It reduces and prunes by the evaluator's policy, so it proves nothing. [`crate::alphabeta`] does that.

pub mod deepening;
pub mod fallback;
mod node;
mod score;
pub mod table;
