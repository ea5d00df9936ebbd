//! Inspects and advances one state by its word program.

use super::{Ending, Turn};
use crate::circuit::single::{ADVANCE, INSPECT, SCORE, SingleProgram};
use crate::circuit::step_program::{ESCAPE_BIT, FIRST_CONTROL_BIT, TERMINAL_BIT};
use crate::circuit::{Circuit, PhaseCode, SeatMoves};
use crate::game::{Move, State};
use crate::question::Question;

/// The program for a state, with all that it takes to run it.
pub struct Single<'a> {
    program: &'a SingleProgram,
    seats: &'a [SeatMoves],
    state: &'a [u64],
    words: &'a mut [u64],
}

/// The place of the first set bit from `first` on, within `count` bits.
#[inline(always)]
fn first_bit(words: &[u64], first: usize, count: usize) -> Option<usize> {
    let mut at = first;
    while at < first + count {
        let bits = words[at / 64] >> (at % 64);
        if bits != 0 {
            return Some(at + bits.trailing_zeros() as usize - first).filter(|&place| place < count);
        }
        at = (at + 1).next_multiple_of(64);
    }
    None
}

impl<'a> Single<'a> {
    /// `None` if the state has no such program, or it is slower for a batch of `count`.
    #[inline(always)]
    pub fn of(circuit: &'a Circuit, state: &'a State, count: usize, words: &'a mut [u64]) -> Option<Self> {
        let phase = &circuit.phases[circuit.phase_of(&state.0)?];
        Self::in_phase(phase, state, words).filter(|_| count <= phase.most_singly)
    }

    #[inline(always)]
    pub fn in_phase(phase: &'a PhaseCode, state: &'a State, words: &'a mut [u64]) -> Option<Self> {
        Some(Self { program: phase.single.as_ref()?, seats: &phase.seats, state: &state.0, words })
    }

    /// Whether the state just inspected is within the circuit, and ends the game.
    #[inline(always)]
    pub fn is_terminal(&self) -> bool {
        self.words[self.program.layout.flags] & (1 << ESCAPE_BIT | 1 << TERMINAL_BIT) == 1 << TERMINAL_BIT
    }

    /// Gives `false` if the state is beyond the circuit. In KIF `control_bits` is 0.
    #[inline(always)]
    pub fn inspect(&mut self, control_bits: usize, turn: &mut Turn) -> bool {
        let layout = &self.program.layout;
        self.program.code.run(INSPECT, self.words, self.state, &mut []);
        let flags = &self.words[layout.flags..];
        if flags[0] >> ESCAPE_BIT & 1 == 1 {
            return false;
        }
        turn.reset((flags[0] >> TERMINAL_BIT & 1 == 1).then_some(Ending::Terminal));
        let mover = first_bit(flags, FIRST_CONTROL_BIT, control_bits);
        for (seat, (known, &first)) in self.seats.iter().zip(&layout.legal).enumerate() {
            if turn.ending.is_some() {
                break;
            }
            for (moves, &bits) in known.moves.chunks(64).zip(&self.words[first..]) {
                let mut bits = bits;
                while bits != 0 {
                    turn.moves.push(Move(moves[bits.trailing_zeros() as usize]));
                    bits &= bits - 1;
                }
            }
            turn.close_seat(if control_bits == 0 { Some(seat) } else { mover });
        }
        true
    }

    /// Adds the goals of the state just inspected. Gives `false` if only the interpreter knows them.
    #[inline(always)]
    pub fn score(&mut self, turn: &mut Turn) -> bool {
        let SingleProgram { code, layout, values, .. } = self.program;
        code.run(SCORE, self.words, self.state, &mut []);
        let is_known = self.words[layout.goal_escape] == 0;
        for (values, &first) in values.iter().zip(&layout.goals).filter(|_| is_known) {
            turn.goals
                .push(first_bit(&self.words[first..], 0, values.len()).map_or(0.0, |place| values[place]));
        }
        is_known
    }

    /// Gives `false` if a move is not one of the circuit's.
    #[inline(always)]
    fn set_moves(&mut self, moves: &[Move]) -> bool {
        for ((known, action), word) in
            self.seats.iter().zip(moves).zip(&mut self.words[self.program.layout.moves..])
        {
            let Some(place) = known.place_of(action.0) else { return false };
            *word = place as u64;
        }
        true
    }

    /// The bits of a question's escape and answers.
    #[inline]
    pub fn ask(mut self, question: Question, moves: &[Move]) -> Option<&'a [u64]> {
        let (routine, first) =
            self.program.layout.answers[question as usize].filter(|_| self.set_moves(moves))?;
        self.program.code.run(routine, self.words, self.state, &mut []);
        Some(&self.words[first..])
    }

    /// Gives `false` if a move is not one of the circuit's.
    #[inline(always)]
    pub fn advance(&mut self, moves: &[Move], next: &mut State) -> bool {
        if !self.set_moves(moves) {
            return false;
        }
        if next.0.len() != self.state.len() {
            next.0.resize(self.state.len(), 0);
        }
        self.program.code.run(ADVANCE, self.words, self.state, &mut next.0);
        true
    }
}
