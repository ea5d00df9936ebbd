//! The solver.

use std::time::{Duration, Instant};

use anygame_players::{DEFAULT_EXPLOITABILITY, Limits, SolveLimits, solve_hidden};
use anygame_referee::LONGEST_CLOCK;

use crate::diagnostic::Diagnostic;
use crate::game::Game;
use crate::handles::{Move, State};

const MEMORY: usize = 1 << 30;

/// What [`solve`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// Why the value was not proved, if it was not. The goals and the line are then the best that
    /// were found, or empty.
    pub unsolved: Option<String>,
    /// Each role's goal under best play. With chance or mixed strategies, these are expected values.
    pub goals: Vec<f64>,
    /// The steps of best play, each as [`Match::play`](crate::Match::play) takes it.
    pub line: Vec<Vec<Move>>,
}

/// Tries to prove a position's value under best play, within about `time` and a gigabyte.
///
/// A game with hidden information has a value only at its start, and no line. For two players that is
/// found to within 0.0001 of a goal point.
///
/// ```
/// # let game = anygame::Game::new(&anygame::Rules::parse(include_str!("../games/tictactoe/rules.hrf"))?)?;
/// let solution = anygame::solve(&game, &game.initial_state(), std::time::Duration::from_secs(60))?;
/// assert_eq!((solution.unsolved, solution.goals), (None, vec![50.0, 50.0]));
/// # Ok::<(), anygame::Diagnostic>(())
/// ```
pub fn solve(game: &Game, state: &State, time: Duration) -> Result<Solution, Diagnostic> {
    let deadline = Instant::now() + time.min(LONGEST_CLOCK);
    if game.is_hidden() && *state == game.initial_state() {
        let limits = SolveLimits {
            limits: Limits::until(deadline, None),
            memory: MEMORY,
            exploitability: DEFAULT_EXPLOITABILITY,
        };
        let found = solve_hidden(&game.inner, limits, |_| ()).map_err(Diagnostic::wrap)?;
        let unsolved = found.unsolved.map(|reason| reason.to_string());
        return Ok(Solution { unsolved, goals: found.goals.to_vec(), line: Vec::new() });
    }
    let found =
        anygame_players::solve(&game.inner, game.id.own_state(state)?, Limits::until(deadline, None), MEMORY)
            .map_err(Diagnostic::wrap)?;
    Ok(Solution {
        unsolved: found.unsolved.map(|reason| reason.to_string()),
        goals: found.goals.to_vec(),
        line: found.line.iter().map(|moves| game.id.wrap_moves(moves)).collect(),
    })
}
