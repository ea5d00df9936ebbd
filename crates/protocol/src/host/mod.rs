//! Enters a player of ours in other people's matches, over both protocols.

mod listener;
mod percepts;
mod request;
mod seat;
mod served_player;

pub use listener::serve;
pub use served_player::ServedPlayer;
