//! A tournament's jobs and results on two work queues of NATS JetStream.

mod dispatcher;
mod worker;

use std::future::Future;
use std::path::PathBuf;
use std::time::Duration;

use anygame_arena::Contestant;
use anygame_arena::tournament::Job;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{Config, RetentionPolicy, Stream};
use async_nats::jetstream::{self, Context, Message};
use async_nats::{Client, ConnectOptions, ServerAddr};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use dispatcher::Dispatcher;
pub use worker::work;

const JOBS: (&str, &str) = ("ANYGAME_JOBS", "anygame.jobs");
const RESULTS: (&str, &str) = ("ANYGAME_RESULTS", "anygame.results");
/// A message that is neither acknowledged nor reported as in hand for this long is delivered again.
const ACK_WAIT: Duration = Duration::from_secs(8);
/// What an abandoned tournament leaves behind is dropped after this.
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
const REQUEST_TIME: Duration = Duration::from_secs(5);
const START_ATTEMPTS: usize = 6;
const PAUSE: Duration = Duration::from_millis(500);
/// The first byte of a message, which deflated JSON follows.
const FORMAT: u8 = 1;
const MAX_UNPACKED: usize = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Access {
    /// May hold a user and password, or a token.
    pub url: String,
    pub credentials: Option<PathBuf>,
    pub authority: Option<PathBuf>,
    /// The client's certificate and key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// The outside players that a job has, or that a worker takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outsiders {
    pub js: bool,
    pub http: bool,
}

impl Outsiders {
    fn of(job: &Job) -> Self {
        let has = |is_kind: fn(&Contestant) -> bool| job.players.iter().any(is_kind);
        Self {
            js: has(|player| matches!(player, Contestant::Script(_))),
            http: has(|player| matches!(player, Contestant::Http(_))),
        }
    }

    fn includes(self, other: Self) -> bool {
        self.js >= other.js && self.http >= other.http
    }

    /// Each mix has a subject of its own, so a worker is offered only what it may run.
    fn subject(self) -> &'static str {
        ["builtin", "js", "http", "js-http"][usize::from(self.js) + 2 * usize::from(self.http)]
    }
}

#[derive(Serialize, Deserialize)]
struct Order {
    /// The tournament's, which names the subject for the result.
    tag: String,
    job: Job,
}

fn pack(value: &impl Serialize) -> Vec<u8> {
    [vec![FORMAT], miniz_oxide::deflate::compress_to_vec(&serde_json::to_vec(value).unwrap_or_default(), 1)]
        .concat()
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    serde_json::from_slice(
        &miniz_oxide::inflate::decompress_to_vec_with_limit(bytes.strip_prefix(&[FORMAT])?, MAX_UNPACKED)
            .ok()?,
    )
    .ok()
}

/// A request that fails, rather than waits, while the server is away.
async fn timely<T, E: std::fmt::Display>(request: impl Future<Output = Result<T, E>>) -> Result<T, String> {
    tokio::time::timeout(REQUEST_TIME, request)
        .await
        .map_err(|_| "the NATS server does not answer")?
        .map_err(|error| error.to_string())
}

#[derive(Clone)]
struct Link {
    client: Client,
    jetstream: Context,
}

impl Link {
    /// Once it is made, the connection comes back by itself.
    async fn connect(access: &Access) -> Result<Self, String> {
        let address: ServerAddr = access
            .url
            .parse()
            .map_err(|error| format!("the NATS address is not a URL such as nats://HOST:4222: {error}"))?;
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
                .map_err(|error| format!("cannot use {}: {error}", path.display()))?;
        }
        if let Some(path) = &access.authority {
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = &access.identity {
            options = options.add_client_certificate(certificate.clone(), key.clone()).require_tls(true);
        }
        // Not the URL, which may hold a secret.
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
            .map_err(|error| format!("cannot connect to NATS at {place}: {error}"))?;
        let link = Self { jetstream: jetstream::new(client.clone()), client };
        for stream in [JOBS, RESULTS] {
            link.stream(stream).await.map_err(|error| {
                format!("cannot use JetStream at {place} (was nats-server started with -js?): {error}")
            })?;
        }
        Ok(link)
    }

    /// Makes it if it is missing. One that the operator has made, with replicas say, is used as it is.
    async fn stream(&self, (name, prefix): (&str, &str)) -> Result<Stream, String> {
        let config = Config {
            name: name.to_owned(),
            subjects: vec![format!("{prefix}.*")],
            retention: RetentionPolicy::WorkQueue,
            max_age: MAX_AGE,
            ..Config::default()
        };
        timely(self.jetstream.get_or_create_stream(config)).await
    }

    async fn consumer(&self, stream: (&str, &str), name: &str) -> Result<PullConsumer, String> {
        let config = pull::Config {
            durable_name: Some(name.to_owned()),
            filter_subject: format!("{}.{name}", stream.1),
            ack_wait: ACK_WAIT,
            max_ack_pending: 100_000,
            max_waiting: 100_000,
            ..Default::default()
        };
        timely(self.stream(stream).await?.get_or_create_consumer(name, config)).await
    }

    fn max_payload(&self) -> usize {
        self.client.server_info().max_payload.saturating_sub(1024)
    }
}

/// Takes up to `count` messages that are waiting. If there is none, and `waits`, it waits a second for one.
async fn pull(consumer: &PullConsumer, count: usize, waits: bool) -> Result<Vec<Message>, String> {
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
    String::from_utf8_lossy(&anygame_arena::http::unquote(&text.replace('+', "%2B"))).into_owned()
}

fn runtime() -> Result<tokio::runtime::Runtime, String> {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(|error| error.to_string())
}
