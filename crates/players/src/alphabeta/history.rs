//! The history heuristic: a move that was best elsewhere in the tree is likely to be good here too.

use anygame_engine::Move;

#[derive(Default)]
pub struct HistoryTable {
    /// By move's key.
    counts: Vec<f32>,
}

impl HistoryTable {
    /// Notes that a move was the best. A deep search is the better evidence.
    pub fn reward(&mut self, action: Move, depth: usize) {
        let key = action.key();
        self.counts.resize(self.counts.len().max(key + 1), 0.0);
        self.counts[key] += (depth * depth) as f32;
    }

    /// What move ordering adds to the move's static evaluation, in goal points.
    pub fn bonus(&self, action: Move) -> f32 {
        self.counts.get(action.key()).map_or(0.0, |count| count.sqrt().sqrt())
    }

    /// Makes earlier searches count for less than the next.
    pub fn age(&mut self) {
        self.counts.iter_mut().for_each(|count| *count /= 4.0);
    }
}
