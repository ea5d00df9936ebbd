//! One match of a tournament, with all that it takes to play it anywhere.

use anygame_engine::Game;
use anygame_players::{ModelChoice, Player};
use anygame_protocol::PlayerConfig;
use anygame_referee::driver::{self, Conditions};
use anygame_referee::transcript::Transcript;
use anygame_referee::{Ending, Opening};
use serde::{Deserialize, Serialize};

use crate::error::JobError;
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
    /// As the plan has it for the game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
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
            model: plan.games[pairing.game].model.clone(),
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
        let Self { slot, game, conditions, opening, model, .. } = self;
        Job { slot, game, rulesheet, players, conditions, opening, model }
    }
}

impl Job {
    pub fn new(plan: &Plan, pairing: &Pairing) -> Self {
        let rulesheet = plan.games[pairing.game].rulesheet.clone();
        Self::of(plan, pairing, rulesheet, |player| plan.players[player].config.clone())
    }

    /// Its players, none of which is left to find a model of its own.
    pub fn fixed_players(&self) -> Vec<PlayerConfig> {
        let fixed = |player: &PlayerConfig| match player.model_choice() {
            ModelChoice::Found => player.with_model(self.model.as_deref()),
            _ => player.clone(),
        };
        self.players.iter().map(fixed).collect()
    }

    /// A fault of the rules is a result, not an error. `may_go_on` is asked after each step.
    pub fn play(
        &self,
        game: &Game,
        players: &mut [Box<dyn Player>],
        may_go_on: impl Fn() -> bool,
    ) -> Result<Transcript, JobError> {
        let mut players: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
        let mut game_match = match self.conditions.new_match(game) {
            Ok(game_match) => game_match,
            Err(error) => return Ok(Transcript::failed(format!("the rules went wrong: {error}"))),
        };
        let played = self
            .opening
            .play(&mut game_match)
            .and_then(|()| driver::run(&mut game_match, &mut players, self.conditions, |_| may_go_on()));
        let view = game_match.referee_view();
        match (view.end().map(|end| end.ending), played) {
            (None, Err(error)) => Ok(Transcript::failed(error.to_string())),
            (None | Some(Ending::Abort), _) => Err(JobError::BrokenOff),
            _ => Ok(Transcript::of(view)),
        }
    }

    /// Built-in players think in turn, but scripts may all think at once.
    pub fn cores(&self) -> usize {
        let scripts = self.players.iter().filter(|player| player.is_code()).count();
        self.players.iter().map(|player| player.cores(1)).fold(scripts, usize::max)
    }
}
