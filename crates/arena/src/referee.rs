//! Has players play a match, against the clock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anygame_engine::random::{Random, below};
use anygame_engine::{Move, Role};
use anygame_players::{Player, PlayerError};
use rand_core::{RngCore, SeedableRng};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::foul::{Foul, FoulKind, Misplay};
use crate::{Match, MatchError};

/// A clock longer than this is as good as none, and could overflow a deadline.
const LONGEST_CLOCK: Duration = Duration::from_secs(365 * 24 * 3600);
/// An outside player gets a tenth of its clock more, for the way there and back, but at most this.
const LONGEST_TRANSIT: Duration = Duration::from_millis(500);

/// What an error in a move costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Penalty {
    /// A random legal move is played in its place.
    #[default]
    Random,
    /// The match ends, with 0 for that role and 100 for the others.
    Forfeit,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Conditions {
    pub start_clock: Duration,
    pub play_clock: Duration,
    pub seed: u64,
    pub penalty: Penalty,
}

type Reply<T> = (Result<T, Misplay>, Duration);

/// Puts a question to a player, whose clock starts now.
fn ask<T>(
    player: &mut dyn Player,
    clock: Duration,
    question: impl FnOnce(&mut dyn Player, Instant) -> Result<T, PlayerError>,
) -> Reply<T> {
    let clock = if player.is_timed() { clock.min(LONGEST_CLOCK) } else { LONGEST_CLOCK };
    let limit = clock + if player.is_outside() { LONGEST_TRANSIT.min(clock / 10) } else { Duration::ZERO };
    let asked = Instant::now();
    let reply = catch_unwind(AssertUnwindSafe(|| question(player, asked + limit)));
    let taken = asked.elapsed();
    let reply = match reply {
        Err(_) => Err(Misplay::new(FoulKind::Crashed, "it panicked")),
        Ok(Err(error)) => {
            Err(error.downcast().map_or_else(|other| Misplay::new(FoulKind::Crashed, other), |known| *known))
        }
        // An outside player's channel keeps the time itself, up to the reply's last byte.
        Ok(Ok(_)) if taken > limit && !player.is_outside() => {
            Err(Misplay::new(FoulKind::Late, format!("it took {taken:.1?} of {clock:?}")))
        }
        Ok(Ok(answer)) => Ok(answer),
    };
    (reply, taken)
}

/// Deals with every player: first all outside ones at once, and then ours in turn, so that none of
/// ours loses processor time to another.
fn with_each<T: Send>(
    players: &mut [&mut dyn Player],
    deal: impl Fn(usize, &mut dyn Player) -> T + Sync,
) -> Vec<T> {
    let mut results: Vec<_> = players.iter().map(|_| None).collect();
    let (outside, ours): (Vec<_>, Vec<_>) =
        players.iter_mut().zip(&mut results).enumerate().partition(|(_, (player, _))| player.is_outside());
    let deal = &deal;
    if !outside.is_empty() {
        std::thread::scope(|scope| {
            for (seat, (player, result)) in outside {
                scope.spawn(move || *result = Some(deal(seat, *player)));
            }
        });
    }
    ours.into_iter().for_each(|(seat, (player, result))| *result = Some(deal(seat, *player)));
    results.into_iter().flatten().collect()
}

/// A player that this breaks is charged when it next fails to move.
fn tell(player: &mut dyn Player, news: impl FnOnce(&mut dyn Player)) {
    let _ = catch_unwind(AssertUnwindSafe(|| news(player)));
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
        self.run_watched(
            players,
            Conditions { start_clock, play_clock, seed, penalty: Penalty::Random },
            |_| true,
        )
    }

    /// Calls `watch` after each step, and stops early if that gives `false`.
    #[doc(hidden)]
    pub fn run_watched(
        &mut self,
        players: &mut [&mut dyn Player],
        conditions: Conditions,
        mut watch: impl FnMut(&mut Self) -> bool,
    ) -> Result<(), MatchError> {
        let (game, roles) = (self.game().clone(), self.game().player_roles());
        if players.len() != roles.len() {
            return Err(MatchError::Refused(format!(
                "the game takes {} player(s), not {}",
                roles.len(),
                players.len()
            )));
        }
        let mut random = Random::seed_from_u64(conditions.seed);
        let seeds: Vec<_> = roles.iter().map(|_| random.next_u64()).collect();
        let replies = with_each(players, |seat, player| {
            ask(player, conditions.start_clock, |player, deadline| {
                player.set_clocks(conditions.start_clock, conditions.play_clock);
                player.start(&game, roles[seat], seeds[seat], deadline)
            })
        });
        for ((reply, time), &role) in replies.into_iter().zip(&roles) {
            self.fouls.extend(reply.err().map(|misplay| Foul { step: None, role, time, misplay }));
        }
        let mut told = 0;
        let mut outcome = Ok(());
        loop {
            for step in &self.steps()[std::mem::replace(&mut told, self.steps().len())..] {
                players.iter_mut().for_each(|player| tell(*player, |player| player.observe(step)));
            }
            if self.is_over() {
                break;
            }
            outcome = self.referee_step(players, &roles, conditions, &mut random);
            if outcome.is_err() || (self.conceded_by().is_none() && !watch(self)) {
                break;
            }
        }
        let is_complete = self.is_over() && self.conceded_by().is_none() && self.game_fault().is_none();
        with_each(players, |_, player| tell(player, |player| player.finish(is_complete)));
        outcome
    }

    fn referee_step(
        &mut self,
        players: &mut [&mut dyn Player],
        roles: &[Role],
        conditions: Conditions,
        random: &mut Random,
    ) -> Result<(), MatchError> {
        let all = self.game().roles();
        let moves_of = |role| self.legal(role).into_iter().map(|(_, action)| action).collect();
        let legal: Vec<Vec<Move>> = all.map(moves_of).collect();
        let (state, step) = (self.state(), self.steps().len());
        let replies = with_each(players, |seat, player| match &legal[roles[seat].index()][..] {
            [] => {
                tell(player, |player| {
                    player.stand_by(Instant::now() + conditions.play_clock.min(LONGEST_CLOCK))
                });
                None
            }
            legal => Some(ask(player, conditions.play_clock, |player, deadline| {
                player.choose(state, legal, deadline)
            })),
        });
        let mut chosen = vec![None; legal.len()];
        for (reply, &role) in replies.into_iter().zip(roles) {
            let Some((reply, time)) = reply else { continue };
            self.times.insert((step, role), time);
            let misplay = match reply {
                Ok(action) if legal[role.index()].contains(&action) => {
                    chosen[role.index()] = Some(action);
                    continue;
                }
                Ok(action) => Misplay::new(FoulKind::Illegal, "that move is not legal")
                    .with_reply(&self.machine.move_text(action)),
                Err(misplay) => misplay,
            };
            self.fouls.push(Foul { step: Some(step), role, time, misplay });
        }
        let culprit = self.fouls.iter().find(|foul| foul.step == Some(step)).map(|foul| foul.role);
        if let (Some(role), Penalty::Forfeit) = (culprit, conditions.penalty) {
            self.concede(role);
            return Ok(());
        }
        let actors = legal.iter().zip(chosen).filter(|(legal, _)| !legal.is_empty());
        let moves: Vec<_> = actors
            .map(|(legal, chosen)| chosen.unwrap_or_else(|| legal[below(random, legal.len())]))
            .collect();
        self.play(&moves)
    }
}

impl std::str::FromStr for Penalty {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "random" => Ok(Self::Random),
            "forfeit" => Ok(Self::Forfeit),
            _ => Err("expected random or forfeit"),
        }
    }
}
