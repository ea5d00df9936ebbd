//! Playing and solving games with hidden information.
//!
//! A role's *history key* is a hash of all that it has learnt: each observation, and its legal moves wherever it had
//! a choice. Two histories with the same key are in the same *information set* of that role.

pub mod analysis;
pub mod belief;
mod cfr;
mod determinise;
mod ismcts;
mod plan;
pub mod player;
mod population;
mod sequence_form;
pub mod solve;
pub mod strategy;
pub mod strategy_cache;
mod world;
