//! The graded matches that have yet to be played. The store has all that it takes to make this anew.

use std::collections::{HashSet, VecDeque};

/// One match of one version in one assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GradingKey {
    pub assignment: i64,
    pub submission: i64,
    pub fixture: usize,
}

/// The versions take turns, so that a late one does not wait for the whole class.
#[derive(Default)]
pub struct GradingQueue {
    /// Each has the matches of one version and assignment, and none is empty.
    turns: VecDeque<VecDeque<GradingKey>>,
    under_way: HashSet<GradingKey>,
}

impl GradingQueue {
    /// `missing` has, for each version that is wanted, the matches that the store lacks.
    pub fn replace(&mut self, assignment: i64, missing: Vec<VecDeque<GradingKey>>) {
        self.turns.retain(|keys| keys[0].assignment != assignment);
        for mut keys in missing {
            keys.retain(|key| !self.under_way.contains(key));
            self.turns.extend((!keys.is_empty()).then_some(keys));
        }
        // Those that have had the fewest turns go first, however often this is made anew.
        self.turns.make_contiguous().sort_by_key(|keys| keys[0].fixture);
    }

    /// Of the first version that `is_ready`.
    pub fn take(&mut self, is_ready: &dyn Fn(i64) -> bool) -> Option<GradingKey> {
        let mut keys = self.turns.remove(self.turns.iter().position(|keys| is_ready(keys[0].submission))?)?;
        let key = keys.pop_front()?;
        self.turns.extend((!keys.is_empty()).then_some(keys));
        self.under_way.insert(key);
        Some(key)
    }

    pub fn has_any(&self, is_ready: &dyn Fn(i64) -> bool) -> bool {
        self.turns.iter().any(|keys| is_ready(keys[0].submission))
    }

    pub fn release(&mut self, key: GradingKey) {
        self.under_way.remove(&key);
    }

    /// With those under way.
    pub fn count(&self, assignment: i64) -> usize {
        let waiting = self.turns.iter().filter(|keys| keys[0].assignment == assignment).map(VecDeque::len);
        waiting.sum::<usize>() + self.under_way.iter().filter(|key| key.assignment == assignment).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_take_turns_and_a_match_under_way_is_not_handed_out_again() {
        let keys =
            |submission| (0..2).map(|fixture| GradingKey { assignment: 1, submission, fixture }).collect();
        let mut queue = GradingQueue::default();
        queue.replace(1, vec![keys(1), keys(2)]);
        queue.take(&|_| true);
        queue.replace(1, vec![keys(1), keys(2), keys(3)]);
        assert_eq!(queue.count(1), 6);
        let order: Vec<_> =
            std::iter::from_fn(|| queue.take(&|_| true)).map(|key| (key.submission, key.fixture)).collect();
        assert_eq!(order, [(2, 0), (3, 0), (1, 1), (2, 1), (3, 1)]);
    }
}
