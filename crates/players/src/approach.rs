//! The ways to search with a network, of which matches pick one for each game.

use std::fmt;
use std::sync::Arc;

use anygame_engine::{Game, Role};
use serde::{Deserialize, Serialize};

use crate::beam::widening::BeamSearch;
use crate::learning::arena::{TABLE_MEMORY, TREE_MEMORY};
use crate::mcts::rounds::Mcts;
use crate::negamax::deepening::Negamax;
use crate::negamax::fallback::WithFallback;
use crate::negamax::table::SharedTable;
use crate::network::evaluator::{Network, NetworkEvaluator};
use crate::search::{Resources, Search};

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

/// One for each thread.
pub fn unguided_searches(game: &Game, resources: Resources) -> Vec<Box<dyn Search>> {
    match game.roles().next().filter(|_| is_puzzle(game)) {
        Some(role) => resources.searches(|memory| BeamSearch::new(role, memory)),
        None => resources.searches(|memory| Mcts::new(game, memory)),
    }
}

impl Approach {
    /// One for each thread.
    pub(crate) fn searches(self, network: &Arc<Network>, resources: Resources) -> Vec<Box<dyn Search>> {
        let Resources { threads, memory } = resources;
        let game = &network.features.game;
        let evaluator = || NetworkEvaluator::new(Arc::clone(network));
        let tree =
            |has_playouts| move |memory| Mcts::new(game, memory).guided_by(game, evaluator(), has_playouts);
        match self {
            Self::AlphaBeta => {
                let table = Arc::new(SharedTable::new(memory.min(threads * MAX_TABLE_BYTES_A_THREAD)));
                resources.searches(|memory| {
                    WithFallback::new(Negamax::new(evaluator(), Arc::clone(&table)), tree(false)(memory))
                })
            }
            Self::Tree => resources.searches(tree(false)),
            Self::TreeWithPlayouts => resources.searches(tree(true)),
            Self::Unguided => unguided_searches(game, resources),
        }
    }

    /// For matches with little work a move.
    pub(crate) fn contestant(
        self,
        network: &Arc<Network>,
    ) -> impl Fn(Role) -> Box<dyn Search> + Sync + use<> {
        let network = Arc::clone(network);
        let memory = if self == Self::AlphaBeta { TABLE_MEMORY } else { TREE_MEMORY };
        move |_| self.searches(&network, Resources::alone(memory)).remove(0)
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
