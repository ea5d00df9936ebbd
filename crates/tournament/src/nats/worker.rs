//! The worker's side: takes a job, plays it, publishes the result, and only then acknowledges the job.

use std::sync::Arc;
use std::time::Duration;

use anygame_referee::transcript::Transcript;
use async_nats::jetstream::{AckKind, Message};
use futures_util::future::join_all;

use crate::error::JobError;
use crate::job::Finished;
use crate::nats::error::NatsError;
use crate::nats::link::{ACK_WAIT, Access, JOBS, Link, PAUSE, RESULTS, pull, runtime, timely};
use crate::nats::message::{Order, RemoteKinds, pack, unpack};
use crate::runner::Runner;

/// A job that has been tried this often, by any workers, is recorded as failed.
const MAX_ATTEMPTS: i64 = 5;
const RETRY_DELAY: Duration = Duration::from_secs(1);

struct Worker {
    link: Link,
    runner: Arc<Runner>,
    allowed: RemoteKinds,
    warn: fn(&str),
}

/// Plays jobs for ever, once it has connected and called `on_ready`.
pub fn work(
    access: &Access,
    cores: usize,
    allowed: RemoteKinds,
    warn: fn(&str),
    on_ready: impl FnOnce(),
) -> Result<(), NatsError> {
    runtime()?.block_on(async {
        let worker = Worker {
            link: Link::connect(access).await?,
            runner: Arc::new(Runner::new(cores, warn)),
            allowed,
            warn,
        };
        on_ready();
        join_all((0..cores).map(|core| worker.keep_serving(core == 0))).await;
        Ok(())
    })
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
        let kinds = [(true, true), (true, false), (false, true), (false, false)]
            .map(|(js, http)| RemoteKinds { js, http });
        let mut consumers = Vec::new();
        for kind in kinds.into_iter().filter(|&kind| self.allowed.includes(kind)) {
            consumers.push(self.link.consumer(JOBS, kind.subject()).await?);
        }
        loop {
            // The jobs that fewest workers may take come first.
            for (place, consumer) in consumers.iter().enumerate() {
                if let Some(message) = pull(consumer, 1, place + 1 == consumers.len()).await?.pop() {
                    self.handle(&message).await?;
                    break;
                }
            }
        }
    }

    async fn handle(&self, message: &Message) -> Result<(), NatsError> {
        let attempt = message.info().map_or(1, |info| info.delivered);
        let is_sound = |order: &Order| {
            !order.tag.is_empty() && order.tag.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let Some(Order { tag, job }) = unpack(&message.payload).filter(is_sound) else {
            (self.warn)("a job cannot be read; is it from another release of anygame?");
            return timely(message.ack_with(if attempt < MAX_ATTEMPTS {
                AckKind::Nak(Some(RETRY_DELAY))
            } else {
                AckKind::Term
            }))
            .await;
        };
        let slot = job.slot;
        let runner = Arc::clone(&self.runner);
        let outcome = if attempt > MAX_ATTEMPTS {
            Err(JobError::Abandoned)
        } else if !self.allowed.includes(RemoteKinds::of(&job)) {
            Err(JobError::NotAllowed)
        } else {
            let mut playing = tokio::task::spawn_blocking(move || runner.play(&job));
            loop {
                match tokio::time::timeout(ACK_WAIT / 4, &mut playing).await {
                    Ok(outcome) => break outcome.unwrap_or(Err(JobError::Panicked)),
                    Err(_) => drop(timely(message.ack_with(AckKind::Progress)).await),
                }
            }
        };
        let fits = |payload: Vec<u8>| {
            if payload.len() <= self.link.max_payload() { Ok(payload) } else { Err(JobError::TooLarge) }
        };
        let payload = match outcome.and_then(|transcript| fits(pack(&Finished { slot, transcript }))) {
            Ok(payload) => payload,
            Err(reason) if attempt < MAX_ATTEMPTS => {
                (self.warn)(&format!("match {slot} is handed back: {reason}"));
                return timely(message.ack_with(AckKind::Nak(Some(RETRY_DELAY)))).await;
            }
            Err(reason) => {
                let transcript = Transcript::failed(format!("it failed {MAX_ATTEMPTS} times: {reason}"));
                pack(&Finished { slot, transcript })
            }
        };
        // A match may have taken hours, so its result waits for the server.
        while timely(async {
            self.link.jetstream.publish(RESULTS.subject(&tag), payload.clone().into()).await?.await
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
