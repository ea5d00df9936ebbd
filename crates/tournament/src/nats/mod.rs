//! A tournament's jobs and results on work queues of NATS JetStream.

mod dispatcher;
pub(crate) mod error;
mod exchange;
mod link;
mod message;
mod models;
mod outdated;
mod pool;
mod texts;
mod worker;

pub use dispatcher::Dispatcher;
pub use error::NatsError;
pub use link::{Access, Identity};
pub use message::RemoteKinds;
pub use pool::NatsPool;
pub use worker::work;
