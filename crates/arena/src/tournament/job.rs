//! One match of a tournament, with all that it takes to play it anywhere.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use anygame_engine::{CircuitOptions, Game};
use anygame_players::Player;
use anygame_rules::{Diagnostic, Rules};
use serde::{Deserialize, Serialize};

use super::{Fixture, Plan};
use crate::transcript::{Transcript, Verdict};
use crate::{Conditions, Contestant, Match};

const GAMES_KEPT: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub slot: usize,
    pub game: String,
    pub rulesheet: String,
    pub players: Vec<Contestant>,
    pub conditions: Conditions,
}

impl Job {
    pub fn new(plan: &Plan, fixture: &Fixture) -> Self {
        let venue = &plan.games[fixture.game];
        let Plan { start_clock, play_clock, penalty, .. } = *plan;
        Self {
            slot: fixture.slot,
            game: venue.name.clone(),
            rulesheet: venue.rulesheet.clone(),
            players: fixture.seats.iter().map(|&player| plan.players[player].contestant.clone()).collect(),
            conditions: Conditions { start_clock, play_clock, seed: fixture.seed, penalty },
        }
    }

    /// Built-in players think in turn, but scripts may all think at once.
    fn cores(&self) -> usize {
        let scripts = self.players.iter().filter(|player| matches!(player, Contestant::Script(_))).count();
        self.players.iter().map(|player| player.cores(1)).fold(scripts, usize::max)
    }
}

type Loaded = Arc<OnceLock<Result<Game, Diagnostic>>>;

/// Plays jobs from any number of threads, but never more at once than its cores can play fairly.
pub struct Runner {
    cores: usize,
    /// The cores in use, the next ticket and the ticket whose turn it is.
    queue: Mutex<(usize, u64, u64)>,
    changed: Condvar,
    games: Mutex<VecDeque<(String, Loaded)>>,
    /// Once set, matches are broken off at their next step.
    pub is_stopped: AtomicBool,
    warn: fn(&str),
}

impl Runner {
    pub fn new(cores: usize, warn: fn(&str)) -> Self {
        Self {
            cores,
            queue: Mutex::default(),
            changed: Condvar::new(),
            games: Mutex::default(),
            is_stopped: AtomicBool::new(false),
            warn,
        }
    }

    /// A fault of the rules is a result. An error is this machine's, and another might do better.
    pub fn play(&self, job: &Job) -> Result<Transcript, String> {
        let needed = job.cores().min(self.cores);
        let lock = || self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let mut queue = lock();
        let ticket = queue.1;
        queue.1 += 1;
        queue = self
            .changed
            .wait_while(queue, |queue| queue.2 != ticket || queue.0 + needed > self.cores)
            .unwrap_or_else(PoisonError::into_inner);
        (queue.0, queue.2) = (queue.0 + needed, ticket + 1);
        drop(queue);
        self.changed.notify_all();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.referee(job)));
        lock().0 -= needed;
        self.changed.notify_all();
        outcome.unwrap_or_else(|_| Err("the referee failed".to_owned()))
    }

    fn referee(&self, job: &Job) -> Result<Transcript, String> {
        let mut players =
            job.players.iter().map(|player| player.build(Some(1))).collect::<Result<Vec<_>, _>>()?;
        let mut players: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
        let failed =
            |error: &dyn std::fmt::Display| Some(Verdict::failed(format!("the rules went wrong: {error}")));
        let mut record = match self.game(job).and_then(|game| Match::new(&game)) {
            Ok(record) => record,
            Err(error) => return Ok(Transcript { verdict: failed(&error), ..Transcript::default() }),
        };
        let outcome =
            record.run_watched(&mut players, job.conditions, |_| !self.is_stopped.load(Ordering::Relaxed));
        let mut transcript = Transcript::of(&mut record);
        transcript.verdict = outcome.map_or_else(|error| failed(&error), |()| transcript.verdict);
        if transcript.verdict.is_some() { Ok(transcript) } else { Err("the match was broken off".to_owned()) }
    }

    /// The circuit is built before any clock starts, so the first match is played as the last is.
    fn game(&self, job: &Job) -> Result<Game, Diagnostic> {
        let mut games = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        let known = games
            .iter()
            .position(|(rulesheet, _)| *rulesheet == job.rulesheet)
            .and_then(|place| games.remove(place));
        let entry = known.unwrap_or_else(|| (job.rulesheet.clone(), Loaded::default()));
        let loaded = Arc::clone(&entry.1);
        games.push_front(entry);
        games.truncate(GAMES_KEPT);
        drop(games);
        let load = || {
            let game = Game::interpreted(&Rules::parse(&job.rulesheet)?)?;
            let warn = |reason: &_| {
                (self.warn)(&format!(
                    "{} runs on the interpreter, which is slower, because {reason}",
                    job.game
                ))
            };
            Ok(game.compiled(&CircuitOptions::default()).inspect_err(warn).unwrap_or(game))
        };
        loaded.get_or_init(load).clone()
    }
}
