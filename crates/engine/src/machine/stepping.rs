//! Inspects and advances chosen states, one or many at a time.

use smallvec::SmallVec;

use super::singly::Single;
use super::{Answer, Ending, Machine, Turn};
use crate::circuit::step_program::{ESCAPE_BIT, FIRST_CONTROL_BIT, NarrowSlots, STEP_LANES, TERMINAL_BIT};
use crate::circuit::{Circuit, PhaseCode};
use crate::for_each_bit;
use crate::game::{Move, State};

/// Places in the caller's list.
pub(super) type Places = SmallVec<[usize; 8]>;

/// Calls `run` with batches of states that share a phase. Returns the states that fit none.
pub(super) fn by_phase<'a>(
    circuit: Option<&Circuit>,
    count: usize,
    state: impl Fn(usize) -> &'a State,
    mut run: impl FnMut(&PhaseCode, &[usize], &mut Places),
) -> Places {
    let Some(circuit) = circuit else { return (0..count).collect() };
    let mut left = Places::new();
    if count == 1 {
        match circuit.phase_of(&state(0).0) {
            Some(phase) => run(&circuit.phases[phase], &[0], &mut left),
            None => left.push(0),
        }
        return left;
    }
    let phases: SmallVec<[_; STEP_LANES]> =
        (0..count).map(|place| circuit.phase_of(&state(place).0)).collect();
    left.extend((0..count).filter(|&place| phases[place].is_none()));
    for (number, phase) in circuit.phases.iter().enumerate() {
        let places: SmallVec<[_; STEP_LANES]> =
            (0..count).filter(|&place| phases[place] == Some(number)).collect();
        places.chunks(STEP_LANES).for_each(|batch| run(phase, batch, &mut left));
    }
    left
}

impl Machine {
    #[inline]
    pub fn inspect(&mut self, state: &State, turn: &mut Turn) -> Answer {
        self.inspect_all(&[state], std::slice::from_mut(turn), false)
    }

    /// Fills a turn for each state, with goals even before the end if `wants_goals`.
    #[inline]
    pub fn inspect_all(&mut self, states: &[&State], turns: &mut [Turn], wants_goals: bool) -> Answer {
        match self.game.has_paths() {
            true => self.inspect_paths(states, turns, wants_goals, true),
            false => self.inspect_positions(states, turns, wants_goals),
        }
    }

    /// Like `inspect_all`, but keeps the moves that `repetition(forbidden)` bans, which it takes a step of each to find.
    /// The caller must ask [`Game::is_banned`](crate::Game::is_banned) of each state that it makes.
    #[inline]
    pub fn inspect_leniently(&mut self, states: &[&State], turns: &mut [Turn]) -> Answer {
        match self.game.has_paths() {
            true => self.inspect_paths(states, turns, false, false),
            false => self.inspect_positions(states, turns, false),
        }
    }

