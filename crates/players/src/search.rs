//! What a method of search offers to the player that runs it.

use anygame_engine::random::Random;
use anygame_engine::{Machine, Move, Role, State};
use anygame_rules::Diagnostic;

use crate::limits::Limits;
use crate::proof::Proof;

/// A search fails if the rules go wrong, or with the code `interrupted` if it is cut short.
pub type SearchResult<T = ()> = Result<T, Diagnostic>;

/// Playouts in a search end here, so that a game without an end does not eat the clock.
pub const PLAYOUT_LIMIT: usize = 1000;

/// What a player's searches have between them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Resources {
    pub threads: usize,
    /// In bytes.
    pub memory: usize,
}

impl Resources {
    pub fn alone(memory: usize) -> Self {
        Self { threads: 1, memory }
    }

    /// One for each thread. `new` is given its share of the memory.
    pub fn searches<S: Search + 'static>(self, new: impl Fn(usize) -> S) -> Vec<Box<dyn Search>> {
        (0..self.threads).map(|_| Box::new(new(self.memory / self.threads)) as _).collect()
    }
}

/// What a search makes of one move.
#[derive(Clone, Copy, Debug)]
pub struct MoveStats {
    pub action: Move,
    /// How much it was searched.
    pub visits: f64,
    /// The mover's expected goal.
    pub value: f64,
    /// Present if the value is exact.
    pub proof: Option<Proof>,
}

pub trait Search: Send {
    /// Searches until the limits are reached, or the machine's deadline interrupts.
    fn search(
        &mut self,
        machine: &mut Machine,
        state: &State,
        limits: Limits<'_>,
        random: &mut Random,
    ) -> SearchResult;

    /// The role's moves in the state last searched.
    fn move_stats(&self, role: Role) -> Vec<MoveStats>;

    /// How many positions the last search made. A graph counts those that it kept from earlier ones too.
    fn node_count(&self) -> usize;

    /// The goal that each role can expect in the state last searched, if the search can say.
    fn root_goals(&self) -> Option<Vec<f64>> {
        None
    }

    /// How often to play each move there, if another player chose at the same time and the search can mix.
    fn mixed_strategy(&self, _role: Role) -> Option<Vec<(Move, f64)>> {
        None
    }
}

/// Running out of time is how a search ends, and so no error.
pub fn unless_interrupted<T>(outcome: SearchResult<T>) -> SearchResult<Option<T>> {
    match outcome {
        Err(error) if error.code == "interrupted" => Ok(None),
        other => other.map(Some),
    }
}

/// Root parallelisation: runs each worker on a thread of its own, the first on this one.
pub fn in_parallel<W: Send>(workers: &mut [W], work: impl Fn(&mut W) -> SearchResult + Sync) -> SearchResult {
    let Some((first, others)) = workers.split_first_mut() else { return Ok(()) };
    std::thread::scope(|scope| {
        let helpers: Vec<_> = others.iter_mut().map(|worker| scope.spawn(|| work(worker))).collect();
        let own = work(first);
        helpers.into_iter().fold(own, |all, helper| {
            all.and(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
