//! Matches between the same players: how each is set up, and which of them are evidence.

use std::collections::HashSet;

use anygame_engine::Game;
use anygame_engine::random::Random;
use rand_core::{RngCore, SeedableRng};

use crate::tally::Tally;
use crate::transcript::{Transcript, fingerprint};
use crate::{OpenView, Opening};

/// What sets one match of a series apart.
#[derive(Clone, Copy)]
pub struct Fixture {
    /// How far the players are rotated to the right along the roles.
    pub shift: usize,
    pub seed: u64,
    /// It stays the same throughout a rotation.
    pub opening: Opening,
}

pub struct Series {
    seeds: Random,
    opening: Opening,
    /// The matches in a rotation.
    period: usize,
    next_shift: usize,
    has_dice: bool,
    seen: HashSet<(usize, i64)>,
}

impl Series {
    pub fn new(game: &Game, seed: u64, rotates: bool, opening_steps: usize) -> Self {
        Self {
            seeds: Random::seed_from_u64(seed),
            opening: Opening { steps: opening_steps, seed: 0 },
            period: if rotates { game.player_roles().len().max(1) } else { 1 },
            next_shift: 0,
            has_dice: game.chance().is_some() || game.random_call().is_some(),
            seen: HashSet::new(),
        }
    }

    pub fn next_fixture(&mut self) -> Fixture {
        let (shift, seed) = (self.next_shift, self.seeds.next_u64());
        self.next_shift = (shift + 1) % self.period;
        if shift == 0 {
            self.opening.seed = !seed;
        }
        Fixture { shift, seed, opening: self.opening }
    }

    /// Adds a finished match to its players' tallies, which are in the order of their roles.
    pub fn count<'a>(
        &mut self,
        fixture: Fixture,
        view: OpenView<'_>,
        tallies: impl Iterator<Item = &'a mut Tally>,
    ) {
        let is_repeat = !self.seen.insert((fixture.shift, fingerprint(&Transcript::of(view).moves)));
        for (tally, role) in tallies.zip(view.game().player_roles()) {
            tally.add(view, role);
            // A match with dice of its own is evidence even if its moves repeat those of another.
            tally.repeats += usize::from(is_repeat && !self.has_dice);
        }
    }

    pub fn has_dice(&self) -> bool {
        self.has_dice
    }

    /// How many matches did not repeat an earlier one, move for move.
    pub fn distinct_matches(&self) -> usize {
        self.seen.len()
    }
}
