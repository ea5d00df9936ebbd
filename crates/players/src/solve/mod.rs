//! The value of a position under best play.

mod decision;
mod induction;
mod matrix;
mod retrograde;
pub mod solver;
pub mod unsolved;
