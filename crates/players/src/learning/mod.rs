//! Learning a game by self-play: a search plays itself, and the network learns to predict what the search found.

pub mod arena;
mod example;
mod lookahead;
mod optimiser;
mod self_play;
pub mod survey;
pub mod trainer;
mod workers;
