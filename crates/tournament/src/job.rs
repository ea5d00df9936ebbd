//! One match of a tournament, with all that it takes to play it anywhere.

use anygame_protocol::PlayerConfig;
use anygame_referee::Opening;
use anygame_referee::driver::Conditions;
use anygame_referee::transcript::Transcript;
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::schedule::Pairing;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub slot: usize,
    pub game: String,
    pub rulesheet: String,
    pub players: Vec<PlayerConfig>,
    pub conditions: Conditions,
    #[serde(default)]
    pub opening: Opening,
}

/// A job's result.
#[derive(Deserialize)]
pub struct Finished {
    pub slot: usize,
    pub transcript: Transcript,
}

/// As a pair, which is how the first release's coordinators read it.
impl Serialize for Finished {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.slot, &self.transcript).serialize(serializer)
    }
}

impl Job {
    pub fn new(plan: &Plan, pairing: &Pairing) -> Self {
        let game = &plan.games[pairing.game];
        let Plan { start_clock, play_clock, penalty, dice, .. } = *plan;
        Self {
            slot: pairing.slot,
            game: game.name.clone(),
            rulesheet: game.rulesheet.clone(),
            players: pairing.seats.iter().map(|&player| plan.players[player].config.clone()).collect(),
            conditions: Conditions { start_clock, play_clock, seed: pairing.seed, penalty, dice },
            opening: Opening {
                steps: plan.openings,
                seed: plan.seed.rotate_left(32) ^ (pairing.round as u64) << 16 ^ pairing.game as u64,
            },
        }
    }

    /// Built-in players think in turn, but scripts may all think at once.
    pub fn cores(&self) -> usize {
        let scripts = self.players.iter().filter(|player| matches!(player, PlayerConfig::Script(_))).count();
        self.players.iter().map(|player| player.cores(1)).fold(scripts, usize::max)
    }
}
