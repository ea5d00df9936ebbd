//! What all searching players share: the engine, the clock, the threads and the choice of method.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, JointMove, Move, Role, State};
use rand_core::{RngCore, SeedableRng};

use crate::alphabeta::deepening::AlphaBeta;
use crate::approach::{Approach, is_puzzle};
use crate::beam::widening::BeamSearch;
use crate::choice::{best_move, highest, merge_stats, sample, sample_softmax};
use crate::control::SearchControl;
use crate::limits::{Limits, safely_before};
use crate::mcts::rounds::Mcts;
use crate::memory::drop_in_background;
use crate::model::file::Model;
use crate::model::store::ModelStore;
use crate::options::{Method, Options};
use crate::player::{Player, PlayerError};
use crate::profile::GameProfile;
use crate::profile_cache::ProfileCache;
use crate::proof::Proof;
use crate::search::{MoveStats, Search, SearchResult};
use crate::shuffle::shuffle;
use crate::uct::Uct;
use crate::warm_up::WarmUps;
use crate::worker::{Pondering, Worker, search_together};

/// What a player knows of games, and shares with others.
#[derive(Clone)]
pub struct Knowledge {
    pub profiles: Arc<ProfileCache>,
    pub warm_ups: Arc<WarmUps>,
    pub models: Arc<ModelStore>,
}

/// The player's place in the present match.
#[derive(Clone)]
struct Seat {
    /// As the referee has it. The workers may run it on another engine.
    game: Game,
    role: Role,
}

pub struct SearchPlayer {
    requested_method: Method,
    /// That of the workers.
    method: Method,
    options: Options,
    seat: Option<Seat>,
    knowledge: Knowledge,
    /// That of the present match, which the clock may have cut short.
    profile: Option<Arc<GameProfile>>,
    model: Option<Arc<Model>>,
    /// Empty while they ponder.
    workers: Vec<Worker>,
    pondering: Option<Pondering>,
    /// In the last search for a move.
    nodes_searched: usize,
    play_clock: Option<Duration>,
    random: Random,
    control: Option<Arc<dyn SearchControl>>,
}

impl SearchPlayer {
    pub fn new(method: Method, options: Options, knowledge: Knowledge) -> Self {
        Self {
            requested_method: method,
            method,
            options,
            seat: None,
            knowledge,
            profile: None,
            model: None,
            workers: Vec::new(),
            pondering: None,
            nodes_searched: 0,
            play_clock: None,
            random: Random::seed_from_u64(0),
            control: None,
        }
    }

    /// Makes the workers, or moves them to the circuit, if that is wanted and ready by `ready_by`.
    fn prepare(
        &mut self,
        game: &Game,
        role: Role,
        ready_by: Instant,
        profile_until: Instant,
    ) -> SearchResult {
        let game = self.options.engine.apply(game, ready_by);
        if self.workers.first().is_some_and(|worker| worker.machine.game().is_same(&game)) {
            return Ok(());
        }
        if let Some(searches) = self.guided_searches(&game) {
            let workers = searches.into_iter().map(|search| self.worker(&game, search)).collect();
            self.replace_workers(workers);
            return Ok(());
        }
        self.method = self.method_for(&game, profile_until)?;
        let threads = match self.method {
            Method::AlphaBeta => 1,
            _ => self.options.thread_count(),
        };
        let memory = self.options.memory / threads;
        let mut workers = Vec::new();
        for _ in 0..threads {
            let search: Box<dyn Search> = match self.method {
                Method::AlphaBeta => {
                    let search = AlphaBeta::new(self.profile(&game, profile_until)?, role, memory);
                    Box::new(search.with_seed(self.random.next_u64()))
                }
                Method::Beam => Box::new(BeamSearch::new(role, memory)),
                Method::Uct => Box::new(Uct::new(&game, memory)),
                Method::Best | Method::Mcts => Box::new(Mcts::new(&game, memory)),
            };
            workers.push(self.worker(&game, search));
        }
        self.replace_workers(workers);
        Ok(())
    }

    fn worker(&mut self, game: &Game, search: Box<dyn Search>) -> Worker {
        Worker { machine: game.machine(), random: Random::seed_from_u64(self.random.next_u64()), search }
    }

