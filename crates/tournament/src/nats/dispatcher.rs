//! The coordinator's side: publishes a tournament's jobs, and takes results until they are stored.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anygame_players::ModelStore;

use crate::error::TournamentError;
use crate::executor::Executor;
use crate::job::{Finished, Job};
use crate::nats::error::NatsError;
use crate::nats::exchange::{Exchange, Publication};
use crate::nats::link::{Access, PAUSE};
use crate::nats::message::RemoteKinds;
use crate::nats::models::{model_names, pieces};
use crate::nats::outdated;
use crate::nats::texts::Text;
use crate::pairing::Pairing;
use crate::plan::Plan;
use crate::stored::Tournament;

/// The jobs that are out at a time, and so the most cores that one tournament can keep busy.
const WINDOW: usize = 8192;
const BATCH: usize = 256;
/// After this long at publishing, the results get their turn.
const PUBLISHING_TIME: Duration = Duration::from_secs(1);
/// After this long without a result, it looks which of its jobs are left on the server.
const SILENCE: Duration = Duration::from_secs(15);
const WORKER_CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub struct Dispatcher {
    exchange: Exchange,
    /// In the order of the plan.
    rulesheets: Vec<Text>,
    players: Vec<Text>,
    /// The pieces of all that the tournament uses.
    models: Vec<Text>,
    /// The slots of the jobs that should be on the server. Those that an earlier run left there are not sent again.
    queued: HashSet<usize>,
    heard_at: Instant,
    /// `None` once outdated workers have been told.
    workers_checked_at: Option<Instant>,
    warn: fn(&str),
    has_warned: bool,
}

impl Dispatcher {
    pub fn connect(
        access: &Access,
        tournament: &Tournament,
        store: &ModelStore,
        warn: fn(&str),
    ) -> Result<Self, NatsError> {
        let exchange = Exchange::connect(access, &tournament.tag)?;
        let link = &exchange.link;
        let Plan { games, players, .. } = &tournament.plan;
        let configs: Vec<_> = players.iter().map(|player| player.config.clone()).collect();
        let names: HashSet<_> =
            model_names(&configs).chain(games.iter().filter_map(|game| game.model.clone())).collect();
        let models = names.iter().filter_map(|name| store.kept_by_name(name));
        let rulesheets = games.iter().map(|game| Text::new(&game.name, &game.rulesheet, link));
        let players = players.iter().map(|player| Text::new(&player.name, &player.config, link));
        // They may name a player's old address.
        if tournament.is_amended {
            exchange.withdraw_all()?;
        }
        Ok(Self {
            rulesheets: rulesheets.collect::<Result<_, _>>()?,
            players: players.collect::<Result<_, _>>()?,
            models: models.flat_map(|model| pieces(&model, link)).collect(),
            queued: exchange.queued_slots()?,
            exchange,
            heard_at: Instant::now(),
            workers_checked_at: Some(Instant::now()),
            warn,
            has_warned: false,
        })
    }

    /// Takes the tournament's jobs off the server, also those of earlier runs, and gives their number.
    pub fn withdraw(&self) -> Result<usize, NatsError> {
        let count = self.exchange.queued_slots()?.len();
        self.exchange.withdraw_all().map(|()| count)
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
        self.exchange
            .publication(kinds, Job::of(plan, pairing, rulesheet, |player| &self.players[player].digest))
    }

    fn send(&mut self, plan: &Plan, batch: &[Pairing]) -> Result<(), NatsError> {
        let batch: Vec<_> = batch.iter().filter(|pairing| !self.queued.contains(&pairing.slot)).collect();
        for pairing in &batch {
            let players = pairing.seats.iter().map(|&player| &self.players[player]);
            self.exchange
                .publish_texts(players.chain([&self.rulesheets[pairing.game]]).chain(&self.models))?;
        }
        self.exchange.publish(batch.iter().map(|pairing| self.publication(plan, pairing)).collect())?;
        self.queued.extend(batch.iter().map(|pairing| pairing.slot));
        Ok(())
    }

    fn check_workers(&mut self, plan: &Plan) {
        if self.workers_checked_at.is_some_and(|time| time.elapsed() > WORKER_CHECK_INTERVAL) {
            let Exchange { runtime, link, tag, .. } = &self.exchange;
            let found = runtime.block_on(outdated::notify(link, tag, plan)).unwrap_or(false);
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
                self.exchange.remake_streams();
                break;
            }
            taken += batch.len();
        }
        Ok(taken)
    }

    fn collect(&mut self) -> Result<Vec<Finished>, TournamentError> {
        let pulled = self.exchange.results();
        match &pulled {
            Ok(_) => self.has_warned = false,
            Err(error) => self.wait_out(error),
        }
        let finished = pulled.unwrap_or_default();
        for result in &finished {
            self.heard_at = Instant::now();
            self.queued.remove(&result.slot);
        }
        Ok(finished)
    }

    fn confirm(&mut self) {
        self.exchange.confirm();
    }

    /// Jobs are lost with the server's storage, or when their result comes before their match is due.
    fn surviving_slots(&mut self) -> Option<HashSet<usize>> {
        if self.heard_at.elapsed() < SILENCE {
            return None;
        }
        self.heard_at = Instant::now();
        let queued = self.exchange.queued_slots().ok();
        self.exchange.start_afresh(queued.as_ref().is_none_or(|queued| self.queued.is_subset(queued)));
        self.queued.clone_from(queued.as_ref()?);
        queued
    }

    fn cancel(&mut self) -> Result<(), TournamentError> {
        Ok(self.exchange.withdraw_all()?)
    }

    fn close(&mut self) {
        self.exchange.close();
    }
}
