//! The rules of play: whose turn it is, what time and errors cost, and how a match ends.

use std::time::{Duration, Instant};

use anygame_engine::{Game, Move, Role};
use anygame_rules::Diagnostic;

use crate::clock::{Clocks, Time};
use crate::dice::Dice;
use crate::error::MatchError;
use crate::event::{Event, Next, Roles};
use crate::fault::{FaultKind, PlayerFault};
use crate::history::{History, scored_turn};
use crate::log::{End, Ending, Entry, FaultRecord, MoveRecord, MoveSource};
use crate::notation::{illegal_move, sorted_moves};
use crate::settings::{Penalty, SeatKind, Settings};
use crate::transcript::Transcript;
use crate::view::{OpenView, View, Viewer};

/// A chosen move takes at least this, which is how a stored one is told from those that nobody chose.
const LEAST_TIME: Duration = Duration::from_millis(1);

/// One play of a game.
pub struct Match {
    settings: Settings,
    dice: Dice,
    log: Vec<Entry>,
    history: History,
    clocks: Clocks,
    /// By role, the seed of its player.
    seeds: Vec<u64>,
    /// The refereed roles that have yet to prepare.
    unready: Roles,
    /// The roles whose moves the step under way still needs.
    waiting: Roles,
}

impl Match {
    /// A match at its start, to be fed moves with [`Match::play_step`] or handed to [`Match::seat`].
    pub fn new(game: &Game) -> Result<Self, Diagnostic> {
        let settings = Settings::relayed(game);
        let mut this = Self {
            dice: Dice::new(settings.seed, settings.secret, game.is_hidden()),
            log: Vec::new(),
            history: History::new(game)?,
            clocks: Clocks::after(settings.time_control, game.roles().len(), [].iter()),
            seeds: Vec::new(),
            unready: Roles::new(),
            waiting: Roles::new(),
            settings,
        };
        this.begin_step(Time::ZERO);
        Ok(this)
    }

    /// A stored match as it stood. Any clock that runs has done so since `step_began`.
    pub fn restore(
        game: &Game,
        transcript: &Transcript,
        settings: Settings,
        step_began: Time,
    ) -> Result<Self, MatchError> {
        let game = &game.salted(transcript.salt);
        let mut this = Self::new(game)?;
        for stored in &transcript.moves {
            let role = Transcript::role(game, &stored.role)?;
            let action = this.referee_view().read_move(role, &stored.action)?;
            this.ensure_awaited(role)?;
            let source = match stored.millis {
                _ if game.is_chance(role) => MoveSource::Chance,
                1.. => MoveSource::Chosen,
                0 if this.history.is_forced(role) => MoveSource::Forced,
                0 => MoveSource::Relayed,
            };
            this.record_move(role, action, source, Duration::from_millis(stored.millis.into()));
            this.play_if_complete(step_began);
        }
        for fault in transcript.faults(game)? {
            this.record(Entry::Fault(fault));
        }
        if let Some(end) = transcript.end(game)? {
            this.record(Entry::End(Box::new(end)));
        }
        this.seat(settings, step_began);
        Ok(this)
    }

    /// Hands the match, as it stands, to new occupants on new terms.
    pub fn seat(&mut self, settings: Settings, now: Time) -> Next {
        let is_refereed = |seat: &SeatKind| matches!(seat, SeatKind::Refereed(_));
        self.dice = Dice::new(settings.seed, settings.secret, self.history.game.is_hidden());
        let seed = |(role, seat)| if is_refereed(seat) { self.dice.player_seed(role) } else { 0 };
        self.seeds = settings.seats.iter().enumerate().map(seed).collect();
        self.unready =
            self.history.game.roles().filter(|role| is_refereed(&settings.seats[role.index()])).collect();
        self.settings = settings;
        self.recount_clocks();
        self.begin_step(now);
        self.next()
    }

