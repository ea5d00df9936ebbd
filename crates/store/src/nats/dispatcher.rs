//! The coordinator's side: publishes jobs, and takes results until they are stored.

use std::time::{Duration, Instant};

use anygame_arena::tournament::Job;
use anygame_arena::transcript::Transcript;
use async_nats::HeaderMap;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::PullConsumer;
use futures_util::future::join_all;
use tokio::runtime::Runtime;

use super::{Access, JOBS, Link, Order, Outsiders, PAUSE, RESULTS, pack, pull, runtime, timely, unpack};
use crate::Executor;

/// The jobs that are out at a time, and so the most cores that one tournament can keep busy.
const WINDOW: usize = 8192;
const BATCH: usize = 256;
/// After this long without a result, it looks whether any job is left on the server.
const SILENCE: Duration = Duration::from_secs(15);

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
    pub fn connect(access: &Access, tag: &str, warn: fn(&str)) -> Result<Self, String> {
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

    fn wait_out(&mut self, error: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            (self.warn)(&format!("{error}; trying again until it works"));
        }
        std::thread::sleep(PAUSE);
    }

    async fn publish(&self, batch: &[(String, String, Vec<u8>)]) -> Result<(), String> {
        let mut receipts = Vec::new();
        for (subject, id, payload) in batch {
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

    fn submit(&mut self, jobs: &mut dyn Iterator<Item = Job>) -> Result<(), String> {
        loop {
            let message = |job: Job| {
                let (subject, id, game) = (
                    format!("{}.{}", JOBS.1, Outsiders::of(&job).subject()),
                    format!("{}-{}-{}", self.tag, job.slot, self.generation),
                    job.game.clone(),
                );
                match pack(&Order { tag: self.tag.clone(), job }) {
                    payload if payload.len() <= self.link.max_payload() => Ok((subject, id, payload)),
                    payload => Err(format!(
                        "a match of {game} takes {} kB, more than the NATS server allows; raise its max_payload",
                        payload.len() >> 10
                    )),
                }
            };
            let batch = (&mut *jobs).take(BATCH).map(message).collect::<Result<Vec<_>, _>>()?;
            if batch.is_empty() {
                return Ok(());
            }
            while let Err(error) = self.runtime.block_on(self.publish(&batch)) {
                self.wait_out(&error);
                let _ = self.runtime.block_on(self.link.stream(JOBS));
            }
        }
    }

    fn collect(&mut self) -> Result<Vec<(usize, Transcript)>, String> {
        let pulled = self.runtime.block_on(async {
            let consumer = match self.consumer.take() {
                Some(consumer) => consumer,
                None => self.link.consumer(RESULTS, &self.tag).await?,
            };
            Ok::<_, String>((pull(&consumer, 4 * BATCH, true).await?, consumer))
        });
        match pulled {
            Ok((messages, consumer)) => {
                (self.unconfirmed, self.consumer, self.has_warned) = (messages, Some(consumer), false)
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
        (self.heard_at, self.consumer) = (Instant::now(), None);
        let is_empty = self
            .runtime
            .block_on(self.link.stream(JOBS))
            .is_ok_and(|stream| stream.cached_info().state.messages == 0);
        self.generation = if is_empty { crate::now() } else { self.generation };
        is_empty
    }

    fn close(&mut self) {
        self.runtime.block_on(async {
            if let Ok(stream) = self.link.stream(RESULTS).await {
                let _ = timely(stream.delete_consumer(&self.tag)).await;
                let _ =
                    timely(stream.purge().filter(format!("{}.{}", RESULTS.1, self.tag)).into_future()).await;
            }
        });
    }
}
