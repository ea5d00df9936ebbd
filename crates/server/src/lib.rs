//! The web app and its JSON API: routes over services. The rules of play are the referee's.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod access;
mod api;
mod app;
mod assets;
mod boards;
mod body;
mod caller;
mod connections;
mod error;
mod extract;
mod games;
mod images;
mod matches;
mod ownership;
mod permits;
mod pool;
mod scheduler;
mod server;
mod session_cookie;
mod tournaments;
mod trainings;

pub use access::Policy;
pub use app::CourseOptions;
pub use server::{Server, ServerError};
