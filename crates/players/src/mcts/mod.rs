//! Batched Monte Carlo tree search on a graph of transpositions, with MCTS-Solver's proofs.
//!
//! A round picks a batch of new positions, makes and inspects them together, and shares the 512
//! playout lanes among them. As in max^n, each role maximises its own goal.

mod backup;
mod graph;
mod mixing;
pub mod report;
pub mod rounds;
mod select;
mod tree;
pub mod variance;