    /// One for each thread, if it has a model that can be used on this engine.
    fn guided_searches(&mut self, game: &Game) -> Option<Vec<Box<dyn Search>>> {
        let model = self.model.as_ref()?;
        let description = model.description();
        let approach = match (self.requested_method, description.approach) {
            (Method::AlphaBeta, _) => description.is_duel.then_some(Approach::AlphaBeta)?,
            (Method::Mcts, Approach::AlphaBeta | Approach::Unguided) => Approach::Tree,
            (_, measured) => measured,
        };
        let network = model.network(game).ok()?;
        self.method = match approach {
            Approach::AlphaBeta => Method::AlphaBeta,
            Approach::Unguided if is_puzzle(game) => Method::Beam,
            _ => Method::Mcts,
        };
        Some(approach.searches(&network, self.options.thread_count(), self.options.memory))
    }

    /// Takes the model that it is told to or finds, and failing that learns one by `stop_at`.
    fn take_model(&mut self, game: &Game, stop_at: Instant) -> Result<(), PlayerError> {
        let Self { options, knowledge, .. } = self;
        self.model = options.model_for(self.requested_method).load(&knowledge.models, game.rules())?;
        let may_learn =
            options.learns && self.requested_method == Method::Best && options.playout_limit().is_none();
        if self.model.is_none() && may_learn && !is_puzzle(game) {
            let move_time = options.time.into_iter().chain(self.play_clock).min();
            let limits = Limits::until(stop_at, self.control.as_deref());
            let seed = self.random.next_u64();
            knowledge.warm_ups.learn(
                game,
                options.thread_count(),
                options.memory / 4,
                move_time,
                limits,
                seed,
            )?;
            self.model = knowledge.warm_ups.known(game);
        }
        Ok(())
    }

    /// Without a model there has been no time to measure, so this goes by the game's profile.
    fn method_for(&mut self, game: &Game, profile_until: Instant) -> SearchResult<Method> {
        if self.requested_method != Method::Best {
            return Ok(self.requested_method);
        }
        Ok(match game.roles().len() {
            _ if self.options.level.playouts.is_some() => Method::Mcts,
            _ if is_puzzle(game) => Method::Beam,
            2 if self.profile(game, profile_until)?.favours_alphabeta() => Method::AlphaBeta,
            _ => Method::Mcts,
        })
    }

    fn replace_workers(&mut self, workers: Vec<Worker>) {
        let old = std::mem::replace(&mut self.workers, workers);
        if !old.is_empty() {
            drop_in_background(old);
        }
    }

    fn profile(&mut self, game: &Game, stop_at: Instant) -> SearchResult<Arc<GameProfile>> {
        let limits = Limits::until(stop_at, self.control.as_deref());
        let profile = match self.profile.take().filter(|known| known.game.is_same(game)) {
            Some(known) => known,
            None => self.knowledge.profiles.get(game, limits)?,
        };
        Ok(Arc::clone(self.profile.insert(profile)))
    }

    fn run_workers(&mut self, game: &Game, state: &State, stop_at: Instant) -> SearchResult {
        let playouts =
            self.options.playout_limit().map_or(usize::MAX, |all| all.div_ceil(self.workers.len()));
        let limits = Limits { stop_at, playouts, control: self.control.as_deref() };
        let outcome = search_together(&mut self.workers, game, state, limits);
        self.nodes_searched = self.workers.iter().map(|worker| worker.search.node_count()).sum();
        outcome
    }

    /// Searches on from where `action` leads, or from `state` itself if others choose there too.
    fn ponder(&mut self, Seat { game, role }: Seat, state: &State, action: Move) -> SearchResult {
        let is_wanted = self.options.ponders == Some(true) && self.options.playout_limit().is_none();
        // The interpreter cannot be stopped quickly enough.
        let Some(worker) =
            self.workers.first_mut().filter(|worker| worker.machine.game().circuit_summary().is_some())
        else {
            return Ok(());
        };
        if !is_wanted || self.method == Method::Beam {
            return Ok(());
        }
        let machine = &mut worker.machine;
        machine.set_deadline(None);
        let mut state = machine.adopt(&game, state);
        let turn = machine.turn(&state)?;
        if turn.choosers().all(|(chooser, _)| chooser == role) {
            let moves: JointMove =
                turn.seats().map(|(actor, moves)| if actor == role { action } else { moves[0] }).collect();
            state = machine.advance(&state, &moves)?;
        }
        let game = machine.game().clone();
        self.pondering = Some(Pondering::begin(std::mem::take(&mut self.workers), game, state));
        Ok(())
    }

