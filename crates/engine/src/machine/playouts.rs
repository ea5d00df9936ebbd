//! Random playouts, uniform but for chance's odds. They take no notice of repetition rules.

use std::time::Instant;

use super::singly::Single;
use super::{Answer, Ending, Goals, Machine, Turn};
use crate::circuit::lanes::{Batch, BatchOutcome, LANES, Lanes, MAX_ROUNDS};
use crate::circuit::single::Walk;
use crate::game::{Move, State};
use crate::random::Random;

/// A match or playout that reaches this many steps ends there, with the goals as they stand.
pub const MAX_STEPS: usize = 10_000;

const STEPS_BETWEEN_LOOKS: usize = 64;

/// The results of playouts from several starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// How many were played from each start.
    pub each: usize,
    /// By start and role, the sum of the goals.
    pub sums: Vec<f64>,
    /// In all of them together.
    pub steps: u64,
}

#[derive(Default)]
pub(super) struct Scratch {
    states: [State; 2],
    turn: Turn,
    moves: Vec<Move>,
}

/// Playouts that the lanes cannot play or finish.
struct Leftover {
    /// The place of their start.
    place: usize,
    state: State,
    /// How many were taken to reach `state`.
    steps: usize,
    count: usize,
}

impl Machine {
    /// How many playouts cost about as much as one.
    pub fn lane_count(&self) -> usize {
        if self.game.circuit.as_ref().is_some_and(|circuit| !circuit.leaves_goals) { LANES } else { 1 }
    }

    /// Plays one game to its end, or for `limit` steps. Returns the goals and its length.
    pub fn playout(&mut self, start: &State, limit: usize, random: &mut Random) -> Answer<(Goals, usize)> {
        let mut goals = Goals::from_elem(0.0, self.game.definition.roles.len());
        let steps = self.playouts_singly(start, 1, limit, random, &mut goals)?;
        Ok((goals, steps as usize))
    }

    /// Plays `count` games one after another, and adds their goals to `sums`. Returns their total length.
    pub fn playouts_singly(
        &mut self,
        start: &State,
        count: usize,
        limit: usize,
        random: &mut Random,
        sums: &mut [f64],
    ) -> Answer<u64> {
        // Their memory is kept from one playout to the next.
        let mut scratch = self.scratch.take().unwrap_or_default();
        let steps = (0..count).try_fold(0, |steps, _| {
            let more = self.play_out(start, limit, random, &mut scratch)?;
            sums.iter_mut().zip(&scratch.turn.goals).for_each(|(sum, goal)| *sum += goal);
            Ok(steps + more as u64)
        });
        self.scratch = Some(scratch);
        steps
    }

