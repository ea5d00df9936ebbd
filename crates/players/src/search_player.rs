//! What all searching players share: the engine, the clock, the threads and the choice of method.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::random::{Random, below};
use anygame_engine::{Game, JointMove, Move, Role, State};
use rand_core::{RngCore, SeedableRng};

use crate::alphabeta::deepening::AlphaBeta;
use crate::approach::{Approach, is_puzzle, unguided_searches};
use crate::beam::widening::BeamSearch;
use crate::choice::{best_move, highest, merge_stats, sample, sample_softmax};
use crate::control::SearchControl;
use crate::limits::{Limits, safely_before};
use crate::mcts::rounds::Mcts;
use crate::memory::drop_in_background;
use crate::method_trial::favours_alphabeta;
use crate::model::file::Model;
use crate::model::store::ModelStore;
use crate::options::{Method, Options};
use crate::player::{Player, PlayerError};
use crate::profile::GameProfile;
use crate::profile_cache::ProfileCache;
use crate::proof::Proof;
use crate::search::{MoveStats, Resources, Search, SearchResult};
use crate::shuffle::shuffle;
use crate::uct::Uct;
use crate::worker::{Pondering, Worker, search_together};

/// What a player knows of games, and shares with others.
#[derive(Clone)]
pub struct Knowledge {
    pub profiles: Arc<ProfileCache>,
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
    has_model_in_use: bool,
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
            has_model_in_use: false,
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
        let guided = self.guided_searches(&game);
        self.has_model_in_use = guided.is_some();
        if let Some(searches) = guided {
            let workers = searches.into_iter().map(|search| self.worker(&game, search)).collect();
            self.replace_workers(workers);
            return Ok(());
        }
        self.method = self.method_for(&game, profile_until)?;
        let resources = self.search_resources();
        let searches: Vec<Box<dyn Search>> = match self.method {
            Method::AlphaBeta => {
                let search = AlphaBeta::new(self.profile(&game, profile_until)?, role, resources.memory);
                vec![Box::new(search.with_seed(self.random.next_u64()))]
            }
            Method::Beam => resources.searches(|memory| BeamSearch::new(role, memory)),
            Method::Uct => resources.searches(|memory| Uct::new(&game, memory)),
            Method::Best | Method::Mcts => resources.searches(|memory| Mcts::new(&game, memory)),
        };
        let workers = searches.into_iter().map(|search| self.worker(&game, search)).collect();
        self.replace_workers(workers);
        Ok(())
    }

    fn search_resources(&self) -> Resources {
        self.knowledge.profiles.warm_ups.spare(self.options.resources())
    }

    fn worker(&mut self, game: &Game, search: Box<dyn Search>) -> Worker {
        Worker { machine: game.machine(), random: Random::seed_from_u64(self.random.next_u64()), search }
    }

    /// One for each thread, if it has a model that can be used on this engine.
    fn guided_searches(&mut self, game: &Game) -> Option<Vec<Box<dyn Search>>> {
        let model = self.model.as_ref()?;
        let description = model.description();
        let approach = match (self.requested_method, description.approach) {
            (_, Approach::Unguided) if self.options.level.playouts.is_some() => return None,
            _ if self.options.level.playouts.is_some() => Approach::Tree,
            (Method::AlphaBeta, _) => description.is_duel.then_some(Approach::AlphaBeta)?,
            (Method::Mcts, Approach::AlphaBeta | Approach::Unguided) => Approach::Tree,
            (_, measured) => measured,
        };
        let searches = match approach {
            Approach::Unguided => unguided_searches(game, self.search_resources()),
            _ => approach.searches(&model.network(game).ok()?, self.search_resources()),
        };
        self.method = match approach {
            Approach::AlphaBeta => Method::AlphaBeta,
            Approach::Unguided if is_puzzle(game) => Method::Beam,
            _ => Method::Mcts,
        };
        Some(searches)
    }

    /// Takes the model that it is told to or finds, and failing that learns one by `stop_at`.
    fn take_model(&mut self, game: &Game, stop_at: Instant) -> Result<(), PlayerError> {
        let Self { options, knowledge, .. } = self;
        self.model = options.model_for(self.requested_method).load(&knowledge.models, game.rules())?;
        let takes_lessons = self.requested_method == Method::Best && options.playout_limit().is_none();
        if self.model.is_none() && takes_lessons {
            if options.learns {
                let move_time = options.time.into_iter().chain(self.play_clock).min();
                let limits = Limits::until(stop_at, self.control.as_deref());
                knowledge.profiles.warm_ups.learn(
                    game,
                    options.resources(),
                    move_time,
                    limits,
                    self.random.next_u64(),
                )?;
            }
            self.model = knowledge.profiles.warm_ups.known(game);
        }
        Ok(())
    }

    /// That for a game without a model. A trial goes by the clock, so a player with fixed work has none.
    fn method_for(&mut self, game: &Game, profile_until: Instant) -> SearchResult<Method> {
        if self.requested_method != Method::Best {
            return Ok(self.requested_method);
        }
        Ok(match game.roles().len() {
            _ if self.options.level.playouts.is_some() => Method::Mcts,
            _ if is_puzzle(game) => Method::Beam,
            2 if self.options.playouts.is_none() => {
                let profile = self.profile(game, profile_until)?;
                let limits = Limits::until(profile_until, self.control.as_deref());
                if favours_alphabeta(&profile, limits)? { Method::AlphaBeta } else { Method::Mcts }
            }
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
        let by_level = self.options.level.guided_playouts.filter(|_| self.has_model_in_use);
        let playouts = self
            .options
            .playouts
            .or(by_level)
            .or(self.options.level.playouts)
            .map_or(usize::MAX, |all| all.div_ceil(self.workers.len()));
        let limits = Limits { stop_at, playouts, control: self.control.as_deref() };
        let outcome = search_together(&mut self.workers, game, state, limits);
        self.nodes_searched = self.workers.iter().map(|worker| worker.search.node_count()).sum();
        outcome
    }

    /// Where `action` leads, or `state` itself if others choose there too. `None` if it has no use for more time.
    fn position_to_ponder(&mut self, state: &State, action: Move) -> SearchResult<Option<(Game, State)>> {
        // The interpreter cannot be stopped quickly enough.
        let worker =
            self.workers.first_mut().filter(|worker| worker.machine.game().circuit_summary().is_some());
        let is_useful = self.options.playout_limit().is_none() && self.method != Method::Beam;
        let Some((Worker { machine, .. }, Seat { game, role })) =
            worker.zip(self.seat.as_ref()).filter(|_| is_useful)
        else {
            return Ok(None);
        };
        machine.set_deadline(None);
        let mut state = machine.adopt(game, state);
        let turn = machine.turn(&state)?;
        if turn.choosers().all(|(chooser, _)| chooser == *role) {
            let moves: JointMove =
                turn.seats().map(|(actor, moves)| if actor == *role { action } else { moves[0] }).collect();
            state = machine.advance(&state, &moves)?;
        }
        Ok(Some((machine.game().clone(), state)))
    }

    /// Ponders on the caller's thread, after it has chosen `action` in `state`.
    pub fn ponder(&mut self, state: &State, action: Move, limits: Limits<'_>) -> SearchResult {
        let Some((game, state)) = self.position_to_ponder(state, action)? else { return Ok(()) };
        search_together(&mut self.workers, &game, &state, limits)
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
        if self.options.ponders == Some(true)
            && let Some((game, state)) = self.position_to_ponder(state, action)?
        {
            self.pondering = Some(Pondering::begin(std::mem::take(&mut self.workers), game, state));
        }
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
