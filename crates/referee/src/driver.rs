//! Drives a match with [`Player`]s, against the real clock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anygame_engine::{Game, Move, Role, State};
use anygame_players::{Player, PlayerError};
use serde::{Deserialize, Serialize};

use crate::clock::LONGEST_CLOCK;
use crate::dice::{Secret, salted};
use crate::error::MatchError;
use crate::event::{Event, Next};
use crate::fault::{FaultKind, PlayerFault};
use crate::log::{Ending, MoveSource};
use crate::settings::{Penalty, SeatKind, Settings, TimeControl, Timing};
use crate::state_machine::Match;
use crate::view::{View, Viewer};

/// Where the moves of chance come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DiceSource {
    /// The match can be repeated, and so a player who finds the seed can foresee them.
    #[default]
    Seed,
    /// A new secret for each match.
    Secret,
}

impl DiceSource {
    /// Dice follow a seed only if the user has asked for one.
    pub fn for_request(seed: Option<u64>) -> Self {
        if seed.is_some() { Self::Seed } else { Self::Secret }
    }
}

/// Workers get these as JSON, so a new field needs a default.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Conditions {
    pub start_clock: Duration,
    pub play_clock: Duration,
    pub seed: u64,
    pub penalty: Penalty,
    #[serde(default)]
    pub dice: DiceSource,
}

impl Conditions {
    /// A match at its start, with its own values for the built-in `random`.
    pub fn new_match(self, game: &Game) -> Result<Match, MatchError> {
        Ok(Match::new(&salted(game, self.seed, self.secret(game.random_call().is_some())?))?)
    }

    fn secret(self, is_needed: bool) -> Result<Option<Secret>, MatchError> {
        let secret = (is_needed && self.dice == DiceSource::Secret).then(Secret::fresh).transpose();
        secret.map_err(|error| MatchError::Refused(error.to_string()))
    }
}

/// The error with which a player aborts its match, as a person at the terminal may.
#[derive(Debug, thiserror::Error)]
#[error("the player left")]
pub struct PlayerLeft;

/// The error with which a person at the terminal goes back to their last choice. If they have made none, they are asked
/// again. Only players that keep no history may be in the match.
#[derive(Debug, thiserror::Error)]
#[error("the player took a move back")]
pub struct TakeBackWanted;