    /// Returns the game's length, and leaves its goals in the scratch turn.
    fn play_out(
        &mut self,
        start: &State,
        limit: usize,
        random: &mut Random,
        scratch: &mut Scratch,
    ) -> Answer<usize> {
        let Scratch { states: [state, next], turn, moves } = scratch;
        let (mut state, mut next) = (state, next);
        state.set_words(self.game.split(start).0);
        let mut steps = 0;
        let mut next_look_at_clock = STEPS_BETWEEN_LOOKS;
        loop {
            steps += self.walk(state, (limit - steps).min(next_look_at_clock - steps), random, turn);
            if turn.ending.is_none() {
                self.inspect_positions(&[state], std::slice::from_mut(turn), steps >= limit)?;
            }
            if turn.ending.is_some() || steps >= limit {
                return Ok(steps);
            } else if steps + 1 >= next_look_at_clock {
                next_look_at_clock += STEPS_BETWEEN_LOOKS;
                if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return Err(self.interrupted());
                }
            }
            moves.clear();
            for (role, legal) in turn.seats() {
                moves.push(if let [only] = legal {
                    *only
                } else {
                    legal[self.draw(state, role, legal, random)?]
                });
            }
            self.advance_positions(&[(state, moves)], std::slice::from_mut(next))?;
            std::mem::swap(&mut state, &mut next);
            steps += 1;
        }
    }

    /// Takes up to `most` random steps on the word programs, and gives how many. Only at the end is `turn` filled.
    fn walk(&mut self, state: &mut State, most: usize, random: &mut Random, turn: &mut Turn) -> usize {
        turn.reset(None);
        // A walk draws every move alike.
        let Some(circuit) = self.game.circuit.as_deref().filter(|_| !self.game.has_odds()) else { return 0 };
        let Some(mut phase) =
            circuit.phase_of(&state.0).filter(|&phase| circuit.phases[phase].single.is_some())
        else {
            return 0;
        };
        let mut steps_left = most;
        circuit.kernel.run(Walk {
            circuit,
            phase: &mut phase,
            words: &mut self.words,
            state: &mut state.0,
            needs_control: self.control_bits > 0,
            steps_left: &mut steps_left,
            random,
        });
        if steps_left > 0
            && let Some(mut single) = Single::in_phase(&circuit.phases[phase], state, &mut self.words)
            && single.is_terminal()
            && single.score(turn)
        {
            turn.ending = Some(Ending::Terminal);
        }
        most - steps_left
    }

    /// Plays at least `each` playouts from every start; more if the lanes have room.
    pub fn playouts(
        &mut self,
        starts: &[&State],
        each: usize,
        limit: usize,
        random: &mut Random,
        scores: &mut Scores,
    ) -> Answer {
        let roles = self.game.definition.roles.len();
        let most = (self.lane_count() / starts.len().max(1)).max(1);
        let copies = if self.lane_count() > 1 { most } else { each.min(LANES / starts.len().max(1)).max(1) };
        let rounds = each.div_ceil(copies).clamp(1, MAX_ROUNDS);
        scores.each = copies * rounds;
        scores.steps = 0;
        scores.sums.clear();
        scores.sums.resize(starts.len() * roles, 0.0);

        let mut leftovers = Vec::new();
        let mut loaded = Vec::with_capacity(starts.len());
        let mut places = Vec::with_capacity(starts.len());
        for (place, state) in starts.iter().enumerate() {
            let position = self.game.split(state).0;
            match self.game.circuit.as_ref().and_then(|circuit| circuit.phase_of(position)) {
                Some(phase) => {
                    loaded.push((position, phase));
                    places.push(place);
                }
                None => {
                    leftovers.push(Leftover { place, state: (*state).clone(), steps: 0, count: scores.each })
                }
            }
        }
        for (starts, places) in loaded.chunks(LANES).zip(places.chunks(LANES)) {
            let Some(circuit) = self.game.circuit.as_deref() else { break };
            let lanes = self.lanes.get_or_insert_with(|| Box::new(Lanes::new(circuit)));
            circuit.kernel.run(Batch {
                circuit,
                lanes,
                starts,
                copies,
                rounds,
                limit,
                deadline: self.deadline,
                random,
            });
            match lanes.outcome {
                BatchOutcome::Played => {}
                BatchOutcome::Interrupted => return Err(self.interrupted()),
                BatchOutcome::Unfit => {
                    leftovers.extend(places.iter().zip(starts).map(|(&place, start)| Leftover {
                        place,
                        state: State(start.0.into()),
                        steps: 0,
                        count: scores.each,
                    }));
                    continue;
                }
            }
            let lowest = circuit.scale.lowest;
            let unit = circuit.scale.unit;
            scores.steps += lanes.steps;
            let floor = lowest * scores.each as f64;
            for (role, codes) in lanes.codes.chunks_exact(places.len()).enumerate() {
                for (&place, &code) in places.iter().zip(codes) {
                    scores.sums[place * roles + role] = floor + unit * code as i64 as f64;
                }
            }
            for escaped in lanes.escaped.drain(..) {
                let place = places[escaped.start];
                scores.sums[place * roles..][..roles].iter_mut().for_each(|sum| *sum -= lowest);
                leftovers.push(Leftover {
                    place,
                    state: State(escaped.state.into()),
                    steps: escaped.steps,
                    count: 1,
                });
            }
        }
        for Leftover { place, state, steps, count } in leftovers {
            let sums = &mut scores.sums[place * roles..][..roles];
            scores.steps += self.playouts_singly(&state, count, limit.saturating_sub(steps), random, sums)?;
        }
        Ok(())
    }
}
