//! The worker's side: takes a job, plays it, publishes the result, and only then acknowledges the job.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anygame_referee::FaultKind;
use anygame_referee::transcript::Transcript;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::future::{join_all, try_join_all};
use lru::LruCache;
use parking_lot::Mutex;

use crate::error::JobError;
use crate::job::{Finished, Job};
use crate::nats::error::NatsError;
use crate::nats::link::{
    ACK_WAIT, Access, FIRST_RELEASE_JOBS, JOBS, Link, PAUSE, Queue, RESULTS, pull, runtime, timely,
};
use crate::nats::message::{Order, RemoteKinds, pack};
use crate::nats::models::fetch_missing;
use crate::nats::outdated::NOTICE_SLOT;
use crate::nats::texts::TextCache;
use crate::runner::Runner;

/// A job that has been tried this often, by any workers, is recorded as failed.
const MAX_ATTEMPTS: i64 = 5;
const RETRY_DELAY: Duration = Duration::from_secs(1);
const FAILURES_KEPT: NonZeroUsize = NonZeroUsize::new(256).unwrap();

struct Worker {
    link: Link,
    runner: Arc<Runner>,
    texts: TextCache,
    allowed: RemoteKinds,
    warn: fn(&str),
    /// By a job's message, why this worker last handed it back. A delivery that is lost counts as an attempt too.
    failures: Mutex<LruCache<Vec<u8>, String>>,
}

/// Plays jobs for ever, once it has connected and called `on_ready`. Circuits are kept in the `data` folder.
pub fn work(
    access: &Access,
    cores: usize,
    data: &Path,
    allowed: RemoteKinds,
    warn: fn(&str),
    on_ready: impl FnOnce(),
) -> Result<(), NatsError> {
    runtime()?.block_on(async {
        let worker = Worker {
            link: Link::connect(access).await?,
            runner: Arc::new(Runner::new(cores, Some(data), warn)),
            texts: TextCache::new(),
            allowed,
            warn,
            failures: Mutex::new(LruCache::new(FAILURES_KEPT)),
        };
        on_ready();
        join_all((0..cores).map(|core| worker.keep_serving(core == 0))).await;
        Ok(())
    })
}

/// Counted from 1.
fn attempt(message: &Message) -> i64 {
    message.info().map_or(1, |info| info.delivered)
}

/// In the terms that a coordinator of the first release can read.
fn for_first_release(mut transcript: Transcript) -> Transcript {
    transcript.output.clear();
    for note in transcript.errors.iter_mut().filter(|note| !FaultKind::ORIGINAL.contains(&note.kind)) {
        note.kind = FaultKind::Unparsable;
    }
    transcript
}

/// A message of the first consumer that has one waiting.
async fn next(consumers: &[PullConsumer]) -> Result<Option<Message>, NatsError> {
    for consumer in consumers {
        if let Some(message) = pull(consumer, 1, false).await?.pop() {
            return Ok(Some(message));
        }
    }
    Ok(None)
}

