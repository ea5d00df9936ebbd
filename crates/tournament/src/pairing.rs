//! One match of a schedule, and its record.

use anygame_referee::transcript::{Transcript, fingerprint};
use anygame_store::{MatchRow, Occupant, Seat, StoredMatch, now};

use crate::plan::Plan;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pairing {
    /// The match's number within the tournament.
    pub slot: usize,
    pub game: usize,
    /// The player of each role.
    pub seats: Vec<usize>,
    pub seed: u64,
    pub opening_seed: u64,
}

/// All matches of one round and game have the same opening.
pub fn opening_seed(plan: &Plan, round: usize, game: usize) -> u64 {
    plan.seed.rotate_left(32) ^ (round as u64) << 16 ^ game as u64
}

impl Pairing {
    /// The match as the store keeps it, still without a slot or an owner. `versions` are the ids of the games' texts.
    pub fn record(&self, plan: &Plan, versions: &[i64], transcript: Transcript) -> StoredMatch {
        let seat = |(role, &player): (&String, &usize)| Seat {
            submission: plan.players[player].config.submission(),
            ..Seat::new(role.clone(), Occupant::Recorded { name: plan.players[player].name.clone() })
        };
        let game = &plan.games[self.game];
        let row = MatchRow {
            game: game.name.clone(),
            version: versions[self.game],
            seed: self.seed,
            seats: game.roles.iter().zip(&self.seats).map(seat).collect(),
            created: now(),
            // With another salt, the same moves are another match.
            fingerprint: Some(fingerprint(&transcript.moves) ^ transcript.salt as i64),
            audience: plan.audience(),
            ..MatchRow::default()
        };
        StoredMatch { row, transcript }
    }
}
