//! What a role has learnt in a game with hidden information, as the columns of its observation.

use super::Encoding;
use crate::game::Role;
use crate::machine::Observation;

impl Encoding {
    /// Adds what a role has just learnt to what it knew, which at the start is all zeros. Gives whether all of it has
    /// a column.
    pub fn perceive(&self, role: Role, learnt: &Observation, known: &mut [u8]) -> bool {
        let columns = &self.columns;
        let was_mover = known[columns.to_move.clone()].get(role.index()).is_none_or(|&flag| flag == 1);
        // KIF tells a percept only once, so it is kept while the role waits.
        if learnt.action.is_none_or(|action| Some(action.0) != self.noop) {
            known[columns.percepts.clone()].fill(0);
        }
        known[columns.to_move.clone()].fill(0);
        learnt.mover.inspect(|mover| known[columns.to_move.start + mover.index()] = 1);
        let mut has_all = true;
        for percept in &learnt.percepts {
            match self.percepts.number(percept.0) {
                Some(number) => {
                    known[columns.percepts.start + number] = 1;
                    known[columns.earlier.start + number] = 1;
                }
                None => has_all = false,
            }
        }
        let Some(action) = learnt.action else { return has_all };
        let Some(number) = self.moves.number(action.0) else { return false };
        let section = &mut known[if was_mover { &columns.played } else { &columns.heard }.clone()];
        for column in self.parts.columns_of(number) {
            section.get_mut(column).into_iter().for_each(|flag| *flag = 1);
        }
        has_all
    }
}
