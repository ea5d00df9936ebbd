//! The actions that the lanes are offered, and those that they take.

use super::plane::{LANES, Plane, Rows, Words};
use super::program::Program;
use crate::encoding::MoveParts;
use crate::kernel::Vector;
use crate::netlist::arithmetic::width;
use crate::random::{Random, below};

pub struct Actions {
    /// By action, as are the next two.
    offered: Vec<Plane>,
    /// The first parts of the moves that lanes have begun.
    pub begun: Vec<Plane>,
    /// Those that were last read.
    taken: Vec<Plane>,
    /// The lanes that have begun a move.
    has_begun: Plane,
    /// What is offered, by lane.
    pub rows: Rows,
    numbers: Words,
    digits: Vec<Plane>,
}

impl Actions {
    pub fn new(program: &Program) -> Self {
        let count = program.encoding.actions().len();
        let firsts = if program.encoding.has_parts() { program.encoding.parts.arguments.len() } else { 0 };
        Self {
            offered: vec![Plane::NONE; count],
            begun: vec![Plane::NONE; firsts],
            taken: vec![Plane::NONE; count.max(1)],
            has_begun: Plane::NONE,
            rows: Rows::default(),
            numbers: Words::default(),
            digits: vec![Plane::NONE; width(count)],
        }
    }

    /// Offers the legal moves, which are by seat and move, of the seat that each lane asks.
    #[inline(always)]
    pub fn offer<V: Vector>(&mut self, program: &Program, legal: &[Plane], asked: &[Plane]) {
        self.offered.fill(Plane::NONE);
        for (seat, &lanes) in asked.iter().enumerate().filter(|(_, lanes)| lanes.any()) {
            let moves = program.encoding.parts.of_move.iter().zip(&legal[program.moves_of(seat)]);
            for (&MoveParts { first, second }, &legal) in moves {
                self.offered[first] |= legal & lanes & !self.has_begun;
                if let Some(second) = second {
                    self.offered[second] |= legal & lanes & self.begun[first];
                }
            }
        }
        self.rows.gather::<V>(&self.offered);
    }

    /// Reads an action for each lane, which changes nothing yet. Gives the lanes in which it was offered.
    #[inline(always)]
    pub fn read<V: Vector>(&mut self, actions: &[i64]) -> Plane {
        // No action has this number.
        let count = self.offered.len();
        for (number, &action) in self.numbers.lanes_mut().iter_mut().zip(actions) {
            *number = (action as u64).min(count as u64);
        }
        self.numbers.scatter::<V>(&mut self.digits);
        // A binary decoder, from the lowest digit up.
        self.taken[0] = Plane::ALL;
        for (place, &digit) in self.digits.iter().enumerate() {
            let (low, high) = self.taken.split_at_mut(1 << place);
            for (high, &low) in high.iter_mut().zip(&*low) {
                *high = low & digit;
            }
            super::plane::clear(low, digit);
        }
        let mut are_offered = Plane::NONE;
        for (&taken, &offered) in self.taken.iter().zip(&self.offered) {
            are_offered |= taken & offered;
        }
        are_offered
    }

    /// Adds the moves that the actions complete to those chosen, by seat and move. Gives the lanes in which they do.
    #[inline(always)]
    pub fn take(&mut self, program: &Program, asked: &[Plane], chosen: &mut [Plane]) -> Plane {
        let mut completed = Plane::NONE;
        for (seat, &lanes) in asked.iter().enumerate().filter(|(_, lanes)| lanes.any()) {
            let moves = program.encoding.parts.of_move.iter().zip(&mut chosen[program.moves_of(seat)]);
            for (&MoveParts { first, second }, chosen) in moves {
                let own = match second {
                    Some(second) => lanes & self.begun[first] & self.taken[second],
                    None => lanes & self.taken[first],
                };
                *chosen |= own;
                completed |= own;
            }
        }
        self.has_begun = super::plane::union(asked) & !completed;
        for (begun, &taken) in self.begun.iter_mut().zip(&self.taken) {
            *begun = taken & self.has_begun;
        }
        completed
    }

    /// A uniformly random one of each lane's actions.
    #[inline(always)]
    pub fn sample<V: Vector>(&self, stream: &mut Random, actions: &mut [i64]) {
        // A copy can stay in registers.
        let mut random = stream.clone();
        if let [only] = &self.rows.words[..] {
            for (action, &word) in actions.iter_mut().zip(only.lanes()) {
                *action = V::nth_bit(word, below(&mut random, word.count_ones() as usize) as u32).into();
            }
        } else {
            self.sample_wide::<V>(&mut random, actions);
        }
        *stream = random;
    }

    #[inline(always)]
    fn sample_wide<V: Vector>(&self, random: &mut Random, actions: &mut [i64]) {
        let mut counts = [0; LANES];
        for words in &self.rows.words {
            for (count, word) in counts.iter_mut().zip(words.lanes()) {
                *count += word.count_ones();
            }
        }
        for (lane, action) in actions.iter_mut().enumerate() {
            let mut skipped = below(random, counts[lane] as usize) as u32;
            for (place, words) in self.rows.words.iter().enumerate() {
                let word = words.lanes()[lane];
                if skipped < word.count_ones() {
                    *action = 64 * place as i64 + i64::from(V::nth_bit(word, skipped));
                    break;
                }
                skipped -= word.count_ones();
            }
        }
    }
}
