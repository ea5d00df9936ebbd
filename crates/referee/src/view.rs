//! A match as one viewer may see it. Nothing reaches a player, a page or a spectator in any other way.

use std::time::Duration;

use anygame_engine::{Game, Move, Role, State, Turn};
use anygame_rules::Diagnostic;

use crate::clock::{Clocks, Time};
use crate::error::MatchError;
use crate::history::{History, scored_turn};
use crate::log::{End, Ending, Entry, FaultRecord, GameFault, MoveRecord, MoveSource};
use crate::notation::{NamedMove, read_move, sorted_moves};
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// Sees all that a spectator does, and its own seed and pending move.
    Seat(Role),
    /// Sees a move only once all of its step's moves are in.
    Spectator,
    /// Sees everything, so as to store it.
    Referee,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) viewer: Viewer,
    pub(crate) settings: &'a Settings,
    pub(crate) log: &'a [Entry],
    pub(crate) history: &'a History,
    pub(crate) clocks: &'a Clocks,
    pub(crate) seeds: &'a [u64],
    pub(crate) is_preparing: bool,
    pub(crate) waiting: &'a [Role],
}

impl<'a> View<'a> {
    pub fn game(self) -> &'a Game {
        &self.history.game
    }

    /// The whole log for the referee, and nothing for anyone else.
    pub fn log(self) -> &'a [Entry] {
        if self.viewer == Viewer::Referee { self.log } else { &[] }
    }

    /// The seed of the viewer's own player.
    pub fn seed(self) -> Option<u64> {
        let Viewer::Seat(role) = self.viewer else { return None };
        self.seeds.get(role.index()).copied()
    }

    /// How many steps have been played.
    pub fn step(self) -> usize {
        self.history.step()
    }

    pub fn state(self) -> &'a State {
        self.history.state()
    }

    /// The state after so many steps.
    pub fn state_at(self, step: usize) -> Option<&'a State> {
        self.history.states.get(step)
    }

    /// Who acts now, with which moves in the engine's order, and the goals as they stand.
    pub fn turn(self) -> &'a Turn {
        &self.history.turn
    }

    /// The same for any state of the match.
    pub fn scored_turn(self, state: &State) -> Result<Turn, Diagnostic> {
        scored_turn(&mut self.history.machine.lock(), state)
    }

    /// The steps from `first` on, each with the move of every role that acted.
    pub fn steps_from(self, first: usize) -> impl Iterator<Item = &'a [MoveRecord]> {
        let played = self.history.played();
        played[played.partition_point(|record| record.step < first)..].chunk_by(|a, b| a.step == b.step)
    }

    /// Every move that the viewer knows of, those of the step under way last.
    pub fn moves(self) -> impl DoubleEndedIterator<Item = &'a MoveRecord> {
        let is_known =
            move |record: &&MoveRecord| [Viewer::Referee, Viewer::Seat(record.role)].contains(&self.viewer);
        self.history.played().iter().chain(self.history.pending().iter().filter(is_known))
    }

    /// The roles that have yet to move in this step.
    pub fn waiting(self) -> &'a [Role] {
        self.waiting
    }

    /// A role's moves, sorted by their text. Empty if it does not act.
    pub fn legal(self, role: Role) -> Vec<NamedMove> {
        self.sorted(if self.is_over() { &[] } else { self.turn().moves_of(role) })
    }

    /// The same without their texts, as a player is offered them.
    pub fn legal_moves(self, role: Role) -> Vec<Move> {
        self.legal(role).into_iter().map(|named| named.action).collect()
    }

    pub(crate) fn sorted(self, moves: &[Move]) -> Vec<NamedMove> {
        sorted_moves(&mut self.history.machine.lock(), moves)
    }

    /// The legal move of `role` that `text` spells.
    pub fn read_move(self, role: Role, text: &str) -> Result<Move, MatchError> {
        if self.is_over() {
            return Err(MatchError::Over);
        }
        read_move(&mut self.history.machine.lock(), self.turn(), role, text)
    }

    pub fn move_text(self, action: Move) -> String {
        self.history.machine.lock().move_text(action)
    }

    /// As sorted text.
    pub fn facts(self, state: &State) -> Vec<String> {
        self.history.machine.lock().facts(state)
    }

    /// As text, in the order that the rulesheet gives them.
    pub fn initial_facts(self) -> Vec<String> {
        self.history.machine.lock().initial_facts()
    }

    pub fn faults(self) -> &'a [FaultRecord] {
        &self.history.faults
    }

    pub fn end(self) -> Option<&'a End> {
        self.history.end.as_ref()
    }

    pub fn is_over(self) -> bool {
        self.end().is_some()
    }

    pub fn game_fault(self) -> Option<GameFault> {
        self.history.game_fault()
    }

    /// By role: the result, or without one the goals as they stand.
    pub fn goals(self) -> &'a [f64] {
        self.end().map(|end| &end.goals[..]).filter(|goals| !goals.is_empty()).unwrap_or(&self.turn().goals)
    }

    pub fn is_clock_running(self, role: Role) -> bool {
        self.clocks.is_running(role)
    }

    pub fn time_used(self, role: Role, now: Time) -> Duration {
        self.clocks.used(role, now)
    }

    /// `None` unless the roles have banks of time.
    pub fn time_left(self, role: Role, now: Time) -> Option<Duration> {
        // Format 1 of the store did not keep the time of the move that was never made.
        let has_run_out =
            self.end().is_some_and(|end| end.ending == Ending::Timeout && end.conceded_by == Some(role));
        self.clocks.left(role, now).map(|left| if has_run_out { Duration::ZERO } else { left })
    }

    /// How long a refereed player has for the answer that it owes.
    pub fn time_limit(self, role: Role) -> Duration {
        self.clocks.limit(self.settings.seats[role.index()], self.is_preparing)
    }

    /// The step to which a take-back by this role would return: that of its last move which did not play itself.
    pub fn take_back_step(self, role: Role) -> Result<usize, MatchError> {
        if !self.settings.allows_take_back {
            return Err(MatchError::TakeBackForbidden);
        } else if let Some(end) = self.end().filter(|end| end.ending.is_final()) {
            return Err(MatchError::ResultStands(end.reason.clone().unwrap_or_default()));
        }
        // That a role has moved is no secret, even while the move is.
        let mut own = self.history.moves.iter().rev().filter(|record| record.role == role);
        let last = own.find(|record| matches!(record.source, MoveSource::Chosen | MoveSource::Relayed));
        last.map(|record| record.step).ok_or(MatchError::NothingToTakeBack)
    }
}
