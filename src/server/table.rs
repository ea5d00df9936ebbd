//! One match on the server: who sits where, and what has been played. It knows nothing of the store.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame::{Match, Move, Role};
use anygame_arena::notation::read_move;
use anygame_arena::trace::ByRole;
use anygame_arena::transcript::{ErrorNote, Played, Transcript, Verdict};
use anygame_engine::random::{Random, below};
use anygame_store::{MatchRow, Occupant, Seat};
use rand_core::SeedableRng;

use super::error::{ApiError, ApiResult};
use super::guard::is_secret;
use super::shelf::Edition;
use super::view::{Position, Story, View};

/// How long one request may go on playing moves that need no choice.
const SETTLING_TIME: Duration = Duration::from_secs(10);

pub struct Table {
    pub row: MatchRow,
    pub edition: Arc<Edition>,
    pub record: Match,
    /// In the order of the steps. Those of a step that is not complete come last.
    pub moves: Vec<Played>,
    /// If moves have been taken back since this was last cleared, the first step that went.
    pub taken_back_from: Option<usize>,
    pub revision: i64,
    /// It changes whenever the position does.
    pub step_began: Instant,
    /// By role: its move in this step, once made.
    chosen: Vec<Option<Move>>,
    errors: Vec<ErrorNote>,
    story: Story,
}

impl Table {
    pub fn new(row: MatchRow, transcript: Transcript, edition: Arc<Edition>) -> ApiResult<Self> {
        let record = Match::new(edition.game()?)?;
        let (chosen, revision, step_began) =
            (vec![None; record.game().roles().len()], anygame_store::now(), Instant::now());
        let mut table = Self {
            row,
            edition,
            record,
            moves: Vec::new(),
            taken_back_from: None,
            revision,
            step_began,
            chosen,
            errors: transcript.errors,
            story: Story::default(),
        };
        for played in transcript.moves {
            let role = table
                .record
                .game()
                .role_named(&played.role)
                .ok_or_else(|| ApiError::refused("the stored match names a role that its game lacks"))?;
            let action = table.record.find_move(role, &played.action)?;
            table.enter(role, action, played.millis);
        }
        // Replaying may have reached an ending by the rules, but only the record knows of any other.
        table.row.verdict = transcript.verdict.or(table.row.verdict);
        Ok(table)
    }

    pub fn step(&self) -> usize {
        self.record.steps().len()
    }

    pub fn seat(&self, role: Role) -> Option<&Seat> {
        let name = self.record.game().role_name(role);
        self.row.seats.iter().find(|seat| seat.role == name)
    }

    pub fn role_of(&self, key: &str) -> ApiResult<Role> {
        let seat =
            self.row.seats.iter().find(|seat| seat.key.as_ref().is_some_and(|own| is_secret(own, key)));
        seat.and_then(|seat| self.record.game().role_named(&seat.role))
            .ok_or_else(|| ApiError::forbidden("that is not the key of a seat in this match"))
    }

    /// Whether people play each other from afar, and so get no help.
    pub fn is_between_friends(&self) -> bool {
        self.row.seats.iter().any(|seat| seat.occupant == Occupant::Friend)
            && self.row.seats.iter().filter(|seat| seat.key.is_some()).count() > 1
    }

    pub fn waiting(&self) -> Vec<Role> {
        let actors = self.record.actors().ok().filter(|_| self.row.verdict.is_none());
        actors.into_iter().flatten().filter(|role| self.chosen[role.index()].is_none()).collect()
    }

    fn ensure_open(&self) -> ApiResult<()> {
        if self.row.verdict.is_some() { Err(ApiError::conflict("the match is over")) } else { Ok(()) }
    }

    /// A person's move. `step` guards against a move meant for a position that has passed.
    pub fn submit(&mut self, key: &str, step: usize, text: &str) -> ApiResult<()> {
        let role = self.role_of(key)?;
        self.ensure_open()?;
        if step != self.step() {
            return Err(ApiError::conflict(format!("the match is at step {}, not {step}", self.step())));
        } else if self.chosen[role.index()].is_some() {
            return Err(ApiError::conflict("this seat has already moved in this step"));
        }
        let action = read_move(&mut self.record, role, text)?;
        if !self.call_time() {
            self.choose(role, action);
        }
        Ok(())
    }

    pub fn choose(&mut self, role: Role, action: Move) {
        self.enter(role, action, self.running_time(role).as_millis().try_into().unwrap_or(u32::MAX));
        self.settle();
    }

    /// Notes a legal move, and plays the step if that completes it.
    fn enter(&mut self, role: Role, action: Move, millis: u32) {
        let (name, text) = (self.record.game().role_name(role), self.record.machine().move_text(action));
        self.moves.push(Played { step: self.step(), role: name, action: text, millis });
        self.chosen[role.index()] = Some(action);
        let actors = self.record.actors().unwrap_or_default();
        if let Some(moves) = actors.iter().map(|role| self.chosen[role.index()]).collect::<Option<Vec<_>>>() {
            self.chosen.fill(None);
            self.step_began = Instant::now();
            self.row.verdict = match self.record.play(&moves) {
                Ok(()) => Verdict::of(&self.record),
                Err(error) => Some(Verdict::failed(ApiError::from(error).1)),
            };
        }
    }

    /// Makes the moves of chance, and of roles that only mark time.
    pub fn settle(&mut self) {
        let deadline = Instant::now() + SETTLING_TIME;
        self.row.verdict = self.row.verdict.take().or_else(|| Verdict::of(&self.record));
        while let Some((role, action)) =
            self.waiting().into_iter().find_map(|role| Some((role, self.automatic_move(role)?)))
        {
            self.enter(role, action, 0);
            if Instant::now() > deadline && self.row.verdict.is_none() {
                self.row.verdict = Some(Verdict::failed(
                    "the game went on for too long without a choice for anyone".to_owned(),
                ));
            }
        }
    }

