//! Runs a tournament: hands out the matches that are not yet recorded, and records what comes back.

use std::collections::{HashMap, VecDeque};

use anygame_arena::Contestant;
use anygame_arena::tournament::{Fixture, Format, Job, Plan, Results, Schedule};
use anygame_arena::transcript::Transcript;

use crate::tournaments::outcome;
use crate::{MatchRow, Occupant, Seat, Store, Tournament, now};

/// How far ahead to look for a match whose players are free.
const LOOKAHEAD: usize = 512;

/// Where matches are played.
pub trait Executor {
    /// How many jobs it should have at a time.
    fn capacity(&self) -> usize;

    fn submit(&mut self, jobs: &mut dyn Iterator<Item = Job>) -> Result<(), String>;

    /// Waits a moment for results, each with its slot. One may come twice.
    fn collect(&mut self) -> Result<Vec<(usize, Transcript)>, String>;

    /// Hears that all that it has collected is in the store.
    fn confirm(&mut self) {}

    /// Whether the jobs that it was given are gone, and must be given again.
    fn has_lost_jobs(&mut self) -> bool {
        false
    }

    /// Hears that the tournament is over.
    fn close(&mut self) {}
}

pub struct Finish {
    pub results: Results,
    /// `None` if it was stopped.
    pub conclusion: Option<String>,
    /// How many matches this run added.
    pub played: usize,
}

struct Coordinator<'a> {
    store: &'a Store,
    tournament: &'a Tournament,
    /// By game, the id of its texts.
    versions: &'a [i64],
    waiting: VecDeque<Fixture>,
    under_way: HashMap<usize, Fixture>,
    results: Results,
    played: usize,
}

/// `report` hears the results so far and how many of them are new, and stops the run by giving `false`.
pub fn coordinate(
    store: &Store,
    tournament: &Tournament,
    versions: &[i64],
    executor: &mut dyn Executor,
    report: &mut dyn FnMut(&Results, usize) -> bool,
) -> Result<Finish, String> {
    let (plan, (waiting, under_way, results)) = (&tournament.plan, Default::default());
    let mut this = Coordinator { store, tournament, versions, waiting, under_way, results, played: 0 };
    let (mut schedule, mut is_drawn) = (Schedule::new(plan), false);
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
            store.conclude(tournament.id, &conclusion)?;
            executor.close();
            return Ok(Finish { results: this.results, conclusion: Some(conclusion), played: this.played });
        } else if !report(&this.results, this.played) {
            return Ok(Finish { results: this.results, conclusion: None, played: this.played });
        }
        this.hand_out(executor)?;
        this.record(executor.collect()?)?;
        executor.confirm();
        if executor.has_lost_jobs() {
            this.under_way.drain().for_each(|(_, fixture)| this.waiting.push_front(fixture));
        }
    }
}

impl Coordinator<'_> {
    fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.under_way.is_empty()
    }

    fn enqueue(&mut self, batch: Vec<Fixture>) -> Result<(), String> {
        let slots = batch.first().zip(batch.last()).map_or(0..0, |(first, last)| first.slot..last.slot + 1);
        let recorded = self.store.recall(self.tournament.id, slots, &mut self.results)?;
        self.waiting
            .extend(batch.into_iter().filter(|fixture| recorded.binary_search(&fixture.slot).is_err()));
        Ok(())
    }

    /// A player at an address gets one match at a time, since most can take no more.
    fn hand_out(&mut self, executor: &mut dyn Executor) -> Result<(), String> {
        let plan = &self.tournament.plan;
        let addresses = |fixture: &Fixture| -> Vec<_> {
            fixture
                .seats
                .iter()
                .map(|&player| &plan.players[player].contestant)
                .filter(|player| matches!(player, Contestant::Http(_)))
                .collect()
        };
        let has_addresses =
            plan.players.iter().any(|player| matches!(player.contestant, Contestant::Http(_)));
        let mut busy: Vec<_> =
            if has_addresses { self.under_way.values().flat_map(addresses).collect() } else { Vec::new() };
        let (mut place, mut slots) = (0, Vec::new());
        while place < self.waiting.len().min(LOOKAHEAD) && self.under_way.len() < executor.capacity() {
            if addresses(&self.waiting[place]).iter().any(|address| busy.contains(address)) {
                place += 1;
            } else if let Some(fixture) = self.waiting.remove(place) {
                busy.extend(addresses(&fixture));
                slots.push(fixture.slot);
                self.under_way.insert(fixture.slot, fixture);
            }
        }
        executor.submit(&mut slots.iter().map(|slot| Job::new(plan, &self.under_way[slot])))
    }

    fn record(&mut self, finished: Vec<(usize, Transcript)>) -> Result<(), String> {
        let (plan, mut rows) = (&self.tournament.plan, Vec::new());
        for (slot, transcript) in finished.into_iter().filter(|(_, transcript)| transcript.verdict.is_some())
        {
            // A job from before a restart may finish while it still waits here.
            let known = self.under_way.remove(&slot).or_else(|| {
                self.waiting.remove(self.waiting.iter().position(|fixture| fixture.slot == slot)?)
            });
            let Some(Fixture { game, seats, seed, .. }) = known else { continue };
            let seat = |(role, player): (&String, usize)| Seat {
                role: role.clone(),
                occupant: Occupant::Recorded { name: plan.players[player].name.clone() },
                key: None,
            };
            let (venue, fixture) = (&plan.games[game], Some((self.tournament.id, slot)));
            let seats = venue.roles.iter().zip(seats).map(seat).collect();
            rows.push((
                MatchRow {
                    game: venue.name.clone(),
                    version: self.versions[game],
                    seed,
                    seats,
                    created: now(),
                    fixture,
                    ..MatchRow::default()
                },
                transcript,
            ));
        }
        if !rows.is_empty() {
            self.store.add_matches(&rows)?;
        }
        self.played += rows.len();
        rows.iter().for_each(|(row, transcript)| {
            self.results.add(&outcome(row, transcript.verdict.as_ref(), &transcript.errors))
        });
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
