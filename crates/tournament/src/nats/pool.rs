//! Has workers play single matches as they come.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_players::ModelStore;

use crate::error::JobError;
use crate::job::{Finished, Job};
use crate::nats::error::NatsError;
use crate::nats::exchange::Exchange;
use crate::nats::link::{Access, PAUSE};
use crate::nats::message::RemoteKinds;
use crate::nats::models::{model_names, pieces};
use crate::nats::texts::Text;
use crate::pool::{JobOutcome, MatchPool};

const ROLL_CALL_INTERVAL: Duration = Duration::from_secs(8);
/// Jobs of a kind that no worker has taken for this long are given back, so that they do not keep others' places.
const WORKER_PATIENCE: Duration = Duration::from_secs(20);

/// What workers have made of one kind of job.
struct Uptake {
    /// The server's count.
    taken: u64,
    /// When one was last seen to be taken or played, or else when they began to wait.
    served_at: Instant,
    /// While this holds, only one such job at a time is sent.
    is_unserved: bool,
}

pub struct NatsPool {
    exchange: Exchange,
    capacity: usize,
    models: Arc<ModelStore>,
    /// By slot.
    under_way: HashMap<usize, RemoteKinds>,
    uptakes: HashMap<RemoteKinds, Uptake>,
    /// Those that the server lacked at the last roll call. Their results may have been on their way.
    missing: HashSet<usize>,
    /// Withdrawn or lost, and not yet reported.
    ended: Vec<(usize, JobError)>,
    called_at: Instant,
}

impl NatsPool {
    /// It withdraws whatever an earlier run left under this tag.
    pub fn connect(
        access: &Access,
        tag: &str,
        capacity: usize,
        models: Arc<ModelStore>,
    ) -> Result<Self, NatsError> {
        let exchange = Exchange::connect(access, tag)?;
        exchange.withdraw_all()?;
        Ok(Self {
            exchange,
            capacity,
            models,
            under_way: HashMap::new(),
            uptakes: HashMap::new(),
            missing: HashSet::new(),
            ended: Vec::new(),
            called_at: Instant::now(),
        })
    }

    fn send(&mut self, job: &Job) -> Result<(), NatsError> {
        let link = &self.exchange.link;
        let rulesheet = Text::new(&job.game, &job.rulesheet, link)?;
        let players = job
            .players
            .iter()
            .map(|player| Text::new("a player", player, link))
            .collect::<Result<Vec<_>, _>>()?;
        let configs = job.fixed_players();
        let models = model_names(&configs).filter_map(|name| self.models.kept_by_name(&name));
        let models: Vec<_> = models.flat_map(|model| pieces(&model, link)).collect();
        self.exchange.publish_texts(players.iter().chain([&rulesheet]).chain(&models))?;
        let by_digest = job.with_texts(&rulesheet.digest, players.iter().map(|text| &text.digest).collect());
        self.exchange.publish(vec![self.exchange.publication(RemoteKinds::of(&job.players), by_digest)])
    }

    /// Jobs are lost with the server's storage, or when their texts have expired.
    fn call_roll(&mut self) {
        self.called_at = Instant::now();
        let Ok(queued) = self.exchange.queued_slots() else { return };
        let missing: HashSet<_> =
            self.under_way.keys().copied().filter(|slot| !queued.contains(slot)).collect();
        let lost = &missing & &self.missing;
        if !lost.is_empty() {
            self.exchange.start_afresh(false);
        }
        self.ended.extend(lost.into_iter().map(|slot| (slot, JobError::BrokenOff)));
        self.missing = missing;
    }

    fn give_back_unserved(&mut self) {
        for (&kinds, uptake) in &mut self.uptakes {
            let slots: Vec<_> =
                self.under_way.iter().filter(|(_, own)| **own == kinds).map(|(&slot, _)| slot).collect();
            let Ok((taken, is_playing)) = self.exchange.uptake(kinds) else { return };
            if is_playing || taken != uptake.taken {
                *uptake = Uptake { taken, served_at: Instant::now(), is_unserved: false };
            } else if !slots.is_empty() && uptake.served_at.elapsed() > WORKER_PATIENCE {
                uptake.is_unserved = true;
                for slot in slots.into_iter().filter(|&slot| self.exchange.withdraw(slot).is_ok()) {
                    self.ended.push((slot, JobError::NoWorker));
                }
            }
        }
    }
}

impl MatchPool for NatsPool {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn is_local(&self) -> bool {
        false
    }

    fn start(&mut self, job: Job) -> Result<(), JobError> {
        let kinds = RemoteKinds::of(&job.players);
        let is_first = !self.under_way.values().any(|own| *own == kinds);
        let uptake = self.uptakes.entry(kinds).or_insert(Uptake {
            taken: 0,
            served_at: Instant::now(),
            is_unserved: false,
        });
        if is_first {
            uptake.served_at = Instant::now();
        } else if uptake.is_unserved {
            return Err(JobError::NoWorker);
        }
        self.send(&job).inspect_err(|_| self.exchange.remake_streams())?;
        self.under_way.insert(job.slot, kinds);
        Ok(())
    }

    fn withdraw(&mut self, slot: usize) {
        // If this fails, it is played, and its result is ignored.
        let _ = self.exchange.withdraw(slot);
        self.ended.push((slot, JobError::BrokenOff));
    }

    fn collect(&mut self) -> Vec<JobOutcome> {
        let finished = self.exchange.results().inspect_err(|_| std::thread::sleep(PAUSE)).unwrap_or_default();
        // A result that a crash loses is played again.
        self.exchange.confirm();
        if self.called_at.elapsed() > ROLL_CALL_INTERVAL {
            self.call_roll();
            self.give_back_unserved();
        }
        let finished = finished
            .into_iter()
            .map(|Finished { slot, transcript }| JobOutcome { slot, transcript: Ok(transcript) });
        let ended = self.ended.drain(..).map(|(slot, error)| JobOutcome { slot, transcript: Err(error) });
        finished.chain(ended).filter(|outcome| self.under_way.remove(&outcome.slot).is_some()).collect()
    }
}
