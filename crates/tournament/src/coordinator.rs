//! Runs a tournament: hands out the matches that are not yet recorded, and records what comes back.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use anygame_protocol::PlayerConfig;
use anygame_referee::transcript::{ErrorNote, Verdict};
use anygame_store::{Audience, MatchRow, Selection, Store, StoredMatch, TournamentSlot};

use crate::error::TournamentError;
use crate::executor::Executor;
use crate::job::Finished;
use crate::pairing::Pairing;
use crate::plan::{Format, Plan};
use crate::results::Results;
use crate::schedule::Schedule;
use crate::stored::{Tournament, has_failed, match_result};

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
    /// The slots of failed matches that are played again.
    retried: HashSet<usize>,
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
        retried: HashSet::new(),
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
                Some(batch) => this.enqueue(batch, schedule.needs_results())?,
                None => is_drawn = true,
            }
        }
        if this.is_idle() {
            let conclusion = conclusion(plan, &schedule, &this.results);
            store.conclude_tournament(tournament.id, &conclusion)?;
            executor.close();
            return Ok(this.finish(Some(conclusion)));
        } else if !report(&this.results, this.played) {
            executor.cancel()?;
            return Ok(this.finish(None));
        }
        this.hand_out(executor)?;
        this.record(executor.collect()?)?;
        executor.confirm();
        if let Some(surviving) = executor.surviving_slots() {
            for (_, pairing) in this.under_way.extract_if(|slot, _| !surviving.contains(slot)) {
                this.waiting.push_front(pairing);
            }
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
        self.failures.extend(failure.and_then(|verdict| {
            Some(format!("a match failed in {}: {}", row.game, verdict.reason.as_ref()?))
        }));
    }

    fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.under_way.is_empty()
    }

    /// `decides_next` says that the later batches are drawn from its results.
    fn enqueue(&mut self, batch: Vec<Pairing>, decides_next: bool) -> Result<(), TournamentError> {
        let slots = batch.first().zip(batch.last()).map_or(0..0, |(first, last)| first.slot..last.slot + 1);
        let tournament = self.tournament.id;
        let retries = self.tournament.retries_failures
            && !(decides_next && self.store.last_slot(tournament)?.is_some_and(|last| last >= slots.end));
        let mut recorded = Vec::new();
        self.store.for_each_result(Selection::Slots { tournament, slots }, &mut |row, errors| {
            if retries && has_failed(row) {
                self.retried.extend(row.slot.map(|place| place.slot));
            } else {
                recorded.extend(row.slot.map(|place| place.slot));
                self.count(row, row.verdict.as_ref(), errors);
            }
        })?;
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
        let mut offered = Vec::new();
        while place < self.waiting.len().min(LOOKAHEAD)
            && self.under_way.len() + offered.len() < executor.capacity()
        {
            if addresses(&self.waiting[place]).iter().any(|address| busy.contains(address)) {
                place += 1;
            } else if let Some(pairing) = self.waiting.remove(place) {
                busy.extend(addresses(&pairing));
                offered.push(pairing);
            }
        }
        let taken = executor.submit(plan, &offered)?;
        offered.drain(taken..).rev().for_each(|pairing| self.waiting.push_front(pairing));
        self.under_way.extend(offered.into_iter().map(|pairing| (pairing.slot, pairing)));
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
            let Some(pairing) = known else { continue };
            let mut played = pairing.record(plan, &self.tournament.versions, transcript);
            played.row.slot = Some(TournamentSlot { tournament: self.tournament.id, slot });
            played.transcript.confine_errors_to_output(|_| played.row.audience == Audience::Class);
            if self.retried.remove(&slot) {
                self.store.replace_match(&played)?;
            }
            matches.push(played);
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
