//! Runs a tournament: hands out the matches that are not yet recorded, and records what comes back.

use std::collections::{BTreeSet, HashMap, VecDeque};

use anygame_protocol::PlayerConfig;
use anygame_referee::transcript::{ErrorNote, Verdict, fingerprint};
use anygame_store::{MatchRow, Occupant, Seat, Selection, Store, StoredMatch, TournamentSlot, now};

use crate::error::TournamentError;
use crate::executor::Executor;
use crate::job::{Finished, Job};
use crate::plan::{Format, Plan};
use crate::results::Results;
use crate::schedule::{Pairing, Schedule};
use crate::stored::{Tournament, match_result};

/// How far ahead to look for a match whose players are free.
const LOOKAHEAD: usize = 512;
const MAX_REASONS: usize = 5;

pub struct Finish {
    pub results: Results,
    /// `None` if it was stopped.
    pub conclusion: Option<String>,
    /// How many matches this run added.
    pub played: usize,
    /// Why matches failed, in this run or an earlier one, up to a few reasons.
    pub failures: BTreeSet<String>,
}

struct Coordinator<'a> {
    store: &'a Store,
    tournament: &'a Tournament,
    waiting: VecDeque<Pairing>,
    under_way: HashMap<usize, Pairing>,
    results: Results,
    played: usize,
    failures: BTreeSet<String>,
}

/// `report` hears the results so far and how many of them are new, and stops the run by giving `false`.
pub fn coordinate(
    store: &Store,
    tournament: &Tournament,
    executor: &mut dyn Executor,
    report: &mut dyn FnMut(&Results, usize) -> bool,
) -> Result<Finish, TournamentError> {
    let plan = &tournament.plan;
    let mut this = Coordinator {
        store,
        tournament,
        waiting: VecDeque::new(),
        under_way: HashMap::new(),
        results: Results::default(),
        played: 0,
        failures: BTreeSet::new(),
    };
    let mut schedule = Schedule::new(plan);
    let mut is_drawn = false;
    loop {
        while !is_drawn
            && if schedule.needs_results() {
                this.is_idle()
            } else {
                this.waiting.len() < executor.capacity()
            }
        {
            match schedule.next_batch(&this.results) {
                Some(batch) => this.enqueue(batch)?,
                None => is_drawn = true,
            }
        }
        if this.is_idle() {
            let conclusion = conclusion(plan, &schedule, &this.results);
            store.conclude_tournament(tournament.id, &conclusion)?;
            executor.close();
            return Ok(this.finish(Some(conclusion)));
        } else if !report(&this.results, this.played) {
            return Ok(this.finish(None));
        }
        this.hand_out(executor)?;
        this.record(executor.collect()?)?;
        executor.confirm();
        if executor.has_lost_jobs() {
            this.under_way.drain().for_each(|(_, pairing)| this.waiting.push_front(pairing));
        }
    }
}

