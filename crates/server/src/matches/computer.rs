//! The computer's moves.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anygame_engine::{Game, Move, Observation, Role, State};
use anygame_players::{BuiltIn, Player, PlayerError, PlayerSpec};
use anygame_referee::driver::game_for_player;
use anygame_referee::{Time, Viewer};
use anygame_store::Occupant;

use crate::games::GameVersion;
use crate::matches::idle::{IdleWork, SeatKey};
use crate::matches::live_match::LiveMatch;
use crate::matches::seating::{DEFAULT_LEVEL, DEFAULT_SECONDS, has_person};
use crate::scheduler::{Lease, Priority};

/// For the circuit, and again for choosing a method, which only a game's first move has to wait for.
const START_CLOCK: Duration = Duration::from_secs(2);
/// With a clock, a move takes at most this share of the time left, but no less than the least.
const CLOCK_SHARE: f64 = 0.05;
const LEAST_TIME: Duration = Duration::from_millis(20);
const NO_CLOCK: Duration = Duration::from_secs(3600);

/// A move that the computer, or a submitted player, owes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DueMove {
    pub role: Role,
    /// Tells the position from any before or after it.
    step_began: Time,
}

impl DueMove {
    pub fn of(live: &LiveMatch) -> Option<Self> {
        let is_computer = |role: &Role| {
            live.seat(*role).is_some_and(|seat| {
                matches!(seat.occupant, Occupant::Computer { .. } | Occupant::Program { .. })
            })
        };
        let role = live.awaited().into_iter().find(is_computer)?;
        Some(Self { role, step_began: live.step_began })
    }
}

/// A search under way, which stops when this is dropped.
pub struct Search {
    pub due: DueMove,
    pub lease: Arc<Lease>,
}

impl Drop for Search {
    fn drop(&mut self) {
        self.lease.cancel();
    }
}

/// All that the computer is told, which comes from its seat's view.
pub struct Task {
    pub version: Arc<GameVersion>,
    pub priority: Priority,
    role: Role,
    level: String,
    seconds: f64,
    clock: Duration,
    /// On the interpreter, as this match plays it.
    game: Game,
    /// `None` if the game hides it. The observations are then all that there is.
    state: Option<State>,
    observations: Vec<Observation>,
    legal: Vec<Move>,
    seed: u64,
}

impl Task {
    pub fn new(live: &LiveMatch, role: Role, now: Time) -> Option<Self> {
        let Occupant::Computer { level, seconds } = &live.seat(role)?.occupant else { return None };
        let view = live.view(Viewer::Seat(role));
        let seed = live.row.seed ^ ((view.step() * 64 + role.index()) as u64) << 32;
        Some(Self {
            version: Arc::clone(&live.version),
            priority: if has_person(&live.row.seats) { Priority::Interactive } else { Priority::Background },
            role,
            level: level.as_deref().unwrap_or(DEFAULT_LEVEL).to_owned(),
            seconds: seconds.unwrap_or(DEFAULT_SECONDS),
            clock: view
                .time_left(role, now)
                .map_or(NO_CLOCK, |left| left.mul_f64(CLOCK_SHARE).max(LEAST_TIME)),
            game: game_for_player(view.game(), seed),
            state: view.open().map(|view| view.state().clone()),
            observations: view.observations_from(0),
            legal: view.legal_moves(role),
            seed,
        })
    }

    pub fn think(
        &self,
        game: &Game,
        lease: &Arc<Lease>,
        match_id: i64,
        idle: &IdleWork,
    ) -> Result<Move, PlayerError> {
        // No core is held while the circuit is awaited.
        let is_settled = game.await_circuit(Instant::now() + START_CLOCK).is_some();
        let game = if is_settled { game.clone() } else { game.without_circuit() }.set_like(&self.game);
        let memory = lease.begin().ok_or("the search was cancelled")?;
        let spec = format!("best:threads=1,memory={memory},level={},time={}", self.level, self.seconds);
        let spec = spec.parse::<PlayerSpec>()?.with_models(&self.version.models).without_learning();
        // A damaged model must not stop the match. The game's page says what is wrong with it.
        let has_model = spec.model(game.rules()).is_ok_and(|model| model.is_some());
        let spec = if has_model { spec } else { spec.without_stored_model() };

        // Only a few players ponder, so that a match that waits for a person need hold no tree.
        let seat =
            SeatKey { match_id, role: self.role, lessons: self.version.lessons.load(Ordering::Relaxed) };
        let mut player = idle.take_player(seat).map_or_else(|| self.new_player(&spec, &game, lease), Ok)?;
        player.set_control(Some(Arc::clone(lease) as _));
        lease.set_deadline(Instant::now() + self.clock.min(Duration::from_secs_f64(self.seconds)));
        self.observations.iter().for_each(|observation| player.perceive(observation));
        let Some(state) = &self.state else {
            return player.choose_unseen(&self.legal, Instant::now() + self.clock);
        };
        let action = player.choose(state, &self.legal, Instant::now() + self.clock)?;

        lease.end();
        let compiled = game.fastest_by(Instant::now());
        if self.priority == Priority::Interactive
            && !spec.has_fixed_work()
            && compiled.circuit_summary().is_some()
        {
            idle.ponder(seat, player, state.clone(), action);
            if !has_model {
                idle.learn(&self.version, &compiled);
            }
        }
        Ok(action)
    }

    fn new_player(&self, spec: &PlayerSpec, game: &Game, lease: &Arc<Lease>) -> Result<BuiltIn, PlayerError> {
        let mut player =
            spec.build_sharing(Arc::clone(&self.version.profiles)).ok_or("it does not search")?;
        player.set_control(Some(Arc::clone(lease) as _));
        // Alone, a player would spend its start clock on the opening position.
        let ready_by = Instant::now()
            + if game.roles().len() == 1 && !game.is_hidden() { Duration::ZERO } else { START_CLOCK };
        lease.set_deadline(ready_by);
        player.start(game, self.role, self.seed, ready_by)?;
        Ok(player)
    }
}
