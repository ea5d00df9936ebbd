//! Has players play a match, against the clock.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anygame_engine::random::{Random, below};
use anygame_engine::{Move, Role};
use anygame_players::{Player, PlayerError};
use rand_core::{RngCore, SeedableRng};

use crate::{Match, MatchError};

/// A clock longer than this is as good as none, and could overflow a deadline.
const LONGEST_CLOCK: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoulKind {
    Late,
    Illegal,
    Crashed,
}

/// A player's error. If it was asked for a move, a random one was played instead.
#[derive(Clone, Debug)]
pub struct Foul {
    /// `None` before the first step.
    pub step: Option<usize>,
    pub role: Role,
    pub kind: FoulKind,
    pub detail: String,
}

impl fmt::Display for FoulKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Late => "late",
            Self::Illegal => "illegal",
            Self::Crashed => "crashed",
        })
    }
}

type Reply<T> = Result<T, (FoulKind, String)>;

/// Puts a question to a player, whose clock starts now.
fn ask<T>(
    player: &mut dyn Player,
    clock: Duration,
    question: impl FnOnce(&mut dyn Player, Instant) -> Result<T, PlayerError>,
) -> Reply<T> {
    let clock = if player.is_timed() { clock.min(LONGEST_CLOCK) } else { LONGEST_CLOCK };
    let asked = Instant::now();
    let reply = catch_unwind(AssertUnwindSafe(|| question(player, asked + clock)));
    let taken = asked.elapsed();
    match reply {
        Err(_) => Err((FoulKind::Crashed, "it panicked".to_owned())),
        Ok(Err(error)) => Err((FoulKind::Crashed, error.to_string())),
        Ok(Ok(_)) if taken > clock => Err((FoulKind::Late, format!("it took {taken:.1?} of {clock:?}"))),
        Ok(Ok(answer)) => Ok(answer),
    }
}

fn tell(players: &mut [&mut dyn Player], step: &[(Role, Move)]) {
    for player in players {
        // A player that this breaks is charged when it next fails to move.
        let _ = catch_unwind(AssertUnwindSafe(|| player.observe(step)));
    }
}

impl Match {
    /// Has `players`, one for each role, play from here to the end. A KIF role named `random` is
    /// chance: the referee plays it, and it takes no player.
    ///
    /// They are asked one after another, each on its own clock, so that none takes processor time
    /// from another. The seed fixes each player's seed, and the moves that replace their errors.
    pub fn run(
        &mut self,
        players: &mut [&mut dyn Player],
        start_clock: Duration,
        play_clock: Duration,
        seed: u64,
    ) -> Result<(), MatchError> {
        self.run_watched(players, start_clock, play_clock, seed, |_| true)
    }

    /// Calls `watch` after each step, and stops early if that gives `false`.
    #[doc(hidden)]
    pub fn run_watched(
        &mut self,
        players: &mut [&mut dyn Player],
        start_clock: Duration,
        play_clock: Duration,
        seed: u64,
        mut watch: impl FnMut(&mut Self) -> bool,
    ) -> Result<(), MatchError> {
        let game = self.game().clone();
        let seats: Vec<_> = game.roles().filter(|&role| !game.is_chance(role)).collect();
        if players.len() != seats.len() {
            return Err(MatchError::Refused(format!(
                "the game takes {} player(s), not {}",
                seats.len(),
                players.len()
            )));
        }
        let mut random = Random::seed_from_u64(seed);
        for (player, &role) in players.iter_mut().zip(&seats) {
            let seed = random.next_u64();
            if let Err((kind, detail)) =
                ask(*player, start_clock, |player, by| player.start(&game, role, seed, by))
            {
                self.fouls.push(Foul { step: None, role, kind, detail });
            }
        }
        self.steps().iter().for_each(|earlier| tell(players, earlier));
        while let Ok(actors) = self.actors() {
            let mut moves = Vec::new();
            for role in actors {
                let legal: Vec<_> = self.legal(role).into_iter().map(|(_, action)| action).collect();
                let seat = seats.iter().position(|&other| other == role);
                let chosen = seat.and_then(|seat| self.move_of(players[seat], role, &legal, play_clock));
                moves.push(chosen.unwrap_or_else(|| legal[below(&mut random, legal.len())]));
            }
            self.play(&moves)?;
            tell(players, &self.steps()[self.steps().len() - 1]);
            if !watch(self) {
                break;
            }
        }
        Ok(())
    }

    fn move_of(
        &mut self,
        player: &mut dyn Player,
        role: Role,
        legal: &[Move],
        clock: Duration,
    ) -> Option<Move> {
        let (kind, detail) = match ask(player, clock, |player, by| player.choose(self.state(), legal, by)) {
            Ok(action) if legal.contains(&action) => return Some(action),
            Ok(action) => (FoulKind::Illegal, format!("it played `{}`", self.machine.move_text(action))),
            Err(foul) => foul,
        };
        self.fouls.push(Foul { step: Some(self.steps().len()), role, kind, detail });
        None
    }
}
