//! The coordinator's side: publishes jobs, and takes results until they are stored.

use std::time::{Duration, Instant};

use async_nats::HeaderMap;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::PullConsumer;
use futures_util::future::join_all;
use tokio::runtime::Runtime;

use crate::error::TournamentError;
use crate::executor::Executor;
use crate::job::{Finished, Job};
use crate::nats::error::NatsError;
use crate::nats::link::{Access, JOBS, Link, PAUSE, RESULTS, pull, runtime, timely};
use crate::nats::message::{Order, RemoteKinds, unpack};

/// The jobs that are out at a time, and so the most cores that one tournament can keep busy.
const WINDOW: usize = 8192;
const BATCH: usize = 256;
/// A batch that is not acknowledged in time is sent again, so it must be small enough for a slow link.
const BATCH_BYTES: usize = 128 << 10;
/// After this long at publishing, the results get their turn.
const PUBLISHING_TIME: Duration = Duration::from_secs(1);
/// After this long without a result, it looks whether any job is left on the server.
const SILENCE: Duration = Duration::from_secs(15);

struct Publication {
    subject: String,
    id: String,
    payload: Vec<u8>,
}

pub struct Dispatcher {
    runtime: Runtime,
    link: Link,
    tag: String,
    /// `None` after an error, in case the server has forgotten it.
    consumer: Option<PullConsumer>,
    unconfirmed: Vec<Message>,
    heard_at: Instant,
    /// Part of each job's id, by which the server drops repeats. It changes when they are wanted.
    generation: i64,
    warn: fn(&str),
    has_warned: bool,
}

impl Dispatcher {
    pub fn connect(access: &Access, tag: &str, warn: fn(&str)) -> Result<Self, NatsError> {
        let runtime = runtime()?;
        let link = runtime.block_on(Link::connect(access))?;
        Ok(Self {
            runtime,
            link,
            tag: tag.to_owned(),
            consumer: None,
            unconfirmed: Vec::new(),
            heard_at: Instant::now(),
            generation: 0,
            warn,
            has_warned: false,
        })
    }

    fn wait_out(&mut self, error: &NatsError) {
        if !std::mem::replace(&mut self.has_warned, true) {
            (self.warn)(&format!("{error}; trying again until it works"));
        }
        std::thread::sleep(PAUSE);
    }

    fn publication(&self, job: Job) -> Result<Publication, NatsError> {
        let subject = JOBS.subject(RemoteKinds::of(&job).subject());
        let id = format!("{}-{}-{}", self.tag, job.slot, self.generation);
        let order = Order { tag: self.tag.clone(), job };
        let payload = order.pack();
        if payload.len() > self.link.max_payload() {
            return Err(NatsError::TooLarge { game: order.job.game, bytes: payload.len() });
        }
        Ok(Publication { subject, id, payload })
    }

    async fn publish(&self, batch: &[Publication]) -> Result<(), NatsError> {
        let mut receipts = Vec::new();
        for Publication { subject, id, payload } in batch {
            let mut headers = HeaderMap::new();
            headers.insert("Nats-Msg-Id", &**id);
            receipts.push(
                timely(self.link.jetstream.publish_with_headers(
                    subject.clone(),
                    headers,
                    payload.clone().into(),
                ))
                .await?,
            );
        }
        join_all(receipts.into_iter().map(|receipt| timely(receipt.into_future())))
            .await
            .into_iter()
            .try_for_each(|receipt| receipt.map(drop))
    }
}

impl Executor for Dispatcher {
    fn capacity(&self) -> usize {
        WINDOW
    }

    fn submit(&mut self, jobs: &mut dyn Iterator<Item = Job>) -> Result<(), TournamentError> {
        let began = Instant::now();
        while began.elapsed() < PUBLISHING_TIME {
            let mut batch = Vec::new();
            let mut bytes = 0;
            while batch.len() < BATCH
                && bytes < BATCH_BYTES
                && let Some(job) = jobs.next()
            {
                let publication = self.publication(job)?;
                bytes += publication.payload.len();
                batch.push(publication);
            }
            if batch.is_empty() {
                break;
            }
            while let Err(error) = self.runtime.block_on(self.publish(&batch)) {
                self.wait_out(&error);
                let _ = self.runtime.block_on(self.link.stream(JOBS));
            }
        }
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Finished>, TournamentError> {
        let pulled = self.runtime.block_on(async {
            let consumer = match self.consumer.take() {
                Some(consumer) => consumer,
                None => self.link.consumer(RESULTS, &self.tag).await?,
            };
            Ok::<_, NatsError>((pull(&consumer, 4 * BATCH, true).await?, consumer))
        });
        match pulled {
            Ok((messages, consumer)) => {
                self.unconfirmed = messages;
                self.consumer = Some(consumer);
                self.has_warned = false;
            }
            Err(error) => self.wait_out(&error),
        }
        if !self.unconfirmed.is_empty() {
            self.heard_at = Instant::now();
        }
        Ok(self.unconfirmed.iter().filter_map(|message| unpack(&message.payload)).collect())
    }

    fn confirm(&mut self) {
        // One whose acknowledgement is lost comes again, and is ignored then.
        let messages = std::mem::take(&mut self.unconfirmed);
        self.runtime.block_on(async { join_all(messages.iter().map(|message| timely(message.ack()))).await });
    }

    /// So it is if the server has lost its storage, or a result came before its match was due.
    fn has_lost_jobs(&mut self) -> bool {
        if self.heard_at.elapsed() < SILENCE {
            return false;
        }
        self.heard_at = Instant::now();
        self.consumer = None;
        let is_empty = self
            .runtime
            .block_on(self.link.stream(JOBS))
            .is_ok_and(|stream| stream.cached_info().state.messages == 0);
        self.generation = if is_empty { anygame_store::now() } else { self.generation };
        is_empty
    }

    fn close(&mut self) {
        self.runtime.block_on(async {
            if let Ok(stream) = self.link.stream(RESULTS).await {
                let _ = timely(stream.delete_consumer(&self.tag)).await;
                let _ = timely(stream.purge().filter(RESULTS.subject(&self.tag)).into_future()).await;
            }
        });
    }
}