    /// The only way to look at the match.
    pub fn view(&self, viewer: Viewer) -> View<'_> {
        self.view_of(Some(viewer))
    }

    /// For storing the match, and for tools that have no players to keep secrets from.
    pub fn referee_view(&self) -> OpenView<'_> {
        OpenView(self.view_of(None))
    }

    /// Has the role `random` take a player, if [`Game::with_chance_seated`] allows that.
    pub fn seat_chance(&mut self) {
        if let Some(game) = self.history.game.with_chance_seated() {
            self.history.machine = game.machine().into();
            self.history.game = game;
        }
    }

    fn view_of(&self, viewer: Option<Viewer>) -> View<'_> {
        View {
            viewer,
            settings: &self.settings,
            log: &self.log,
            history: &self.history,
            clocks: &self.clocks,
            seeds: &self.seeds,
            is_preparing: !self.unready.is_empty(),
            waiting: &self.waiting,
        }
    }

    pub fn next(&self) -> Next {
        if !self.unready.is_empty() {
            Next::Prepare(self.unready.clone())
        } else if self.history.end.is_some() {
            Next::Over
        } else if self.waiting.is_empty() {
            Next::Tick
        } else {
            Next::Ask { roles: self.waiting.clone(), wake_at: self.first_flag().map(|flag| flag.time) }
        }
    }

    /// If a person's time has run out by `now`, that ends the match, and the event is void.
    pub fn apply(&mut self, event: Event, now: Time) -> Result<Next, MatchError> {
        if let Some(flag) = self.first_flag().filter(|flag| flag.time <= now) {
            self.concede(flag.role, Ending::Timeout, "ran out of time", flag.time);
            return Ok(self.next());
        }
        match event {
            Event::Asked(role) => {
                self.ensure_questioned(role)?;
                self.clocks.start(role, now);
            }
            Event::Ready(role) if self.unready.contains(&role) => self.answer(role, Ok(None), now)?,
            Event::Ready(_) => return Err(MatchError::Refused("this seat is not preparing".to_owned())),
            Event::Fault(role, fault) => self.answer(role, Err(fault), now)?,
            Event::Move(role, action) => self.take_move(role, action, now)?,
            Event::Resign(role) => {
                self.ensure_open()?;
                self.concede(role, Ending::Resignation, "resigned", now);
            }
            Event::TakeBack(role) => self.rewind(self.view(Viewer::Seat(role)).take_back_step(role)?, now)?,
            Event::Abort => self.break_off(Ending::Abort, "the match was aborted".to_owned(), now)?,
            Event::Fail(reason) => self.break_off(Ending::Failure, reason, now)?,
            Event::Tick => self.play_if_complete(now),
        }
        Ok(self.next())
    }

    /// Relays a whole step: a move for each role that acts, in the order of the roles.
    pub fn play_step(&mut self, moves: &[Move]) -> Result<(), MatchError> {
        self.ensure_open()?;
        let roles = self.waiting.clone();
        if moves.len() != roles.len() {
            let reason = format!("this step takes {} move(s), not {}", roles.len(), moves.len());
            return Err(MatchError::Refused(reason));
        }
        roles.iter().zip(moves).try_for_each(|(&role, &action)| self.ensure_legal(role, action))?;
        let step = self.history.step();
        for (role, &action) in roles.into_iter().zip(moves) {
            self.record_move(role, action, MoveSource::Relayed, Duration::ZERO);
        }
        self.play_if_complete(Time::ZERO);
        match self.history.end.as_ref().and_then(|end| end.diagnostic.clone()) {
            Some(diagnostic) => self.rewind(step, Time::ZERO).and(Err(diagnostic)).map_err(Into::into),
            None => Ok(()),
        }
    }

    /// Notes an error that was made, and paid for, where the moves were decided.
    pub fn relay_fault(&mut self, fault: FaultRecord) {
        self.record(Entry::Fault(fault));
    }

    /// Goes back to the start of `step`, whatever has happened since. A person's wish to do so is an [`Event`].
    pub fn rewind(&mut self, step: usize, now: Time) -> Result<(), Diagnostic> {
        let turn = scored_turn(self.history.machine.get_mut(), &self.history.states[step])?;
        self.history.rewind(step, turn);
        self.record(Entry::TakeBack { step });
        self.begin_step(now);
        Ok(())
    }

    /// Starts a new match of relayed moves, which is cheaper than making one.
    pub fn restart(&mut self) -> Result<(), Diagnostic> {
        self.history.faults.clear();
        self.rewind(0, Time::ZERO)?;
        self.log.clear();
        self.log.extend(self.history.end.clone().map(|end| Entry::End(Box::new(end))));
        Ok(())
    }

    /// Speeds up a match that nobody watches: a step leaves the goals empty unless it ends the match.
    /// [`Match::rewind`] still gives those of its position.
    pub fn skip_running_goals(&mut self) {
        self.history.has_running_goals = false;
    }

    /// Has rules that are still running at the deadline fail.
    pub fn limit_rules(&mut self, deadline: Instant) {
        self.history.machine.get_mut().set_deadline(Some(deadline));
    }
}