    fn automatic_move(&mut self, role: Role) -> Option<Move> {
        let legal = self.record.legal(role);
        if self.record.game().is_chance(role) {
            // The same again after a take-back.
            let mut random = Random::seed_from_u64(self.row.seed ^ (self.step() as u64) << 32);
            return Some(legal[below(&mut random, legal.len())].1);
        }
        let [(text, action)] = &legal[..] else { return None };
        let others_choose =
            self.record.actors().ok()?.into_iter().any(|other| self.record.legal(other).len() > 1);
        (others_choose || !text.contains('(') || text.starts_with("noop")).then_some(*action)
    }

    pub fn resign(&mut self, key: &str) -> ApiResult<()> {
        let role = self.role_of(key)?;
        self.ensure_open()?;
        self.concede(role, "resigned");
        Ok(())
    }

    fn concede(&mut self, role: Role, how: &str) {
        self.record.concede(role);
        let reason = Some(format!("{} {how}", self.record.game().role_name(role)));
        self.row.verdict = Verdict::of(&self.record).map(|verdict| Verdict { reason, ..verdict });
    }

    /// Goes back to the last step at which this seat had a choice.
    pub fn take_back(&mut self, key: &str) -> ApiResult<()> {
        let role = self.role_of(key)?;
        if self.is_between_friends() {
            return Err(ApiError::forbidden("moves cannot be taken back against a friend"));
        }
        let (states, machine) = (self.record.states()[..self.step()].to_vec(), self.record.machine());
        let step = states
            .iter()
            .rposition(|state| machine.turn(state).is_ok_and(|turn| turn.moves_of(role).len() > 1));
        let step = step.ok_or_else(|| ApiError::conflict("there is no move to take back"))?;
        self.record.rewind(step)?;
        self.moves.retain(|played| played.step < step);
        self.chosen.fill(None);
        (self.row.verdict, self.taken_back_from, self.step_began, self.story) =
            (None, Some(step), Instant::now(), Story::default());
        self.settle();
        Ok(())
    }

    fn moves_of(&self, role: Role) -> impl Iterator<Item = &Played> {
        let name = self.record.game().role_name(role);
        self.moves.iter().filter(move |played| played.role == name)
    }

    /// With a clock, a role's first move is free, since a friend may not have come yet.
    fn is_running(&self, role: Role) -> bool {
        self.waiting().contains(&role)
            && (self.row.clock.is_none() || self.moves_of(role).any(|played| played.millis > 0))
    }

    fn running_time(&self, role: Role) -> Duration {
        // At least a millisecond, which tells a move that was chosen from one that played itself.
        if self.is_running(role) { self.step_began.elapsed() } else { Duration::ZERO }
            .max(Duration::from_millis(1))
    }

    /// The seconds that a role has left, or without a clock has used.
    pub fn time(&self, role: Role) -> f64 {
        let chosen = || self.moves_of(role).filter(|played| played.millis > 0);
        let used = chosen().map(|played| f64::from(played.millis) / 1000.0).sum::<f64>()
            + self.running_time(role).as_secs_f64();
        self.row
            .clock
            .map_or(used, |clock| (clock.seconds + clock.increment * chosen().count() as f64 - used).max(0.0))
    }

    /// A person whose time is up. The computer may have had to wait for a core, so its time never is.
    pub fn out_of_time(&self) -> Option<Role> {
        self.row.clock?;
        self.waiting()
            .into_iter()
            .find(|&role| self.time(role) == 0.0 && self.seat(role).is_some_and(|seat| seat.key.is_some()))
    }

    /// Ends the match if someone's time is up, and says whether it was.
    pub fn call_time(&mut self) -> bool {
        self.out_of_time().map(|role| self.concede(role, "ran out of time")).is_some()
    }

    pub fn position(&mut self, step: usize) -> ApiResult<Position> {
        if step > self.step() {
            return Err(ApiError::not_found(format!("the match has only {} steps", self.step())));
        }
        Ok(Story::default().position(&mut self.record, step)?)
    }

    pub fn view(&mut self) -> ApiResult<View> {
        let (step, game) = (self.step(), self.record.game().clone());
        let mut position = self.story.position(&mut self.record, step)?;
        if let Some(verdict) = &self.row.verdict {
            (position.over, position.legal) = (true, ByRole::default());
            position.goals = Some(verdict.goals.clone()).filter(|goals| !goals.0.is_empty());
        }
        let shown = &self.moves[..self.moves.partition_point(|played| played.step < step)];
        let in_role_order = |moves: &[Played]| {
            let of_role = |role| {
                Some((role, moves.iter().find(|played| played.role == game.role_name(role))?.action.clone()))
            };
            ByRole::new(&game, game.roles().filter_map(of_role))
        };
        let names = |roles: Vec<Role>| roles.into_iter().map(|role| game.role_name(role)).collect();
        Ok(View {
            heading: (&self.row).into(),
            position,
            revision: self.revision,
            waiting: names(self.waiting()),
            history_start: 0,
            history: shown.chunk_by(|a, b| a.step == b.step).map(in_role_order).collect(),
            times: ByRole::new(
                &game,
                game.roles().map(|role| (role, (self.time(role) * 10.0).round() / 10.0)),
            ),
            running: names(game.roles().filter(|&role| self.is_running(role)).collect()),
            errors: self.errors.clone(),
            engine_note: self.edition.engine_note(),
        })
    }
}
