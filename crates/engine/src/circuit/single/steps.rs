//! Chooses the steps that work out one level of cubes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::kernel::words::{Conjunctions, JUMP_COST, LOOKUP_COST, Lookup, Step, TEST_COST, Test, Word};

const MAX_NESTING: usize = 2;
/// Bits that hold more often than this are never worth a jump.
const MAX_GUARD_FREQUENCY: f32 = 0.2;

/// A place in the program's memory, counted in bits.
pub type Bit = u32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub bit: Bit,
    pub is_negated: bool,
}

/// The target is set if all the literals, which are sorted, hold.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Product {
    pub target: Bit,
    pub literals: SmallVec<[Literal; 4]>,
}

/// Products that are worked out together, each at its own place in a word.
struct Batch<'a> {
    target: Word,
    if_any: u64,
    members: Vec<(u32, &'a Product)>,
}

/// What the members of a batch ask of one word: by mask and pattern, the places of those that ask it.
type Demands = BTreeMap<(u64, u64), u64>;

fn bytes_of(demands: &Demands) -> impl Iterator<Item = (u32, u8)> {
    let mask = demands.keys().fold(0, |all, (mask, _)| all | mask);
    (0..).zip(mask.to_le_bytes()).filter(|&(_, mask)| mask != 0)
}

fn costs(demands: &Demands) -> [usize; 2] {
    [TEST_COST * demands.len(), LOOKUP_COST * bytes_of(demands).count()]
}

impl Batch<'_> {
    fn demands(&self) -> BTreeMap<Word, Demands> {
        let mut demands = BTreeMap::<Word, Demands>::new();
        for (place, product) in &self.members {
            for literals in product.literals.chunk_by(|a, b| a.bit / 64 == b.bit / 64) {
                let bits = |all: (u64, u64), literal: &Literal| {
                    (
                        all.0 | 1 << (literal.bit % 64),
                        all.1 | u64::from(!literal.is_negated) << (literal.bit % 64),
                    )
                };
                let of_word = demands.entry(literals[0].bit / 64).or_default();
                *of_word.entry(literals.iter().fold((0, 0), bits)).or_default() |= 1 << place;
            }
        }
        demands
    }

    fn cost(&self) -> usize {
        crate::kernel::words::SET_COST
            + self.demands().values().map(|word| costs(word).into_iter().min().unwrap_or(0)).sum::<usize>()
    }
}

/// The products, which are sorted and have their targets in one word, in as few batches as it finds.
///
/// A batch has either one product for each of many targets, or many for one.
fn batches(products: &[Product]) -> Vec<Batch<'_>> {
    let by_target: Vec<_> = products.chunk_by(|a, b| a.target == b.target).collect();
    let count = |depth: usize| {
        depth
            + by_target
                .iter()
                .filter(|own| own.len() > depth)
                .map(|own| own.len().div_ceil(64))
                .sum::<usize>()
    };
    let depth = by_target
        .iter()
        .map(|own| own.len())
        .chain([0])
        .min_by_key(|&depth| (count(depth), depth == 0))
        .unwrap_or(0);
    let target = products[0].target / 64;
    let mut batches: Vec<_> = (0..depth).map(|_| Batch { target, if_any: 0, members: Vec::new() }).collect();
    for own in by_target {
        let place = own[0].target % 64;
        if own.len() <= depth {
            batches.iter_mut().zip(own).for_each(|(batch, product)| batch.members.push((place, product)));
        } else {
            batches.extend(own.chunks(64).map(|some| Batch {
                target,
                if_any: 1 << place,
                members: (0..).zip(some).collect(),
            }));
        }
    }
    batches
}

fn plain_cost(products: &[Product]) -> f32 {
    if products.is_empty() { 0.0 } else { batches(products).iter().map(Batch::cost).sum::<usize>() as f32 }
}

/// A word that is never worked out, since it depends on a seat's move alone. Tables go by that move instead.
pub struct MoveWord {
    /// The word with the move's number.
    pub source: Word,
    /// By move. Their number is a power of two.
    pub values: Vec<u64>,
}

#[derive(Default)]
pub struct StepMaker {
    pub move_words: FxHashMap<Word, MoveWord>,
    /// By bit, how often it is expected to be set.
    pub frequencies: Vec<f32>,
    pub tables: Vec<u64>,
    known_tables: FxHashMap<Vec<u64>, u32>,
}

impl StepMaker {
    pub fn steps(&mut self, products: Vec<Product>) -> Vec<Step> {
        self.nested_steps(products, 0)
    }

