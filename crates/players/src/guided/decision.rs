//! A position as a guided search has it: with the actions that are open to each role that is asked.

use anygame_engine::random::Random;
use anygame_engine::{Encoding, JointMove, MAX_STEPS, Machine, Move, Odds, Pick, Role, State, Turn, reward};
use anygame_rules::Diagnostic;
use smallvec::SmallVec;

use super::evaluator::Rows;

/// By role.
pub type Rewards = SmallVec<[f32; 4]>;

/// One role's part in a decision.
#[derive(Clone)]
pub struct Choice {
    pub role: Role,
    seat: usize,
    /// The first part of its move, if it has chosen that.
    begun: Option<usize>,
    pub offer: Vec<(usize, Pick)>,
}

#[derive(Clone)]
pub struct Decision {
    state: State,
    turn: Turn,
    /// How many steps play has taken.
    pub steps: usize,
    /// Those that are forced or chosen so far, with any move for the other seats.
    moves: JointMove,
    lottery: Option<(usize, Odds)>,
    /// Empty if only chance has a say, if nobody has, or at the end.
    pub choices: Vec<Choice>,
    /// At the end, which also comes when play is too long or no legal move has a number.
    pub rewards: Option<Rewards>,
    /// Whether a legal move lacks a number.
    pub has_overflow: bool,
}

impl Decision {
    pub fn at(
        machine: &mut Machine,
        encoding: &Encoding,
        state: State,
        steps: usize,
    ) -> Result<Self, Diagnostic> {
        let turn = machine.turn(&state)?;
        let choice = |seat: usize| {
            let (role, legal) = turn.seat(seat);
            Choice { role, seat, begun: None, offer: encoding.offer(legal, None) }
        };
        let mut choices: Vec<_> = encoding.asked_seats(&turn).into_iter().map(choice).collect();
        let has_overflow = choices.iter().any(|choice| !encoding.has_numbers_for(turn.seat(choice.seat).1));
        let rewards = if turn.ending.is_some() {
            Some(turn.goals.iter().copied().map(reward).collect())
        } else if steps >= MAX_STEPS || choices.iter().any(|choice| choice.offer.is_empty()) {
            choices.clear();
            Some(machine.goals(&state)?.into_iter().map(reward).collect())
        } else {
            None
        };
        Ok(Self {
            moves: turn.seats().map(|(_, legal)| legal[0]).collect(),
            lottery: machine.lottery(&state, &turn)?,
            state,
            turn,
            steps,
            choices,
            rewards,
            has_overflow,
        })
    }

    /// Adds a row for each choice. Gives whether all that they are about has a number.
    pub fn describe(&self, machine: &Machine, encoding: &Encoding, rows: &mut Rows) -> bool {
        let mut has_all = !self.has_overflow;
        for choice in &self.choices {
            let observation = extended(&mut rows.observations, encoding.columns().len());
            has_all &= encoding.write_state(machine.game(), &self.state, observation);
            choice.begun.inspect(|&first| encoding.write_begun(first, observation));
            let legal = extended(&mut rows.legal, encoding.actions().len());
            choice.offer.iter().for_each(|&(action, _)| legal[action] = 1);
            rows.roles.push(choice.role.index() as i64);
        }
        has_all
    }

    /// The place of chance's move, or 0 if it has no choice. It does not move until all moves are whole.
    pub fn roll(&self, places: &[usize], random: &mut Random) -> usize {
        let are_whole = self.choices.iter().zip(places).all(|(choice, &place)| choice.whole(place).is_some());
        self.lottery.as_ref().filter(|_| are_whole).map_or(0, |(_, odds)| odds.draw(random))
    }

    /// What follows if each choice falls on that place in its offer.
    pub fn after(
        &self,
        machine: &mut Machine,
        encoding: &Encoding,
        places: &[usize],
        roll: usize,
    ) -> Result<Self, Diagnostic> {
        let mut moves = self.moves.clone();
        let mut choices = Vec::new();
        for (choice, &place) in self.choices.iter().zip(places) {
            match choice.offer[place] {
                (_, Pick::Whole(action)) => moves[choice.seat] = action,
                (first, Pick::FirstPart) => {
                    let offer = encoding.offer(self.turn.seat(choice.seat).1, Some(first));
                    choices.push(Choice { begun: Some(first), offer, ..*choice });
                }
            }
        }
        if !choices.is_empty() {
            return Ok(Self { moves, choices, ..self.clone() });
        }
        if let Some((seat, _)) = self.lottery {
            moves[seat] = self.turn.seat(seat).1[roll];
        }
        let state = machine.advance(&self.state, &moves)?;
        Self::at(machine, encoding, state, self.steps + 1)
    }
}

impl Choice {
    /// The move at this place in the offer, unless only its first part is there.
    pub fn whole(&self, place: usize) -> Option<Move> {
        if let Pick::Whole(action) = self.offer[place].1 { Some(action) } else { None }
    }
}

/// Adds zeros to an array, and gives those.
pub fn extended<T: Clone + Default>(array: &mut Vec<T>, count: usize) -> &mut [T] {
    let first = array.len();
    array.resize(first + count, T::default());
    &mut array[first..]
}
