//! What can go wrong with NATS.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum NatsError {
    #[error("the NATS address is not a URL such as nats://HOST:4222: {0}")]
    Address(std::io::Error),
    #[error("cannot use {}: {cause}", path.display())]
    Credentials { path: PathBuf, cause: std::io::Error },
    /// `place` is not the URL, which may hold a secret.
    #[error("cannot connect to NATS at {place}: {cause}")]
    Connect { place: String, cause: Box<Self> },
    #[error("cannot use JetStream at {place} (was nats-server started with -js?): {cause}")]
    NoJetStream { place: String, cause: Box<Self> },
    #[error("the NATS server does not answer")]
    Silent,
    #[error(transparent)]
    Request(async_nats::Error),
    #[error("{name} takes {} kB, more than the NATS server allows; raise its max_payload", bytes >> 10)]
    TooLarge { name: String, bytes: usize },
    #[error("cannot start the threads for NATS: {0}")]
    Runtime(std::io::Error),
}