/// Has `players`, one for each role but chance, play from where the match stands to its end.
///
/// `watch` gets the spectators' view after each step, and aborts the match by giving `false`.
pub fn run(
    game_match: &mut Match,
    players: &mut [&mut dyn Player],
    conditions: Conditions,
    mut watch: impl FnMut(View<'_>) -> bool,
) -> Result<(), MatchError> {
    if players.len() == game_match.referee_view().game().roles().len() {
        game_match.seat_chance();
    }
    let game = game_match.referee_view().game().clone();
    let roles = game.player_roles();
    if players.len() != roles.len() {
        return Err(MatchError::Refused(format!(
            "the game takes {} player(s), not {}",
            roles.len(),
            players.len()
        )));
    }
    if let Some((&role, _)) =
        roles.iter().zip(&*players).find(|(_, player)| game.is_hidden() && !player.plays_hidden())
    {
        return Err(MatchError::Refused(format!(
            "the player for {} needs to see the whole state, and this game hides information",
            game.role_name(role)
        )));
    }
    let mut seats: Vec<_> =
        roles.into_iter().zip(players).map(|(role, player)| Seat { role, player: &mut **player }).collect();
    game_match.seat(settings(&game, &seats, conditions)?, Duration::ZERO);
    let mut driver = Driver { game_match, game, conditions, began: Instant::now(), states_told: 0 };
    let played = driver.play(&mut seats, &mut watch);
    let end = driver.game_match.referee_view().end();
    let is_complete = end.is_some_and(|end| end.ending == Ending::Rules);
    let finish = |seat: &mut Seat<'_>| seat.tell(|player| player.finish(is_complete));
    side_by_side(seats.iter_mut().filter(|seat| seat.player.is_remote()), finish);
    seats.iter_mut().filter(|seat| !seat.player.is_remote()).for_each(finish);
    played?;
    end.and_then(|end| end.diagnostic.clone()).map_or(Ok(()), |diagnostic| Err(diagnostic.into()))
}

fn settings(game: &Game, seats: &[Seat<'_>], conditions: Conditions) -> Result<Settings, MatchError> {
    let mut kinds = vec![SeatKind::Chance; game.roles().len()];
    for Seat { role, player } in seats {
        kinds[role.index()] = SeatKind::Refereed(match (player.is_timed(), player.is_remote()) {
            (false, _) => Timing::Untimed,
            (true, true) => Timing::Remote { shortest: player.shortest_clock(game) },
            (true, false) => Timing::Strict,
        });
    }
    let has_secrets = game.chance().is_some() || game.is_hidden();
    Ok(Settings {
        seats: kinds,
        time_control: TimeControl::PerMove { start: conditions.start_clock, play: conditions.play_clock },
        penalty: conditions.penalty,
        allows_take_back: false,
        seed: conditions.seed,
        secret: conditions.secret(has_secrets)?,
    })
}

/// Does `work` for each item, each on a thread of its own.
fn side_by_side<T: Send, R: Send>(items: impl Iterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.map(|item| scope.spawn(|| work(item))).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

struct Seat<'a> {
    role: Role,
    player: &'a mut dyn Player,
}

/// What a seat is asked, made from its view alone.
enum Question {
    Prepare {
        seed: u64,
    },
    /// There is no state if the game hides it.
    Choose {
        state: Option<State>,
        legal: Vec<Move>,
    },
}

struct Request {
    question: Question,
    deadline: Instant,
}

struct Reply {
    /// A `TakeBack` is the driver's to carry out, since a refereed seat is also asked for its forced moves.
    event: Event,
    time: Instant,
}

impl Seat<'_> {
    /// A player that this breaks is charged when it next fails to move.
    fn tell(&mut self, news: impl FnOnce(&mut dyn Player)) {
        let _ = catch_unwind(AssertUnwindSafe(|| news(self.player)));
    }

    fn ask(&mut self, game: &Game, conditions: Conditions, Request { question, deadline }: Request) -> Reply {
        let role = self.role;
        let answer = catch_unwind(AssertUnwindSafe(|| match question {
            Question::Prepare { seed } => {
                self.player.set_clocks(conditions.start_clock, conditions.play_clock);
                self.player
                    .start(&game_for_player(game, seed), role, seed, deadline)
                    .map(|()| Event::Ready(role))
            }
            Question::Choose { state, legal } => match state {
                Some(state) => self.player.choose(&state, &legal, deadline),
                None => self.player.choose_unseen(&legal, deadline),
            }
            .map(|action| Event::Move(role, action)),
        }));
        let now = Instant::now();
        match answer {
            // A remote player's channel keeps the time itself, up to the reply's last byte.
            Ok(Ok(event)) if self.player.is_remote() => Reply { event, time: now.min(deadline) },
            Ok(Ok(event)) => Reply { event, time: now },
            Ok(Err(error)) if error.is::<PlayerLeft>() => Reply { event: Event::Abort, time: now },
            Ok(Err(error)) if error.is::<TakeBackWanted>() => {
                Reply { event: Event::TakeBack(role), time: now }
            }
            Ok(Err(error)) => Reply { event: Event::Fault(role, fault_of(error)), time: now },
            Err(_) => Reply {
                event: Event::Fault(role, PlayerFault::new(FaultKind::Crashed, "it panicked")),
                time: now,
            },
        }
    }
}

/// Where the state is hidden, so are the match's values for the built-in `random`, which may have dealt it.
pub fn game_for_player(game: &Game, seed: u64) -> Game {
    if game.is_hidden() { salted(game, seed, None) } else { game.clone() }
}

pub fn fault_of(error: PlayerError) -> PlayerFault {
    error.downcast().map_or_else(|other| PlayerFault::new(FaultKind::Crashed, other), |known| *known)
}

struct Driver<'a> {
    game_match: &'a mut Match,
    game: Game,
    conditions: Conditions,
    began: Instant,
    /// The players have heard of all that led to the first so many states.
    states_told: usize,
}

