//! Paranoid alpha-beta: one role against all the others, with expectimax where chance moves.
//!
//! The learnt value function judges the horizon and orders the moves. Beside each estimate goes
//! an interval that is proved, so a search that closes it has solved the position.

pub mod deepening;
mod evaluation;
mod history;
mod node;
mod pvs;
mod score;
mod transposition;
