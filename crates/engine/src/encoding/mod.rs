//! A game as arrays: a number for each thing that a role can know, and for each *action* that it can take.
//!
//! An action is a move, or a part of one where moves are too many to list. `docs/python.md` has the rules.

mod knowledge;
mod numbering;
mod parts;
mod vocabulary;

use std::fmt;
use std::ops::Range;

use smallvec::SmallVec;

use numbering::Numbering;
pub(crate) use parts::{MoveParts, Parts};
use vocabulary::Vocabulary;

use crate::game::{Game, Move, State};
use crate::machine::Turn;
use crate::question::Question;
use crate::random::chain;
use crate::terms::TermId;

/// What KIF's rulesheets call the move of a role that waits.
const NOOP: &str = "noop";

/// Where each kind of column lies in an observation. Most are empty in any one game.
#[derive(Clone, Default)]
pub(crate) struct Columns {
    /// Those of the state, unless it is hidden.
    pub facts: Range<usize>,
    pub percepts: Range<usize>,
    /// By role.
    pub to_move: Range<usize>,
    /// By percept.
    pub earlier: Range<usize>,
    /// By action.
    pub played: Range<usize>,
    /// By action, and then by chance's move.
    pub heard: Range<usize>,
    /// The arguments of a move whose first part is chosen.
    pub begun: Range<usize>,
}

/// What a column of an observation stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Empty for a fact or percept that holds now.
    pub prefix: &'static str,
    pub term: String,
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.prefix, self.term)
    }
}

/// What an action comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Whole(Move),
    /// The role must go on to choose a second part.
    FirstPart,
}

pub struct Encoding {
    pub(crate) game: Game,
    /// With a circuit, these are the bits of a state.
    pub(crate) facts: Numbering,
    /// The players' moves, and then those that only chance has.
    pub(crate) moves: Numbering,
    pub(crate) percepts: Numbering,
    pub(crate) parts: Parts,
    pub(crate) columns: Columns,
    pub(crate) noop: Option<TermId>,
    names: Vec<Column>,
    is_complete: bool,
}