impl Worker {
    async fn keep_serving(&self, reports_outages: bool) {
        let mut last_error = String::new();
        loop {
            let Err(error) = self.serve().await.map_err(|error| error.to_string());
            if reports_outages && error != last_error {
                (self.warn)(&format!("{error}; trying again until it works"));
            }
            last_error = error;
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn serve(&self) -> Result<std::convert::Infallible, NatsError> {
        let consumers = self.consumers(JOBS, self.allowed).await?;
        let of_first_release =
            RemoteKinds { js: self.allowed.js, http: self.allowed.http, ..RemoteKinds::default() };
        let first_release_consumers = self.consumers(FIRST_RELEASE_JOBS, of_first_release).await?;
        let builtin = self.link.consumer(JOBS, &RemoteKinds::default().subject()).await?;
        loop {
            if let Some(message) = next(&consumers).await? {
                self.handle(&message).await?;
            } else if let Some(message) = next(&first_release_consumers).await? {
                self.handle_first_release(&message).await?;
            } else if let Some(message) = pull(&builtin, 1, true).await?.pop() {
                self.handle(&message).await?;
            }
        }
    }

    async fn consumers(&self, queue: Queue, allowed: RemoteKinds) -> Result<Vec<PullConsumer>, NatsError> {
        let subjects: Vec<_> =
            RemoteKinds::all().filter(|&kinds| allowed.includes(kinds)).map(RemoteKinds::subject).collect();
        try_join_all(subjects.iter().map(|subject| self.link.consumer(queue, subject))).await
    }

    async fn handle(&self, message: &Message) -> Result<(), NatsError> {
        let Some(Order { tag, job }) = Order::unpack(&message.payload) else {
            return self.refuse(message).await;
        };
        match self.texts.complete(&self.link, &tag, job).await? {
            Some(job) => {
                fetch_missing(&self.link, &tag, &job.fixed_players(), &self.runner.models, self.warn).await?;
                self.answer(message, &tag, job, Some(JOBS)).await
            }
            // If it is still wanted, its coordinator will miss it, and send it again with its texts.
            None => timely(message.ack()).await,
        }
    }

    async fn handle_first_release(&self, message: &Message) -> Result<(), NatsError> {
        match Order::<Job>::unpack(&message.payload) {
            Some(order) if order.job.slot == NOTICE_SLOT => timely(message.ack()).await,
            Some(Order { tag, job }) => self.answer(message, &tag, job, None).await,
            None => self.refuse(message).await,
        }
    }

    async fn refuse(&self, message: &Message) -> Result<(), NatsError> {
        (self.warn)("a job cannot be read; if it is from a later release of anygame, upgrade this worker");
        let kind =
            if attempt(message) < MAX_ATTEMPTS { AckKind::Nak(Some(RETRY_DELAY)) } else { AckKind::Ack };
        timely(message.ack_with(kind)).await
    }

    /// Plays the job, and breaks it off if it is withdrawn from `queue` meanwhile.
    async fn play(&self, message: &Message, job: Job, queue: Option<Queue>) -> Result<Transcript, JobError> {
        let runner = Arc::clone(&self.runner);
        let is_withdrawn = Arc::<AtomicBool>::default();
        let is_stopped = Arc::clone(&is_withdrawn);
        let mut playing = tokio::task::spawn_blocking(move || runner.play(&job, &is_stopped));
        loop {
            if let Ok(outcome) = tokio::time::timeout(ACK_WAIT / 4, &mut playing).await {
                return outcome.unwrap_or(Err(JobError::Panicked));
            }
            let _ = timely(message.ack_with(AckKind::Progress)).await;
            if let Some(queue) = queue
                && let Ok(queued) = self.link.read(queue, &message.subject).await
                && queued.is_none_or(|payload| payload != message.payload)
            {
                is_withdrawn.store(true, Ordering::Relaxed);
            }
        }
    }

    async fn answer(
        &self,
        message: &Message,
        tag: &str,
        job: Job,
        queue: Option<Queue>,
    ) -> Result<(), NatsError> {
        let attempt = attempt(message);
        let slot = job.slot;
        let outcome = if attempt > MAX_ATTEMPTS {
            Err(JobError::Abandoned)
        } else if !self.allowed.includes(RemoteKinds::of(&job.players)) {
            Err(JobError::NotAllowed)
        } else {
            let played = self.play(message, job, queue).await;
            if queue.is_some() { played } else { played.map(for_first_release) }
        };
        let fits = |payload: Vec<u8>| {
            if payload.len() <= self.link.max_payload() { Ok(payload) } else { Err(JobError::TooLarge) }
        };
        let payload = match outcome.and_then(|transcript| fits(pack(&Finished { slot, transcript }))) {
            Ok(payload) => payload,
            Err(JobError::BrokenOff) => return timely(message.ack()).await,
            Err(reason) if attempt < MAX_ATTEMPTS => {
                (self.warn)(&format!("match {slot} is handed back: {reason}"));
                self.failures.lock().put(message.payload.to_vec(), reason.to_string());
                return timely(message.ack_with(AckKind::Nak(Some(RETRY_DELAY)))).await;
            }
            Err(reason) => {
                let earlier = self.failures.lock().pop(&message.payload[..]);
                let reason = earlier.filter(|_| attempt > MAX_ATTEMPTS).unwrap_or_else(|| reason.to_string());
                let transcript = Transcript::failed(format!("it failed {MAX_ATTEMPTS} times: {reason}"));
                pack(&Finished { slot, transcript })
            }
        };
        // A match may have taken hours, so its result waits for the server.
        while timely(async {
            self.link.jetstream.publish(RESULTS.subject(tag), payload.clone().into()).await?.await
        })
        .await
        .is_err()
        {
            tokio::time::sleep(PAUSE).await;
            let _ = self.link.stream(RESULTS).await;
        }
        timely(message.ack()).await
    }
}
