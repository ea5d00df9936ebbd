//! A refereed match.

use std::fmt;
use std::time::{Duration, Instant};

use anygame_engine as engine;
use anygame_referee::driver::{self, Conditions, DiceSource};
use anygame_referee::{self as referee, FaultRecord, Penalty, Settings};

use crate::diagnostic::Diagnostic;
use crate::game::Game;
use crate::handles::{Move, Role, State};
use crate::observation::Observation;
use crate::player::{Player, PlayerError};

/// Why a match did not go on. It stands after its last good step.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MatchError {
    /// The moves or players given do not fit, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The rules went wrong while they ran.
    #[error(transparent)]
    Rules(#[from] Diagnostic),
}

impl MatchError {
    fn wrap(inner: referee::MatchError) -> Self {
        match inner {
            referee::MatchError::Rules(diagnostic) => Self::Rules(Diagnostic::wrap(diagnostic)),
            refusal => Self::Refused(refusal.to_string()),
        }
    }
}

/// How a player went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// It answered after its deadline.
    Late,
    /// Its move was not legal, or was of another game.
    Illegal,
    /// It gave an error, or panicked.
    Crashed,
}

/// A player's error in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerFault {
    /// Whose it was.
    pub role: Role,
    /// The step in which a random move was played for it. `None` at the start, where an error costs nothing.
    pub step: Option<usize>,
    /// How it went wrong.
    pub kind: FaultKind,
    /// The cause, in words.
    pub detail: String,
    /// How long it took.
    pub time: Duration,
}

impl PlayerFault {
    fn wrap(record: &FaultRecord) -> Self {
        let kind = match record.fault.kind {
            referee::FaultKind::Late => FaultKind::Late,
            referee::FaultKind::Illegal | referee::FaultKind::Unparsable | referee::FaultKind::NoMove => {
                FaultKind::Illegal
            }
            referee::FaultKind::Crashed | referee::FaultKind::Unreachable => FaultKind::Crashed,
        };
        Self {
            role: Role(record.role),
            step: record.step,
            kind,
            detail: record.fault.detail.clone(),
            time: record.time,
        }
    }
}

/// One play of a game from its start. Feed it moves with [`Match::play`], or have players play it
/// to the end with [`Match::run`].
pub struct Match {
    game: Game,
    inner: referee::Match,
    // The inner match in the library's own types, which the methods lend.
    state: State,
    steps: Vec<Vec<(Role, Move)>>,
    faults: Vec<PlayerFault>,
}

// As for `Game`.
impl std::panic::UnwindSafe for Match {}
impl std::panic::RefUnwindSafe for Match {}

impl fmt::Debug for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Match")
            .field("steps", &self.steps.len())
            .field("goals", &self.goals())
            .finish_non_exhaustive()
    }
}

impl Match {
    /// A match at the game's initial state.
    pub fn new(game: &Game) -> Result<Self, Diagnostic> {
        let inner = referee::Match::new(&game.inner).map_err(Diagnostic::wrap)?;
        Ok(Self {
            game: game.clone(),
            inner,
            state: game.initial_state(),
            steps: Vec::new(),
            faults: Vec::new(),
        })
    }

    /// The present position.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The steps so far, each with the move of every role that acted.
    pub fn steps(&self) -> &[Vec<(Role, Move)>] {
        &self.steps
    }

    /// A match also ends, with the goals as they stand, if nobody can move or after 10,000 steps.
    pub fn is_over(&self) -> bool {
        self.inner.referee_view().is_over()
    }

    /// Each role's goal as it stands.
    pub fn goals(&self) -> &[f64] {
        self.inner.referee_view().goals()
    }

    /// The errors that players have made in [`Match::run`], in their order.
    pub fn faults(&self) -> &[PlayerFault] {
        &self.faults
    }

    /// Plays one step: a move for each role that acts, in the order of the roles.
    pub fn play(&mut self, moves: &[Move]) -> Result<(), MatchError> {
        let moves = self.game.id.own_moves(moves).map_err(|error| MatchError::Refused(error.message))?;
        self.inner.play_step(&moves).map_err(MatchError::wrap)?;
        self.catch_up();
        Ok(())
    }

