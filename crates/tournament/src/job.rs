//! One match of a tournament, with all that it takes to play it anywhere.

use anygame_engine::Game;
use anygame_players::{ModelChoice, Player};
use anygame_protocol::PlayerConfig;
use anygame_referee::driver::{self, Conditions};
use anygame_referee::transcript::{OutputNote, Transcript};
use anygame_referee::{Ending, Opening, View};
use serde::{Deserialize, Serialize};

use crate::error::JobError;
use crate::pairing::Pairing;
use crate::plan::{Clocks, Plan};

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
        let Plan { penalty, dice, .. } = *plan;
        let Clocks { start: start_clock, play: play_clock } = plan.clocks(pairing.game);
        Self {
            slot: pairing.slot,
            game: plan.games[pairing.game].name.clone(),
            model: plan.games[pairing.game].model.clone(),
            rulesheet,
            players: pairing.seats.iter().copied().map(player).collect(),
            conditions: Conditions { start_clock, play_clock, seed: pairing.seed, penalty, dice },
            opening: Opening { steps: plan.openings, seed: pairing.opening_seed },
        }
    }

    /// The same job, with its texts in another form.
    pub fn with_texts<R, P>(&self, rulesheet: R, players: Vec<P>) -> Job<R, P> {
        let Self { slot, conditions, opening, .. } = *self;
        Job {
            slot,
            game: self.game.clone(),
            rulesheet,
            players,
            conditions,
            opening,
            model: self.model.clone(),
        }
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

    /// A fault of the rules is a result, not an error. `watch` gets the spectators' view after each step, and breaks the
    /// match off by giving `false`.
    pub fn play(
        &self,
        game: &Game,
        players: &mut [Box<dyn Player>],
        watch: impl FnMut(View<'_>) -> bool,
    ) -> Result<Transcript, JobError> {
        let mut players: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
        let mut game_match = match self.conditions.new_match(game) {
            Ok(game_match) => game_match,
            Err(error) => return Ok(Transcript::failed(format!("the rules went wrong: {error}"))),
        };
        let played = self
            .opening
            .play(&mut game_match)
            .and_then(|()| driver::run(&mut game_match, &mut players, self.conditions, watch));
        let view = game_match.referee_view();
        match (view.end().map(|end| end.ending), played) {
            (None, Err(error)) => Ok(Transcript::failed(error.to_string())),
            (None | Some(Ending::Abort), _) => Err(JobError::BrokenOff),
            _ => {
                let seats = players.into_iter().zip(game.player_roles());
                let output =
                    seats.flat_map(|(player, role)| OutputNote::taken_from(player, &game.role_name(role)));
                Ok(Transcript { output: output.collect(), ..Transcript::of(view) })
            }
        }
    }

    /// Built-in players think in turn, but scripts may all think at once.
    pub fn cores(&self) -> usize {
        let scripts = self.players.iter().filter(|player| player.is_code()).count();
        self.players.iter().map(|player| player.cores(1)).fold(scripts, usize::max)
    }
}
