//! What each role has learnt in the lanes of a game with hidden information. [`Encoding::perceive`] does the same for
//! one game.
//!
//! [`Encoding::perceive`]: crate::Encoding::perceive

use super::BatchError;
use super::plane::{self, Plane};
use super::positions::Positions;
use super::program::Program;
use crate::game::Move;
use crate::machine::JointMove;
use crate::question::Question;
use crate::terms::TermId;

pub struct Knowledge {
    /// By role and column. Chance has none, and nor has anyone if the game hides nothing.
    pub known: Vec<Vec<Plane>>,
    answers: Vec<Plane>,
    /// By role, the lanes in which it hears the move.
    hears: Vec<Plane>,
}

impl Knowledge {
    pub fn new(program: &Program) -> Self {
        let game = &program.game;
        let columns = |role| if game.is_chance(role) { 0 } else { program.encoding.columns.begun.start };
        let roles = game.roles().filter(|_| game.is_hidden());
        Self {
            known: roles.map(|role| vec![Plane::NONE; columns(role)]).collect(),
            answers: Vec::new(),
            hears: vec![Plane::NONE; game.roles().len()],
        }
    }

    pub fn forget(&mut self, lanes: Plane) {
        self.known.iter_mut().for_each(|known| plane::clear(known, lanes));
    }

    /// Learns from the moves that are about to be played.
    pub fn hear(
        &mut self,
        program: &Program,
        positions: &mut Positions,
        lanes: Plane,
        chosen: &[Plane],
    ) -> Result<(), BatchError> {
        let encoding = &*program.encoding;
        let columns = &encoding.columns;
        let is_epilog = program.game.definition.is_epilog();
        let noop = encoding.noop.and_then(|noop| encoding.moves.number(noop));
        for (role, known) in self.known.iter_mut().enumerate().filter(|(_, known)| !known.is_empty()) {
            let waits = noop.map_or(Plane::NONE, |noop| chosen[program.moves_of(role)][noop]);
            plane::clear(&mut known[columns.percepts.clone()], lanes & !waits);
        }
        self.hears.fill(Plane::NONE);
        self.ask(program, positions, Question::Told, lanes, chosen)?;
        for (role, known) in self.known.iter_mut().enumerate().filter(|(_, known)| !known.is_empty()) {
            let (seat, moved) = match is_epilog {
                true => (0, lanes & positions.planes[positions.control.start + role]),
                false => (role, lanes),
            };
            for (section, lanes) in [(&columns.played, moved), (&columns.heard, self.hears[role] & !moved)] {
                let moves = chosen[program.moves_of(seat)].iter().enumerate();
                for (number, &chosen) in moves.filter(|&(_, &chosen)| (chosen & lanes).any()) {
                    for column in encoding.parts.columns_of(number).filter(|&column| column < section.len()) {
                        known[section.start + column] |= chosen & lanes;
                    }
                }
            }
        }
        Ok(())
    }

    /// Learns from new positions.
    pub fn see(
        &mut self,
        program: &Program,
        positions: &mut Positions,
        lanes: Plane,
    ) -> Result<(), BatchError> {
        for known in self.known.iter_mut().filter(|known| !known.is_empty()) {
            let to_move = &mut known[program.encoding.columns.to_move.clone()];
            for (column, &control) in to_move.iter_mut().zip(&positions.planes[positions.control.clone()]) {
                column.assign(lanes, control);
            }
        }
        self.ask(program, positions, Question::Shown, lanes, &[])
    }

    fn ask(
        &mut self,
        program: &Program,
        positions: &mut Positions,
        question: Question,
        lanes: Plane,
        chosen: &[Plane],
    ) -> Result<(), BatchError> {
        if !program.game.definition.answers(question) {
            return Ok(());
        }
        let mut answers = std::mem::take(&mut self.answers);
        let left = positions.ask(program, question, lanes, chosen, &mut answers);
        let possible = program.game.circuit.iter().flat_map(|circuit| &circuit.answers[question as usize]);
        for (&(role, answer), &lanes) in possible.zip(&answers).filter(|(_, lanes)| lanes.any()) {
            self.learn(program, question, role, answer, lanes);
        }
        self.answers = answers;
        for lane in left.to_vec() {
            let mut own = Plane::NONE;
            own.insert(lane);
            let moves =
                if chosen.is_empty() { JointMove::new() } else { joint(program, positions, lane, chosen) };
            let mut has_all = true;
            positions.machine.ask_all(
                question,
                &[(&positions.state(lane), &moves)],
                |_, role, answer, _| {
                    has_all &= self.learn(program, question, role, answer, own);
                },
            )?;
            if !has_all {
                positions.overflow |= own;
            }
        }
        Ok(())
    }

    /// Gives whether the answer has a column.
    fn learn(
        &mut self,
        program: &Program,
        question: Question,
        role: usize,
        answer: TermId,
        lanes: Plane,
    ) -> bool {
        if question == Question::Told && program.game.definition.is_epilog() {
            self.hears[role] |= lanes;
            return true;
        }
        let columns = &program.encoding.columns;
        let Some(number) = program.encoding.percepts.number(answer) else { return false };
        self.known[role][columns.percepts.start + number] |= lanes;
        self.known[role][columns.earlier.start + number] |= lanes;
        true
    }
}

/// The moves that one lane is about to play.
fn joint(program: &Program, positions: &Positions, lane: usize, chosen: &[Plane]) -> JointMove {
    if positions.loose.has(lane) {
        return positions.loose_lanes[lane].moves.clone();
    }
    let moves = &program.encoding.moves.terms;
    let own = chosen.iter().enumerate().filter(|(_, plane)| plane.has(lane));
    own.map(|(place, _)| Move(moves[place % moves.len()])).collect()
}
