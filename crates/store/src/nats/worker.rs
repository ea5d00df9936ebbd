//! The worker's side: takes a job, plays it, publishes the result, and only then acknowledges the job.

use std::sync::Arc;
use std::time::Duration;

use anygame_arena::tournament::Runner;
use anygame_arena::transcript::{Transcript, Verdict};
use async_nats::jetstream::{AckKind, Message};
use futures_util::future::join_all;

use super::{
    ACK_WAIT, Access, JOBS, Link, Order, Outsiders, PAUSE, RESULTS, pack, pull, runtime, timely, unpack,
};

/// A job that has been tried this often, by any workers, is recorded as failed.
const MAX_ATTEMPTS: i64 = 5;
const RETRY_DELAY: Duration = Duration::from_secs(1);

struct Worker {
    link: Link,
    runner: Arc<Runner>,
    allowed: Outsiders,
    warn: fn(&str),
}

/// Plays jobs for ever, once it has connected and called `on_ready`.
pub fn work(
    access: &Access,
    cores: usize,
    allowed: Outsiders,
    warn: fn(&str),
    on_ready: impl FnOnce(),
) -> Result<(), String> {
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
            let Err(error) = self.serve().await;
            if reports_outages && error != last_error {
                (self.warn)(&format!("{error}; trying again until it works"));
            }
            last_error = error;
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn serve(&self) -> Result<std::convert::Infallible, String> {
        let kinds = [(true, true), (true, false), (false, true), (false, false)]
            .map(|(js, http)| Outsiders { js, http });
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

    async fn handle(&self, message: &Message) -> Result<(), String> {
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
        let (slot, runner) = (job.slot, Arc::clone(&self.runner));
        let outcome = if attempt > MAX_ATTEMPTS {
            Err("the workers that took it did not finish it".to_owned())
        } else if !self.allowed.includes(Outsiders::of(&job)) {
            Err("it has outside players that the worker does not allow".to_owned())
        } else {
            let mut playing = tokio::task::spawn_blocking(move || runner.play(&job));
            loop {
                match tokio::time::timeout(ACK_WAIT / 4, &mut playing).await {
                    Ok(outcome) => break outcome.unwrap_or_else(|error| Err(error.to_string())),
                    Err(_) => drop(timely(message.ack_with(AckKind::Progress)).await),
                }
            }
        };
        let fits = |payload: Vec<u8>| {
            if payload.len() <= self.link.max_payload() {
                Ok(payload)
            } else {
                Err("its record is larger than the NATS server allows".to_owned())
            }
        };
        let payload = match outcome.and_then(|transcript| fits(pack(&(slot, transcript)))) {
            Ok(payload) => payload,
            Err(reason) if attempt < MAX_ATTEMPTS => {
                (self.warn)(&format!("match {slot} is handed back: {reason}"));
                return timely(message.ack_with(AckKind::Nak(Some(RETRY_DELAY)))).await;
            }
            Err(reason) => pack(&(
                slot,
                Transcript {
                    verdict: Some(Verdict::failed(format!("it failed {MAX_ATTEMPTS} times: {reason}"))),
                    ..Transcript::default()
                },
            )),
        };
        // A match may have taken hours, so its result waits for the server.
        while timely(async {
            self.link.jetstream.publish(format!("{}.{tag}", RESULTS.1), payload.clone().into()).await?.await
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
