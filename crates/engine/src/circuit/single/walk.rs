//! Random play on one state. A move is drawn from the bits of the legal ones, so they are never listed.

use super::{ADVANCE, INSPECT};
use crate::circuit::Circuit;
use crate::circuit::step_program::{ESCAPE_BIT, FIRST_CONTROL_BIT, TERMINAL_BIT};
use crate::kernel::{Task, Vector};
use crate::random::{Random, below};

/// Plays until a state that needs a closer look, because it may be the end or beyond the circuit.
pub struct Walk<'a> {
    pub circuit: &'a Circuit,
    /// It follows the state.
    pub phase: &'a mut usize,
    pub words: &'a mut [u64],
    /// It is advanced.
    pub state: &'a mut [u64],
    pub needs_control: bool,
    /// It is counted down.
    pub steps_left: &'a mut usize,
    pub random: &'a mut Random,
}

/// The place of the set bit that has `skipped` others before it.
#[inline(always)]
fn nth_bit<V: Vector>(words: &[u64], mut skipped: u32) -> u64 {
    // Without a branch, since which word it is cannot be foreseen.
    let mut word = 0;
    let mut before = 0;
    let mut total = 0;
    for bits in &words[..words.len() - 1] {
        total += bits.count_ones();
        word += usize::from(total <= skipped);
        before = std::hint::select_unpredictable(total <= skipped, total, before);
    }
    skipped -= before;
    64 * word as u64 + u64::from(V::nth_bit(words[word], skipped))
}

/// Most states are so short that a call would take longer than the copying.
#[inline(always)]
fn copy(from: &[u64], to: &mut [u64]) {
    match *from {
        [only] => to[0] = only,
        [first, second] => to[..2].copy_from_slice(&[first, second]),
        _ => to[..from.len()].copy_from_slice(from),
    }
}

/// The place of a random set bit, if there is one.
#[inline(always)]
fn draw<V: Vector>(legal: &[u64], random: &mut Random) -> Option<u64> {
    let mut count = 0;
    for bits in legal {
        count += bits.count_ones();
    }
    if count == 0 { None } else { Some(nth_bit::<V>(legal, below(random, count as usize) as u32)) }
}

impl Task for Walk<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { circuit, words, state, needs_control, steps_left, .. } = self;
        let mut random = self.random.clone();
        let mut phase = *self.phase;
        let most = *steps_left;
        let mut steps = 0;
        copy(state, words);
        'walk: while steps < most {
            let code = &circuit.phases[phase];
            let Some(program) = &code.single else { break };
            let layout = &program.layout;
            program.code.run_in_place(INSPECT, words);
            let flags = words[layout.flags];
            if flags & (1 << ESCAPE_BIT | 1 << TERMINAL_BIT) != 0
                || (needs_control && flags >> FIRST_CONTROL_BIT == 0)
            {
                break;
            }
            if let ([known], &[first]) = (&code.seats[..], &layout.legal[..])
                && known.moves.len() <= 64
            {
                let Some(place) = draw::<V>(&[words[first]], &mut random) else { break };
                words[layout.moves] = place;
            } else {
                for (seat, (known, &first)) in code.seats.iter().zip(&layout.legal).enumerate() {
                    let place = match &words[first..first + known.moves.len().div_ceil(64)] {
                        [1] if known.moves.len() == 1 => Some(0),
                        legal => draw::<V>(legal, &mut random),
                    };
                    let Some(place) = place else { break 'walk };
                    words[layout.moves + seat] = place;
                }
            }
            program.code.run_in_place(ADVANCE, words);
            phase = if phase + 1 == circuit.phases.len() { 0 } else { phase + 1 };
            steps += 1;
        }
        copy(&words[..state.len()], state);
        *steps_left -= steps;
        *self.phase = phase;
        *self.random = random;
    }
}
