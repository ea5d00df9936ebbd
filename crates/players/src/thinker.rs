//! What all searching players share: the engine, the clock, the threads and the choice of method.

use std::sync::Arc;
use std::time::Instant;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, Machine, Move, Role, State};
use rand_core::{RngCore, SeedableRng};

use crate::allowance::{Allowance, safely_before};
use crate::alphabeta::AlphaBeta;
use crate::choice::{favourite, mix, stray};
use crate::mcts::Mcts;
use crate::puzzle::Puzzle;
use crate::search::{Answer, Opinion, Search, discard, unless_interrupted};
use crate::spec::{EngineChoice, Options};
use crate::study::Study;
use crate::uct::Uct;
use crate::{Player, PlayerError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Whichever suits the game.
    Best,
    Mcts,
    AlphaBeta,
    Puzzle,
    Uct,
}

/// Each thread searches on its own, and their opinions are pooled.
struct Worker {
    machine: Machine,
    random: Random,
    search: Box<dyn Search>,
}

pub struct Thinker {
    wanted: Method,
    method: Method,
    options: Options,
    /// The game as the referee has it, and the role.
    seat: Option<(Game, Role)>,
    /// Kept from one match to the next.
    study: Option<Arc<Study>>,
    workers: Vec<Worker>,
    random: Random,
}

impl Thinker {
    pub fn new(method: Method, options: Options) -> Self {
        let random = Random::seed_from_u64(0);
        Self { wanted: method, method, options, seat: None, study: None, workers: Vec::new(), random }
    }

    /// Makes the workers, or moves them to the circuit, if that is wanted and ready by `ready_by`.
    fn prepare(&mut self, game: &Game, role: Role, ready_by: Instant, study_until: Instant) -> Answer {
        let game = match self.options.engine {
            EngineChoice::Interpreter => game.without_circuit(),
            _ => game.fastest_by(ready_by),
        };
        if self.workers.first().is_some_and(|worker| worker.machine.game().is_same(&game)) {
            return Ok(());
        }
        let wanted = self.wanted;
        self.method = match wanted {
            Method::Best if self.options.level.playouts.is_some() => Method::Mcts,
            Method::Best if game.roles().len() == 1 => Method::Puzzle,
            Method::Best
                if game.roles().len() == 2 && self.study(&game, study_until)?.favours_alphabeta() =>
            {
                Method::AlphaBeta
            }
            Method::Best => Method::Mcts,
            other => other,
        };
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = match self.method {
            Method::AlphaBeta => 1,
            _ => self.options.threads.unwrap_or_else(cores),
        };
        let memory = self.options.memory / threads;
        let mut workers = Vec::new();
        for _ in 0..threads {
            let search: Box<dyn Search> = match self.method {
                Method::AlphaBeta => Box::new(AlphaBeta::new(self.study(&game, study_until)?, role, memory)),
                Method::Puzzle => Box::new(Puzzle::new(&game, role, memory)),
                Method::Uct => Box::new(Uct::new(&game, memory)),
                Method::Best | Method::Mcts => Box::new(Mcts::new(&game, memory)),
            };
            workers.push(Worker {
                machine: game.machine(),
                random: Random::seed_from_u64(self.random.next_u64()),
                search,
            });
        }
        self.replace_workers(workers);
        Ok(())
    }

    fn replace_workers(&mut self, workers: Vec<Worker>) {
        let old = std::mem::replace(&mut self.workers, workers);
        if !old.is_empty() {
            discard(old);
        }
    }

    fn study(&mut self, game: &Game, deadline: Instant) -> Answer<Arc<Study>> {
        let is_fit = |study: &Arc<Study>| study.game.is_same(game);
        let study = match self.study.take().filter(is_fit) {
            Some(known) => known,
            None => Arc::new(Study::new(&mut game.machine(), deadline)?),
        };
        Ok(Arc::clone(self.study.insert(study)))
    }

    fn playouts(&self) -> Option<usize> {
        self.options.playouts.or(self.options.level.playouts)
    }