    fn stop_pondering(&mut self) {
        if let Some(pondering) = self.pondering.take() {
            self.workers = pondering.end();
        }
    }

    fn search_for_move(
        &mut self,
        seat: &Seat,
        state: &State,
        legal: &[Move],
        deadline: Instant,
    ) -> SearchResult<Move> {
        let Seat { game, role } = seat.clone();
        let now = Instant::now();
        let stop_at = safely_before(deadline).min(self.options.time.map_or(deadline, |time| now + time));
        self.prepare(&game, role, now, now + stop_at.saturating_duration_since(now) / 2)?;
        self.run_workers(&game, state, stop_at)?;
        let mut stats = self.merged_stats(role, legal);
        // The first of equal moves is taken, so this lets the seed break ties. The yardstick stays as it is.
        if self.method != Method::Uct {
            shuffle(&mut stats, &mut self.random);
        }
        let choice = if self.options.level.temperature > 0.0 {
            sample_softmax(&stats, self.options.level.temperature, &mut self.random)
        } else if let Some(mixed) = self.mixed_strategy(role, legal) {
            sample(&mixed, &mut self.random, |&(_, share)| share).map(|&(action, _)| action)
        } else {
            best_move(&stats)
        };
        Ok(choice.unwrap_or_else(|| legal[below(&mut self.random, legal.len())]))
    }

    /// The sum of the workers' mixed strategies, in the order of `legal`.
    fn mixed_strategy(&self, role: Role, legal: &[Move]) -> Option<Vec<(Move, f64)>> {
        let all: Vec<_> =
            self.workers.iter().filter_map(|worker| worker.search.mixed_strategy(role)).flatten().collect();
        let share =
            |&action: &Move| (action, all.iter().filter(|each| each.0 == action).map(|each| each.1).sum());
        (!all.is_empty()).then(|| legal.iter().map(share).collect())
    }

    /// The workers' statistics for each legal move.
    fn merged_stats(&self, role: Role, legal: &[Move]) -> Vec<MoveStats> {
        let mut reported: Vec<_> =
            self.workers.iter().flat_map(|worker| worker.search.move_stats(role)).collect();
        if self.method == Method::Beam {
            // Plans cannot be blended. Only the worker with the best one still has it after this move.
            let merit = |stats: &MoveStats| Some((stats.value, stats.proof.map(Proof::preference)));
            reported = highest(&reported, merit).copied().into_iter().collect();
        }
        merge_stats(reported, legal)
    }
}

impl Player for SearchPlayer {
    fn start(&mut self, game: &Game, role: Role, seed: u64, deadline: Instant) -> Result<(), PlayerError> {
        self.random = Random::seed_from_u64(seed);
        self.seat = Some(Seat { game: game.clone(), role });
        self.profile = None;
        self.pondering = None;
        self.nodes_searched = 0;
        self.replace_workers(Vec::new());
        let now = Instant::now();
        let stop_at = safely_before(deadline);
        let ready_by = now + stop_at.saturating_duration_since(now).mul_f64(0.9);
        self.take_model(&self.options.engine.apply(game, ready_by), stop_at)?;
        self.prepare(game, role, ready_by, stop_at)?;
        self.options.engine.check(self.workers[0].machine.game())?;
        // A puzzle is best solved before the first move, which might spoil it.
        if self.method == Method::Beam {
            let stop_at = self.options.time.map_or(stop_at, |time| stop_at.min(Instant::now() + time));
            self.run_workers(game, &game.machine().initial_state(), stop_at)?;
        }
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let seat = self.seat.clone().ok_or("the match has not started")?;
        self.stop_pondering();
        let action = match legal {
            [only] => *only,
            _ => self.search_for_move(&seat, state, legal, deadline)?,
        };
        self.ponder(seat, state, action)?;
        Ok(action)
    }

    fn nodes_searched(&self) -> usize {
        self.nodes_searched
    }

    fn set_clocks(&mut self, _start: Duration, play: Duration) {
        self.play_clock = Some(play);
    }

    fn set_control(&mut self, control: Option<Arc<dyn SearchControl>>) {
        self.control = control;
    }

    fn finish(&mut self, _: bool) {
        self.pondering = None;
        self.nodes_searched = 0;
        self.workers.clear();
    }
}
