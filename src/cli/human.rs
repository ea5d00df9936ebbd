//! A person at the terminal. Prompts go to standard error, so that `--json` stays clean.

use std::io::BufRead;
use std::time::Instant;

use anygame_engine::{Game, Machine, Move, Observation, Role, State};
use anygame_players::{Player, PlayerError};
use anygame_referee::driver::PlayerLeft;
use anygame_referee::notation::read_move_among;

use super::output::{labelled, say};

struct Seat {
    machine: Machine,
    role: Role,
    /// What the role has learnt since it was last asked, as text.
    news: String,
    mover: Option<Role>,
}

#[derive(Default)]
pub struct Human {
    seat: Option<Seat>,
}

impl Seat {
    fn ask(&mut self, situation: &str, legal: &[Move]) -> Result<Move, PlayerError> {
        let Self { machine, role, .. } = self;
        say(&format!("\n{situation}"));
        let numbered =
            (1..).zip(legal).map(|(number, &action)| format!("{number}:{}", machine.move_text(action)));
        say(&labelled("moves", numbered));
        loop {
            say(&format!("{}'s move, by number or in full, or quit: ", machine.game().role_name(*role)));
            let mut line = Vec::new();
            let length = std::io::stdin().lock().read_until(b'\n', &mut line).unwrap_or(0);
            let line = String::from_utf8_lossy(&line);
            let by_number =
                line.trim().parse::<usize>().ok().and_then(|number| legal.get(number.wrapping_sub(1)));
            match (read_move_among(machine, legal, *role, &line), by_number) {
                (Ok(action), _) | (_, Some(&action)) => return Ok(action),
                _ if length == 0 || line.trim() == "quit" => return Err(PlayerLeft.into()),
                (Err(reason), _) => say(&format!("{reason}\n")),
            }
        }
    }

    /// In KIF a role without a choice only marks time.
    fn forced(&self, legal: &[Move]) -> Option<Move> {
        (legal.len() == 1 && self.machine.game().seat_count() > 1).then(|| legal[0])
    }
}

impl Player for Human {
    fn start(&mut self, game: &Game, role: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        self.seat = Some(Seat { machine: game.machine(), role, news: String::new(), mover: None });
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        let seat = self.seat.as_mut().ok_or("the match has not started")?;
        let situation = labelled("state", seat.machine.facts(state));
        seat.forced(legal).map_or_else(|| seat.ask(&situation, legal), Ok)
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn perceive(&mut self, observation: &Observation) {
        let Some(Seat { machine, role, news, mover }) = &mut self.seat else { return };
        let last_mover = std::mem::replace(mover, observation.mover).filter(|other| other != role);
        if let Some(name) = last_mover.map(|other| machine.game().role_name(other)) {
            let action =
                observation.action.map_or("a hidden move".to_owned(), |action| machine.move_text(action));
            *news += &labelled("hears", [format!("{name} plays {action}")]);
        }
        if !observation.percepts.is_empty() {
            *news +=
                &labelled("sees", observation.percepts.iter().map(|&percept| machine.percept_text(percept)));
        }
    }

    fn choose_unseen(&mut self, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        let seat = self.seat.as_mut().ok_or("the match has not started")?;
        if let Some(forced) = seat.forced(legal) {
            return Ok(forced);
        }
        let news = std::mem::take(&mut seat.news);
        seat.ask(&news, legal)
    }

    fn is_timed(&self) -> bool {
        false
    }
}
