//! The searching player for games with hidden information. It is handed observations, and never a state.

use std::sync::Arc;
use std::time::Instant;

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, Machine, Move, Observation, Role};
use rand_core::{RngCore, SeedableRng};

use super::belief::Belief;
use super::determinise::votes;
use super::ismcts::Ismcts;
use super::plan::Planner;
use super::strategy::Strategy;
use crate::alphabeta::deepening::AlphaBeta;
use crate::choice::{among_the_best, best_move, highest, merge_stats, sample, sample_softmax};
use crate::control::SearchControl;
use crate::limits::{Limits, safely_before};
use crate::memory::drop_in_background;
use crate::options::{Method, Options};
use crate::player::PlayerError;
use crate::profile_cache::ProfileCache;
use crate::search::{MoveStats, Search, SearchResult, in_parallel, unless_interrupted};
use crate::shuffle::shuffle;
use crate::uct::Uct;

/// The shares of the start clock for waiting for a circuit, and of a move's time for the belief.
const CIRCUIT_SHARE: f64 = 0.7;
const BELIEF_SHARE: f64 = 0.4;
/// That of the rest for a lone player's plan.
const PLAN_SHARE: f64 = 0.5;
/// The search's estimate must beat a plan's sure goal by this much, since the best of many estimates is too high.
const PLAN_CREDIT: f64 = 2.0;

/// The player's place in the present match.
struct Seat {
    /// As the referee has it. The belief may run it on another engine.
    game: Game,
    role: Role,
    belief: Belief,
    /// One for each thread.
    machines: Vec<Machine>,
    strategy: Option<Arc<Strategy>>,
}

pub struct HiddenPlayer {
    method: Method,
    options: Options,
    profiles: Arc<ProfileCache>,
    /// A saved one, which it follows instead of solving.
    given: Option<Arc<Strategy>>,
    seat: Option<Seat>,
    random: Random,
    node_count: usize,
    pub control: Option<Arc<dyn SearchControl>>,
}

impl HiddenPlayer {
    pub fn new(
        method: Method,
        options: Options,
        profiles: Arc<ProfileCache>,
        given: Option<Arc<Strategy>>,
    ) -> Self {
        Self {
            method,
            options,
            profiles,
            given,
            seat: None,
            random: Random::seed_from_u64(0),
            node_count: 0,
            control: None,
        }
    }

    pub fn check_strategy(&self, game: &Game) -> Result<(), PlayerError> {
        self.given.as_ref().map_or(Ok(()), |strategy| Ok(strategy.check(game.rules())?))
    }

    fn seat(&mut self, game: &Game, role: Role, ready_by: Instant) -> Seat {
        let fastest = self.options.engine.apply(game, ready_by);
        let playouts = self.options.playout_limit().unwrap_or(usize::MAX);
        Seat {
            game: game.clone(),
            role,
            belief: Belief::new(&fastest, role, self.random.next_u64()).for_search(playouts),
            machines: (0..self.options.thread_count()).map(|_| fastest.machine()).collect(),
            strategy: None,
        }
    }

    pub fn start(
        &mut self,
        game: &Game,
        role: Role,
        seed: u64,
        deadline: Instant,
    ) -> Result<(), PlayerError> {
        self.random = Random::seed_from_u64(seed);
        let control = self.control.clone();
        let limits = Limits::until(safely_before(deadline), control.as_deref());
        let seat = self.seat(game, role, limits.with_time_share(CIRCUIT_SHARE).stop_at);
        let seat = self.seat.insert(seat);
        self.options.engine.check(seat.belief.game())?;
        let solves = self.method == Method::Best && self.options.level.playouts.is_none();
        seat.strategy = self.given.clone().or_else(|| {
            solves.then(|| {
                self.profiles.strategies.get(
                    seat.belief.game(),
                    limits.with_time_share(0.85),
                    self.options.memory,
                )
            })?
        });
        Ok(())
    }

    pub fn perceive(&mut self, observation: &Observation) {
        self.seat.iter_mut().for_each(|seat| seat.belief.perceive(observation));
    }

    pub fn choose(&mut self, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let mut seat = self.seat.take().ok_or("the match has not started")?;
        let choice = self.choose_at(&mut seat, legal, deadline);
        self.seat = Some(seat);
        let choice = choice?.filter(|action| legal.contains(action));
        Ok(choice.unwrap_or_else(|| legal[below(&mut self.random, legal.len())]))
    }

