//! Where matches are played.

use std::collections::HashSet;

use crate::error::TournamentError;
use crate::job::Finished;
use crate::pairing::Pairing;
use crate::plan::Plan;

pub trait Executor {
    /// How many jobs it should have at a time.
    fn capacity(&self) -> usize;

    /// Gives how many it took, from the first on. The others are offered again.
    fn submit(&mut self, plan: &Plan, pairings: &[Pairing]) -> Result<usize, TournamentError>;

    /// Waits a moment for results. One may come twice.
    fn collect(&mut self) -> Result<Vec<Finished>, TournamentError>;

    /// Hears that all that it has collected is in the store.
    fn confirm(&mut self) {}

    /// If jobs may have been lost, the slots of those that it still has. The others must be given again.
    fn surviving_slots(&mut self) -> Option<HashSet<usize>> {
        None
    }

    /// Hears that the run is stopped, so that its jobs are no longer wanted.
    fn cancel(&mut self) -> Result<(), TournamentError> {
        Ok(())
    }

    /// Hears that the tournament is over.
    fn close(&mut self) {}
}
