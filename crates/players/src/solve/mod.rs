//! The value of a position under best play.

mod induction;
mod matrix;
pub mod solver;
pub mod unsolved;