    fn think(&mut self, game: &Game, state: &State, stop_at: Instant) -> Answer {
        let playouts = self.playouts().map_or(usize::MAX, |playouts| playouts.div_ceil(self.workers.len()));
        let work = |Worker { machine, random, search }: &mut Worker| {
            let state = if machine.game().is_same(game) { state.clone() } else { machine.adopt(game, state) };
            machine.set_deadline(Some(stop_at));
            unless_interrupted(search.search(machine, &state, Allowance { stop_at, playouts }, random))
                .map(drop)
        };
        let Some((first, others)) = self.workers.split_first_mut() else { return Ok(()) };
        std::thread::scope(|scope| {
            let helpers: Vec<_> = others.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
            let own = work(first);
            helpers.into_iter().fold(own, |all, helper| {
                all.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }

    /// The workers' opinions of each legal move, pooled.
    fn pooled(&self, role: Role, legal: &[Move]) -> Vec<Opinion> {
        let mut pooled: Vec<_> = legal
            .iter()
            .map(|&action| Opinion { action, visits: 0.0, value: 0.0, is_proved: false })
            .collect();
        let places: rustc_hash::FxHashMap<_, _> = legal.iter().copied().zip(0..).collect();
        let mut opinions: Vec<_> =
            self.workers.iter().flat_map(|worker| worker.search.opinions(role)).collect();
        if self.method == Method::Puzzle {
            // Plans cannot be blended. Only the worker with the best one still has it after this move.
            opinions = opinions
                .into_iter()
                .reduce(|best, other| if other.value > best.value { other } else { best })
                .into_iter()
                .collect();
        }
        for opinion in opinions {
            let Some(all) = places.get(&opinion.action).map(|&place: &usize| &mut pooled[place]) else {
                continue;
            };
            all.visits += opinion.visits;
            if opinion.is_proved {
                (all.value, all.is_proved) = (opinion.value, true);
            } else if !all.is_proved && opinion.visits > 0.0 {
                all.value += (opinion.value - all.value) * opinion.visits / all.visits;
            }
        }
        pooled.retain(|opinion| opinion.visits > 0.0 || opinion.is_proved);
        pooled
    }
}

impl Player for Thinker {
    fn start(&mut self, game: &Game, role: Role, seed: u64, deadline: Instant) -> Result<(), PlayerError> {
        self.random = Random::seed_from_u64(seed);
        self.seat = Some((game.clone(), role));
        self.study.take_if(|study| !study.is_whole);
        self.replace_workers(Vec::new());
        let (now, stop_at) = (Instant::now(), safely_before(deadline));
        self.prepare(game, role, now + stop_at.saturating_duration_since(now).mul_f64(0.9), stop_at)?;
        if self.options.engine == EngineChoice::Circuit
            && self.workers[0].machine.game().circuit_summary().is_none()
        {
            return Err("it was told to use the circuit, but the game has none".into());
        }
        // A puzzle is best solved before the first move, which might spoil it.
        if self.method == Method::Puzzle {
            let stop_at = self.options.time.map_or(stop_at, |time| stop_at.min(Instant::now() + time));
            self.think(game, &game.initial_state(), stop_at)?;
        }
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let (game, role) = self.seat.clone().ok_or("the match has not started")?;
        if let [only] = legal {
            return Ok(*only);
        }
        let now = Instant::now();
        let stop_at = safely_before(deadline).min(self.options.time.map_or(deadline, |time| now + time));
        self.prepare(&game, role, now, now + stop_at.saturating_duration_since(now) / 2)?;
        self.think(&game, state, stop_at)?;
        let opinions = self.pooled(role, legal);
        let choice = if self.options.level.slack > 0.0 {
            stray(&opinions, self.options.level.slack, &mut self.random)
        } else if self.workers[0].search.is_simultaneous() {
            mix(&opinions, &mut self.random)
        } else {
            favourite(&opinions)
        };
        Ok(choice.unwrap_or_else(|| legal[below(&mut self.random, legal.len())]))
    }

    fn nodes_searched(&self) -> usize {
        self.workers.iter().map(|worker| worker.search.node_count()).sum()
    }

    fn finish(&mut self, _: bool) {
        self.workers.clear();
    }
}
