//! Players: the user's own, and the built-in ones.

use std::fmt;
use std::time::Instant;

use anygame_players::{PlayerSpec, SpecError};

use crate::game::Game;
use crate::handles::{GameId, Move, Role, State};
use crate::observation::Observation;

/// Why a player gave no answer.
pub type PlayerError = Box<dyn std::error::Error + Send + Sync>;

/// Something that plays one role of one match at a time.
///
/// If `choose` fails, panics, is late or gives an illegal move, the referee records an error and
/// plays a random legal move in its place.
pub trait Player: Send {
    /// Begins a match, and may prepare until `deadline`. All that the player does at random should
    /// follow from `seed`.
    fn start(&mut self, game: &Game, role: Role, seed: u64, deadline: Instant) -> Result<(), PlayerError>;

    /// Picks one of `legal`, the role's moves in `state`, before `deadline`.
    fn choose(&mut self, state: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError>;

    /// Hears the moves of each step as they were played, one for each role that acted.
    fn observe(&mut self, _moves: &[(Role, Move)]) {}

    /// Whether it can play a game with hidden information. If not, [`Match::run`](crate::Match::run)
    /// refuses it such a game. There `perceive` and `choose_unseen` take the place of `observe` and `choose`.
    fn plays_hidden(&self) -> bool {
        false
    }

    /// Learns what its role does before the first step, and then after each.
    fn perceive(&mut self, _observation: &Observation) {}

    /// Picks one of `legal`, the role's moves in a state that it does not see, before `deadline`.
    fn choose_unseen(&mut self, _legal: &[Move], _deadline: Instant) -> Result<Move, PlayerError> {
        Err("it cannot play without seeing the state".into())
    }

    /// Whether the clocks apply. They do not to a person.
    fn is_timed(&self) -> bool {
        true
    }
}

/// One of anygame's own players.
///
/// ```
/// use std::time::Duration;
/// use anygame::{BuiltInPlayer, Match};
///
/// # let game = anygame::Game::new(&anygame::Rules::parse(include_str!("../games/tictactoe/rules.hrf"))?)?;
/// let mut strong = BuiltInPlayer::new("best:playouts=20000")?;
/// let mut weak = BuiltInPlayer::new("random")?;
/// let mut record = Match::new(&game)?;
/// let clock = Duration::from_secs(60);
/// record.run(&mut [&mut strong, &mut weak], clock, clock, 1)?;
/// assert!(record.goals()[0] >= 50.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BuiltInPlayer {
    inner: Box<dyn anygame_players::Player>,
    /// That of its match.
    game: Option<GameId>,
}

/// A text that names no built-in player, or gives it a wrong option.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnknownPlayer(SpecError);

impl BuiltInPlayer {
    /// Takes a player as the command line does: `best`, `mcts`, `alphabeta`, `uct` or `random`, with
    /// options as in `best:time=0.1,threads=1`.
    pub fn new(spec: &str) -> Result<Self, UnknownPlayer> {
        Ok(Self { inner: spec.parse::<PlayerSpec>().map_err(UnknownPlayer)?.build(), game: None })
    }

    fn game_to_choose_in(&self, legal: &[Move]) -> Result<GameId, PlayerError> {
        let game = self.game.ok_or("the match has not started")?;
        if legal.is_empty() { Err("there is no move to choose from".into()) } else { Ok(game) }
    }
}

impl fmt::Debug for BuiltInPlayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BuiltInPlayer").finish_non_exhaustive()
    }
}

impl Player for BuiltInPlayer {
    fn start(&mut self, game: &Game, role: Role, seed: u64, deadline: Instant) -> Result<(), PlayerError> {
        let role = game.own_role(role)?;
        self.game = Some(game.id);
        self.inner.start(&game.inner, role, seed, deadline)
    }

    fn choose(&mut self, state: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let game = self.game_to_choose_in(legal)?;
        Ok(game.wrap_move(self.inner.choose(
            game.own_state_with_path(state)?,
            &game.own_moves(legal)?,
            deadline,
        )?))
    }

    fn observe(&mut self, moves: &[(Role, Move)]) {
        let own = |&(role, action): &(Role, Move)| Some((role.0, self.game?.own_move(action).ok()?));
        if let Some(moves) = moves.iter().map(own).collect::<Option<Vec<_>>>() {
            self.inner.observe(&moves);
        }
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn perceive(&mut self, observation: &Observation) {
        if self.game == Some(observation.game) {
            self.inner.perceive(&observation.inner);
        }
    }

    fn choose_unseen(&mut self, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let game = self.game_to_choose_in(legal)?;
        Ok(game.wrap_move(self.inner.choose_unseen(&game.own_moves(legal)?, deadline)?))
    }
}
