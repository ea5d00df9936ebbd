//! What each role learns as a game with hidden information goes on.
//!
//! An [`Observation`] spells it out. Searches use its *key*, a hash that is the same in every run.

use anygame_rules::Term;
use smallvec::SmallVec;

use super::{Answer, Machine, Turn};
use crate::game::{Move, Role, State};
use crate::question::Question;
use crate::random::{chain, mix};
use crate::terms::TermId;

/// Something that the rules let a role see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Percept(pub(crate) TermId);

/// All that a role learns from a step, or before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// Its own move, or in Epilog another role's that it heard.
    pub action: Option<Move>,
    /// Sorted by their text.
    pub percepts: Vec<Percept>,
    /// In Epilog, the role that has control now.
    pub mover: Option<Role>,
    pub is_over: bool,
    /// Its legal moves now, sorted by their text, if it is told them. They are no part of the key.
    pub legal: Option<Vec<Move>>,
    /// Whether the news of this step never arrived, so that anything may have happened.
    pub is_missed: bool,
}

/// A step, with the turns on both sides of it. The opening has no `before`.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    /// The state, the role in its first seat, and the moves made.
    pub before: Option<(&'a State, Role, &'a [Move])>,
    pub state: &'a State,
    pub turn: &'a Turn,
}

impl Machine {
    /// What a role learns. Without a role it is what all of them learn alike, as far as the rules show that.
    pub fn observation(&mut self, passage: Passage<'_>, viewer: Option<Role>) -> Answer<Observation> {
        let mut found = [Vec::new(), Vec::new()];
        let questions = [
            (Question::Shown, Some((passage.state, &[][..]))),
            (Question::Told, passage.before.map(|(state, _, moves)| (state, moves))),
        ];
        for ((question, step), found) in questions.into_iter().zip(&mut found) {
            match (step, viewer) {
                (None, _) => {}
                (Some(step), Some(viewer)) => self.ask_all(question, &[step], |_, role, answer, _| {
                    found.extend((role == viewer.index()).then_some(answer));
                })?,
                (Some((state, moves)), None) => {
                    let moves = moves.iter().map(|action| action.0);
                    self.interpreter_at(state)
                        .ask(question, moves, true, |_, answer, _| found.push(answer))?;
                }
            }
        }
        let [shown, told] = found;
        let action = self.known_move(&passage, viewer, !told.is_empty());
        let percepts = if self.game.definition.is_epilog() { shown } else { told };
        let mut legal = viewer.map(|role| passage.turn.moves_of(role).to_vec());
        legal.iter_mut().for_each(|moves| moves.sort_by_cached_key(|&action| self.move_text(action)));
        Ok(Observation {
            is_missed: false,
            legal,
            action,
            percepts: self.sorted(percepts),
            mover: self.mover(passage.turn),
            is_over: passage.turn.ending.is_some(),
        })
    }

    fn sorted(&mut self, mut percepts: Vec<TermId>) -> Vec<Percept> {
        percepts.sort_by_cached_key(|&percept| self.terms_with(percept).text(percept));
        percepts.dedup();
        percepts.into_iter().map(Percept).collect()
    }

    fn known_move(&self, passage: &Passage<'_>, viewer: Option<Role>, is_told: bool) -> Option<Move> {
        let (_, mover, moves) = passage.before?;
        match self.game.definition.is_epilog() {
            true => (is_told || viewer == Some(mover)).then_some(moves[0]),
            false => viewer.map(|role| moves[role.index()]),
        }
    }

    fn mover(&self, turn: &Turn) -> Option<Role> {
        turn.seats().next().filter(|_| self.game.definition.is_epilog()).map(|(role, _)| role)
    }

    /// Replaces `keys` by those of the observations, passage by passage and role by role.
    pub fn observation_keys(&mut self, passages: &[Passage<'_>], keys: &mut Vec<u64>) -> Answer {
        let roles = self.game.definition.roles.len();
        let is_epilog = self.game.definition.is_epilog();
        keys.clear();
        keys.resize(passages.len() * roles, 0);
        let mut told = SmallVec::<[u64; 8]>::from_elem(0, passages.len());
        let states: SmallVec<[_; 8]> = passages.iter().map(|passage| (passage.state, &[][..])).collect();
        let mut add = |place: usize, role: usize, fingerprint: u64| {
            keys[place * roles + role] = keys[place * roles + role].wrapping_add(mix(fingerprint));
        };
        self.ask_all(Question::Shown, &states, |place, role, percept, terms| {
            add(place, role, terms.fingerprint(percept));
        })?;
        let (places, steps): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) = (0..passages.len())
            .filter_map(|place| passages[place].before.map(|(state, _, moves)| (place, (state, moves))))
            .unzip();
        self.ask_all(Question::Told, &steps, |step, role, percept, terms| match is_epilog {
            true => told[places[step]] |= 1 << role,
            false => add(places[step], role, terms.fingerprint(percept)),
        })?;
        for ((passage, told), keys) in passages.iter().zip(told).zip(keys.chunks_exact_mut(roles)) {
            let (mover, is_over) = (self.mover(passage.turn), passage.turn.ending.is_some());
            for (role, key) in keys.iter_mut().enumerate() {
                let action = self.known_move(passage, Some(Role(role)), told >> role & 1 == 1);
                *key = self.key_of_parts(action, *key, mover, is_over);
            }
        }
        Ok(())
    }

    pub fn observation_key(&mut self, observation: &Observation) -> u64 {
        let Observation { action, percepts, mover, is_over, .. } = observation;
        let percepts = self.key_of_set(percepts.iter().map(|percept| percept.0));
        self.key_of_parts(*action, percepts, *mover, *is_over)
    }

    #[inline]
    fn key_of_parts(
        &mut self,
        action: Option<Move>,
        percepts: u64,
        mover: Option<Role>,
        is_over: bool,
    ) -> u64 {
        let rest = 2 * mover.map_or(0, |role| role.index() as u64 + 1) + u64::from(is_over);
        chain(chain(action.map_or(0, |action| self.move_key(action)), percepts), rest)
    }

    #[inline]
    pub(super) fn key_of_set(&mut self, terms: impl Iterator<Item = TermId>) -> u64 {
        terms.fold(0, |key, term| key.wrapping_add(mix(self.terms_with(term).fingerprint(term))))
    }

    /// A hash of a move that is the same in every run.
    #[inline]
    pub fn move_key(&mut self, action: Move) -> u64 {
        self.terms_with(action.0).fingerprint(action.0)
    }

    /// Likewise for a set of moves.
    #[inline]
    pub fn moves_key(&mut self, moves: &[Move]) -> u64 {
        self.key_of_set(moves.iter().map(|action| action.0))
    }

    pub fn percept_text(&mut self, percept: Percept) -> String {
        self.terms_with(percept.0).text(percept.0)
    }

    /// The percepts that a referee has sent, unless one has a variable.
    pub fn percepts_with(&mut self, percepts: &[Term]) -> Option<Vec<Percept>> {
        let terms = self.interpreter().terms();
        let ids = percepts.iter().map(|percept| terms.intern(percept)).collect::<Option<_>>()?;
        Some(self.sorted(ids))
    }

    /// The move that a referee has sent, legal or not, unless it has a variable.
    pub fn move_with(&mut self, action: &Term) -> Option<Move> {
        self.interpreter().terms().intern(action).map(Move)
    }
}