    fn choose_at(
        &mut self,
        seat: &mut Seat,
        legal: &[Move],
        deadline: Instant,
    ) -> SearchResult<Option<Move>> {
        if let [only] = legal {
            return Ok(Some(*only));
        }
        let now = Instant::now();
        if !self.options.engine.apply(&seat.game, now).is_same(seat.belief.game()) {
            let faster = self.seat(&seat.game, seat.role, now);
            *seat = Seat {
                belief: faster.belief.with_clues_of(&seat.belief),
                strategy: seat.strategy.take(),
                ..faster
            };
        }
        let stop_at = safely_before(deadline).min(self.options.time.map_or(deadline, |time| now + time));
        let playouts = self.options.playout_limit().unwrap_or(usize::MAX);
        let control = self.control.clone();
        let limits = Limits { stop_at, playouts, control: control.as_deref() };
        if unless_interrupted(seat.belief.catch_up(limits.with_time_share(BELIEF_SHARE), stop_at))?.is_none()
        {
            return Ok(None);
        }
        if let Some(solved) = Self::solved_choice(seat, legal) {
            return Ok(sample(&solved, &mut self.random, |&(_, share)| share).map(|&(action, _)| action));
        }
        let planned = self.plan(seat, limits.with_time_share(PLAN_SHARE))?;
        let (reported, deviation) = match self.method {
            Method::Uct | Method::AlphaBeta => (self.vote(seat, limits)?, None),
            _ => self.search(seat, limits)?,
        };
        let mut stats = merge_stats(reported, legal);
        shuffle(&mut stats, &mut self.random);
        let favourite = highest(&stats, |stats| Some(stats.visits));
        if let Some((action, _)) =
            planned.filter(|&(_, goal)| favourite.is_none_or(|stats| stats.value <= goal + PLAN_CREDIT))
        {
            return Ok(Some(action));
        }
        Ok(match deviation {
            _ if self.options.level.temperature > 0.0 => {
                sample_softmax(&stats, self.options.level.temperature, &mut self.random)
            }
            // A player who always takes its favourite can be read.
            Some(deviation) if seat.game.player_roles().len() > 1 => {
                sample(&among_the_best(&stats, deviation), &mut self.random, |&(_, share)| share)
                    .map(|each| each.0)
            }
            _ => best_move(&stats),
        })
    }

    /// A lone player who knows all that it could be facing can plan ahead. That finds a long line of questions,
    /// which a tree search does not, since its playouts make no use of the answers.
    fn plan(&self, seat: &mut Seat, limits: Limits<'_>) -> SearchResult<Option<(Move, f64)>> {
        let may_plan =
            matches!(self.method, Method::Best | Method::Mcts) && self.options.level.temperature == 0.0;
        if !may_plan || seat.game.player_roles().len() > 1 || !seat.belief.is_exact() {
            return Ok(None);
        }
        let machine = &mut seat.machines[0];
        machine.set_deadline(Some(limits.stop_at));
        Planner::new(machine, seat.role, limits, self.options.memory / 8).first_move(seat.belief.own())
    }

    fn solved_choice(seat: &mut Seat, legal: &[Move]) -> Option<Vec<(Move, f64)>> {
        let key = seat.belief.own().worlds.first()?.keys[seat.role.index()];
        seat.strategy.as_ref()?.choice(&mut seat.machines[0], key, legal)
    }

    /// Gives the workers' statistics, and how far the values of their descents spread.
    fn search(&mut self, seat: &mut Seat, limits: Limits<'_>) -> SearchResult<(Vec<MoveStats>, Option<f64>)> {
        let Seat { role, belief, machines, .. } = seat;
        let limits = Limits { playouts: limits.playouts.div_ceil(machines.len()), ..limits };
        let memory = self.options.memory / machines.len();
        let worker = |machine| {
            (
                Ismcts::new(belief.game(), *role, memory),
                machine,
                Random::seed_from_u64(self.random.next_u64()),
            )
        };
        let mut workers: Vec<(_, &mut Machine, _)> = machines.iter_mut().map(worker).collect();
        let (own, decoys) = (belief.own(), belief.decoys());
        in_parallel(&mut workers, |(search, machine, random)| {
            machine.set_deadline(Some(limits.stop_at));
            unless_interrupted(search.search(machine, own, decoys, limits, random)).map(drop)
        })?;
        let searches: Vec<_> = workers.into_iter().map(|(search, ..)| search).collect();
        self.node_count = searches.iter().map(Ismcts::node_count).sum();
        let results = (searches.iter().flat_map(Ismcts::move_stats).collect(), Some(searches[0].deviation()));
        drop_in_background(searches);
        Ok(results)
    }

    fn vote(&mut self, seat: &mut Seat, limits: Limits<'_>) -> SearchResult<Vec<MoveStats>> {
        let game = seat.belief.game();
        let mut search: Box<dyn Search> = match self.method {
            Method::Uct => Box::new(Uct::new(game, self.options.memory)),
            _ => {
                let profile = self.profiles.get(game, limits.with_time_share(0.5))?;
                Box::new(AlphaBeta::new(profile, seat.role, self.options.memory / 16))
            }
        };
        let votes = votes(
            &mut *search,
            &mut seat.machines[0],
            seat.role,
            seat.belief.own(),
            limits,
            &mut self.random,
        );
        self.node_count = search.node_count();
        drop_in_background(search);
        votes
    }

    pub fn node_count(&self) -> usize {
        self.node_count
    }

    pub fn finish(&mut self) {
        self.seat = None;
    }
}
