//! A few random matches on the interpreter. They give the grounder a head start, suggest bounds
//! and the order of turns, and show how much the lengths of matches vary.

use anygame_rules::Diagnostic;
use rand_core::SeedableRng;

use crate::interpreter::{Definition, Interpreter, canonicalise};
use crate::random::{Random, below};
use crate::terms::TermId;

// Limits on work rather than time, so that every machine builds the same circuit.
const MAX_MATCHES: usize = 24;
const MAX_STEPS: usize = 1000;
const MAX_WORK: u64 = 1_500_000;
const MAX_WORK_FOR_FIRST: u64 = 10 * MAX_WORK;

/// The facts of each state of a match.
pub type Sample = Vec<Vec<TermId>>;

/// At least one match, of at least its first state.
pub fn sample(definition: &Definition, interpreter: &mut Interpreter) -> Vec<Sample> {
    let mut initial = definition.initial.clone();
    canonicalise(&mut initial, interpreter.terms());
    let mut random = Random::seed_from_u64(0);
    let mut samples = Vec::new();
    while samples.len() < MAX_MATCHES && (samples.is_empty() || interpreter.work() < MAX_WORK) {
        let mut states = vec![initial.clone()];
        // A fault of the rules is reported when play meets it; here it only ends the sampling.
        let outcome = play(definition, interpreter, &mut random, &mut states);
        let is_endless = states.len() > MAX_STEPS;
        samples.push(states);
        if outcome.is_err() || is_endless {
            break;
        }
    }
    samples
}

fn play(
    definition: &Definition,
    interpreter: &mut Interpreter,
    random: &mut Random,
    states: &mut Sample,
) -> Result<(), Diagnostic> {
    while states.len() <= MAX_STEPS && interpreter.work() < MAX_WORK_FOR_FIRST {
        interpreter.load(&states[states.len() - 1]);
        if interpreter.is_terminal()? {
            break;
        }
        let mut moves = Vec::new();
        for seat in 0..definition.seats.len() {
            match (interpreter.occupant(seat)?, interpreter.legal(seat)?) {
                (None, _) | (_, []) => return Ok(()),
                (_, legal) => moves.push(legal[below(random, legal.len())]),
            }
        }
        let mut next = Vec::new();
        interpreter.advance(moves, &mut next)?;
        states.push(next);
    }
    Ok(())
}
