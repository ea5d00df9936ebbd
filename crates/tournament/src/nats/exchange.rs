//! One tag's traffic with the server: its jobs and texts out, and its results in.

use std::collections::HashSet;

use async_nats::HeaderMap;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::PullConsumer;
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use tokio::runtime::Runtime;

use crate::job::{Finished, Job};
use crate::nats::error::NatsError;
use crate::nats::link::{Access, JOBS, Link, RESULTS, TEXTS, pull, runtime, timely};
use crate::nats::message::{Order, RemoteKinds, pack, unpack};
use crate::nats::texts::{self, Digest, Text};

const RESULTS_AT_ONCE: usize = 1024;

pub struct Publication {
    subject: String,
    payload: Vec<u8>,
}

pub struct Exchange {
    pub runtime: Runtime,
    pub link: Link,
    pub tag: String,
    published_texts: HashSet<Digest>,
    /// `None` after an error, in case the server has forgotten it.
    consumer: Option<PullConsumer>,
    unconfirmed: Vec<Message>,
    /// Part of each message's id, by which the server drops repeats. It changes when they are wanted.
    generation: i64,
}

impl Exchange {
    pub fn connect(access: &Access, tag: &str) -> Result<Self, NatsError> {
        let runtime = runtime()?;
        Ok(Self {
            link: runtime.block_on(Link::connect(access))?,
            runtime,
            tag: tag.to_owned(),
            published_texts: HashSet::new(),
            consumer: None,
            unconfirmed: Vec::new(),
            generation: anygame_store::now(),
        })
    }

    /// Takes its jobs off the server, also those of earlier runs. Results that are there stay.
    pub fn withdraw_all(&self) -> Result<(), NatsError> {
        self.runtime.block_on(async {
            self.link.purge(JOBS, &self.jobs("*")).await?;
            self.link.purge(TEXTS, &format!("{}.*", self.tag)).await
        })
    }

    pub fn withdraw(&self, slot: usize) -> Result<(), NatsError> {
        self.runtime.block_on(self.link.purge(JOBS, &self.jobs(slot)))
    }

    /// Those of its jobs that wait, or are being played.
    pub fn queued_slots(&self) -> Result<HashSet<usize>, NatsError> {
        self.runtime.block_on(async {
            let stream = self.link.stream(JOBS).await?;
            let subjects = timely(stream.info_with_subjects(JOBS.subject(&self.jobs("*")))).await?;
            let subjects: Vec<_> = timely(subjects.try_collect()).await?;
            Ok(subjects.iter().filter_map(|(subject, _)| subject.rsplit('.').next()?.parse().ok()).collect())
        })
    }

    /// How many jobs of these kinds workers have ever taken, and whether they have any now.
    pub fn uptake(&self, kinds: RemoteKinds) -> Result<(u64, bool), NatsError> {
        let consumer = self.runtime.block_on(self.link.consumer(JOBS, &kinds.subject()))?;
        let info = consumer.cached_info();
        Ok((info.delivered.consumer_sequence, info.num_ack_pending > 0))
    }

    fn jobs(&self, slots: impl std::fmt::Display) -> String {
        format!("*.{}.{slots}", self.tag)
    }

    /// Trusts the server to have kept nothing but, if so told, the texts.
    pub fn start_afresh(&mut self, has_texts: bool) {
        self.consumer = None;
        self.generation = anygame_store::now();
        self.published_texts.retain(|_| has_texts);
    }

    /// The server may have lost its storage.
    pub fn remake_streams(&self) {
        let _ = self.runtime.block_on(join_all([JOBS, TEXTS].map(|queue| self.link.stream(queue))));
    }

    /// One at a time, so that each is acknowledged in time over a slow link.
    pub fn publish_texts<'a>(&mut self, all: impl IntoIterator<Item = &'a Text>) -> Result<(), NatsError> {
        for Text { digest, packed } in all {
            if !self.published_texts.contains(digest) {
                self.publish(vec![Publication {
                    subject: texts::subject(&self.tag, digest),
                    payload: packed.clone(),
                }])?;
                self.published_texts.insert(digest.clone());
            }
        }
        Ok(())
    }

    pub fn publication(&self, kinds: RemoteKinds, job: Job<&Digest, &Digest>) -> Publication {
        Publication {
            subject: JOBS.subject(&format!("{}.{}.{}", kinds.subject(), self.tag, job.slot)),
            payload: pack(&Order { tag: self.tag.clone(), job }),
        }
    }

    pub fn publish(&self, batch: Vec<Publication>) -> Result<(), NatsError> {
        self.runtime.block_on(async {
            let mut receipts = Vec::new();
            for Publication { subject, payload } in batch {
                let mut headers = HeaderMap::new();
                headers.insert("Nats-Msg-Id", format!("{subject}-{}", self.generation));
                receipts.push(
                    timely(self.link.jetstream.publish_with_headers(subject, headers, payload.into()))
                        .await?,
                );
            }
            join_all(receipts.into_iter().map(|receipt| timely(receipt.into_future())))
                .await
                .into_iter()
                .try_for_each(|receipt| receipt.map(drop))
        })
    }

    /// Waits a moment for results, which come again unless they are confirmed.
    pub fn results(&mut self) -> Result<Vec<Finished>, NatsError> {
        self.runtime.block_on(async {
            let consumer = match self.consumer.take() {
                Some(consumer) => consumer,
                None => self.link.consumer(RESULTS, &self.tag).await?,
            };
            self.unconfirmed = pull(&consumer, RESULTS_AT_ONCE, true).await?;
            self.consumer = Some(consumer);
            Ok(self.unconfirmed.iter().filter_map(|message| unpack(&message.payload)).collect())
        })
    }

    pub fn confirm(&mut self) {
        // One whose acknowledgement is lost comes again, and is ignored then.
        let messages = std::mem::take(&mut self.unconfirmed);
        self.runtime.block_on(async { join_all(messages.iter().map(|message| timely(message.ack()))).await });
    }

    /// What is left behind expires.
    pub fn close(&self) {
        let _ = self.withdraw_all();
        self.runtime.block_on(async {
            if let Ok(stream) = self.link.stream(RESULTS).await {
                let _ = timely(stream.delete_consumer(&self.tag)).await;
            }
            let _ = self.link.purge(RESULTS, &self.tag).await;
        });
    }
}