impl Driver<'_> {
    fn play(
        &mut self,
        seats: &mut [Seat<'_>],
        watch: &mut dyn FnMut(View<'_>) -> bool,
    ) -> Result<(), MatchError> {
        if let Next::Prepare(roles) = self.game_match.next() {
            self.ask(seats, &roles)?;
        }
        // A remote player is told of one step in each message, those of an opening too.
        for step in 0..self.step() {
            self.tell_up_to(seats, step);
            self.ask(seats, &[])?;
        }
        loop {
            self.tell_up_to(seats, self.step());
            let step = self.step();
            match self.game_match.next() {
                Next::Over => return Ok(()),
                Next::Prepare(roles) | Next::Ask { roles, .. } => self.ask(seats, &roles)?,
                Next::Tick => {
                    self.ask(seats, &[])?;
                    self.apply(Event::Tick, Instant::now())?;
                }
            }
            let view = self.game_match.view(Viewer::Spectator);
            if self.step() != step && !watch(view) && !view.is_over() {
                self.apply(Event::Abort, Instant::now())?;
            }
        }
    }

    fn step(&self) -> usize {
        self.game_match.view(Viewer::Spectator).step()
    }

    fn apply(&mut self, event: Event, time: Instant) -> Result<Next, MatchError> {
        self.game_match.apply(event, time - self.began)
    }

    fn take_back(&mut self, role: Role, time: Instant) -> Result<(), MatchError> {
        let view = self.game_match.referee_view();
        let had_choice = |step: &usize| {
            let turn = view.state_at(*step).and_then(|state| view.scored_turn(state).ok());
            turn.is_some_and(|turn| turn.moves_of(role).len() > 1)
        };
        let own =
            view.moves().rev().filter(|record| record.role == role && record.source == MoveSource::Chosen);
        let step = own.map(|record| record.step).find(had_choice).unwrap_or(view.step());
        self.states_told = step + 1;
        Ok(self.game_match.rewind(step, time - self.began)?)
    }

    /// Tells each player what it may know of the first `step` steps.
    fn tell_up_to(&mut self, seats: &mut [Seat<'_>], step: usize) {
        let first = std::mem::replace(&mut self.states_told, step + 1);
        for seat in seats {
            let view = self.game_match.view(Viewer::Seat(seat.role));
            for observation in view.observations_from(first).iter().take(step + 1 - first) {
                seat.tell(|player| player.perceive(observation));
            }
            let first = first.saturating_sub(1);
            let open = view.open().filter(|_| !self.game.is_hidden());
            for records in open.into_iter().flat_map(|view| view.steps_from(first)).take(step - first) {
                let moves: Vec<_> = records.iter().map(|record| (record.role, record.action)).collect();
                seat.tell(|player| player.observe(&moves));
            }
        }
    }

    /// Starts the role's clock.
    fn request(&mut self, role: Role) -> Result<Request, MatchError> {
        let view = self.game_match.view(Viewer::Seat(role));
        let question = match self.game_match.next() {
            Next::Prepare(_) => Question::Prepare { seed: view.seed().unwrap_or_default() },
            _ => Question::Choose {
                state: view.open().map(|view| view.state().clone()),
                legal: view.legal_moves(role),
            },
        };
        let limit = view.time_limit(role);
        let now = Instant::now();
        self.apply(Event::Asked(role), now)?;
        Ok(Request { question, deadline: now + limit })
    }

    /// Asks all remote players at once, and then ours in turn, so that none of ours loses processor
    /// time to another. A remote player hears of each step, even one in which it does not act.
    fn ask(&mut self, seats: &mut [Seat<'_>], roles: &[Role]) -> Result<(), MatchError> {
        let conditions = self.conditions;
        let mut calls = Vec::new();
        for seat in seats.iter_mut().filter(|seat| seat.player.is_remote()) {
            let request = roles.contains(&seat.role).then(|| self.request(seat.role)).transpose()?;
            calls.push((seat, request));
        }
        if !calls.is_empty() {
            let game = &self.game;
            let replies = side_by_side(calls.into_iter(), |(seat, request)| {
                let reply = request.map(|request| seat.ask(game, conditions, request));
                if reply.is_none() {
                    seat.tell(|player| {
                        player.stand_by(Instant::now() + conditions.play_clock.min(LONGEST_CLOCK))
                    });
                }
                reply
            });
            replies
                .into_iter()
                .flatten()
                .try_for_each(|reply| self.apply(reply.event, reply.time).map(drop))?;
        }
        for seat in seats.iter_mut().filter(|seat| !seat.player.is_remote() && roles.contains(&seat.role)) {
            let request = self.request(seat.role)?;
            let reply = seat.ask(&self.game, conditions, request);
            if let Event::TakeBack(role) = reply.event {
                return self.take_back(role, reply.time);
            } else if self.apply(reply.event, reply.time)? == Next::Over {
                break;
            }
        }
        Ok(())
    }
}
