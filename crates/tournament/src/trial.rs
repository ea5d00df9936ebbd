//! Tries each outside player before a run, so that a broken one is known before it is rated.

use std::collections::BTreeMap;

use anygame_engine::GameCache;
use anygame_players::Player;
use anygame_protocol::PlayerConfig;
use anygame_referee::driver::{self, Conditions, DiceSource};
use anygame_referee::{Match, Penalty, PlayerFault};
use parking_lot::Mutex;

use crate::error::{JobError, TournamentError};
use crate::plan::{Clocks, Entrant, Plan};

const HIDDEN_STEPS: usize = 4;

/// A warning for each player that made an error. A script that does not parse is refused. The players that a
/// gauntlet grades are not tried, since their errors are part of their grades.
pub fn try_players(plan: &Plan, cores: usize) -> Result<Vec<String>, TournamentError> {
    let games = GameCache::new(1);
    let queue = Mutex::new(
        plan.ungraded_players()
            .iter()
            .filter(|entrant| entrant.config.is_code() || matches!(entrant.config, PlayerConfig::Http(_))),
    );
    let outcomes = Mutex::new(BTreeMap::new());
    std::thread::scope(|scope| {
        for _ in 0..cores {
            scope.spawn(|| {
                for entrant in std::iter::from_fn(|| queue.lock().next()) {
                    let outcome = first_fault(plan, &games, entrant);
                    outcomes.lock().insert(&entrant.name, (entrant, outcome));
                }
            });
        }
    });
    let mut warnings = Vec::new();
    for (Entrant { name, config }, outcome) in outcomes.into_inner().into_values() {
        let Some(fault) = outcome? else { continue };
        if config.is_syntax_error(&fault) {
            return Err(TournamentError::DoesNotParse { name: name.clone(), cause: fault.detail });
        }
        warnings.push(format!("{name} failed a trial before the run: {fault}"));
    }
    Ok(warnings)
}

/// Has the player begin the first game, against random moves, and aborts that once it has moved.
fn first_fault(plan: &Plan, games: &GameCache, entrant: &Entrant) -> Result<Option<PlayerFault>, JobError> {
    let cached = games.get(&plan.games[0].rulesheet);
    // A fault of the rules is not the player's, and its matches will show it.
    let Ok(mut game_match) = cached.interpreted().and_then(Match::new) else { return Ok(None) };
    let roles = game_match.referee_view().game().player_roles();
    let random = PlayerConfig::BuiltIn("random".to_owned());
    let configs = (0..roles.len()).map(|seat| if seat == 0 { &entrant.config } else { &random });
    let mut players =
        configs.map(|config| config.build(Some(1), &Default::default())).collect::<Result<Vec<_>, _>>()?;
    let mut players: Vec<_> = players.iter_mut().map(|player| &mut **player as &mut dyn Player).collect();
    let Clocks { start: start_clock, play: play_clock } = plan.clocks(0);
    let conditions = Conditions {
        start_clock,
        play_clock,
        seed: plan.seed,
        penalty: Penalty::Random,
        dice: DiceSource::Seed,
    };
    let _ = driver::run(&mut game_match, &mut players, conditions, |view| {
        // Spectators of a hidden game do not learn who has moved.
        view.open()
            .map_or(view.step() < HIDDEN_STEPS, |view| view.moves().all(|record| record.role != roles[0]))
    });
    Ok(game_match.referee_view().faults().next().map(|record| record.fault.clone()))
}
