//! Players in other processes, as the referee sees them.

pub mod address;
mod channel;
mod listener;
mod news;
pub mod node;
mod output;
pub mod player;
pub mod process;
pub mod python;
pub mod script;