    /// Has `players`, one for each role, play from here to the end. The role named `random` is
    /// chance: the referee plays it, and it takes no player. An Epilog game without odds or hidden
    /// information may still be given one for it, who then chooses its moves.
    ///
    /// They are asked one after another, each on its own clock, so that none takes processor time
    /// from another. The seed fixes each player's seed, chance, and the moves that replace errors.
    pub fn run(
        &mut self,
        players: &mut [&mut dyn Player],
        start_clock: Duration,
        play_clock: Duration,
        seed: u64,
    ) -> Result<(), MatchError> {
        let mut adapters: Vec<_> = players
            .iter_mut()
            .map(|player| Adapter {
                game: &self.game,
                machine: self.game.inner.machine(),
                player: &mut **player,
            })
            .collect();
        let mut players: Vec<_> =
            adapters.iter_mut().map(|adapter| adapter as &mut dyn anygame_players::Player).collect();
        let conditions =
            Conditions { start_clock, play_clock, seed, penalty: Penalty::Random, dice: DiceSource::Seed };
        if self.steps.is_empty() {
            self.inner = conditions.new_match(&self.game.inner).map_err(MatchError::wrap)?;
        }
        let played = driver::run(&mut self.inner, &mut players, conditions, |_| true);
        self.inner.seat(Settings::relayed(&self.game.inner), Duration::ZERO);
        if let Err(referee::MatchError::Rules(_)) = played {
            // That ended the inner match, while this one stays open after its last good step.
            let step = self.inner.referee_view().step();
            self.inner.rewind(step, Duration::ZERO).map_err(Diagnostic::wrap)?;
        }
        self.catch_up();
        played.map_err(MatchError::wrap)
    }

    /// Copies what the inner match has done.
    fn catch_up(&mut self) {
        let view = self.inner.referee_view();
        let id = self.game.id;
        self.state = id.wrap_state(view.game(), view.state());
        let new_steps = view.steps_from(self.steps.len());
        self.steps.extend(new_steps.map(|step| {
            step.iter().map(|record| (Role(record.role), id.wrap_move(record.action))).collect()
        }));
        self.faults = view.faults().map(PlayerFault::wrap).collect();
    }
}

/// A user's player, as the referee knows players.
struct Adapter<'a> {
    game: &'a Game,
    machine: engine::Machine,
    player: &'a mut dyn Player,
}

impl Adapter<'_> {
    fn own_move(&self, action: Move) -> Result<engine::Move, PlayerError> {
        let own = self.game.id.own_move(action);
        Ok(own.map_err(|error| referee::PlayerFault::new(referee::FaultKind::Illegal, error.message))?)
    }
}

impl anygame_players::Player for Adapter<'_> {
    fn start(
        &mut self,
        _: &engine::Game,
        role: engine::Role,
        seed: u64,
        deadline: Instant,
    ) -> Result<(), PlayerError> {
        self.player.start(self.game, Role(role), seed, deadline)
    }

    fn choose(
        &mut self,
        state: &engine::State,
        legal: &[engine::Move],
        deadline: Instant,
    ) -> Result<engine::Move, PlayerError> {
        let id = self.game.id;
        let action =
            self.player.choose(&id.wrap_state(&self.game.inner, state), &id.wrap_moves(legal), deadline)?;
        self.own_move(action)
    }

    fn plays_hidden(&self) -> bool {
        self.player.plays_hidden()
    }

    fn perceive(&mut self, observation: &engine::Observation) {
        self.player.perceive(&Observation::wrap(self.game.id, &mut self.machine, observation.clone()));
    }

    fn choose_unseen(
        &mut self,
        legal: &[engine::Move],
        deadline: Instant,
    ) -> Result<engine::Move, PlayerError> {
        let action = self.player.choose_unseen(&self.game.id.wrap_moves(legal), deadline)?;
        self.own_move(action)
    }

    fn observe(&mut self, moves: &[(engine::Role, engine::Move)]) {
        let moves: Vec<_> =
            moves.iter().map(|&(role, action)| (Role(role), self.game.id.wrap_move(action))).collect();
        self.player.observe(&moves);
    }

    fn is_timed(&self) -> bool {
        self.player.is_timed()
    }
}
