//! Steps the states of a game with a repetition rule. The circuit and the interpreter see only their positions.

use smallvec::SmallVec;

use super::{Answer, Ending, JointMove, Machine, Turn};
use crate::game::{Move, State};
use crate::repetition::PATH_MARK;
use crate::terms::TermId;

type States = SmallVec<[State; 1]>;

pub(crate) fn append_path(state: &mut State, earlier: &[u64], last: Option<u64>) {
    let length = earlier.len() + usize::from(last.is_some());
    if length > 0 {
        state.0.reserve_exact(length + 1);
        state.0.extend_from_slice(earlier);
        state.0.extend(last.into_iter().chain([PATH_MARK | length as u64]));
    }
}

impl Machine {
    fn key(&mut self, position: &State) -> u64 {
        let Some(repetition) = &self.game.definition.repetition else { return 0 };
        let facts = self.game.circuit.as_ref().map_or(&[][..], |circuit| &circuit.facts);
        if self.fact_keys.len() < facts.len() {
            let terms = self.game.terms();
            self.fact_keys = facts.iter().map(|&fact| repetition.key_of_fact(fact, terms)).collect();
        }
        let (bits, others) = position.0.split_at(facts.len().div_ceil(64));
        let mut key = 0_u64;
        crate::for_each_bit(bits, 0..facts.len(), |bit| key = key.wrapping_add(self.fact_keys[bit]));
        if others.is_empty() {
            return key;
        }
        let repetition = repetition.clone();
        for fact in others.iter().map(|&id| TermId::from_index(id as usize)) {
            let terms = self.interpreter().terms();
            terms.catch_up(fact);
            key = key.wrapping_add(repetition.key_of_fact(fact, terms));
        }
        key
    }

    pub(super) fn advance_paths(&mut self, steps: &[(&State, &[Move])], next: &mut [State]) -> Answer {
        let positions: States = steps.iter().map(|(state, _)| self.game.without_path(state)).collect();
        let bare: SmallVec<[_; 8]> =
            positions.iter().zip(steps).map(|(position, step)| (position, step.1)).collect();
        self.advance_positions(&bare, next)?;
        for (((state, _), position), next) in steps.iter().zip(&positions).zip(next) {
            let key = self.key(next);
            match self.game.split(state).1 {
                [] => append_path(next, &[self.key(position)], Some(key)),
                path => append_path(next, path, Some(key)),
            }
        }
        Ok(())
    }

    pub(super) fn inspect_paths(
        &mut self,
        states: &[&State],
        turns: &mut [Turn],
        wants_goals: bool,
        drops_banned: bool,
    ) -> Answer {
        let positions: States = states.iter().map(|state| self.game.without_path(state)).collect();
        self.inspect_positions(&positions.iter().collect::<SmallVec<[_; 8]>>(), turns, wants_goals)?;
        let is_forbidden =
            drops_banned && self.game.definition.repetition.as_ref().is_some_and(|rule| rule.is_forbidden);
        for ((state, position), turn) in states.iter().zip(&positions).zip(turns) {
            if turn.ending == Some(Ending::Terminal) {
                continue;
            }
            let is_over = self.game.final_repeats(state).is_some()
                || (is_forbidden
                    && turn.ending.is_none()
                    && !self.drop_repeating_moves(state, position, turn)?);
            if is_over {
                self.inspect_positions(&[position], std::slice::from_mut(turn), true)?;
                let goals = std::mem::take(&mut turn.goals);
                turn.reset(Some(Ending::Terminal));
                turn.goals = goals;
            }
        }
        Ok(())
    }

    /// A move goes if it brings back a position whatever the other roles do. Gives whether each seat still has one.
    fn drop_repeating_moves(&mut self, state: &State, position: &State, turn: &mut Turn) -> Answer<bool> {
        let own_key = self.key(position);
        let mut is_fresh: Vec<_> = turn.seats().map(|(_, moves)| vec![false; moves.len()]).collect();
        let mut joints = (0..turn.joint_count()).peekable();
        let mut next = Vec::new();
        while joints.peek().is_some() && !is_fresh.iter().flatten().all(|&is| is) {
            let batch: Vec<(usize, JointMove)> =
                joints.by_ref().take(64).map(|number| (number, turn.joint(number))).collect();
            next.resize(batch.len(), State::default());
            self.advance_positions(
                &batch.iter().map(|(_, moves)| (position, &moves[..])).collect::<Vec<_>>(),
                &mut next,
            )?;
            for ((number, _), next) in batch.iter().zip(&next) {
                let key = self.key(next);
                let is_new = key != own_key && !self.game.split(state).1.contains(&key);
                is_fresh.iter_mut().fold(*number, |rest, moves| {
                    let count = moves.len();
                    moves[rest % count] |= is_new;
                    rest / count
                });
            }
        }
        let all = std::mem::take(turn);
        turn.goals.clone_from(&all.goals);
        for ((role, moves), is_fresh) in all.seats().zip(is_fresh) {
            turn.moves.extend(
                moves.iter().zip(is_fresh).filter(|(_, is_fresh)| *is_fresh).map(|(&action, _)| action),
            );
            turn.close_seat(Some(role.index()));
        }
        Ok(turn.ending.is_none())
    }
}
