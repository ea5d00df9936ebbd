//! What the computer makes of a role's situation, knowing only what that role knows.

use anygame_engine::random::Random;
use anygame_engine::{Game, Observation, Role};
use rand_core::SeedableRng;

use super::belief::Belief;
use super::ismcts::Ismcts;
use crate::analysis::{Analysis, ranked};
use crate::choice::merge_stats;
use crate::limits::Limits;
use crate::search::{MoveStats, SearchResult, unless_interrupted};

/// `observations` start with the opening. Nothing is proved, and there is no line.
/// Gives `None` if the time is too short to learn anything.
pub fn analyse_hidden(
    game: &Game,
    role: Role,
    observations: &[Observation],
    limits: Limits<'_>,
    memory: usize,
) -> SearchResult<Option<Analysis>> {
    let mut belief = Belief::new(game, role, 0).for_search(usize::MAX);
    observations.iter().for_each(|observation| belief.perceive(observation));
    if unless_interrupted(belief.catch_up(limits.with_time_share(0.4), limits.stop_at))?.is_none() {
        return Ok(None);
    }
    let mut machine = game.machine();
    machine.set_deadline(Some(limits.stop_at));
    let mut search = Ismcts::new(game, role, memory);
    let mut random = Random::seed_from_u64(0);
    unless_interrupted(search.search(&mut machine, belief.own(), belief.decoys(), limits, &mut random))?;
    let Some(goals) = search.mean_goals() else { return Ok(None) };
    let legal = observations.last().and_then(|last| last.legal.as_deref()).unwrap_or_default();
    let stats = match *legal {
        [action] => vec![MoveStats { action, visits: 1.0, value: goals[role.index()], proof: None }],
        _ => merge_stats(search.move_stats(), legal),
    };
    Ok(Some(Analysis { goals, is_proved: false, moves: ranked(role, stats).collect(), line: Vec::new() }))
}
