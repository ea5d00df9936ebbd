//! The matches that are played on the server.

mod computer;
pub mod idle;
pub mod listing;
pub mod live_match;
pub mod program;
pub mod registry;
pub mod seating;
pub mod service;
#[cfg(test)]
mod tests;
pub mod view;
