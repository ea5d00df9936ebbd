//! Fixes a tournament's models when it begins, so that training meanwhile cannot change its players.

use std::error::Error;

use anygame_players::{ModelChoice, ModelStore};
use anygame_rules::Rules;

use crate::plan::{Entrant, PlannedGame};

/// A model that a player names must be here, and fit every game.
pub fn check_named_model(
    player: &Entrant,
    games: &[PlannedGame],
    models: &ModelStore,
) -> Result<(), Box<dyn Error>> {
    for game in games.iter().filter(|_| player.config.model_choice().is_explicit()) {
        let model = player.config.model(models, &Rules::parse(&game.rulesheet)?);
        let model = model.map_err(|error| format!("`{}` cannot play {}: {error}", player.name, game.name))?;
        model.iter().try_for_each(|model| models.keep_by_name(model))?;
    }
    Ok(())
}

/// Notes the model that a player would find for the game, if any would look for one.
pub fn name_found_model(
    game: &mut PlannedGame,
    players: &[Entrant],
    models: &ModelStore,
) -> Result<(), Box<dyn Error>> {
    if players.iter().any(|player| player.config.model_choice() == ModelChoice::Found)
        && let Some(model) = models.find(&Rules::parse(&game.rulesheet)?)?
    {
        models.keep_by_name(&model)?;
        game.model = Some(model.name());
    }
    Ok(())
}
