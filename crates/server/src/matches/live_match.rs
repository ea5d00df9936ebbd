//! A match in memory: the referee's state machine, with its row and what the store does not have yet.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anygame_board::Narration;
use anygame_engine::Role;
use anygame_referee::position::{FactsByAge, Position};
use anygame_referee::trace::step_texts;
use anygame_referee::transcript::{Amendment, ErrorNote, Transcript, Verdict};
use anygame_referee::viewpoint::{Deductions, known_moves, perceived};
use anygame_referee::{ByRole, Event, Match, MoveSource, Next, OpenView, Time, View, Viewer, by_role};
use anygame_store::{ClockMarks, KeyHash, MatchRow, Seat, StoredMatch};

use crate::error::{ApiError, ApiResult};
use crate::games::{GameVersion, player_named};
use crate::matches::seating::{is_between_friends, seat_of, settings, with_chance_seated};
use crate::matches::view::{MatchSummary, MatchView};

/// How long one request may go on playing steps in which nobody has a choice.
const SETTLING_TIME: Duration = Duration::from_secs(10);

pub struct LiveMatch {
    pub row: MatchRow,
    pub version: Arc<GameVersion>,
    game_match: Match,
    /// How many entries of the log the store has.
    entries_saved: usize,
    /// Whether those who watch have yet to hear of a change to the row.
    pub has_news: bool,
    pub revision: i64,
    /// It changes whenever the position does.
    pub step_began: Time,
    /// While its tournament does.
    pub withholds_seed: bool,
    facts_by_age: FactsByAge,
    deductions: Deductions,
    /// By viewer, and `None` for the truth.
    narrations: HashMap<Option<Viewer>, Narration>,
}

impl LiveMatch {
    pub fn restore(
        stored: StoredMatch,
        version: Arc<GameVersion>,
        step_began: Time,
        now: Time,
    ) -> ApiResult<Self> {
        let game = version.game()?;
        let game = &with_chance_seated(game, &stored.row.seats).unwrap_or(game.clone());
        let game_match = Match::restore(game, &stored.transcript, settings(game, &stored.row), step_began)?;
        Ok(Self {
            row: stored.row,
            entries_saved: game_match.referee_view().log().len(),
            version,
            game_match,
            has_news: false,
            revision: now.as_millis() as i64,
            step_began,
            withholds_seed: false,
            facts_by_age: FactsByAge::default(),
            deductions: Deductions::default(),
            narrations: HashMap::new(),
        })
    }

