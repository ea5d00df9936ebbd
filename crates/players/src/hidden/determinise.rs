//! Determinisation: searches sampled worlds as if nothing were hidden, and lets them vote.
//!
//! It is how the yardsticks `uct` and `alphabeta` play such games. It never pays for information, nor keeps a secret.

use anygame_engine::random::Random;
use anygame_engine::{Machine, Role};

use super::population::Population;
use crate::choice::best_move;
use crate::limits::Limits;
use crate::search::{MoveStats, Search, SearchResult, unless_interrupted};

const WORLDS: usize = 16;

/// Each world's favourite, as one visit.
pub fn votes(
    search: &mut dyn Search,
    machine: &mut Machine,
    role: Role,
    worlds: &Population,
    limits: Limits<'_>,
    random: &mut Random,
) -> SearchResult<Vec<MoveStats>> {
    let mut votes = Vec::new();
    for left in (1..=WORLDS).rev().take_while(|_| !limits.is_out_of_time()) {
        let limits = Limits {
            playouts: limits.playouts.div_ceil(WORLDS),
            ..limits.with_time_share(1.0 / left as f64)
        };
        machine.set_deadline(Some(limits.stop_at));
        unless_interrupted(search.search(machine, &worlds.draw(random).state, limits, random))?;
        let mut stats = search.move_stats(role);
        stats.retain(|stats| stats.visits > 0.0 || stats.proof.is_some());
        let best = best_move(&stats);
        let vote = stats.into_iter().find(|stats| Some(stats.action) == best);
        votes.extend(vote.map(|stats| MoveStats { visits: 1.0, proof: None, ..stats }));
    }
    Ok(votes)
}
