//! The JSON API. `/api/openapi.json` describes it.

mod analysis;
mod authoring;
mod feed;
mod files;
mod games;
mod matches;
mod pictures;
mod players;
mod replay;
pub mod routes;
mod tournaments;
mod training;
