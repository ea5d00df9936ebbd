//! An efficiently updatable neural network (NNUE), which gives a value for each role and a policy.
//!
//! It has one hidden layer. That is the sum of a row of weights for each feature of a position, so a move changes it by
//! only a few rows. Each output is the product of the layer with one more row. All the rows are in one matrix.

pub mod evaluator;
mod families;
pub mod features;
mod grid;
mod lines;
pub mod row;
pub mod spelling;
mod surroundings;
pub mod symmetry;
mod windows;
