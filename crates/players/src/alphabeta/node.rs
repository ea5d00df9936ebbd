//! The nodes of the search tree, and move generation.
//!
//! A simultaneous step is serialised into two nodes. The role chooses first, so that the others
//! reply as if they knew its move.

use anygame_engine::{JointMove, Move, Role, State, Turn};

use crate::successors::Step;

/// Of the others' simultaneous replies to a move, at most this many are tried.
const MAX_REPLIES: usize = 256;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub state: &'a State,
    pub turn: &'a Turn,
    /// The place of the role's move, once it has chosen.
    pub own_move: Option<usize>,
    pub is_root: bool,
}

/// What may be chosen at a node: a move of the role, or a joint reply of the others.
pub struct Choices<'a> {
    /// By choice.
    pub steps: Vec<Step<'a>>,
    /// The first seat that chooses here.
    seat: usize,
    /// Whether only chance chooses.
    pub is_chance: bool,
    /// Whether a choice leads to a new state. If not, the others have yet to reply.
    pub ends_step: bool,
    /// Whether there were too many replies, so that these are an evenly spaced sample.
    pub is_sampled: bool,
}

impl<'a> Node<'a> {
    /// The first node of a step. The role is passed over if only others have a choice.
    pub fn new(state: &'a State, turn: &'a Turn, role: Role) -> Self {
        let must_wait = turn.moves_of(role).len() < 2 && turn.choosers().next().is_some();
        Self { state, turn, own_move: must_wait.then_some(0), is_root: false }
    }

    /// The node at which the others reply to this move of the role.
    pub fn after_own_move(self, place: usize) -> Self {
        Self { own_move: Some(place), is_root: false, ..self }
    }

    /// Whether the others choose here.
    pub fn is_min(self) -> bool {
        self.own_move.is_some()
    }

    /// `is_chance` is by role.
    pub fn choices(self, role: Role, is_chance: &[bool]) -> Choices<'a> {
        let is_min = self.is_min();
        let others = || self.turn.choosers().filter(|&(other, _)| other != role);
        let replies = others().map(|(_, moves)| moves.len()).fold(1, usize::saturating_mul);
        let count = if is_min {
            replies.min(MAX_REPLIES.max(others().next().map_or(1, |(_, moves)| moves.len())))
        } else {
            self.turn.moves_of(role).len().max(1)
        };
        let joint_move = |choice| match self.own_move {
            None => self.joint_move(role, choice, 0),
            Some(own) => self.joint_move(role, own, choice * (replies / count)),
        };
        let chooses = |(actor, moves): (Role, &[Move])| moves.len() > 1 && (actor != role) == is_min;
        Choices {
            steps: (0..count).map(|choice| Step { state: self.state, moves: joint_move(choice) }).collect(),
            seat: self.turn.seats().position(chooses).unwrap_or(0),
            is_chance: is_min && others().all(|(other, _)| is_chance[other.index()]),
            ends_step: is_min || replies == 1,
            is_sampled: is_min && count < replies,
        }
    }

    /// The role makes its move number `own`, and the others their reply number `reply`.
    fn joint_move(self, role: Role, own: usize, mut reply: usize) -> JointMove {
        let pick = |(actor, moves): (Role, &[Move])| {
            if actor == role {
                return moves[own];
            }
            let action = moves[reply % moves.len()];
            reply /= moves.len();
            action
        };
        self.turn.seats().map(pick).collect()
    }
}

impl Choices<'_> {
    pub fn count(&self) -> usize {
        self.steps.len()
    }

    /// The move that stands for a choice in the history table.
    pub fn action(&self, choice: usize) -> Move {
        self.steps[choice].moves[self.seat]
    }
}
