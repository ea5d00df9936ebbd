//! The connection to a NATS server, and its streams.

use std::future::Future;
use std::path::PathBuf;
use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{Config, LastRawMessageErrorKind, RetentionPolicy, Stream};
use async_nats::jetstream::{self, Context, Message};
use async_nats::{Client, ConnectOptions, ServerAddr};
use futures_util::StreamExt;

use crate::nats::error::NatsError;

#[derive(Clone, Copy)]
pub struct Queue {
    name: &'static str,
    prefix: &'static str,
    /// Stands for the rest of a subject.
    wildcard: &'static str,
    retention: RetentionPolicy,
}

impl Queue {
    const fn of_work(name: &'static str, prefix: &'static str, wildcard: &'static str) -> Self {
        Self { name, prefix, wildcard, retention: RetentionPolicy::WorkQueue }
    }

    pub fn subject(self, name: &str) -> String {
        format!("{}.{name}", self.prefix)
    }
}

/// By `KINDS.TAG.SLOT`, so that a tournament's own can be listed and withdrawn.
pub const JOBS: Queue = Queue::of_work("ANYGAME_MATCHES", "anygame.matches", ">");
/// By `KINDS`. These carry their texts.
pub const FIRST_RELEASE_JOBS: Queue = Queue::of_work("ANYGAME_JOBS", "anygame.jobs", "*");
/// By `TAG`.
pub const RESULTS: Queue = Queue::of_work("ANYGAME_RESULTS", "anygame.results", "*");
/// Rulesheets and players, by `TAG.DIGEST`.
pub const TEXTS: Queue = Queue {
    name: "ANYGAME_TEXTS",
    prefix: "anygame.texts",
    wildcard: ">",
    retention: RetentionPolicy::Limits,
};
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
        for stream in [JOBS, FIRST_RELEASE_JOBS, RESULTS, TEXTS] {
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
            subjects: vec![queue.subject(queue.wildcard)],
            retention: queue.retention,
            max_messages_per_subject: if queue.retention == RetentionPolicy::Limits { 1 } else { -1 },
            max_age: MAX_AGE,
            ..Config::default()
        };
        match timely(self.jetstream.get_or_create_stream(config.clone())).await {
            // Of two clients that make it at once, one may be refused.
            Err(NatsError::Request(_)) => {
                tokio::time::sleep(PAUSE).await;
                timely(self.jetstream.get_or_create_stream(config)).await
            }
            outcome => outcome,
        }
    }

    /// That of the subjects which begin with `name`.
    pub async fn consumer(&self, queue: Queue, name: &str) -> Result<PullConsumer, NatsError> {
        let rest = if queue.wildcard == ">" { ".>" } else { "" };
        let config = pull::Config {
            durable_name: Some(name.to_owned()),
            filter_subject: queue.subject(name) + rest,
            ack_wait: ACK_WAIT,
            max_ack_pending: 100_000,
            max_waiting: 100_000,
            ..Default::default()
        };
        timely(self.stream(queue).await?.get_or_create_consumer(name, config)).await
    }

    /// The payload of the newest message with this subject, if the stream has one.
    pub async fn read(&self, queue: Queue, subject: &str) -> Result<Option<Vec<u8>>, NatsError> {
        let stream = self.stream(queue).await?;
        timely(async {
            match stream.get_last_raw_message_by_subject(subject).await {
                Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
                found => found.map(|message| Some(message.payload.into())),
            }
        })
        .await
    }

    /// Drops the messages whose subjects fit `pattern`.
    pub async fn purge(&self, queue: Queue, pattern: &str) -> Result<(), NatsError> {
        timely(self.stream(queue).await?.purge().filter(queue.subject(pattern)).into_future()).await.map(drop)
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
