//! Tools for game authors: the checker, the playtest, and the reasons for a move's legality.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod bindings;
pub mod check;
pub mod explain;
mod outline;
pub mod playtest;