    pub(super) fn inspect_positions(
        &mut self,
        states: &[&State],
        turns: &mut [Turn],
        wants_goals: bool,
    ) -> Answer {
        for (done, state) in states.iter().enumerate() {
            let turn = &mut turns[done];
            let single = self
                .game
                .circuit
                .as_deref()
                .and_then(|circuit| Single::of(circuit, state, states.len(), &mut self.words));
            if !single.is_some_and(|mut single| {
                single.inspect(self.control_bits, turn)
                    && (!(wants_goals || turn.ending.is_some()) || single.score(turn))
            }) {
                return self.inspect_together(&states[done..], &mut turns[done..], wants_goals);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn inspect_together(&mut self, states: &[&State], turns: &mut [Turn], wants_goals: bool) -> Answer {
        let slots = self.memory.slots();
        let findings = &mut self.findings;
        let control_bits = self.control_bits;
        let mut unscored = Places::new();
        let left = by_phase(
            self.game.circuit.as_deref(),
            states.len(),
            |place| states[place],
            |phase, places, left| {
                let words = phase.step.findings.len().div_ceil(64);
                findings.resize(findings.len().max(words * places.len()), 0);
                phase.step.load(slots, places.len(), |lane| &states[places[lane]].0);
                phase
                    .step
                    .inspect(slots, places.len(), |lane, word, bits| findings[lane * words + word] = bits);
                let mut is_scored = false;
                for (lane, (&place, bits)) in places.iter().zip(findings.chunks_exact(words)).enumerate() {
                    let turn = &mut turns[place];
                    if bits[0] >> ESCAPE_BIT & 1 == 1 {
                        left.push(place);
                        continue;
                    }
                    read_turn(phase, bits, control_bits, turn);
                    if wants_goals || turn.ending.is_some() {
                        if !std::mem::replace(&mut is_scored, true) {
                            phase.step.score(slots);
                        }
                        match phase.step.goals(slots, lane) {
                            Some(goals) => turn.goals.extend(goals),
                            None => unscored.push(place),
                        }
                    }
                }
            },
        );
        for place in left {
            self.interpret_turn(states[place], &mut turns[place])?;
            unscored.extend((wants_goals || turns[place].ending.is_some()).then_some(place));
        }
        for place in unscored {
            let roles = self.game.definition.roles.len();
            let interpreter = self.interpreter_at(states[place]);
            turns[place].goals = (0..roles).map(|role| interpreter.goal(role)).collect::<Answer<_>>()?;
        }
        Ok(())
    }

    fn interpret_turn(&mut self, state: &State, turn: &mut Turn) -> Answer {
        let seats = self.game.seat_count();
        let interpreter = self.interpreter_at(state);
        turn.reset(interpreter.is_terminal()?.then_some(Ending::Terminal));
        for seat in 0..seats {
            if turn.ending.is_none() {
                let role = interpreter.occupant(seat)?;
                turn.moves.extend(interpreter.legal(seat)?.iter().copied().map(Move));
                turn.close_seat(role);
            }
        }
        Ok(())
    }

    /// The state after a legal move for each seat. Legality is not checked.
    pub fn advance(&mut self, state: &State, moves: &[Move]) -> Answer<State> {
        let mut next = [State::default()];
        self.advance_all(&[(state, moves)], &mut next)?;
        Ok(std::mem::take(&mut next[0]))
    }

    #[inline]
    pub fn advance_all(&mut self, steps: &[(&State, &[Move])], next: &mut [State]) -> Answer {
        if self.game.has_paths() {
            self.advance_paths(steps, next)
        } else {
            self.advance_positions(steps, next)
        }
    }

    pub(super) fn advance_positions(&mut self, steps: &[(&State, &[Move])], next: &mut [State]) -> Answer {
        for (done, &(state, moves)) in steps.iter().enumerate() {
            let circuit = self.game.circuit.as_deref().filter(|circuit| circuit.is_within_bounds(&state.0));
            let single = circuit.and_then(|circuit| Single::of(circuit, state, steps.len(), &mut self.words));
            if !single.is_some_and(|mut single| single.advance(moves, &mut next[done])) {
                return self.advance_together(&steps[done..], &mut next[done..]);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn advance_together(&mut self, steps: &[(&State, &[Move])], next: &mut [State]) -> Answer {
        let slots = self.memory.slots();
        let circuit = self.game.circuit.as_deref();
        let left = by_phase(
            circuit,
            steps.len(),
            |place| steps[place].0,
            |phase, places, left| {
                phase.step.load(slots, places.len(), |lane| &steps[places[lane]].0.0);
                phase.step.clear_moves(slots);
                for (lane, &place) in places.iter().enumerate() {
                    let (state, moves) = steps[place];
                    next[place].0.resize(state.0.len(), 0);
                    let is_known = circuit.is_some_and(|circuit| circuit.is_within_bounds(&state.0))
                        && set_moves(phase, slots, lane, moves);
                    left.extend((!is_known).then_some(place));
                }
                phase.step.advance(slots, places.len(), |lane, word, bits| next[places[lane]].0[word] = bits);
            },
        );
        for place in left {
            let (state, moves) = steps[place];
            self.salt = self.salt_for_effects();
            self.interpreter_at(state);
            self.salt = self.game.salt();
            if let Some(interpreter) = &mut self.interpreter {
                interpreter.advance(moves.iter().map(|action| action.0), &mut self.facts)?;
            }
            next[place] = self.game.state_of(&self.facts);
        }
        Ok(())
    }
}

/// Gives `false` if a move is not one of the circuit's.
#[inline]
pub(super) fn set_moves(phase: &PhaseCode, slots: &mut NarrowSlots, lane: usize, moves: &[Move]) -> bool {
    phase.seats.iter().zip(moves).enumerate().all(|(seat, (known, action))| {
        known
            .place_of(action.0)
            .map(|place| phase.step.set_move(slots, lane, seat, known.cells[place]))
            .is_some()
    })
}

fn read_turn(phase: &PhaseCode, bits: &[u64], control_bits: usize, turn: &mut Turn) {
    turn.reset((bits[0] >> TERMINAL_BIT & 1 == 1).then_some(Ending::Terminal));
    let mut first = FIRST_CONTROL_BIT + control_bits;
    let mut mover = None;
    for_each_bit(bits, FIRST_CONTROL_BIT..first, |bit| mover = Some(bit - FIRST_CONTROL_BIT));
    for (seat, known) in phase.seats.iter().enumerate() {
        if turn.ending.is_none() {
            for_each_bit(bits, first..first + known.moves.len(), |bit| {
                turn.moves.push(Move(known.moves[bit - first]))
            });
            turn.close_seat(if control_bits == 0 { Some(seat) } else { mover });
            first += known.moves.len();
        }
    }
}
