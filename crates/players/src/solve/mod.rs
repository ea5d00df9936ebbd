//! The value of a position under best play.

pub mod decision;
mod induction;
mod matrix;
mod retrograde;
pub mod solver;
pub mod unsolved;
