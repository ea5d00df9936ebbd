//! Selective alpha-beta on a network, for two roles that take turns and have opposed goals.
//!
//! It reduces and prunes by the network's policy, so it proves nothing. [`crate::alphabeta`] does that.

pub mod deepening;
mod node;
mod score;
pub mod table;