    pub fn view(&self, viewer: Viewer) -> View<'_> {
        self.game_match.view(viewer)
    }

    /// All that has happened, if anyone may know that.
    pub fn truth(&self) -> ApiResult<OpenView<'_>> {
        let view = self.view(Viewer::Spectator).open();
        view.ok_or_else(|| {
            ApiError::forbidden("the game hides information, so that is secret until the match is over")
        })
    }

    /// The view that a role had, for anyone who may know the truth.
    pub fn viewer_named(&self, name: &str) -> ApiResult<Viewer> {
        player_named(self.truth()?.game(), name).map(Viewer::Seat)
    }

    pub fn ensure_step(&self, step: usize) -> ApiResult<()> {
        let last = self.view(Viewer::Spectator).step();
        if step <= last {
            Ok(())
        } else {
            Err(ApiError::not_found(format!("the match has only {last} steps")))
        }
    }

    /// The roles whose moves the step still needs, which may be a secret.
    pub fn awaited(&self) -> Vec<Role> {
        self.game_match.referee_view().waiting()
    }

    /// The last step in which the role's move came about in one of these ways.
    pub fn last_step_of(&self, role: Role, sources: &[MoveSource]) -> Option<usize> {
        let mut moves = self.game_match.referee_view().moves();
        moves
            .rfind(|record| record.role == role && sources.contains(&record.source))
            .map(|record| record.step)
    }

    pub fn seat(&self, role: Role) -> Option<&Seat> {
        seat_of(self.view(Viewer::Spectator).game(), &self.row.seats, role)
    }

    pub fn role_of(&self, key: &str) -> ApiResult<Role> {
        let hash = Some(KeyHash::of(key));
        let seat = self.row.seats.iter().find(|seat| seat.key == hash);
        seat.and_then(|seat| self.view(Viewer::Spectator).game().role_named(&seat.role))
            .ok_or_else(|| ApiError::forbidden("that is not the key of a seat in this match"))
    }

    /// The seat with this key, or without one a spectator.
    pub fn viewer_of(&self, key: Option<&str>) -> ApiResult<Viewer> {
        key.map_or(Ok(Viewer::Spectator), |key| self.role_of(key).map(Viewer::Seat))
    }

    pub fn ensure_may_advise(&self) -> ApiResult<()> {
        if self.row.verdict.is_none() && is_between_friends(&self.row.seats) {
            return Err(ApiError::forbidden(
                "the computer gives no advice until a match between friends is over",
            ));
        }
        Ok(())
    }

    /// Applies an event, and then plays the steps in which nobody has a choice.
    pub fn apply(&mut self, event: Event, now: Time) -> ApiResult<()> {
        let step = self.view(Viewer::Spectator).step();
        let is_take_back = matches!(event, Event::TakeBack(_));
        let give_up_at = Instant::now() + SETTLING_TIME;
        let mut next = self.game_match.apply(event, now)?;
        while next == Next::Tick {
            let too_long =
                || Event::Fail("the game went on for too long without a choice for anyone".to_owned());
            next = self
                .game_match
                .apply(if Instant::now() < give_up_at { Event::Tick } else { too_long() }, now)?;
        }
        if is_take_back {
            self.facts_by_age = FactsByAge::default();
            self.narrations.clear();
        }
        if is_take_back || self.view(Viewer::Spectator).step() != step {
            self.step_began = now.max(self.step_began + Duration::from_nanos(1));
        }
        self.row.verdict = Verdict::of(self.view(Viewer::Spectator));
        Ok(())
    }

    /// A person's move. `step` guards against a move meant for a position that has passed.
    pub fn submit(&mut self, key: &str, step: usize, text: &str, now: Time) -> ApiResult<()> {
        let role = self.role_of(key)?;
        let view = self.view(Viewer::Seat(role));
        if step != view.step() && !view.is_over() {
            return Err(ApiError::conflict(format!("the match is at step {}, not {step}", view.step())));
        }
        self.apply(Event::Move(role, view.read_move(role, text)?), now)
    }

    /// What the store lacks, which counts as saved from now on.
    pub fn take_amendment(&mut self) -> Option<Amendment> {
        let view = self.game_match.referee_view();
        let first = std::mem::replace(&mut self.entries_saved, view.log().len());
        let marks = match self.game_match.next() {
            Next::Ask { wake_at: Some(deadline), .. } => Some(ClockMarks {
                step_began: self.step_began.as_millis() as i64,
                deadline: deadline.as_micros().div_ceil(1000) as i64,
            }),
            _ => None,
        };
        let have_marks_moved = std::mem::replace(&mut self.row.clock_marks, marks) != marks;
        (first < self.entries_saved || have_marks_moved).then(|| Amendment::since(view, first))
    }

    pub fn into_stored(self) -> StoredMatch {
        StoredMatch { transcript: Transcript::of(self.game_match.referee_view()), row: self.row }
    }

    /// A past position. With `is_replay`, it is the viewer's own even once the truth is out.
    pub fn position(&mut self, viewer: Viewer, step: usize, is_replay: bool) -> ApiResult<Position> {
        self.ensure_step(step)?;
        let view = self.game_match.view(viewer);
        Ok(match truth_for(view, is_replay) {
            Some(view) if step == view.step() => self.facts_by_age.position(view, step)?,
            Some(view) => Position::at(view, step)?,
            None => self.deductions.position(view, step),
        })
    }

    /// As a spectator sees it.
    pub fn show(&mut self, now: Time) -> ApiResult<MatchView> {
        self.show_to(Viewer::Spectator, false, now)
    }

    pub fn show_to(&mut self, viewer: Viewer, is_replay: bool, now: Time) -> ApiResult<MatchView> {
        let mut position = self.position(viewer, self.view(viewer).step(), is_replay)?;
        if let Some(verdict) = &self.row.verdict {
            position.over = true;
            position.legal = ByRole::new();
            position.goals = Some(verdict.goals.clone()).filter(|goals| !goals.is_empty());
        }
        let view = self.game_match.view(viewer);
        let game = view.game();
        if game.is_hidden() {
            // The time of the last change would tell of those that the viewer may not know of.
            self.revision = (now.as_millis() as i64).max(self.revision + 1);
        }
        let people = game
            .roles()
            .filter(|&role| seat_of(game, &self.row.seats, role).is_some_and(|seat| seat.key.is_some()));
        let seconds = |role| Some((role, (view.time(role, now)?.as_secs_f64() * 10.0).round() / 10.0));
        let running = game.roles().filter(|&role| view.is_clock_running(role));
        let (history, perceived) = match truth_for(view, is_replay) {
            Some(view) => (view.steps_from(0).map(|records| step_texts(view, records)).collect(), Vec::new()),
            None => (known_moves(view), perceived(view)),
        };
        let board = self.version.namer()?;
        let notation = match truth_for(view, is_replay) {
            Some(view) => self.narrations.entry(None).or_default().of_truth(board, view).to_vec(),
            None => self.narrations.entry(Some(viewer)).or_default().of_view(board, view).to_vec(),
        };
        Ok(MatchView {
            summary: MatchSummary::new(&self.row, self.withholds_seed),
            position,
            revision: self.revision,
            waiting: view.waiting().into_iter().map(|role| game.role_name(role)).collect(),
            history_start: 0,
            history,
            notation,
            take_back: by_role(game, people.filter_map(|role| Some((role, view.take_back_step(role).ok()?)))),
            times: by_role(game, game.roles().filter_map(seconds)),
            running: running.map(|role| game.role_name(role)).collect(),
            errors: view.faults().map(|record| ErrorNote::new(game, record)).collect(),
            engine_note: self.version.engine_note(),
            hidden: game.is_hidden(),
            chance: game.chance().map(|role| game.role_name(role)),
            perceived,
        })
    }
}

fn truth_for(view: View<'_>, is_replay: bool) -> Option<OpenView<'_>> {
    view.open().filter(|_| !(is_replay && view.game().is_hidden()))
}
