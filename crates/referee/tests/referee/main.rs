//! The match state machine, with a made-up time.

mod chance;
mod clocks;
mod penalties;
mod take_back;
mod views;

use std::time::Duration;

use anygame_engine::{Game, Role};
use anygame_referee::transcript::{Transcript, Verdict};
use anygame_referee::{Event, Match, MatchError, Next, OpenView, SeatKind, Settings, Time, Viewer};
use anygame_rules::Rules;

const TICTACTOE: &str = include_str!("../../../../games/tictactoe/rules.hrf");
const ROSHAMBO: &str = include_str!("../../../../tests/games/roshambo.kif");

fn seconds(count: u64) -> Time {
    Duration::from_secs(count)
}

fn seated(seats: &[SeatKind]) -> Settings {
    Settings { seats: seats.to_vec(), allows_take_back: true, ..Settings::default() }
}

fn moves_in(view: OpenView<'_>) -> String {
    view.moves().map(|record| view.move_text(record.action)).collect::<Vec<_>>().join(" ")
}

/// A match that is driven by the names of roles and moves, and by whole seconds.
struct Script {
    game: Game,
    settings: Settings,
    game_match: Match,
}

impl Script {
    fn new(rules: &str, settings: Settings) -> Self {
        let game = Game::interpreted(&Rules::parse(rules).unwrap()).unwrap();
        let mut game_match = Match::new(&game).unwrap();
        game_match.seat(settings.clone(), Time::ZERO);
        let mut this = Self { game, settings, game_match };
        this.apply(Event::Tick, 0).unwrap();
        this
    }

    /// The same match, by way of its transcript as JSON.
    fn stored_and_restored(&self, step_began: u64) -> Self {
        let json = serde_json::to_string(&Transcript::of(self.view())).unwrap();
        let transcript = serde_json::from_str(&json).unwrap();
        let game_match =
            Match::restore(&self.game, &transcript, self.settings.clone(), seconds(step_began)).unwrap();
        Self { game: self.game.clone(), settings: self.settings.clone(), game_match }
    }

    fn role(&self, name: &str) -> Role {
        self.game.role_named(name).unwrap()
    }

    fn view(&self) -> OpenView<'_> {
        self.game_match.referee_view()
    }

    /// Plays the steps in which nobody has a choice too.
    fn apply(&mut self, event: Event, at: u64) -> Result<Next, MatchError> {
        let mut next = self.game_match.apply(event, seconds(at))?;
        while next == Next::Tick {
            next = self.game_match.apply(Event::Tick, seconds(at))?;
        }
        Ok(next)
    }

    fn try_play(&mut self, role: &str, text: &str, at: u64) -> Result<Next, MatchError> {
        let role = self.role(role);
        self.apply(Event::Move(role, self.view().read_move(role, text)?), at)
    }

    #[track_caller]
    fn play(&mut self, role: &str, text: &str, at: u64) -> Next {
        self.try_play(role, text, at).unwrap()
    }

    fn take_back(&mut self, role: &str, at: u64) -> Result<Next, MatchError> {
        self.apply(Event::TakeBack(self.role(role)), at)
    }

    fn moves_seen_by(&self, viewer: Viewer) -> String {
        moves_in(self.game_match.view(viewer).open().unwrap())
    }

    fn moves(&self) -> String {
        moves_in(self.view())
    }

    fn verdict(&self) -> Verdict {
        Verdict::of(*self.view()).unwrap()
    }

    /// By role, in seconds.
    fn time_left(&self, at: u64) -> Vec<u64> {
        self.game.roles().map(|role| self.view().time_left(role, seconds(at)).unwrap().as_secs()).collect()
    }
}
