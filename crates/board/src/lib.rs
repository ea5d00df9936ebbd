//! Board files: how a game's facts are drawn, and how its moves are made and written. `docs/boards.md` has the format.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod board;
mod check;
mod guess;
mod layout;
mod line;
mod names;
mod narration;
mod picture;
mod program;
mod sample;
mod text;
mod values;

pub use board::{Board, Scene};
pub use check::check;
pub use guess::guess;
pub use guess::planes::PlaneLayout;
pub use line::{line_names, name_analysis, play_line};
pub use names::{MoveNames, Unnamed};
pub use narration::Narration;
pub use picture::Picture;
pub use sample::Sample;
