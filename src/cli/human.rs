//! A person at the terminal. Prompts go to standard error, so that `--json` stays clean.

use std::io::BufRead;
use std::time::Instant;

use anygame_engine::{Game, Machine, Move, Role, State};
use anygame_players::{Player, PlayerError};
use anygame_referee::driver::PlayerLeft;
use anygame_referee::notation::read_move;

use super::output::{labelled, say};

struct Seat {
    machine: Machine,
    role: Role,
}

#[derive(Default)]
pub struct Human {
    seat: Option<Seat>,
}

impl Player for Human {
    fn start(&mut self, game: &Game, role: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        self.seat = Some(Seat { machine: game.machine(), role });
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        let Seat { machine, role } = self.seat.as_mut().ok_or("the match has not started")?;
        if legal.len() == 1 && machine.game().seat_count() > 1 {
            return Ok(legal[0]);
        }
        let turn = machine.turn(state)?;
        say(&format!("\n{}", labelled("state", machine.facts(state))));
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
            match (read_move(machine, &turn, *role, &line), by_number) {
                (Ok(action), _) | (_, Some(&action)) => return Ok(action),
                _ if length == 0 || line.trim() == "quit" => return Err(PlayerLeft.into()),
                (Err(reason), _) => say(&format!("{reason}\n")),
            }
        }
    }

    fn is_timed(&self) -> bool {
        false
    }
}