impl Encoding {
    pub fn new(game: &Game) -> Self {
        let Vocabulary { facts, player_moves, chance_moves, percepts, is_complete, terms } =
            Vocabulary::of(game);
        let parts = Parts::new(&player_moves, &terms);
        let texts = |ids: &[TermId]| -> Vec<_> { ids.iter().map(|&id| terms.text(id)).collect() };
        let is_epilog = game.definition.is_epilog();
        let mut names = Vec::new();
        let mut add = |prefix: &'static str, terms: Vec<String>| {
            let first = names.len();
            names.extend(terms.into_iter().map(|term| Column { prefix, term }));
            first..names.len()
        };
        let mut columns = Columns::default();
        if game.is_hidden() {
            columns.percepts = add("", texts(&percepts));
            if is_epilog {
                columns.to_move = add("to move: ", texts(&game.definition.roles));
            }
            columns.earlier = add("earlier: ", texts(&percepts));
            columns.played = add("played: ", parts.names.clone());
            if is_epilog && game.definition.answers(Question::Told) {
                columns.heard = add("heard: ", [parts.names.clone(), texts(&chance_moves)].concat());
            }
        } else {
            columns.facts = add("", texts(&facts));
        }
        columns.begun = add("begun: ", parts.argument_names.clone());
        let is_noop = |&id: &TermId| terms.args(id).is_empty() && terms.name(id) == NOOP;
        Self {
            game: game.clone(),
            noop: player_moves.iter().copied().find(is_noop).filter(|_| !is_epilog),
            facts: Numbering::new(facts),
            moves: Numbering::new([player_moves, chance_moves].concat()),
            percepts: Numbering::new(percepts),
            parts,
            columns,
            names,
            is_complete,
        }
    }

    /// The game that it was made from. It also serves for that game on the interpreter.
    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn columns(&self) -> &[Column] {
        &self.names
    }

    /// As text, in which `_` stands for what a part leaves open.
    pub fn actions(&self) -> &[String] {
        &self.parts.names
    }

    pub fn has_parts(&self) -> bool {
        !self.columns.begun.is_empty()
    }

    /// Whether it is proved that play can bring nothing that lacks a number.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// A hash of the roles, columns and actions in their order. Users keep it with their models, so it must not change.
    pub fn fingerprint(&self) -> u64 {
        let roles = self.game.roles().map(|role| self.game.role_name(role)).collect();
        let columns = self.names.iter().map(Column::to_string).collect();
        let lists: [Vec<String>; 3] = [roles, columns, self.actions().to_vec()];
        let text = lists.map(|list| list.join("\n")).join("\n\n");
        text.bytes().fold(0, |hash, byte| chain(hash, byte.into()))
    }

    /// Calls `visit` with the number of each fact of a state of `game`. Gives whether all have one.
    #[inline]
    pub(crate) fn for_each_fact(&self, game: &Game, state: &State, mut visit: impl FnMut(usize)) -> bool {
        let bit_count = game.circuit.as_ref().map_or(0, |circuit| circuit.facts.len());
        let (bits, others) = game.split(state).0.split_at(bit_count.div_ceil(64));
        crate::for_each_bit(bits, 0..bit_count, &mut visit);
        let numbers = others.iter().filter_map(|&id| self.facts.number(TermId::from_index(id as usize)));
        numbers.map(visit).count() == others.len()
    }

    /// Marks the facts of a state of a game that hides nothing. Gives whether all have a column.
    pub fn write_state(&self, game: &Game, state: &State, observation: &mut [u8]) -> bool {
        self.for_each_fact(game, state, |fact| observation[self.columns.facts.start + fact] = 1)
    }

    /// Marks that a move has been begun with this action.
    pub fn write_begun(&self, first: usize, observation: &mut [u8]) {
        for &argument in &self.parts.arguments[first] {
            observation[self.columns.begun.start + argument] = 1;
        }
    }

    /// `None` unless it is a player's move, and has a number.
    #[inline]
    pub(crate) fn parts_of(&self, action: Move) -> Option<MoveParts> {
        self.parts.of_move.get(self.moves.number(action.0)?).copied()
    }

    /// The players' moves that have a number.
    pub fn player_moves(&self) -> impl Iterator<Item = Move> {
        self.moves.terms[..self.parts.of_move.len()].iter().copied().map(Move)
    }

    /// The actions that make a move, if it has a number.
    pub fn actions_of(&self, action: Move) -> Option<impl Iterator<Item = usize> + use<>> {
        self.parts_of(action).map(MoveParts::actions)
    }

    pub fn has_numbers_for(&self, moves: &[Move]) -> bool {
        self.is_complete || moves.iter().all(|&action| self.parts_of(action).is_some())
    }

    /// The next action of a move. `begun` is the first part, if that is chosen.
    #[inline]
    fn next_action(&self, action: Move, begun: Option<usize>) -> Option<(usize, Pick)> {
        let MoveParts { first, second } = self.parts_of(action)?;
        match (begun, second) {
            (None, None) => Some((first, Pick::Whole(action))),
            (None, Some(_)) => Some((first, Pick::FirstPart)),
            (Some(begun), _) => Some((second.filter(|_| begun == first)?, Pick::Whole(action))),
        }
    }

    /// The actions that lead to one of the legal moves, in rising order, with what each comes to.
    pub fn offer(&self, legal: &[Move], begun: Option<usize>) -> Vec<(usize, Pick)> {
        let mut offer: Vec<_> = legal.iter().filter_map(|&action| self.next_action(action, begun)).collect();
        offer.sort_unstable_by_key(|&(action, _)| action);
        offer.dedup_by_key(|&mut (action, _)| action);
        offer
    }

    /// The seats that are asked for a move: in Epilog a player in control, and in KIF the players that have a choice.
    /// If no role has one, it is the first whose move is not `noop`.
    pub fn asked_seats(&self, turn: &Turn) -> SmallVec<[usize; 4]> {
        let players = turn.seats().enumerate().filter(|(_, (role, _))| !self.game.is_chance(*role));
        if turn.choosers().next().is_some() {
            return players.filter(|(_, (_, moves))| moves.len() > 1).map(|(seat, _)| seat).collect();
        }
        players
            .filter(|(_, (_, moves))| Some(moves[0].0) != self.noop)
            .map(|(seat, _)| seat)
            .take(1)
            .collect()
    }
}
