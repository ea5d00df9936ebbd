//! The standing ladder. It rates each student's present player, from its matches against the others' and the anchors.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_referee::fresh_seed;
use anygame_referee::transcript::Transcript;
use anygame_store::{StoredLadder, Submission};
use anygame_tournament::{Entrant, Format, MatchResult, Pairing, Results, Standing, match_result, rotations};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{CourseError, CourseResult};
use crate::matchmaking::{Contestant, Encounter, Meeting, next_encounter};
use crate::submissions::{entrant, language};
use crate::task::{Task, fresh_pairing};
use crate::terms::{Planner, Setup, Terms, TermsSummary};

const MATCHES_EACH: std::ops::RangeInclusive<u32> = 2..=1000;
const DEFAULT_MATCHES_EACH: u32 = 40;
const UNRATED: f64 = 1500.0;
/// A fit is followed by a rest of this many times its length, and at least the least.
const REST_FACTOR: u32 = 10;
const LEAST_REST: Duration = Duration::from_millis(500);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLadder {
    /// Its `opponents` are anchors, which are rated beside the students.
    terms: Terms,
    /// By default 40.
    matches_each: Option<u32>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct LadderRow {
    /// From 1.
    pub rank: usize,
    pub name: String,
    /// Null for an anchor, like `submission`.
    pub account: Option<i64>,
    pub submission: Option<i64>,
    /// Null until it has played. It has no cross table.
    pub standing: Option<Standing>,
}

#[derive(Serialize, JsonSchema)]
pub struct LadderSummary {
    terms: TermsSummary,
    matches_each: u32,
    paused: bool,
    /// Those that count.
    matches: usize,
    /// Whether every player has had its matches, and the ratings have them all.
    settled: bool,
}

#[derive(Clone)]
struct Rung {
    /// Stands for it in results, since two students may have one name.
    key: String,
    entrant: Entrant,
    submission: Option<Submission>,
}

#[derive(Clone, PartialEq)]
pub struct LadderKey {
    ladder: i64,
    game: usize,
    /// By seat.
    keys: Vec<String>,
}

struct State {
    stored: StoredLadder<Setup>,
    rungs: Vec<Rung>,
    /// With the ids of their matches.
    results: Vec<(i64, MatchResult)>,
    /// Drawn, but not yet handed out.
    drawn: Vec<(LadderKey, Task)>,
    under_way: Vec<LadderKey>,
    /// Whether the last draw found nobody in need of a match.
    is_complete: bool,
    /// By key.
    ratings: HashMap<String, f64>,
    rows: Arc<Vec<LadderRow>>,
    /// The ratings are up to date while these two are equal.
    changes: u64,
    changes_rated: u64,
    rests_until: Instant,
}

pub struct Ladder {
    planner: Planner,
    state: Mutex<Option<State>>,
}

fn checked(matches_each: u32) -> CourseResult<u32> {
    let refusal = || {
        CourseError::invalid(format!(
            "`matches_each` must be from {} to {}",
            MATCHES_EACH.start(),
            MATCHES_EACH.end()
        ))
    };
    MATCHES_EACH.contains(&matches_each).then_some(matches_each).ok_or_else(refusal)
}

impl State {
    fn has_all(&self, keys: &[String]) -> bool {
        keys.iter().all(|key| self.rungs.iter().any(|rung| rung.key == *key))
    }

    /// Two players meet in both orders.
    fn draw(&mut self, is_ready: &dyn Fn(i64) -> bool) {
        let games = &self.stored.setup.plan.games;
        let ready: Vec<_> =
            self.rungs.iter().filter(|rung| rung.entrant.config.submission().is_none_or(is_ready)).collect();
        let contestants = ready.iter().map(|rung| Contestant {
            key: &rung.key,
            rating: self.ratings.get(&rung.key).copied().unwrap_or(UNRATED),
            can_play: games
                .iter()
                .map(|game| rung.submission.iter().all(|own| game.objection_to(language(own)).is_none()))
                .collect(),
        });
        let played = self.results.iter().map(|(_, result)| Meeting {
            game: games.iter().position(|game| game.name == result.game).unwrap_or(0),
            keys: result.seats.iter().map(|seat| &*seat.player).collect(),
        });
        let under_way = self
            .under_way
            .iter()
            .map(|each| Meeting { game: each.game, keys: each.keys.iter().map(String::as_str).collect() });
        let meetings: Vec<_> = played.chain(under_way).collect();
        let Some(Encounter { players, game }) =
            next_encounter(&contestants.collect::<Vec<_>>(), &meetings, self.stored.matches_each as usize)
        else {
            self.is_complete = ready.len() == self.rungs.len();
            return;
        };
        let mut setup = self.stored.setup.clone();
        setup.plan.players = players.map(|place| ready[place].entrant.clone()).into();
        let opening_seed = fresh_seed();
        for seats in rotations(&[0, 1], games[game].roles.len()) {
            let keys = seats.iter().map(|&seat| ready[players[seat]].key.clone()).collect();
            let pairing = Pairing { opening_seed, ..fresh_pairing(game, seats) };
            self.drawn.push((
                LadderKey { ladder: self.stored.id, game, keys },
                Task { setup: setup.clone(), pairing, owner: None },
            ));
        }
    }
}

fn rows(mut rungs: Vec<Rung>, standings: Vec<Standing>) -> Vec<LadderRow> {
    let mut rated: HashMap<_, _> =
        standings.into_iter().enumerate().map(|(place, each)| (each.name.clone(), (place, each))).collect();
    rungs.sort_by_key(|rung| rated.get(&rung.key).map_or(usize::MAX, |(place, _)| *place));
    let row = |(rank, Rung { key, entrant, submission }): (usize, Rung)| LadderRow {
        rank,
        account: submission.as_ref().map(|own| own.account),
        submission: submission.map(|own| own.id),
        standing: rated.remove(&key).map(|(_, own)| Standing {
            name: entrant.name.clone(),
            against: Default::default(),
            ..own
        }),
        name: entrant.name,
    };
    (1..).zip(rungs).map(row).collect()
}

impl Ladder {
    pub(crate) fn load(planner: Planner) -> CourseResult<Self> {
        let this = Self { planner, state: Mutex::default() };
        this.reload()?;
        Ok(this)
    }

    /// It takes the place of any earlier one, and rates everybody afresh.
    pub fn start(&self, new: &NewLadder) -> CourseResult {
        let matches_each = checked(new.matches_each.unwrap_or(DEFAULT_MATCHES_EACH))?;
        let setup =
            self.planner.setup(&new.terms.request("ladder", Format::RoundRobin), self.planner.names()?)?;
        self.planner.store.add_ladder(matches_each, &setup)?;
        self.reload()
    }

    pub fn change(&self, matches_each: u32, is_paused: bool) -> CourseResult {
        let mut state = self.state.lock();
        let state = state.as_mut().ok_or(CourseError::NotFound("ladder"))?;
        self.planner.store.update_ladder(state.stored.id, checked(matches_each)?, is_paused)?;
        state.stored.matches_each = matches_each;
        state.stored.is_paused = is_paused;
        state.is_complete = false;
        Ok(())
    }

    /// With its rows, the highest rating first. `None` until a teacher has started one.
    pub fn summary(&self) -> Option<(LadderSummary, Arc<Vec<LadderRow>>)> {
        let state = self.state.lock();
        let state = state.as_ref()?;
        let summary = LadderSummary {
            terms: state.stored.setup.summary(),
            matches_each: state.stored.matches_each,
            paused: state.stored.is_paused,
            matches: state.results.len(),
            settled: state.is_complete && state.under_way.is_empty() && state.changes == state.changes_rated,
        };
        Some((summary, Arc::clone(&state.rows)))
    }

    fn reload(&self) -> CourseResult {
        let mut state = self.state.lock();
        if let Some(stored) = self.planner.store.ladder::<Setup>()? {
            *state = Some(State {
                results: self.planner.store.ladder_results(stored.id)?,
                stored,
                rungs: Vec::new(),
                drawn: Vec::new(),
                under_way: Vec::new(),
                is_complete: false,
                ratings: HashMap::new(),
                rows: Arc::default(),
                changes: 0,
                changes_rated: 0,
                rests_until: Instant::now(),
            });
        }
        drop(state);
        self.follow_players()
    }

    /// Takes in the students' present players, and stops counting the matches of any others.
    pub(crate) fn follow_players(&self) -> CourseResult {
        let mut state = self.state.lock();
        let Some(state) = state.as_mut() else { return Ok(()) };
        let anchors = state.stored.setup.plan.players.iter().enumerate();
        let anchors = anchors.map(|(place, anchor)| Rung {
            key: format!("anchor {place}"),
            entrant: anchor.clone(),
            submission: None,
        });
        let students = self.planner.store.latest_submissions()?.into_iter();
        let students = students.map(|own| Rung {
            key: own.id.to_string(),
            entrant: entrant(&own),
            submission: Some(own),
        });
        state.rungs = students.chain(anchors).collect();
        let keys: HashSet<_> = state.rungs.iter().map(|rung| &rung.key).collect();
        let is_retired = |(_, result): &mut (i64, MatchResult)| {
            !result.seats.iter().all(|seat| keys.contains(&seat.player))
        };
        let retired: Vec<_> = state.results.extract_if(.., is_retired).map(|(id, _)| id).collect();
        state.drawn.retain(|(drawn, _)| drawn.keys.iter().all(|key| keys.contains(key)));
        state.is_complete = false;
        state.changes += 1;
        Ok(self.planner.store.retire_ladder_matches(&retired)?)
    }

    /// Fits the ratings anew if that is due. The lock is free meanwhile.
    pub(crate) fn rate(&self) {
        let began = Instant::now();
        let mut results = Results::default();
        let due = self
            .state
            .lock()
            .as_ref()
            .filter(|state| state.changes != state.changes_rated && began >= state.rests_until)
            .map(|state| {
                state.results.iter().for_each(|(_, result)| results.add(result));
                (state.stored.id, state.changes, state.rungs.clone())
            });
        let Some((id, changes, rungs)) = due else { return };
        let standings = results.overall();
        let ratings = standings.iter().map(|each| (each.name.clone(), each.rating)).collect();
        let rows = Arc::new(rows(rungs, standings));
        if let Some(state) = self.state.lock().as_mut().filter(|state| state.stored.id == id) {
            state.ratings = ratings;
            state.rows = rows;
            state.changes_rated = changes;
            state.rests_until = Instant::now() + LEAST_REST.max(began.elapsed() * REST_FACTOR);
        }
    }

    /// The caller must `finish` it.
    pub(crate) fn next(&self, is_ready: &dyn Fn(i64) -> bool) -> Option<(LadderKey, Task)> {
        let mut state = self.state.lock();
        let state = state.as_mut().filter(|state| !state.stored.is_paused)?;
        state.drawn.retain(|(_, task)| task.submissions().all(is_ready));
        if state.drawn.is_empty() && !state.is_complete {
            state.draw(is_ready);
        }
        state.drawn.pop().inspect(|(key, _)| state.under_way.push(key.clone()))
    }

    pub(crate) fn is_wanted(&self, key: &LadderKey) -> bool {
        self.state.lock().as_ref().is_some_and(|state| {
            state.stored.id == key.ladder && !state.stored.is_paused && state.has_all(&key.keys)
        })
    }

    /// Without a transcript, the match waits again.
    pub(crate) fn finish(&self, key: LadderKey, task: Task, transcript: Option<Transcript>) -> CourseResult {
        let mut state = self.state.lock();
        let Some(state) = state.as_mut().filter(|state| state.stored.id == key.ladder) else { return Ok(()) };
        if let Some(place) = state.under_way.iter().position(|each| *each == key) {
            state.under_way.remove(place);
        }
        state.is_complete = false;
        match transcript {
            _ if !state.has_all(&key.keys) => {}
            None => state.drawn.push((key, task)),
            Some(transcript) => {
                let played = task.record(transcript, |_| false);
                let mut result =
                    match_result(&played.row, played.transcript.verdict.as_ref(), &played.transcript.errors);
                result.seats.iter_mut().zip(key.keys).for_each(|(seat, key)| seat.player = key);
                state
                    .results
                    .push((self.planner.store.add_ladder_match(key.ladder, &result, &played)?, result));
                state.changes += 1;
            }
        }
        Ok(())
    }
}
