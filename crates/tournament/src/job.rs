//! One match of a tournament, with all that it takes to play it anywhere.

use anygame_protocol::PlayerConfig;
use anygame_referee::Opening;
use anygame_referee::driver::Conditions;
use anygame_referee::transcript::Transcript;
use serde::{Deserialize, Serialize};

use crate::plan::Plan;
use crate::schedule::Pairing;

/// On its way to a worker, it has the digests of its rulesheet and its players in their place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job<Rulesheet = String, Player = PlayerConfig> {
    pub slot: usize,
    pub game: String,
    pub rulesheet: Rulesheet,
    pub players: Vec<Player>,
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

impl<Rulesheet, Player> Job<Rulesheet, Player> {
    /// `player` takes a place in the plan's list.
    pub fn of(
        plan: &Plan,
        pairing: &Pairing,
        rulesheet: Rulesheet,
        player: impl Fn(usize) -> Player,
    ) -> Self {
        let Plan { start_clock, play_clock, penalty, dice, .. } = *plan;
        Self {
            slot: pairing.slot,
            game: plan.games[pairing.game].name.clone(),
            rulesheet,
            players: pairing.seats.iter().copied().map(player).collect(),
            conditions: Conditions { start_clock, play_clock, seed: pairing.seed, penalty, dice },
            opening: Opening {
                steps: plan.openings,
                seed: plan.seed.rotate_left(32) ^ (pairing.round as u64) << 16 ^ pairing.game as u64,
            },
        }
    }

    pub fn with_texts(self, rulesheet: String, players: Vec<PlayerConfig>) -> Job {
        let Self { slot, game, conditions, opening, .. } = self;
        Job { slot, game, rulesheet, players, conditions, opening }
    }
}

impl Job {
    pub fn new(plan: &Plan, pairing: &Pairing) -> Self {
        let rulesheet = plan.games[pairing.game].rulesheet.clone();
        Self::of(plan, pairing, rulesheet, |player| plan.players[player].config.clone())
    }

    /// Built-in players think in turn, but scripts may all think at once.
    pub fn cores(&self) -> usize {
        let scripts = self.players.iter().filter(|player| matches!(player, PlayerConfig::Script(_))).count();
        self.players.iter().map(|player| player.cores(1)).fold(scripts, usize::max)
    }
}
