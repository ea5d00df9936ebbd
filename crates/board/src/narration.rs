//! Names the moves of a match as a viewer knows them.

use anygame_engine::{Move, State};
use anygame_referee::trace::step_texts;
use anygame_referee::viewpoint::{known_moves, perceived_state};
use anygame_referee::{ByRole, OpenView, View};

use crate::board::Board;

/// The names of one view's steps so far. It is good until a move is taken back.
#[derive(Clone, Default)]
pub struct Narration {
    steps: Vec<ByRole<String>>,
}

impl Narration {
    pub fn of_truth(&mut self, board: &Board, view: OpenView<'_>) -> &[ByRole<String>] {
        for records in view.steps_from(self.steps.len()) {
            let step = self.steps.len();
            let facts = |step| view.state_at(step).map(|state| view.facts(state)).unwrap_or_default();
            let legal = || view.state_at(step).map(|state| legal_texts(view, state)).unwrap_or_default();
            let name = |(role, action): (_, String)| {
                (role, board.name(&action, || facts(step), legal, || facts(step + 1)))
            };
            self.steps.push(step_texts(view, records).into_iter().map(name).collect());
        }
        &self.steps
    }

    /// From the viewer's observations alone.
    pub fn of_view(&mut self, board: &Board, view: View<'_>) -> &[ByRole<String>] {
        let first = self.steps.len();
        for (pair, moves) in
            view.observations_from(first).windows(2).zip(known_moves(view).into_iter().skip(first))
        {
            let legal = || pair[0].legal.iter().flatten().map(|&action| view.move_text(action)).collect();
            let [before, after] = [0, 1].map(|side| move || perceived_state(view, &pair[side]));
            self.steps.push(
                moves
                    .into_iter()
                    .map(|(role, action)| (role, board.name(&action, before, legal, after)))
                    .collect(),
            );
        }
        &self.steps
    }
}

/// The moves of all roles, each only once.
pub fn legal_texts(view: OpenView<'_>, state: &State) -> Vec<String> {
    let turn = view.scored_turn(state).ok().filter(|turn| turn.ending.is_none());
    let moves: Vec<Move> =
        turn.iter().flat_map(|turn| turn.seats().flat_map(|(_, moves)| moves)).copied().collect();
    let mut texts: Vec<_> = moves.into_iter().map(|action| view.move_text(action)).collect();
    texts.sort();
    texts.dedup();
    texts
}
