//! The JSON API. `/api/openapi.json` describes it.

mod analysis;
mod assignments;
mod authoring;
mod class;
mod feed;
mod files;
mod games;
mod ladder;
mod matches;
mod owners;
mod pictures;
mod players;
mod practice;
mod replay;
pub mod routes;
mod sessions;
mod submissions;
mod tournaments;
mod training;