/// When a person's time will be up.
#[derive(Clone, Copy)]
struct Flag {
    role: Role,
    time: Time,
}

impl Match {
    /// Adds an entry to the log, and keeps up what follows from it.
    fn record(&mut self, entry: Entry) {
        match &entry {
            Entry::Move(record) => {
                self.history.moves.push(*record);
                self.clocks.charge(record);
                self.waiting.retain(|role| *role != record.role);
            }
            Entry::Fault(record) => self.history.faults.push(record.clone()),
            Entry::TakeBack { .. } => self.recount_clocks(),
            Entry::End(end) => {
                self.history.end = Some(End::clone(end));
                self.clocks.charge_interrupted(&end.interrupted);
                self.waiting.clear();
            }
        }
        self.log.push(entry);
    }

    fn record_move(&mut self, role: Role, action: Move, source: MoveSource, time: Duration) {
        self.record(Entry::Move(MoveRecord { step: self.history.step(), role, action, source, time }));
    }

    fn recount_clocks(&mut self) {
        self.clocks =
            Clocks::after(self.settings.time_control, self.settings.seats.len(), self.history.moves.iter());
        self.clocks.charge_interrupted(self.history.end.as_ref().map_or(&[], |end| &end.interrupted));
    }

    fn seat_of(&self, role: Role) -> SeatKind {
        self.settings.seats[role.index()]
    }

    fn first_flag(&self) -> Option<Flag> {
        let people = self.waiting.iter().filter(|&&role| self.seat_of(role) == SeatKind::Person);
        let flags = people.filter_map(|&role| Some(Flag { role, time: self.clocks.flag_time(role)? }));
        flags.min_by_key(|flag| flag.time)
    }

    fn ensure_open(&self) -> Result<(), MatchError> {
        if self.history.end.is_some() { Err(MatchError::Over) } else { Ok(()) }
    }

    fn ensure_legal(&self, role: Role, action: Move) -> Result<(), MatchError> {
        if self.history.turn.moves_of(role).contains(&action) {
            return Ok(());
        }
        let mut machine = self.history.machine.lock();
        let text = machine.move_text(action);
        Err(illegal_move(&mut machine, &self.history.turn, role, &text))
    }

    fn ensure_awaited(&self, role: Role) -> Result<(), MatchError> {
        self.ensure_open()?;
        if self.waiting.contains(&role) && self.unready.is_empty() {
            Ok(())
        } else if self.unready.is_empty() && !self.history.turn.moves_of(role).is_empty() {
            Err(MatchError::AlreadyMoved)
        } else {
            Err(MatchError::Refused(format!("it is not {}'s turn", self.history.game.role_name(role))))
        }
    }

    /// Fails unless the role is refereed, and owes an answer.
    fn ensure_questioned(&self, role: Role) -> Result<(), MatchError> {
        match self.seat_of(role) {
            _ if self.unready.contains(&role) => Ok(()),
            SeatKind::Refereed(_) | SeatKind::Program => self.ensure_awaited(role),
            _ => Err(MatchError::Refused("this seat is not refereed".to_owned())),
        }
    }

    fn take_move(&mut self, role: Role, action: Move, now: Time) -> Result<(), MatchError> {
        self.ensure_awaited(role)?;
        let seat = self.seat_of(role);
        if let SeatKind::Refereed(_) = seat {
            return self.answer(role, Ok(Some(action)), now);
        }
        self.ensure_legal(role, action)?;
        if seat == SeatKind::Relayed {
            self.record_move(role, action, MoveSource::Relayed, Duration::ZERO);
        } else {
            let time = self.clocks.stop(role, now).max(LEAST_TIME);
            self.record_move(role, action, MoveSource::Chosen, time);
        }
        self.play_if_complete(now);
        Ok(())
    }

