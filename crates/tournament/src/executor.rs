//! Where matches are played.

use crate::error::TournamentError;
use crate::job::{Finished, Job};

pub trait Executor {
    /// How many jobs it should have at a time.
    fn capacity(&self) -> usize;

    /// Those that it leaves in the iterator are offered again.
    fn submit(&mut self, jobs: &mut dyn Iterator<Item = Job>) -> Result<(), TournamentError>;

    /// Waits a moment for results. One may come twice.
    fn collect(&mut self) -> Result<Vec<Finished>, TournamentError>;

    /// Hears that all that it has collected is in the store.
    fn confirm(&mut self) {}

    /// Whether the jobs that it was given are gone, and must be given again.
    fn has_lost_jobs(&mut self) -> bool {
        false
    }

    /// Hears that the tournament is over.
    fn close(&mut self) {}
}
