//! Chance's part in the joint moves of a position.

use anygame_engine::{Machine, Odds, State, Turn};

use crate::search::SearchResult;

#[derive(Clone)]
pub struct Lottery {
    pub odds: Odds,
    /// See [`Turn::stride`].
    stride: usize,
}

impl Lottery {
    /// With one sure outcome, if chance has no choice.
    pub fn of(machine: &mut Machine, state: &State, turn: &Turn) -> SearchResult<Self> {
        Ok(match machine.lottery(state, turn)? {
            Some((seat, odds)) => Self { odds, stride: turn.stride(seat) },
            None => Self::sure(),
        })
    }

    pub fn sure() -> Self {
        Self { odds: Odds::even(1), stride: 1 }
    }

    pub fn is_sure(&self) -> bool {
        self.odds.count() == 1
    }

    /// That of chance's move within the joint move with this number.
    pub fn probability(&self, joint: usize) -> f64 {
        self.odds.probability(joint / self.stride % self.odds.count())
    }

    /// The number of the joint move in which the players make their joint move `choice`, and chance its `outcome`.
    pub fn joint(&self, choice: usize, outcome: usize) -> usize {
        (choice / self.stride * self.odds.count() + outcome) * self.stride + choice % self.stride
    }

    pub fn likeliest(&self) -> usize {
        let likelier = |best: usize, other| {
            if self.odds.probability(other) >= self.odds.probability(best) { other } else { best }
        };
        (0..self.odds.count()).fold(0, likelier)
    }
}
