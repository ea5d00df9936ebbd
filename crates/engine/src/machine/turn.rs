//! What there is to know about a state before moving.

use smallvec::SmallVec;

use crate::game::{Move, Role};

/// One goal for each role.
pub type Goals = SmallVec<[f64; 4]>;
/// One move for each seat.
pub type JointMove = SmallVec<[Move; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Terminal,
    /// Not terminal, yet a role that must act cannot, or nobody has control: a fault of the game.
    Stuck,
}

#[derive(Clone, Copy, Debug)]
struct Seat {
    role: Role,
    /// Where its moves end in `Turn::moves`.
    end: usize,
}

/// Who acts in a state, and with which moves. A *seat* is a role that acts: in Epilog the one in
/// control, and in KIF each.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub ending: Option<Ending>,
    /// Filled at an ending, or when asked for.
    pub goals: Goals,
    /// Empty at an ending.
    seats: SmallVec<[Seat; 2]>,
    pub(crate) moves: Vec<Move>,
}

impl Turn {
    #[inline]
    pub(crate) fn reset(&mut self, ending: Option<Ending>) {
        self.ending = ending;
        self.goals.clear();
        self.seats.clear();
        self.moves.clear();
    }

    /// Gives the moves since the last seat's to `role`. Without a role or a move, the game is stuck.
    #[inline]
    pub(crate) fn close_seat(&mut self, role: Option<usize>) {
        match role {
            Some(role) if self.moves.len() > self.seats.last().map_or(0, |seat| seat.end) => {
                self.seats.push(Seat { role: Role(role), end: self.moves.len() });
            }
            _ => self.reset(Some(Ending::Stuck)),
        }
    }

    #[inline]
    pub fn seat(&self, seat: usize) -> (Role, &[Move]) {
        let Seat { role, end } = self.seats[seat];
        (role, &self.moves[seat.checked_sub(1).map_or(0, |before| self.seats[before].end)..end])
    }

    #[inline]
    pub fn seats(&self) -> impl ExactSizeIterator<Item = (Role, &[Move])> + Clone {
        (0..self.seats.len()).map(|seat| self.seat(seat))
    }

    /// Empty if the role does not act.
    #[inline]
    pub fn moves_of(&self, role: Role) -> &[Move] {
        self.seats().find(|&(actor, _)| actor == role).map_or(&[], |(_, moves)| moves)
    }

    /// The seat of a role that acts.
    pub fn seat_of(&self, role: Role) -> Option<usize> {
        self.seats.iter().position(|seat| seat.role == role)
    }

    /// The seats that have more than one move.
    pub fn choosers(&self) -> impl Iterator<Item = (Role, &[Move])> + Clone {
        self.seats().filter(|(_, moves)| moves.len() > 1)
    }

    /// The number of ways for all seats to move.
    pub fn joint_count(&self) -> usize {
        self.seats().map(|(_, moves)| moves.len()).reduce(usize::saturating_mul).unwrap_or(0)
    }

    /// How far apart the numbers of two joint moves are that differ by one place in this seat's move.
    pub fn stride(&self, seat: usize) -> usize {
        self.seats().take(seat).map(|(_, moves)| moves.len()).fold(1, usize::saturating_mul)
    }

    /// The joint move with this number, which is below `joint_count`.
    pub fn joint(&self, mut number: usize) -> JointMove {
        let pick = |(_, moves): (Role, &[Move])| {
            let action = moves[number % moves.len()];
            number /= moves.len();
            action
        };
        self.seats().map(pick).collect()
    }
}
