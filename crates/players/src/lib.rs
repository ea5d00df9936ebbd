//! The built-in players, the solver and the analyst.
//!
//! This crate is internal to anygame and is not an interface: use the `anygame` crate.

mod alphabeta;
mod analysis;
mod beam;
mod built_in;
mod choice;
mod control;
mod guided;
mod hash_index;
mod hidden;
mod level;
mod limits;
mod lottery;
mod math;
mod mcts;
mod memory;
mod options;
mod player;
mod profile;
mod profile_cache;
mod proof;
mod random;
mod search;
mod search_player;
mod shuffle;
mod solve;
mod spec;
mod state_set;
mod successors;
mod uct;
mod value;

pub use analysis::{Analysis, Analyst, MoveValue};
pub use control::SearchControl;
pub use guided::evaluator::{Estimates, Evaluator, GuidedError, Rows};
pub use guided::search::{Advice, GuidedSearch, GuidedSettings};
pub use guided::self_play::Examples;
pub use hidden::analysis::analyse_hidden;
pub use hidden::belief::Belief;
pub use hidden::solve::{DEFAULT_EXPLOITABILITY, HiddenSolution, Progress, SolveLimits, solve_hidden};
pub use hidden::strategy::{Strategy, StrategyError};
pub use level::LEVELS;
pub use limits::Limits;
pub use player::{Player, PlayerError};
pub use profile_cache::ProfileCache;
pub use solve::solver::{Solution, solve};
pub use solve::unsolved::Unsolved;
pub use spec::{PlayerSpec, SpecError};
