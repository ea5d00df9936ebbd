//! Chance's moves, and the built-in `random`.

use anygame_rules::{Diagnostic, Span, Statement};
use smallvec::SmallVec;

use super::{Answer, JointMove, Machine, Turn};
use crate::game::{Move, Role, State};
use crate::odds::{MAX_WEIGHT, Odds, weight};
use crate::question::Question;
use crate::random::{Random, below, chain};

/// No match has this many steps, so a search never meets the rolls that its match will have.
pub const UNREFEREED_ROLLS: u64 = 1 << 32;

impl Machine {
    /// The odds of `legal`, which are chance's moves in `state`, in any order.
    pub fn odds(&mut self, state: &State, legal: &[Move]) -> Answer<Odds> {
        if !self.game.has_odds() || legal.len() == 1 {
            return Ok(Odds::even(legal.len()));
        }
        let mut given = SmallVec::<[_; 8]>::new();
        self.ask_all(Question::Odds, &[(state, &[])], |_, _, pair, terms| {
            given.push((terms.args(pair)[0], terms.args(pair)[1], weight(terms.args(pair)[1], terms)));
        })?;
        given.sort_unstable_by_key(|&(action, _, weight)| (action, weight));
        let mut weights = SmallVec::with_capacity(legal.len());
        for &action in legal {
            let own = &given[given.partition_point(|each| each.0 < action.0)..];
            weights.push(match own[..own.partition_point(|each| each.0 == action.0)] {
                [] => 1,
                [(_, _, Some(weight))] => weight,
                [(_, term, None), ..] => {
                    let (action, term) = (self.move_text(action), self.terms_with(term).text(term));
                    return Err(self.bad_odds(format!("the odds of `{action}` are `{term}`")));
                }
                [(_, first, _), .., (_, last, _)] => {
                    let [action, first, last] =
                        [action.0, first, last].map(|id| self.terms_with(id).text(id));
                    return Err(self.bad_odds(format!("`{action}` has the odds {first} and also {last}")));
                }
            });
        }
        Odds::weighted(weights)
            .ok_or_else(|| self.bad_odds("all the legal moves of `random` have odds of 0".into()))
    }

    /// Chance's seat and its odds, if it has a choice in this turn.
    pub fn lottery(&mut self, state: &State, turn: &Turn) -> Answer<Option<(usize, Odds)>> {
        let seat = self
            .game
            .chance()
            .and_then(|role| turn.seat_of(role))
            .filter(|&seat| turn.seat(seat).1.len() > 1);
        seat.map(|seat| Ok((seat, self.odds(state, turn.seat(seat).1)?))).transpose()
    }

    fn bad_odds(&self, message: String) -> Diagnostic {
        let rules = self.game.rules();
        let first = rules.statements().iter().filter_map(Statement::head).find(|head| head.name == "odds");
        rules.error("bad-odds", first.map_or(Span::default(), |head| head.span), message).with_help(format!(
            "give a move one whole number from 0 to {MAX_WEIGHT}, and at least one legal move more than 0"
        ))
    }

    /// The place of a random one of a role's moves: by its odds for chance, and otherwise uniformly.
    #[inline]
    pub fn draw(&mut self, state: &State, role: Role, legal: &[Move], random: &mut Random) -> Answer<usize> {
        if self.game.has_odds() && self.game.is_chance(role) {
            return Ok(self.odds(state, legal)?.draw(random));
        }
        Ok(below(random, legal.len()))
    }

    /// A random move for each seat. Even a forced move takes a number from `random`.
    pub fn random_joint(&mut self, state: &State, turn: &Turn, random: &mut Random) -> Answer<JointMove> {
        turn.seats().map(|(role, legal)| Ok(legal[self.draw(state, role, legal, random)?])).collect()
    }

    /// Advances a match that has had `step` steps. Whoever does so gets the same from the built-in `random`.
    pub fn advance_match(&mut self, step: usize, state: &State, moves: &[Move]) -> Answer<State> {
        let own = std::mem::replace(&mut self.roll, step as u64);
        let next = self.advance(state, moves);
        self.roll = own;
        next
    }

    pub(super) fn salt_for_effects(&mut self) -> u64 {
        self.roll += 1;
        if self.game.salt() == 0 { 0 } else { chain(self.game.salt(), self.roll) }
    }
}
