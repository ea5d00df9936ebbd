//! Tries a board file on some random matches.

use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_engine::random::Random;
use anygame_referee::viewpoint::perceived_state;
use anygame_referee::{Match, Viewer};
use anygame_rules::Diagnostic;
use rand_core::SeedableRng;

use crate::board::{Board, Scene};
use crate::narration::legal_texts;

const MAX_STEPS: usize = 1000;

/// Gives the board's first fault. It draws the opening at least, in the truth and in every view.
pub fn check(text: &str, game: &Game, time: Duration) -> Result<(), Diagnostic> {
    let board = Board::new(text, game.rules())?;
    let (deadline, mut random) = (Instant::now() + time, Random::seed_from_u64(0));
    // The faults of the rules are not the board's, and only end the trial.
    let Ok(mut game_match) = Match::new(game) else { return Ok(()) };
    game_match.limit_rules(deadline + Duration::from_secs(1));
    let mut last = Vec::new();
    for _ in 0..MAX_STEPS {
        let view = game_match.referee_view();
        let state = view.facts(view.state());
        board.draw(Scene { state: &state, legal: &legal_texts(view, view.state()), last: &last })?;
        board.suffix(&state)?;
        for viewer in game.player_roles().into_iter().map(Viewer::Seat).chain([Viewer::Spectator]) {
            let view = view.as_seen_by(viewer);
            for seen in view.observations_from(view.step()) {
                let legal: Vec<_> =
                    seen.legal.iter().flatten().map(|&action| view.move_text(action)).collect();
                let last = Vec::from_iter(seen.action.map(|action| view.move_text(action)));
                board.draw(Scene { state: &perceived_state(view, &seen), legal: &legal, last: &last })?;
            }
        }
        let moves = (!view.is_over()).then(|| view.random_joint(&mut random).ok()).flatten();
        last = moves.iter().flatten().map(|&action| view.move_text(action)).collect();
        let goes_on = match moves {
            Some(moves) => game_match.play_step(&moves).is_ok(),
            None => game_match.restart().is_ok(),
        };
        if !goes_on || Instant::now() > deadline {
            break;
        }
    }
    Ok(())
}
