//! Why a tournament does not go on.

use anygame_protocol::ConfigError;
use anygame_store::StoreError;

use crate::nats::error::NatsError;

#[derive(Debug, thiserror::Error)]
pub enum TournamentError {
    #[error(
        "`{name}` was begun with other {change}; undo the change to resume it, or give this tournament a new name"
    )]
    Changed { name: String, change: &'static str },
    #[error("`{0}` is already running")]
    Running(String),
    #[error("the script of `{name}` does not parse: {cause}")]
    DoesNotParse { name: String, cause: String },
    #[error("the threads that play the matches have ended")]
    NoThreads,
    #[error(transparent)]
    Job(#[from] JobError),
    #[error(transparent)]
    Nats(#[from] NatsError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Why this machine did not play a match. Another might do better.
#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Player(#[from] ConfigError),
    #[error("{0}")]
    Submission(String),
    #[error(transparent)]
    Nats(#[from] NatsError),
    #[error(
        "no worker has been taking matches of its kind; is one running with --allow-submissions, and with Node or Python as needed?"
    )]
    NoWorker,
    #[error("the match was broken off")]
    BrokenOff,
    #[error("the referee failed")]
    Panicked,
    #[error("the workers that took it did not finish it")]
    Abandoned,
    #[error("it has outside players that the worker does not allow")]
    NotAllowed,
    #[error("its record is larger than the NATS server allows")]
    TooLarge,
}
