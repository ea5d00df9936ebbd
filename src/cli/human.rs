//! A person at the terminal. Prompts go to standard error, so that `--json` stays clean.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anygame::{Game, Match, Move, Player, PlayerError, Role, State};
use anygame_arena::notation::read_move;

use super::show::labelled;

pub struct Human {
    /// A copy of the match, which explains why a move is refused.
    seat: Option<(Match, Role)>,
    has_left: Arc<AtomicBool>,
}

impl Human {
    /// Sets `has_left` when the person quits or the input ends.
    pub fn new(has_left: Arc<AtomicBool>) -> Self {
        Self { seat: None, has_left }
    }
}

impl Player for Human {
    fn start(&mut self, game: &Game, role: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        self.seat = Some((Match::new(game)?, role));
        Ok(())
    }

    fn choose(&mut self, state: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        let (record, role) = self.seat.as_mut().ok_or("the match has not started")?;
        if legal.len() == 1 && record.game().seat_count() > 1 {
            return Ok(legal[0]);
        }
        let moves = record.legal(*role);
        eprint!("\n{}", labelled("state", record.machine().facts(state)));
        eprint!(
            "{}",
            labelled("moves", moves.iter().zip(1..).map(|((text, _), number)| format!("{number}:{text}")))
        );
        loop {
            eprint!("{}'s move, by number or in full, or quit: ", record.game().role_name(*role));
            let mut line = Vec::new();
            let length =
                std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line).unwrap_or(0);
            let line = String::from_utf8_lossy(&line);
            let numbered =
                line.trim().parse::<usize>().ok().and_then(|number| moves.get(number.wrapping_sub(1)));
            match (read_move(record, *role, &line), numbered) {
                (Ok(action), _) | (_, Some(&(_, action))) => return Ok(action),
                _ if length == 0 || line.trim() == "quit" => {
                    self.has_left.store(true, Ordering::Relaxed);
                    return Err("the person left".into());
                }
                (Err(reason), _) => eprintln!("{reason}"),
            }
        }
    }

    fn observe(&mut self, moves: &[(Role, Move)]) {
        if let Some((record, _)) = &mut self.seat {
            // The referee has just played the same moves.
            let _ = record.play(&moves.iter().map(|&(_, action)| action).collect::<Vec<_>>());
        }
    }

    fn is_timed(&self) -> bool {
        false
    }
}
