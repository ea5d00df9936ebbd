//! A trained network as it is kept: in a file, and found by the rules that it was trained on.

pub mod choice;
pub mod file;
pub mod key;
pub mod store;
