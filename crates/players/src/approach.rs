//! The ways to search with a network, of which matches pick one for each game.

use std::fmt;
use std::sync::Arc;

use anygame_engine::Game;
use serde::{Deserialize, Serialize};

use crate::beam::widening::BeamSearch;
use crate::mcts::rounds::Mcts;
use crate::negamax::deepening::Negamax;
use crate::negamax::table::SharedTable;
use crate::network::evaluator::Network;
use crate::search::Search;

/// A larger table takes long to clear, and misses the cache more often than it saves a search.
const MAX_TABLE_BYTES_A_THREAD: usize = 16 << 20;

/// Models store these by their place, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Approach {
    AlphaBeta,
    /// PUCT on the network's values.
    Tree,
    /// PUCT on the mean of those and of playouts.
    TreeWithPlayouts,
    /// Beam search in a puzzle, and elsewhere tree search on playouts alone.
    Unguided,
}

/// Whether a plan is all that the game needs.
pub fn is_puzzle(game: &Game) -> bool {
    game.roles().len() == 1 && game.random_call().is_none()
}

impl Approach {
    /// One for each thread, which have `memory` bytes between them.
    pub(crate) fn searches(
        self,
        network: &Arc<Network>,
        threads: usize,
        memory: usize,
    ) -> Vec<Box<dyn Search>> {
        let game = &network.features.game;
        let mut table = None;
        let search = |_| -> Box<dyn Search> {
            let network = Arc::clone(network);
            match self {
                Self::AlphaBeta => {
                    let new = || Arc::new(SharedTable::new(memory.min(threads * MAX_TABLE_BYTES_A_THREAD)));
                    Box::new(Negamax::new(network, Arc::clone(table.get_or_insert_with(new))))
                }
                Self::Tree => Box::new(Mcts::new(game, memory / threads).guided_by(network, false)),
                Self::TreeWithPlayouts => {
                    Box::new(Mcts::new(game, memory / threads).guided_by(network, true))
                }
                Self::Unguided => match game.roles().next().filter(|_| is_puzzle(game)) {
                    Some(role) => Box::new(BeamSearch::new(role, memory / threads)),
                    None => Box::new(Mcts::new(game, memory / threads)),
                },
            }
        };
        (0..threads).map(search).collect()
    }
}

impl fmt::Display for Approach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::AlphaBeta => "alpha-beta",
            Self::Tree => "tree search",
            Self::TreeWithPlayouts => "tree search with playouts",
            Self::Unguided => "search without the network",
        })
    }
}