    fn nested_steps(&mut self, mut products: Vec<Product>, nesting: usize) -> Vec<Step> {
        products.sort_unstable();
        products.dedup();
        let mut steps = Vec::new();
        let mut guarded = BTreeMap::<Bit, Vec<Product>>::new();
        for own in products.chunk_by(|a, b| a.target / 64 == b.target / 64) {
            let (plain, by_guard) = self.split(own);
            let jumps = |(&guard, rest): (&Bit, &Vec<Product>)| {
                self.frequencies[guard as usize] * (JUMP_COST as f32 + plain_cost(rest))
            };
            let mut words: Vec<_> = by_guard.keys().map(|guard| guard / 64).collect();
            words.dedup();
            let guards_pay = nesting < MAX_NESTING
                && !by_guard.is_empty()
                && plain_cost(&plain)
                    + by_guard.iter().map(jumps).sum::<f32>()
                    + ((TEST_COST * words.len()) as f32)
                    < plain_cost(own);
            let plain = if guards_pay { &plain } else { own };
            if !plain.is_empty() {
                steps.extend(batches(plain).iter().map(|batch| Step::Set(self.conjunctions(batch))));
            }
            for (guard, rest) in by_guard.into_iter().filter(|_| guards_pay) {
                guarded.entry(guard).or_default().extend(rest);
            }
        }
        for (guard, rest) in guarded {
            let case = self.nested_steps(rest, nesting + 1);
            match steps.last_mut() {
                Some(Step::ForEachBit { word, mask, cases }) if *word == guard / 64 => {
                    *mask |= 1 << (guard % 64);
                    cases.push(case);
                }
                _ => steps.push(Step::ForEachBit {
                    word: guard / 64,
                    mask: 1 << (guard % 64),
                    cases: vec![case],
                }),
            }
        }
        steps
    }

    /// The products that need no rare bit, and the others by their rarest, without it.
    fn split(&self, products: &[Product]) -> (Vec<Product>, BTreeMap<Bit, Vec<Product>>) {
        let mut plain = Vec::new();
        let mut by_guard = BTreeMap::<Bit, Vec<Product>>::new();
        for mut product in products.iter().cloned() {
            let frequency = |place: usize| self.frequencies[product.literals[place].bit as usize];
            let rarest = (0..product.literals.len())
                .filter(|&place| {
                    !product.literals[place].is_negated && frequency(place) <= MAX_GUARD_FREQUENCY
                })
                .min_by(|&a, &b| frequency(a).total_cmp(&frequency(b)));
            match rarest {
                Some(place) => by_guard.entry(product.literals.remove(place).bit).or_default().push(product),
                None => plain.push(product),
            }
        }
        (plain, by_guard)
    }

    fn conjunctions(&mut self, batch: &Batch<'_>) -> Conjunctions {
        let bits = batch.members.iter().fold(0, |all, (place, _)| all | 1 << place);
        let mut lookups = Vec::new();
        let mut tests = Vec::new();
        for (word, demands) in batch.demands() {
            let [by_tests, by_lookups] = costs(&demands);
            if let Some(MoveWord { source, values }) = self.move_words.get(&word) {
                let standing = |value: &u64| {
                    let unmet = demands.iter().filter(|((mask, pattern), _)| value & mask != *pattern);
                    unmet.fold(!0, |standing, (_, places)| standing & !places)
                };
                let table = values.iter().map(standing).collect();
                lookups.push(Lookup {
                    byte: 8 * source,
                    mask: (values.len() - 1) as u8,
                    table: self.keep(table),
                });
            } else if by_tests <= by_lookups {
                tests.extend(demands.iter().map(|(&(mask, pattern), places)| Test {
                    word,
                    mask,
                    pattern,
                    survivors: bits & !places,
                }));
            } else {
                lookups.extend(bytes_of(&demands).map(|(byte, mask)| Lookup {
                    byte: 8 * word + byte,
                    mask,
                    table: self.table(&demands, byte, mask),
                }));
            }
        }
        Conjunctions {
            target: batch.target,
            bits,
            if_any: batch.if_any,
            lookups: lookups.into(),
            tests: tests.into(),
        }
    }

    fn table(&mut self, demands: &Demands, byte: u32, byte_mask: u8) -> u32 {
        // For each bit of the byte and each of its values, the members that then fall.
        let mut fallen = [[0_u64; 2]; 8];
        for ((mask, pattern), places) in demands {
            for bit in (0..8).filter(|bit| mask >> (8 * byte + bit) & 1 == 1) {
                fallen[bit as usize][(!pattern >> (8 * byte + bit) & 1) as usize] |= places;
            }
        }
        let mut table = vec![!0_u64];
        for [if_clear, if_set] in &fallen[byte_mask.trailing_zeros() as usize..=byte_mask.ilog2() as usize] {
            table.extend_from_within(..);
            let half = table.len() / 2;
            table
                .iter_mut()
                .enumerate()
                .for_each(|(index, standing)| *standing &= !if index < half { if_clear } else { if_set });
        }
        self.keep(table)
    }

    /// Gives its place among the tables.
    fn keep(&mut self, table: Vec<u64>) -> u32 {
        *self.known_tables.entry(table).or_insert_with_key(|table| {
            self.tables.extend(table);
            (self.tables.len() - table.len()) as u32
        })
    }
}
