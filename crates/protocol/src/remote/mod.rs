//! Players in other processes, as the referee sees them.

pub mod address;
mod channel;
mod news;
pub mod node;
pub mod player;
pub mod process;
pub mod python;
pub mod script;
