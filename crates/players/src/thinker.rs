//! What all searching players share: the engine, the clock, the threads and the final choice.

use std::time::Instant;

use anygame_engine::random::{Random, below, fraction};
use anygame_engine::{Game, Machine, Move, Role, State};
use anygame_rules::Diagnostic;
use rand_core::{RngCore, SeedableRng};

use crate::allowance::{Allowance, safely_before};
use crate::spec::{EngineChoice, Options};
use crate::{Player, PlayerError};

/// Playouts in a search end here, so that a game without an end does not eat the clock.
pub const PLAYOUT_LIMIT: usize = 1000;
/// A mixed strategy leaves out the moves tried less than this share as often as the favourite.
/// Their visits came from exploring.
const MIX_FLOOR: f64 = 0.25;

/// What a search makes of one move.
#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    pub action: Move,
    /// How much it was searched.
    pub visits: f64,
    /// The mover's expected goal.
    pub value: f64,
    pub is_proved: bool,
}

pub trait Search: Send {
    fn new(game: &Game, memory: usize) -> Self;

    /// Searches until the allowance is used, or the machine's deadline interrupts.
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        allowance: Allowance,
        random: &mut Random,
    ) -> Result<(), Diagnostic>;

    /// The role's moves in the state last searched.
    fn opinions(&self, role: Role) -> Vec<Opinion>;

    /// Whether another player chose at the same time there, and the search can mix its moves.
    fn is_simultaneous(&self) -> bool {
        false
    }
}

/// Each thread searches on its own, and their opinions are pooled.
struct Worker<S> {
    machine: Machine,
    random: Random,
    search: S,
}

pub struct Thinker<S> {
    options: Options,
    /// The game as the referee has it, and the role.
    seat: Option<(Game, Role)>,
    workers: Vec<Worker<S>>,
    random: Random,
}

impl<S: Search> Thinker<S> {
    pub fn new(options: Options) -> Self {
        Self { options, seat: None, workers: Vec::new(), random: Random::seed_from_u64(0) }
    }

    /// Moves to the circuit, if that is wanted and ready by `deadline`.
    fn use_best_engine(&mut self, game: &Game, deadline: Instant) {
        let game = if self.options.engine == EngineChoice::Interpreter {
            game.without_circuit()
        } else {
            game.fastest_by(deadline)
        };
        if self
            .workers
            .first()
            .is_some_and(|worker| worker.machine.game().engine_name() == game.engine_name())
        {
            return;
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads =
            self.options.threads.unwrap_or_else(|| if self.options.playouts.is_some() { 1 } else { cores() });
        let worker = |_| Worker {
            machine: game.machine(),
            random: Random::seed_from_u64(self.random.next_u64()),
            search: S::new(&game, self.options.memory / threads),
        };
        self.workers = (0..threads).map(worker).collect();
    }

    fn think(&mut self, game: &Game, state: &State, stop_at: Instant) -> Result<(), Diagnostic> {
        let playouts =
            self.options.playouts.map_or(usize::MAX, |playouts| playouts.div_ceil(self.workers.len()));
        let work = |Worker { machine, random, search }: &mut Worker<S>| {
            let state = if machine.game().engine_name() == game.engine_name() {
                state.clone()
            } else {
                machine.adopt(game, state)
            };
            machine.set_deadline(Some(stop_at));
            match search.search(machine, &state, Allowance { stop_at, playouts }, random) {
                Err(error) if error.code != "interrupted" => Err(error),
                _ => Ok(()),
            }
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
        for opinion in self.workers.iter().flat_map(|worker| worker.search.opinions(role)) {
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

impl<S: Search> Player for Thinker<S> {
    fn start(&mut self, game: &Game, role: Role, seed: u64, deadline: Instant) -> Result<(), PlayerError> {
        self.random = Random::seed_from_u64(seed);
        self.seat = Some((game.clone(), role));
        self.workers.clear();
        self.use_best_engine(game, safely_before(deadline));
        if self.options.engine == EngineChoice::Circuit
            && self.workers[0].machine.game().circuit_summary().is_none()
        {
            return Err("it was told to use the circuit, but the game has none".into());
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
        self.use_best_engine(&game, now);
        self.think(&game, state, stop_at)?;
        let opinions = self.pooled(role, legal);
        let choice = if self.workers[0].search.is_simultaneous() {
            mix(&opinions, &mut self.random)
        } else {
            favourite(&opinions)
        };
        Ok(choice.unwrap_or_else(|| legal[below(&mut self.random, legal.len())]))
    }
}

/// The move searched most, unless another is proved to be at least as good as it seems.
fn favourite(opinions: &[Opinion]) -> Option<Move> {
    let best = |is_proved: bool, key: fn(&Opinion) -> (f64, f64)| {
        let group = opinions.iter().filter(|opinion| opinion.is_proved == is_proved);
        group.reduce(|best, other| if key(other) > key(best) { other } else { best })
    };
    match (
        best(true, |opinion| (opinion.value, opinion.visits)),
        best(false, |opinion| (opinion.visits, opinion.value)),
    ) {
        (Some(proved), Some(open)) if open.value > proved.value => Some(open.action),
        (proved, open) => proved.or(open).map(|opinion| opinion.action),
    }
}

/// A move at random by its visits, so that an opponent who moves at the same time cannot foresee it.
fn mix(opinions: &[Opinion], random: &mut Random) -> Option<Move> {
    let most = opinions.iter().map(|opinion| opinion.visits).reduce(f64::max)?;
    let mut kept = opinions.iter().filter(|opinion| opinion.visits >= MIX_FLOOR * most);
    let mut left = fraction(random) * kept.clone().map(|opinion| opinion.visits).sum::<f64>();
    let is_drawn = |opinion: &&Opinion| {
        left -= opinion.visits;
        left <= 0.0
    };
    kept.find(is_drawn).map(|opinion| opinion.action)
}
