//! Shares numbered jobs among threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use anygame_engine::Machine;
use parking_lot::Mutex;

use crate::limits::Limits;
use crate::search::{SearchResult, in_parallel, unless_interrupted};

/// Runs jobs `0..count` with a thread for each machine. Gives the results of those that the limits let finish, in their
/// order, so that it does not matter which thread took which.
pub fn share_out<T: Send>(
    machines: &mut [Machine],
    count: usize,
    limits: Limits<'_>,
    job: impl Fn(&mut Machine, usize) -> SearchResult<T> + Sync,
) -> SearchResult<Vec<T>> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::new());
    in_parallel(machines, |machine| {
        machine.set_deadline(Some(limits.stop_at));
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            if number >= count || limits.is_out_of_time() {
                return Ok(());
            }
            let result = unless_interrupted(job(machine, number))?;
            results.lock().extend(result.map(|result| (number, result)));
        }
    })?;
    let mut results = results.into_inner();
    results.sort_by_key(|&(number, _)| number);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
