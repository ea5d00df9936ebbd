//! A match as one viewer may see it. Nothing reaches a player, a page or a spectator in any other way.
//!
//! A [`View`] has no way to the state, nor to what the rules hide from its viewer. Those take an [`OpenView`], which a
//! viewer gets only if the game hides nothing or the match is over.

use std::ops::Deref;
use std::time::Duration;

use anygame_engine::random::Random;
use anygame_engine::{Game, JointMove, Move, Observation, Percept, Role, State, Turn};
use anygame_rules::{Diagnostic, Dialect};

use crate::clock::{Clocks, Time};
use crate::error::MatchError;
use crate::history::{History, scored_turn};
use crate::log::{End, Ending, Entry, FaultRecord, GameFault, MoveRecord, MoveSource};
use crate::notation::{NamedMove, read_move, sorted_moves};
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Viewer {
    /// Sees all that a spectator does, its own seed and pending move, and its percepts.
    Seat(Role),
    /// Sees a move only once all of its step's moves are in, and with hidden information only what all roles do.
    Spectator,
}

impl Viewer {
    pub fn role(self) -> Option<Role> {
        if let Self::Seat(role) = self { Some(role) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    /// `None` for the referee, who sees everything, so as to store it.
    pub(crate) viewer: Option<Viewer>,
    pub(crate) settings: &'a Settings,
    pub(crate) log: &'a [Entry],
    pub(crate) history: &'a History,
    pub(crate) clocks: &'a Clocks,
    pub(crate) seeds: &'a [u64],
    pub(crate) is_preparing: bool,
    pub(crate) waiting: &'a [Role],
}

/// The view of somebody from whom the rules hide nothing.
#[derive(Clone, Copy)]
pub struct OpenView<'a>(pub(crate) View<'a>);

impl<'a> Deref for OpenView<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.0
    }
}