impl Coordinator<'_> {
    fn finish(self, conclusion: Option<String>) -> Finish {
        Finish { results: self.results, conclusion, played: self.played, failures: self.failures }
    }

    fn count(&mut self, row: &MatchRow, verdict: Option<&Verdict>, errors: &[ErrorNote]) {
        self.results.add(&match_result(row, verdict, errors));
        let failure = verdict.filter(|verdict| verdict.goals.is_empty() && self.failures.len() < MAX_REASONS);
        self.failures
            .extend(failure.and_then(|verdict| Some(format!("{}: {}", row.game, verdict.reason.as_ref()?))));
    }

    fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.under_way.is_empty()
    }

    fn enqueue(&mut self, batch: Vec<Pairing>) -> Result<(), TournamentError> {
        let slots = batch.first().zip(batch.last()).map_or(0..0, |(first, last)| first.slot..last.slot + 1);
        let mut recorded = Vec::new();
        self.store.for_each_result(
            Selection::Slots { tournament: self.tournament.id, slots },
            &mut |row, errors| {
                recorded.extend(row.slot.map(|place| place.slot));
                self.count(row, row.verdict.as_ref(), errors);
            },
        )?;
        self.waiting
            .extend(batch.into_iter().filter(|pairing| recorded.binary_search(&pairing.slot).is_err()));
        Ok(())
    }

    /// A player at an address gets one match at a time, since most can take no more.
    fn hand_out(&mut self, executor: &mut dyn Executor) -> Result<(), TournamentError> {
        let plan = &self.tournament.plan;
        let addresses = |pairing: &Pairing| -> Vec<_> {
            pairing
                .seats
                .iter()
                .map(|&player| &plan.players[player].config)
                .filter(|player| matches!(player, PlayerConfig::Http(_)))
                .collect()
        };
        let has_addresses = plan.players.iter().any(|player| matches!(player.config, PlayerConfig::Http(_)));
        let mut busy: Vec<_> =
            if has_addresses { self.under_way.values().flat_map(addresses).collect() } else { Vec::new() };
        let mut place = 0;
        let mut slots = Vec::new();
        while place < self.waiting.len().min(LOOKAHEAD) && self.under_way.len() < executor.capacity() {
            if addresses(&self.waiting[place]).iter().any(|address| busy.contains(address)) {
                place += 1;
            } else if let Some(pairing) = self.waiting.remove(place) {
                busy.extend(addresses(&pairing));
                slots.push(pairing.slot);
                self.under_way.insert(pairing.slot, pairing);
            }
        }
        let mut slots = slots.iter();
        executor.submit(&mut slots.by_ref().map(|slot| Job::new(plan, &self.under_way[slot])))?;
        for pairing in slots.rev().filter_map(|slot| self.under_way.remove(slot)) {
            self.waiting.push_front(pairing);
        }
        Ok(())
    }

    fn record(&mut self, finished: Vec<Finished>) -> Result<(), TournamentError> {
        let plan = &self.tournament.plan;
        let mut matches = Vec::new();
        for Finished { slot, transcript } in
            finished.into_iter().filter(|each| each.transcript.verdict.is_some())
        {
            // A job from before a restart may finish while it still waits here.
            let known = self.under_way.remove(&slot).or_else(|| {
                self.waiting.remove(self.waiting.iter().position(|pairing| pairing.slot == slot)?)
            });
            let Some(Pairing { game, seats, seed, .. }) = known else { continue };
            let seat = |(role, player): (&String, usize)| Seat {
                role: role.clone(),
                occupant: Occupant::Recorded { name: plan.players[player].name.clone() },
                key: None,
            };
            let row = MatchRow {
                game: plan.games[game].name.clone(),
                version: self.tournament.versions[game],
                seed,
                seats: plan.games[game].roles.iter().zip(seats).map(seat).collect(),
                created: now(),
                fingerprint: Some(fingerprint(&transcript.moves)),
                slot: Some(TournamentSlot { tournament: self.tournament.id, slot }),
                ..MatchRow::default()
            };
            matches.push(StoredMatch { row, transcript });
        }
        if !matches.is_empty() {
            self.store.add_matches(&matches)?;
        }
        self.played += matches.len();
        for StoredMatch { row, transcript } in &matches {
            self.count(row, transcript.verdict.as_ref(), &transcript.errors);
        }
        Ok(())
    }
}

fn conclusion(plan: &Plan, schedule: &Schedule<'_>, results: &Results) -> String {
    let champion = (0..plan.players.len())
        .max_by_key(|&player| schedule.ties_won[player])
        .filter(|_| plan.format == Format::Knockout);
    match (champion, results.clear_leader().filter(|_| plan.stop_when_clear)) {
        (Some(champion), _) => format!("{} won the knockout.", plan.players[champion].name),
        (_, Some(leader)) => format!("{leader} is the stronger, by a sequential test at 95%."),
        _ if plan.stop_when_clear => "Neither player is clearly stronger.".to_owned(),
        _ => "All matches are played.".to_owned(),
    }
}
