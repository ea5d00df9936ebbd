//! The coordinator's side: publishes jobs, and takes results until they are stored.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use async_nats::HeaderMap;
use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::PullConsumer;
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use tokio::runtime::Runtime;

use crate::error::TournamentError;
use crate::executor::Executor;
use crate::job::{Finished, Job};
use crate::nats::error::NatsError;
use crate::nats::link::{Access, JOBS, Link, PAUSE, RESULTS, TEXTS, pull, runtime, timely};
use crate::nats::message::{Order, RemoteKinds, pack, unpack};
use crate::nats::outdated;
use crate::nats::texts::{self, Digest, Text};
use crate::plan::Plan;
use crate::schedule::Pairing;
use crate::stored::Tournament;

/// The jobs that are out at a time, and so the most cores that one tournament can keep busy.
const WINDOW: usize = 8192;
const BATCH: usize = 256;
/// After this long at publishing, the results get their turn.
const PUBLISHING_TIME: Duration = Duration::from_secs(1);
/// After this long without a result, it looks which of its jobs are left on the server.
const SILENCE: Duration = Duration::from_secs(15);
const WORKER_CHECK_INTERVAL: Duration = Duration::from_secs(2);

struct Publication {
    subject: String,
    payload: Vec<u8>,
}

pub struct Dispatcher {
    runtime: Runtime,
    link: Link,
    tag: String,
    /// In the order of the plan.
    rulesheets: Vec<Text>,
    players: Vec<Text>,
    published_texts: HashSet<Digest>,
    /// The slots of the jobs that should be on the server. Those that an earlier run left there are not sent again.
    queued: HashSet<usize>,
    /// `None` after an error, in case the server has forgotten it.
    consumer: Option<PullConsumer>,
    unconfirmed: Vec<Message>,
    heard_at: Instant,
    /// `None` once outdated workers have been told.
    workers_checked_at: Option<Instant>,
    /// Part of each message's id, by which the server drops repeats. It changes when they are wanted.
    generation: i64,
    warn: fn(&str),
    has_warned: bool,
}

impl Dispatcher {
    pub fn connect(access: &Access, tournament: &Tournament, warn: fn(&str)) -> Result<Self, NatsError> {
        let runtime = runtime()?;
        let link = runtime.block_on(Link::connect(access))?;
        let Plan { games, players, .. } = &tournament.plan;
        let rulesheets = games.iter().map(|game| Text::new(&game.name, &game.rulesheet, &link));
        let players = players.iter().map(|player| Text::new(&player.name, &player.config, &link));
        let mut this = Self {
            rulesheets: rulesheets.collect::<Result<_, _>>()?,
            players: players.collect::<Result<_, _>>()?,
            runtime,
            link,
            tag: tournament.tag.clone(),
            published_texts: HashSet::new(),
            queued: HashSet::new(),
            consumer: None,
            unconfirmed: Vec::new(),
            heard_at: Instant::now(),
            workers_checked_at: Some(Instant::now()),
            generation: anygame_store::now(),
            warn,
            has_warned: false,
        };
        // They may name a player's old address.
        if tournament.is_amended {
            this.withdraw()?;
        }
        this.queued = this.queued_slots()?;
        Ok(this)
    }

    /// Takes the tournament's jobs off the server, also those of earlier runs. Results that are there stay.
    pub fn withdraw(&self) -> Result<(), NatsError> {
        self.runtime.block_on(async {
            self.link.purge(JOBS, &self.own_jobs()).await?;
            self.link.purge(TEXTS, &format!("{}.*", self.tag)).await
        })
    }

    /// Those of the tournament's jobs that wait, or are being played.
    pub fn queued_slots(&self) -> Result<HashSet<usize>, NatsError> {
        self.runtime.block_on(async {
            let stream = self.link.stream(JOBS).await?;
            let subjects = timely(stream.info_with_subjects(JOBS.subject(&self.own_jobs()))).await?;
            let subjects: Vec<_> = timely(subjects.try_collect()).await?;
            Ok(subjects.iter().filter_map(|(subject, _)| subject.rsplit('.').next()?.parse().ok()).collect())
        })
    }

    fn own_jobs(&self) -> String {
        format!("*.{}.*", self.tag)
    }

    fn wait_out(&mut self, error: &NatsError) {
        if !std::mem::replace(&mut self.has_warned, true) {
            (self.warn)(&format!("{error}; trying again until it works"));
        }
        std::thread::sleep(PAUSE);
    }

