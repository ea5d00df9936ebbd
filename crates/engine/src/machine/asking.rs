//! Puts a [`Question`] about many states, to the circuit where it can answer and else to the interpreter.

use smallvec::SmallVec;

use super::singly::Single;
use super::stepping::{by_phase, set_moves};
use super::{Answer, Machine};
use crate::game::{Move, State};
use crate::question::Question;
use crate::terms::{TermId, Terms};

impl Machine {
    /// Calls `visit` with the place of a step, a role, and one of its answers. Only `Told` needs the moves.
    pub(crate) fn ask_all(
        &mut self,
        question: Question,
        steps: &[(&State, &[Move])],
        mut visit: impl FnMut(usize, usize, TermId, &Terms),
    ) -> Answer {
        if !self.game.definition.answers(question) {
            return Ok(());
        }
        let positions: SmallVec<[State; 1]> = steps
            .iter()
            .filter(|_| self.game.has_paths())
            .map(|step| self.game.without_path(step.0))
            .collect();
        let state = |place: usize| positions.get(place).unwrap_or(steps[place].0);
        let circuit = self.game.circuit.as_deref().filter(|circuit| circuit.can_answer(question));
        let mut read = |place: usize, bits: &[u64]| {
            let Some(circuit) = circuit.filter(|_| bits[0] & 1 == 0) else { return false };
            let answers = &circuit.answers[question as usize];
            crate::for_each_bit(bits, 1..answers.len() + 1, |bit| {
                visit(place, answers[bit - 1].0, answers[bit - 1].1, &circuit.terms);
            });
            true
        };
        let mut done = 0;
        while done < steps.len()
            && circuit
                .and_then(|circuit| Single::of(circuit, state(done), steps.len(), &mut self.words))
                .and_then(|single| single.ask(question, steps[done].1))
                .is_some_and(|bits| read(done, bits))
        {
            done += 1;
        }
        if done == steps.len() {
            return Ok(());
        }
        let (slots, findings) = (self.memory.slots(), &mut self.findings);
        let left = by_phase(
            circuit,
            steps.len() - done,
            |place| state(done + place),
            |phase, places, left| {
                let words = phase.step.answers[question as usize].len().div_ceil(64);
                findings.resize(findings.len().max(words * places.len()), 0);
                phase.step.load(slots, places.len(), |lane| &state(done + places[lane]).0);
                phase.step.clear_moves(slots);
                let mut are_known = 0_u64;
                for (lane, &place) in places.iter().enumerate() {
                    are_known |= u64::from(set_moves(phase, slots, lane, steps[done + place].1)) << lane;
                }
                phase.step.ask(question, slots, places.len(), |lane, word, bits| {
                    findings[lane * words + word] = bits
                });
                for (lane, (&place, bits)) in places.iter().zip(findings.chunks_exact(words)).enumerate() {
                    left.extend((are_known >> lane & 1 == 0 || !read(done + place, bits)).then_some(place));
                }
            },
        );
        for place in left.into_iter().map(|place| done + place) {
            let moves = steps[place].1.iter().map(|action| action.0);
            self.interpreter_at(state(place)).ask(question, moves, false, |role, answer, terms| {
                visit(place, role, answer, terms);
            })?;
        }
        Ok(())
    }
}
