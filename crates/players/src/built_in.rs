//! A searching player for any game: it hands each match to the player that suits what the game shows.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_engine::{Game, Move, Observation, Role, State};

use crate::control::SearchControl;
use crate::hidden::player::HiddenPlayer;
use crate::hidden::strategy::Strategy;
use crate::limits::Limits;
use crate::options::{Method, Options};
use crate::player::{Player, PlayerError};
use crate::search_player::{Knowledge, SearchPlayer};

pub struct BuiltIn {
    open: SearchPlayer,
    hidden: HiddenPlayer,
    is_hidden: bool,
}

impl BuiltIn {
    pub(crate) fn new(
        method: Method,
        options: Options,
        knowledge: Knowledge,
        strategy: Option<Arc<Strategy>>,
    ) -> Self {
        Self {
            hidden: HiddenPlayer::new(method, options.clone(), Arc::clone(&knowledge.profiles), strategy),
            open: SearchPlayer::new(method, options, knowledge),
            is_hidden: false,
        }
    }

    /// Thinks on the opponent's time, after it has chosen `action` in `state`. A fault of the rules is left for the
    /// search for a move to meet.
    pub fn ponder(&mut self, state: &State, action: Move, limits: Limits<'_>) {
        let _ = self.open.ponder(state, action, limits);
    }
}

impl Player for BuiltIn {
    fn start(&mut self, game: &Game, role: Role, seed: u64, deadline: Instant) -> Result<(), PlayerError> {
        self.is_hidden = game.is_hidden();
        self.hidden.check_strategy(game)?;
        if self.is_hidden {
            self.hidden.start(game, role, seed, deadline)
        } else {
            self.open.start(game, role, seed, deadline)
        }
    }

    fn choose(&mut self, state: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        self.open.choose(state, legal, deadline)
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn perceive(&mut self, observation: &Observation) {
        self.hidden.perceive(observation);
    }

    fn choose_unseen(&mut self, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        self.hidden.choose(legal, deadline)
    }

    fn nodes_searched(&self) -> usize {
        if self.is_hidden { self.hidden.node_count() } else { self.open.nodes_searched() }
    }

    fn set_clocks(&mut self, start: Duration, play: Duration) {
        self.open.set_clocks(start, play);
    }

    fn set_control(&mut self, control: Option<Arc<dyn SearchControl>>) {
        self.hidden.control.clone_from(&control);
        self.open.set_control(control);
    }

    fn finish(&mut self, is_complete: bool) {
        self.hidden.finish();
        self.open.finish(is_complete);
    }
}