    /// Judges a refereed player's answer: a move, or none when it has only prepared.
    fn answer(
        &mut self,
        role: Role,
        answer: Result<Option<Move>, PlayerFault>,
        now: Time,
    ) -> Result<(), MatchError> {
        self.ensure_questioned(role)?;
        let is_preparing = !self.unready.is_empty();
        let limit = self.clocks.limit(self.seat_of(role), is_preparing);
        let time = self.clocks.stop(role, now);
        let judged = answer.and_then(|action| match action {
            _ if time > limit => {
                Err(PlayerFault::new(FaultKind::Late, format!("it took {time:.1?} of {limit:?}")))
            }
            Some(action) if !self.history.turn.moves_of(role).contains(&action) => {
                Err(PlayerFault::illegal_move().with_reply(&self.history.machine.lock().move_text(action)))
            }
            _ => Ok(action),
        });
        match judged {
            Ok(Some(action)) => self.record_move(role, action, MoveSource::Chosen, time),
            Ok(None) => {}
            Err(fault) => {
                let step = (!is_preparing).then_some(self.history.step());
                self.record(Entry::Fault(FaultRecord { step, role, time, fault }));
            }
        }
        if is_preparing {
            self.unready.retain(|other| *other != role);
        } else {
            self.waiting.retain(|other| *other != role);
            self.play_if_complete(now);
        }
        Ok(())
    }

    /// Works out whose moves the step needs, and starts their clocks.
    fn begin_step(&mut self, now: Time) {
        self.waiting.clear();
        if self.history.end.is_some() {
            return;
        } else if let Some(end) = self.history.natural_end() {
            return self.end(end, now);
        }
        for (role, _) in self.history.turn.seats() {
            let seat = self.settings.seats[role.index()];
            let plays_itself =
                seat == SeatKind::Chance || (seat.is_interactive() && self.history.is_forced(role));
            if !plays_itself && !self.history.has_moved(role) {
                self.waiting.push(role);
                if seat.is_interactive() {
                    self.clocks.start(role, now);
                }
            }
        }
    }

    /// Once nobody is awaited, fills in the moves that nobody chose, and plays the step. Chance moves
    /// last, so there is nothing to find out while others still choose.
    fn play_if_complete(&mut self, now: Time) {
        if !self.waiting.is_empty() || !self.unready.is_empty() || self.history.end.is_some() {
            return;
        }
        let actors = self.history.turn.seats().map(|(role, _)| role);
        let missing: Roles = actors.filter(|&role| !self.history.has_moved(role)).collect();
        let culprit = missing.iter().find(|&&role| self.history.pending_fault(role).is_some());
        if let (Some(&role), Penalty::Forfeit) = (culprit, self.settings.penalty) {
            return self.concede(role, Ending::Forfeit, "forfeited", now);
        }
        match missing
            .into_iter()
            .try_for_each(|role| self.fill_in(role))
            .and_then(|()| self.history.advance())
        {
            Ok(()) => self.begin_step(now),
            Err(diagnostic) => self.end(End::of_broken_rules(diagnostic), now),
        }
    }

    fn fill_in(&mut self, role: Role) -> Result<(), Diagnostic> {
        let (step, seat) = (self.history.step(), self.seat_of(role));
        let machine = self.history.machine.get_mut();
        // In the order of their text, which no engine or kernel changes.
        let legal: Vec<_> = sorted_moves(machine, self.history.turn.moves_of(role))
            .iter()
            .map(|named| named.action)
            .collect();
        let (place, source) = match seat {
            SeatKind::Chance => {
                (self.dice.roll(step, &machine.odds(&self.history.states[step], &legal)?), MoveSource::Chance)
            }
            _ if self.history.pending_fault(role).is_some() => {
                (self.dice.substitute(step, role.index(), legal.len()), MoveSource::Substituted)
            }
            _ => (0, MoveSource::Forced),
        };
        let time = self.history.pending_fault(role).map_or(Duration::ZERO, |record| record.time);
        self.record_move(role, legal[place], source, time);
        Ok(())
    }

    /// That role scores 0, and each other 100.
    fn concede(&mut self, role: Role, ending: Ending, how: &str, now: Time) {
        let game = &self.history.game;
        let goals = game.roles().map(|other| if other == role { 0.0 } else { 100.0 }).collect();
        let reason = format!("{} {how}", game.role_name(role));
        self.end(End { goals, conceded_by: Some(role), ..End::new(ending, Some(reason)) }, now);
    }

    fn break_off(&mut self, ending: Ending, reason: String, now: Time) -> Result<(), MatchError> {
        self.ensure_open()?;
        self.unready.clear();
        self.end(End::new(ending, Some(reason)), now);
        Ok(())
    }

    /// Every clock stops as it stands.
    fn end(&mut self, end: End, now: Time) {
        let interrupted = self.history.game.roles().map(|role| self.clocks.stop(role, now)).collect();
        self.record(Entry::End(Box::new(End { interrupted, ..end })));
    }
}
