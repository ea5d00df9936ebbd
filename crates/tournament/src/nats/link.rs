//! The connection to a NATS server, and its two streams.

use std::future::Future;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{Config, RetentionPolicy, Stream};
use async_nats::jetstream::{self, Context, Message};
use async_nats::{Client, ConnectOptions, ServerAddr};
use futures_util::StreamExt;

use crate::nats::error::NatsError;

#[derive(Clone, Copy)]
pub struct Queue {
    name: &'static str,
    prefix: &'static str,
}

impl Queue {
    pub fn subject(self, name: &str) -> String {
        format!("{}.{name}", self.prefix)
    }
}

pub const JOBS: Queue = Queue { name: "ANYGAME_JOBS", prefix: "anygame.jobs" };
pub const RESULTS: Queue = Queue { name: "ANYGAME_RESULTS", prefix: "anygame.results" };
/// A message that is neither acknowledged nor reported as in hand for this long is delivered again.
pub const ACK_WAIT: Duration = Duration::from_secs(8);
/// What an abandoned tournament leaves behind is dropped after this.
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
const REQUEST_TIME: Duration = Duration::from_secs(5);
const START_ATTEMPTS: usize = 6;
pub const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default)]
pub struct Access {
    /// May hold a user and password, or a token.
    pub url: String,
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    pub identity: Option<Identity>,
}

/// The client's own.
#[derive(Clone, Debug)]
pub struct Identity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

/// A request that fails, rather than waits, while the server is away.
pub async fn timely<T, E: Into<async_nats::Error>>(
    request: impl Future<Output = Result<T, E>>,
) -> Result<T, NatsError> {
    tokio::time::timeout(REQUEST_TIME, request)
        .await
        .map_err(|_| NatsError::Silent)?
        .map_err(|error| NatsError::Request(error.into()))
}

#[derive(Clone)]
pub struct Link {
    client: Client,
    pub jetstream: Context,
}

impl Link {
    /// Once it is made, the connection comes back by itself.
    pub async fn connect(access: &Access) -> Result<Self, NatsError> {
        let address: ServerAddr = access.url.parse().map_err(NatsError::Address)?;
        let mut options = match (address.username(), address.password()) {
            (Some(user), Some(password)) => {
                ConnectOptions::with_user_and_password(unquote(user), unquote(password))
            }
            (Some(token), None) => ConnectOptions::with_token(unquote(token)),
            _ => ConnectOptions::new(),
        };
        if let Some(path) = &access.credentials {
            options = options
                .credentials_file(path)
                .await
                .map_err(|cause| NatsError::Credentials { path: path.clone(), cause })?;
        }
        if let Some(path) = &access.authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some(Identity { certificate, key }) = &access.identity {
            options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        let place = format!("{}:{}", address.host(), address.port());
        // The server may have been started a moment ago.
        for _ in 0..START_ATTEMPTS {
            if timely(tokio::net::TcpStream::connect((address.host(), address.port()))).await.is_ok() {
                break;
            }
            tokio::time::sleep(PAUSE).await;
        }
        let client = timely(options.name("anygame").connect(address))
            .await
            .map_err(|cause| NatsError::Connect { place: place.clone(), cause: cause.into() })?;
        let link = Self { jetstream: jetstream::new(client.clone()), client };
        for stream in [JOBS, RESULTS] {
            link.stream(stream)
                .await
                .map_err(|cause| NatsError::NoJetStream { place: place.clone(), cause: cause.into() })?;
        }
        Ok(link)
    }

    /// Makes it if it is missing. One that the operator has made, with replicas say, is used as it is.
    pub async fn stream(&self, queue: Queue) -> Result<Stream, NatsError> {
        let config = Config {
            name: queue.name.to_owned(),
            subjects: vec![queue.subject("*")],
            retention: RetentionPolicy::WorkQueue,
            max_age: MAX_AGE,
            ..Config::default()
        };
        timely(self.jetstream.get_or_create_stream(config)).await
    }

    pub async fn consumer(&self, queue: Queue, name: &str) -> Result<PullConsumer, NatsError> {
        let config = pull::Config {
            durable_name: Some(name.to_owned()),
            filter_subject: queue.subject(name),
            ack_wait: ACK_WAIT,
            max_ack_pending: 100_000,
            max_waiting: 100_000,
            ..Default::default()
        };
        timely(self.stream(queue).await?.get_or_create_consumer(name, config)).await
    }

    pub fn max_payload(&self) -> usize {
        self.client.server_info().max_payload.saturating_sub(1024)
    }
}

/// Takes up to `count` messages that are waiting. If there is none, and `waits`, it waits a second for one.
pub async fn pull(consumer: &PullConsumer, count: usize, waits: bool) -> Result<Vec<Message>, NatsError> {
    timely(async {
        let mut messages: Vec<_> = consumer.fetch().max_messages(count).messages().await?.collect().await;
        if messages.is_empty() && waits {
            messages = consumer
                .batch()
                .max_messages(1)
                .expires(Duration::from_secs(1))
                .messages()
                .await?
                .collect()
                .await;
        }
        messages.into_iter().collect::<Result<_, async_nats::Error>>()
    })
    .await
}

fn unquote(text: &str) -> String {
    String::from_utf8_lossy(&anygame_protocol::http::unquote(&text.replace('+', "%2B"))).into_owned()
}

pub fn runtime() -> Result<tokio::runtime::Runtime, NatsError> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(NatsError::Runtime)
}