    fn publication(&self, plan: &Plan, pairing: &Pairing) -> Publication {
        let kinds = RemoteKinds::of(pairing.seats.iter().map(|&player| &plan.players[player].config));
        let rulesheet = &self.rulesheets[pairing.game].digest;
        let job = Job::of(plan, pairing, rulesheet, |player| &self.players[player].digest);
        Publication {
            subject: JOBS.subject(&format!("{}.{}.{}", kinds.subject(), self.tag, pairing.slot)),
            payload: pack(&Order { tag: self.tag.clone(), job }),
        }
    }

    /// The texts go first, and one at a time, so that each is acknowledged in time over a slow link.
    fn send(&mut self, plan: &Plan, batch: &[Pairing]) -> Result<(), NatsError> {
        let batch: Vec<_> = batch.iter().filter(|pairing| !self.queued.contains(&pairing.slot)).collect();
        for pairing in &batch {
            let players = pairing.seats.iter().map(|&player| &self.players[player]);
            for Text { digest, packed } in players.chain([&self.rulesheets[pairing.game]]) {
                if !self.published_texts.contains(digest) {
                    self.publish(vec![Publication {
                        subject: texts::subject(&self.tag, digest),
                        payload: packed.clone(),
                    }])?;
                    self.published_texts.insert(digest.clone());
                }
            }
        }
        self.publish(batch.iter().map(|pairing| self.publication(plan, pairing)).collect())?;
        self.queued.extend(batch.iter().map(|pairing| pairing.slot));
        Ok(())
    }

    fn publish(&self, batch: Vec<Publication>) -> Result<(), NatsError> {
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

    fn check_workers(&mut self, plan: &Plan) {
        if self.workers_checked_at.is_some_and(|time| time.elapsed() > WORKER_CHECK_INTERVAL) {
            let found = self.runtime.block_on(outdated::notify(&self.link, &self.tag, plan)).unwrap_or(false);
            self.workers_checked_at = (!found).then(Instant::now);
            if found {
                (self.warn)(outdated::WARNING);
            }
        }
    }
}

impl Executor for Dispatcher {
    fn capacity(&self) -> usize {
        WINDOW
    }

    fn submit(&mut self, plan: &Plan, pairings: &[Pairing]) -> Result<usize, TournamentError> {
        self.check_workers(plan);
        let began = Instant::now();
        let mut taken = 0;
        for batch in pairings.chunks(BATCH).take_while(|_| began.elapsed() < PUBLISHING_TIME) {
            if let Err(error) = self.send(plan, batch) {
                self.wait_out(&error);
                // The server may have lost its storage.
                let _ = self.runtime.block_on(join_all([JOBS, TEXTS].map(|queue| self.link.stream(queue))));
                break;
            }
            taken += batch.len();
        }
        Ok(taken)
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
        let finished: Vec<Finished> =
            self.unconfirmed.iter().filter_map(|message| unpack(&message.payload)).collect();
        for result in &finished {
            self.queued.remove(&result.slot);
        }
        Ok(finished)
    }

    fn confirm(&mut self) {
        // One whose acknowledgement is lost comes again, and is ignored then.
        let messages = std::mem::take(&mut self.unconfirmed);
        self.runtime.block_on(async { join_all(messages.iter().map(|message| timely(message.ack()))).await });
    }

    /// Jobs are lost with the server's storage, or when their result comes before their match is due.
    fn surviving_slots(&mut self) -> Option<HashSet<usize>> {
        if self.heard_at.elapsed() < SILENCE {
            return None;
        }
        self.heard_at = Instant::now();
        self.consumer = None;
        let queued = self.queued_slots().ok()?;
        self.generation = anygame_store::now();
        if !self.queued.is_subset(&queued) {
            self.published_texts.clear();
        }
        self.queued.clone_from(&queued);
        Some(queued)
    }

    fn cancel(&mut self) -> Result<(), TournamentError> {
        Ok(self.withdraw()?)
    }

    fn close(&mut self) {
        // What is left behind expires.
        let _ = self.withdraw();
        self.runtime.block_on(async {
            if let Ok(stream) = self.link.stream(RESULTS).await {
                let _ = timely(stream.delete_consumer(&self.tag)).await;
            }
            let _ = self.link.purge(RESULTS, &self.tag).await;
        });
    }
}
