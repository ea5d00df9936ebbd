//! Without a network, a duel is searched by whichever of alpha-beta and the tree search wins some quick matches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::alphabeta::deepening::AlphaBeta;
use crate::learning::arena::{Arena, Effort, TABLE_MEMORY, TREE_MEMORY};
use crate::limits::Limits;
use crate::mcts::rounds::Mcts;
use crate::profile::GameProfile;
use crate::search::SearchResult;
use crate::warm_up::is_small;

const MIN_TIME: Duration = Duration::from_millis(200);
const MAX_TIME: Duration = Duration::from_millis(700);
/// A move's time leaves room for about this many.
const MATCHES: f32 = 24.0;

/// The tree search keeps its place if it is not beaten, since it gains more from a longer clock.
pub fn favours_alphabeta(profile: &Arc<GameProfile>, limits: Limits<'_>) -> SearchResult<bool> {
    if let Some(&known) = profile.favours_alphabeta.get() {
        return Ok(known);
    }
    let game = &profile.game;
    let time = limits.stop_at.saturating_duration_since(Instant::now()).min(MAX_TIME);
    if time < MIN_TIME || !profile.is_sequential_zero_sum() {
        return Ok(false);
    }
    let limits = Limits { stop_at: Instant::now() + time, ..limits };
    let arena = Arena {
        challenger: &|role| Box::new(AlphaBeta::new(Arc::clone(profile), role, TABLE_MEMORY)),
        holder: &|_| Box::new(Mcts::new(game, TREE_MEMORY)),
        effort: Effort::Time(time.div_f32(MATCHES * profile.mean_length.max(1.0))),
        is_duel: true,
        seed: 0,
        limits,
    };
    let is_won = !is_small(game, limits)? && {
        let score = arena.play_until_clear(&mut [game.machine()])?;
        // The tree search overruns its time where one batch of playouts takes longer. If that left no time for even
        // one opening, playouts are too slow to be of use.
        score.openings == 0 || score.share() > 0.5
    };
    // A trial that was broken off says nothing.
    if limits.control.is_some_and(|control| !control.checkpoint()) {
        return Ok(false);
    }
    Ok(*profile.favours_alphabeta.get_or_init(|| is_won))
}
