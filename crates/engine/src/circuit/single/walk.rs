//! Random play on one state. A move is drawn from the bits of the legal ones, so they are never listed.

use super::{ADVANCE, INSPECT};
use crate::circuit::Circuit;
use crate::circuit::step_program::{ESCAPE_BIT, FIRST_CONTROL_BIT, TERMINAL_BIT};
use crate::kernel::{Task, Vector};
use crate::random::{Random, below};

/// Plays until a state that needs a closer look, because it may be the end or beyond the circuit.
pub struct Walk<'a> {
    pub circuit: &'a Circuit,
    pub phase: usize,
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

impl Task for Walk<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { circuit, mut phase, words, state, needs_control, steps_left, random } = self;
        let most = *steps_left;
        let mut steps = 0;
        words[..state.len()].copy_from_slice(state);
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
            for (seat, (known, &first)) in code.seats.iter().zip(&layout.legal).enumerate() {
                let legal = &words[first..first + known.moves.len().div_ceil(64)];
                let mut count = 0;
                for bits in legal {
                    count += bits.count_ones();
                }
                if count == 0 {
                    break 'walk;
                }
                let skipped = if known.moves.len() == 1 { 0 } else { below(random, count as usize) };
                words[layout.moves + seat] = nth_bit::<V>(legal, skipped as u32);
            }
            program.code.run_in_place(ADVANCE, words);
            phase = if phase + 1 == circuit.phases.len() { 0 } else { phase + 1 };
            steps += 1;
        }
        state.copy_from_slice(&words[..state.len()]);
        *steps_left -= steps;
    }
}
