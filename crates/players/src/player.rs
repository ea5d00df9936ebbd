//! What the referee asks of a player.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::{Game, Move, Observation, Role, State};

use crate::control::SearchControl;

/// Why a player gave no answer.
pub type PlayerError = Box<dyn std::error::Error + Send + Sync>;

/// What a player printed while it dealt with one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Printout {
    /// `None` at the start.
    pub step: Option<usize>,
    pub text: String,
}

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

    /// Whether it can play a game with hidden information. There the next two replace `observe` and `choose`.
    fn plays_hidden(&self) -> bool {
        false
    }

    /// Learns what the role does before the first step, and then after each.
    fn perceive(&mut self, _observation: &Observation) {}

    /// Picks a move without seeing the state.
    fn choose_unseen(&mut self, _legal: &[Move], _deadline: Instant) -> Result<Move, PlayerError> {
        Err("it cannot play without seeing the state".into())
    }

    /// Whether the clocks apply. They do not to a person.
    fn is_timed(&self) -> bool {
        true
    }

    /// How many positions its last search made.
    fn nodes_searched(&self) -> usize {
        0
    }

    /// Whether it runs in another process. Such players are asked at the same time as each other.
    fn is_remote(&self) -> bool {
        false
    }

    /// The shortest clock that its protocol can tell it of. It gets that if the match's is shorter.
    fn shortest_clock(&self, _game: &Game) -> Duration {
        Duration::ZERO
    }

    /// Comes before `start`.
    fn set_clocks(&mut self, _start: Duration, _play: Duration) {}

    /// Gives it a way to be paused or stopped while it searches, which it keeps until this is called again.
    fn set_control(&mut self, _control: Option<Arc<dyn SearchControl>>) {}

    /// Comes to a remote player in place of `choose`, in a step in which it does not act.
    fn stand_by(&mut self, _deadline: Instant) {}

    /// Ends the match, which may have been broken off.
    fn finish(&mut self, _is_complete: bool) {}

    /// What it has printed in its latest match since this was last called, if it runs in a process of our own.
    fn take_output(&mut self) -> Vec<Printout> {
        Vec::new()
    }
}