impl<'a> View<'a> {
    pub fn game(self) -> &'a Game {
        &self.history.game
    }

    /// `None` while the rules hide something from the viewer.
    pub fn open(self) -> Option<OpenView<'a>> {
        (self.viewer.is_none() || !self.game().is_hidden() || self.is_over()).then_some(OpenView(self))
    }

    /// The viewer's own.
    pub fn role(self) -> Option<Role> {
        self.viewer?.role()
    }

    /// Whether the viewer may know that role's legal moves and errors.
    fn knows(self, role: Role) -> bool {
        self.role() == Some(role) || self.open().is_some()
    }

    /// Whether it may know when that role is thinking. In Epilog all know who has control.
    pub fn sees_clock_of(self, role: Role) -> bool {
        self.knows(role) || self.game().rules().dialect() == Dialect::Epilog
    }

    /// The seed of the viewer's own player.
    pub fn seed(self) -> Option<u64> {
        self.seeds.get(self.role()?.index()).copied()
    }

    /// How many steps have been played.
    pub fn step(self) -> usize {
        self.history.step()
    }

    /// What the viewer learnt at the opening and from each step, from `first` on. Empty if the game hides nothing.
    pub fn observations_from(self, first: usize) -> Vec<Observation> {
        self.history.observations_from(self.role(), first)
    }

    /// The roles that have yet to move in this step, as far as the viewer may know.
    pub fn waiting(self) -> Vec<Role> {
        self.waiting.iter().copied().filter(|&role| self.sees_clock_of(role)).collect()
    }

    /// A role's moves, sorted by their text. Empty if it does not act, or if the viewer may not know them.
    pub fn legal(self, role: Role) -> Vec<NamedMove> {
        self.sorted(if self.is_over() || !self.knows(role) { &[] } else { self.history.turn.moves_of(role) })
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
        } else if !self.knows(role) {
            return Err(MatchError::Refused("this is another seat's move".to_owned()));
        }
        read_move(&mut self.history.machine.lock(), &self.history.turn, role, text)
    }

    pub fn move_text(self, action: Move) -> String {
        self.history.machine.lock().move_text(action)
    }

    pub fn percept_texts(self, percepts: &[Percept]) -> Vec<String> {
        let mut machine = self.history.machine.lock();
        percepts.iter().map(|&percept| machine.percept_text(percept)).collect()
    }

    /// The players' errors that the viewer may know of.
    pub fn faults(self) -> impl Iterator<Item = &'a FaultRecord> {
        self.history.faults.iter().filter(move |record| self.knows(record.role))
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

    pub fn is_clock_running(self, role: Role) -> bool {
        self.sees_clock_of(role) && self.clocks.is_running(role)
    }

    /// The time that the role has left, or without a bank has used, if the viewer may know it.
    pub fn time(self, role: Role, now: Time) -> Option<Duration> {
        self.sees_clock_of(role).then(|| self.time_left(role, now).unwrap_or(self.clocks.used(role, now)))
    }

    /// `None` unless the roles have banks of time.
    pub fn time_left(self, role: Role, now: Time) -> Option<Duration> {
        // Format 1 of the store did not keep the time of the move that was never made.
        let has_run_out =
            self.end().is_some_and(|end| end.ending == Ending::Timeout && end.conceded_by == Some(role));
        let left = self.clocks.left(role, now).filter(|_| self.sees_clock_of(role));
        left.map(|left| if has_run_out { Duration::ZERO } else { left })
    }

    /// How long a refereed player has for the answer that it owes.
    pub fn time_limit(self, role: Role) -> Duration {
        self.clocks.limit(self.settings.seats[role.index()], self.is_preparing)
    }

    /// The step to which a take-back by this role would return: that of its last move which did not play itself.
    pub fn take_back_step(self, role: Role) -> Result<usize, MatchError> {
        if self.game().is_hidden() {
            return Err(MatchError::TakeBackWouldTell);
        } else if !self.settings.allows_take_back {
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

impl<'a> OpenView<'a> {
    /// The whole log for the referee, and nothing for anyone else.
    pub fn log(self) -> &'a [Entry] {
        if self.viewer.is_none() { self.0.log } else { &[] }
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

    /// The view that another viewer has had all along.
    pub fn as_seen_by(self, viewer: Viewer) -> View<'a> {
        View { viewer: Some(viewer), ..self.0 }
    }

    /// The steps from `first` on, each with the move of every role that acted.
    pub fn steps_from(self, first: usize) -> impl Iterator<Item = &'a [MoveRecord]> {
        let played = self.history.played();
        played[played.partition_point(|record| record.step < first)..].chunk_by(|a, b| a.step == b.step)
    }

    /// Every move that the viewer knows of, those of the step under way last.
    pub fn moves(self) -> impl DoubleEndedIterator<Item = &'a MoveRecord> {
        let is_known =
            move |record: &&MoveRecord| self.viewer.is_none_or(|viewer| viewer.role() == Some(record.role));
        self.history.played().iter().chain(self.history.pending().iter().filter(is_known))
    }

    /// A random move for each role that acts: by the odds for chance, and otherwise uniformly.
    pub fn random_joint(self, random: &mut Random) -> Result<JointMove, Diagnostic> {
        self.history.machine.lock().random_joint(self.state(), self.turn(), random)
    }

    /// Likewise for one role, in a way that no engine or kernel changes.
    pub fn random_move(self, role: Role, random: &mut Random) -> Result<Move, Diagnostic> {
        let legal = self.legal_moves(role);
        Ok(legal[self.history.machine.lock().draw(self.state(), role, &legal, random)?])
    }

    /// As sorted text.
    pub fn facts(self, state: &State) -> Vec<String> {
        self.history.machine.lock().facts(state)
    }

    /// As text, in the order that the rulesheet gives them.
    pub fn initial_facts(self) -> Vec<String> {
        self.history.machine.lock().initial_facts()
    }

    /// By role: the result, or without one the goals as they stand.
    pub fn goals(self) -> &'a [f64] {
        self.end().map(|end| &end.goals[..]).filter(|goals| !goals.is_empty()).unwrap_or(&self.turn().goals)
    }
}
