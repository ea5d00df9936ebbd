//! A game and a position in it, which several commands start from.

use anygame_board::play_line;
use anygame_referee::Match;

use super::failure::CommandResult;
use super::load::{GameArgs, LoadedGame};

#[derive(clap::Args)]
#[group(id = "position")]
pub struct PositionArgs {
    /// The moves from the start, as names or terms, such as "e4 e5" or "mark(1,1)"; [a,b] if several roles choose at once
    #[arg(
        long,
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true,
        help_heading = "Options"
    )]
    moves: String,
    /// The facts to start from, in place of the game's opening
    #[arg(long, value_name = "FACTS", help_heading = "Options")]
    state: Option<String>,
    #[command(flatten)]
    game: GameArgs,
}

impl PositionArgs {
    pub fn game(&self) -> GameArgs {
        self.game.clone().starting_from(self.state.clone())
    }

    pub fn replay(&self, loaded: &LoadedGame) -> CommandResult<Match> {
        let mut game_match = Match::new(&loaded.game).map_err(|error| loaded.fault(error))?;
        self.play(loaded, &mut game_match)?;
        Ok(game_match)
    }

    pub fn play(&self, loaded: &LoadedGame, game_match: &mut Match) -> CommandResult<()> {
        if self.moves.is_empty() {
            return Ok(());
        }
        play_line(loaded.namer(), game_match, &self.moves).map_err(|error| loaded.fault(error))
    }
}
