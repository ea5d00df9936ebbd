//! The positions of a tournament's latest matches, for those who watch.

use anygame_referee::position::Position;
use anygame_referee::trace::step_texts;
use anygame_referee::viewpoint::Deductions;
use anygame_referee::{ByRole, View};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

const BOARDS_KEPT: usize = 4;

#[derive(Clone, Serialize, JsonSchema)]
pub struct LiveBoard {
    /// The match's number in its tournament.
    pub slot: usize,
    /// `@` and this name the game's texts.
    pub version: i64,
    pub players: ByRole<String>,
    /// As a spectator knows it.
    pub position: Position,
    /// The moves of the last step, unless they are secret.
    pub last: Vec<String>,
}

/// What a board says of its match, whatever the position.
pub struct Caption {
    pub slot: usize,
    pub version: i64,
    pub players: ByRole<String>,
}

/// A board stays after its match has ended, until another needs its place.
#[derive(Default)]
pub struct LiveBoards(Mutex<Vec<LiveBoard>>);

impl LiveBoards {
    pub fn all(&self) -> Vec<LiveBoard> {
        self.0.lock().iter().cloned().collect()
    }

    pub(crate) fn show(&self, caption: &Caption, view: View<'_>, deductions: &mut Deductions) {
        let step = view.step();
        let (position, last) = match view.open() {
            Some(open) => {
                let Ok(position) = Position::at(open, step) else { return };
                let last = open
                    .steps_from(step.saturating_sub(1))
                    .flat_map(|records| step_texts(open, records).into_values());
                (Position { over: view.is_over(), ..position }, last.collect())
            }
            None => (deductions.position(view, step), Vec::new()),
        };
        let board = LiveBoard {
            slot: caption.slot,
            version: caption.version,
            players: caption.players.clone(),
            position,
            last,
        };
        let mut boards = self.0.lock();
        let own = boards.iter().position(|each| each.slot == board.slot);
        let ended = (0..boards.len())
            .filter(|&place| boards[place].position.over)
            .min_by_key(|&place| boards[place].slot);
        match own.or(ended.filter(|_| boards.len() == BOARDS_KEPT)) {
            Some(place) => boards[place] = board,
            None if boards.len() < BOARDS_KEPT => boards.push(board),
            None => {}
        }
    }
}
